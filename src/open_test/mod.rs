//! A test that is held open while someone chooses its steps: a model, an agent or a person.

mod held;
mod mending;
mod rules;

pub use held::OpenTest;
pub use mending::{Handover, resume, take_over};
pub use rules::Objection;

#[cfg(test)]
mod tests;
