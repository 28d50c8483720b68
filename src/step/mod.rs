//! The plain data that every part shares: actions, evidence, steps and outcomes.

mod action;
mod evidence;
mod lisp_error;
mod log;
mod outcome;
mod stop;
mod usage;

pub use action::{Action, InvalidAction};
pub use evidence::Check;
pub use lisp_error::{Call, LispError, Origin};
pub use log::{Attempt, Log, Status, Step};
pub use outcome::Outcome;
pub use stop::Stop;
pub use usage::Usage;

#[cfg(test)]
pub mod tests;
