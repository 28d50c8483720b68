//! What a package offers, and the states from which it is explored or compared.

mod aim;
mod failure;
mod inventory;
mod made_up;
mod marked_text;
mod news;
mod options;
mod package;
mod scenes;
mod start;
mod supply;
mod usage;

pub use aim::Aim;
pub use failure::ExploreFailure;
pub use inventory::{
    Definition, Inventory, ModeKind, PackageCommand, PackageKey, PackageLibrary, libraries,
    main_library,
};
pub use made_up::{MadeUpSetUp, OptionalPart};
pub use marked_text::MarkedText;
pub use news::{NewsBox, probe_call};
pub use options::ExploreOptions;
pub use package::{GivenStarts, StudiedPackage};
pub use scenes::{Scene, scenes_in_own_modes};
pub use start::{FOUND_GROUP, Start, StartHints};
pub use supply::{DrawnStart, StartSupply};
pub use usage::{Place, Usage};

#[cfg(test)]
pub mod tests;
