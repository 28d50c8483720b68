//! The plain data that every part shares: actions, evidence, steps and outcomes.

mod action;
mod evidence;
mod log;
mod outcome;
mod stop;
mod usage;

pub use action::{Action, InvalidAction};
pub use evidence::Check;
pub use log::{Attempt, Log, Status, Step};
pub use outcome::Outcome;
pub use stop::Stop;
pub use usage::Usage;

#[cfg(test)]
pub mod tests;
