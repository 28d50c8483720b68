//! Work in the background: one kind of task, one pool of workers, and the way back to Lisp.

mod background;
mod context;
mod inbox;
mod pool;
mod sigint;

pub use background::{Task, TaskEnding, without_panic};
pub use context::{Controller, NoticeKind, SpecList, TaskContext, time_left};
pub use inbox::{Event, Inbox, Question};
pub use pool::{Pending, Sharing, Turn, WorkerPool};
pub use sigint::{SigintGuard, poll_sigint};

#[cfg(test)]
pub mod fake;
#[cfg(test)]
pub mod tests;
