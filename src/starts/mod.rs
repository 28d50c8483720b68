//! What a package offers, and the states from which it is explored or compared.

mod failure;
mod inventory;
mod news;
mod options;
mod start;

pub use failure::ExploreFailure;
pub use inventory::{
    Definition, Inventory, ModeKind, PackageCommand, PackageKey, PackageLibrary, libraries,
};
pub use news::{NewsBox, probe_call};
pub use options::ExploreOptions;
pub use start::{FOUND_FILE, FOUND_GROUP, Start};
