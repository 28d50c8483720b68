//! The script: a recording's steps as YAML that a maintainer reads and edits.

mod keeping;
mod reader;
mod scalar;
mod writer;

pub use reader::problems;
pub(super) use reader::read;
pub use writer::step_text;

#[cfg(test)]
mod json_schema;
