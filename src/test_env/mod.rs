//! The one recipe for a test's child, and what can be done with it: open, replay and save.

mod confine;
mod denials;
mod environment;
mod loading;
mod recipe;
mod saving;

pub use environment::{Overrides, TestEnv};
pub use loading::{Build, Sources};
pub use recipe::note_on_withheld_variables;
pub use saving::{Disagreement, NotSaved};

#[cfg(test)]
pub mod tests;
