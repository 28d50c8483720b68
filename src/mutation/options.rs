//! What to mutate, and how much of it.

use crate::run::RunOptions;
use serde::Deserialize;

/// The options of a mutation run, as Lisp hands them over.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct MutationOptions {
    #[serde(flatten)]
    pub run: RunOptions,
    /// The files to mutate. If this is empty, they are the project's libraries that the tests load.
    pub files: Vec<String>,
    /// How many of the reached mutants to try at most. `None` means all of them.
    pub sample_size: Option<usize>,
    /// Which sample of `sample_size` mutants to try, counted from 1.
    pub sample: usize,
    /// A revision of git's. Only lines that have changed since then are mutated.
    pub since: Option<String>,
}
