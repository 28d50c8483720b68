//! Breaks a package in small ways, and finds what its tests would let through.

mod campaign;
mod ending;
mod failure;
mod files;
mod options;
mod screens;
mod suggestion;
mod traced_test;
mod tracer;
mod trial;

pub use ending::run;
pub use options::MutationOptions;
pub use suggestion::check as telling_check;

#[cfg(test)]
mod tests;
