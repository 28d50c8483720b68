//! Follows an intended change: writes what stands on the screen now into the checks that fail.

mod answerer;
mod pass;
mod places;
mod question;
mod replacement;
mod versions;

pub use answerer::{Answerer, GivenAnswers, Prompt};
pub use pass::run;
pub use question::Question;

#[cfg(test)]
mod tests;
