//! A run, kept so that it can be repeated without a model: a script, and a file of its screens.

mod arrival;
mod excuses;
mod file;
mod finder;
mod from_log;
mod heading;
mod lineage;
mod lines;
mod mask;
mod old_formats;
mod paths;
mod replay;
mod runner;
mod screens_file;
mod script;
mod size;
mod steps;
mod store;
mod wait;

pub use file::RecordingFile;
pub use finder::{Finder, Whereabouts, unused};
pub use mask::Masks;
pub use paths::script_path;
pub use replay::{Drift, KNOWN_HANG_TIME, Mismatch, MismatchKind, Replay, Replayed};
pub use runner::Runner;
pub use script::{problems as script_problems, step_text};
pub use size::SizeMeter;
pub use steps::{Recording, ScriptStep};
pub use store::{SaveError, save};

#[cfg(test)]
mod tests;
