//! A run, kept so that it can be repeated without a model.

mod arrival;
mod excuses;
mod format;
mod heading;
mod identity;
mod lineage;
mod mask;
mod reader;
mod replay;
mod steps;
mod store;

pub use lineage::{Ancestor, ancestors};
pub use mask::Masks;
pub use replay::{Drift, Mismatch, Replay, Replayed};
pub use steps::Recording;
pub use store::{SaveError, load, path, save, unused};

#[cfg(test)]
mod tests;
