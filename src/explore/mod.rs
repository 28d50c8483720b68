//! Uses a package with generated actions to find its bugs, and tells what its tests leave unused.

mod coverage;
mod crashes;
mod episode;
mod finding;
mod found_file;
mod mishap;
mod moves;
mod oracle;
mod run;
mod search;
mod shrink;
mod situation;
mod undefined_keys;

pub use coverage::run as coverage;
pub use run::run;

#[cfg(test)]
mod tests;
