//! What to mutate, and how much of it.

use crate::run::RunOptions;
use serde::Deserialize;

/// What Lisp says of a run of mutation.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct MutationOptions {
    #[serde(flatten)]
    pub run: RunOptions,
    /// If there are none, the project's own libraries that the tests load.
    pub files: Vec<String>,
    /// The most reached mutants to try. Absent for all.
    pub sample_size: Option<usize>,
    /// Which sample of that size, from 1.
    pub sample: usize,
    /// A revision of git's. Only lines that have changed since then are mutated.
    pub since: Option<String>,
}
