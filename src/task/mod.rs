//! Work in the background: one kind of task, one pool of workers, and the way back to Lisp.

mod background;
mod context;
mod inbox;
mod pool;

pub use background::{Task, TaskEnding, without_panic};
pub use context::{Controller, NoticeKind, SpecList, TaskContext};
pub use inbox::{Event, Inbox, Question};
pub use pool::{Pending, Sharing, Turn, WorkerPool};

#[cfg(test)]
pub mod fake;
#[cfg(test)]
pub mod tests;
