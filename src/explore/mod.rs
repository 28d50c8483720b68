//! Uses a package with generated actions to find its bugs, and tells what its tests leave unused.

mod coverage;
mod crashes;
mod episode;
mod failure;
mod finding;
mod found_file;
mod inventory;
mod mishap;
mod moves;
mod options;
mod oracle;
mod run;
mod search;
mod shrink;
mod situation;
mod start;
mod undefined_keys;

pub use coverage::run as coverage;
pub use failure::ExploreFailure;
pub use inventory::{Inventory, PackageCommand, PackageLibrary, libraries};
pub use options::ExploreOptions;
pub use run::run;
pub use start::Start;

#[cfg(test)]
mod tests;
