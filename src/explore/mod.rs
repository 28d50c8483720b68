//! Searches a package for its bugs, and tells what its tests leave unused.

mod coverage;
mod crashes;
mod finding;
mod found_test;
mod merge;
mod mishap;
mod run;

pub use coverage::run as coverage;
pub use run::run;

#[cfg(test)]
mod tests;
