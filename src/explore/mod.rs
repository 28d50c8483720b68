//! Searches a package for its bugs, and tells what its tests leave unused.

mod coverage;
mod crashes;
mod finding;
mod found_test;
mod merge;
mod mishap;
mod run;

pub use coverage::run as coverage;
pub use crashes::CrashTrial;
pub use finding::{PATIENT_TIME, backtrace_of};
pub use mishap::{Cause, Mishap};
pub use run::run;

#[cfg(test)]
mod tests;
