//! Spec files: YAML in, groups of tests out, or every problem with its place.

mod comments;
mod copy;
mod fixtures;
mod folder;
mod mapping;
mod nested;
mod positions;
mod reader;
mod schema;
mod script_names;
mod set_up_data;
mod source;
mod structure;
mod test;
mod values;
mod variants;
mod world;
mod yaml;
mod yaml_errors;

pub use comments::{STEP_TEXT, all_comments};
pub use folder::{LoadedSpecs, load_file, load_folder, problems};
pub use mapping::{Entries, MappingKind};
pub use nested::{RECORDINGS_FOLDER, nested_specs};
pub use positions::Position;
pub use reader::SpecReader;
pub use schema::parse_boolean;
pub use set_up_data::{SetUpData, load_text};
pub use source::{MAX_FILE_BYTES, Problem, Source, decode, too_large};
pub use test::{Loading, Test, slug};
pub use yaml::{Node, NodeKind, parse as parse_yaml};

#[cfg(test)]
pub mod json_schema;
#[cfg(test)]
pub mod tests;
