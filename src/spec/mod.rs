//! Spec files: YAML in, groups of tests out, or every problem with its place.

mod comments;
mod copy;
mod fixtures;
mod folder;
mod nested;
mod positions;
mod reader;
mod schema;
mod source;
mod structure;
mod test;
mod values;
mod world;
mod yaml;
mod yaml_errors;

pub use folder::{LoadedSpecs, load_file, load_folder};
pub use nested::nested_specs;
pub use positions::Position;
pub use test::{Group, Test, slug};
pub use values::Version;

#[cfg(test)]
pub mod tests;
