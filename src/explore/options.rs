//! What to explore, and for how long.

use crate::run::RunOptions;
use serde::Deserialize;
use std::path::PathBuf;

/// The options of exploring and of coverage, as Lisp hands them over.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ExploreOptions {
    #[serde(flatten)]
    pub run: RunOptions,
    /// The folder of the specs, which need not exist.
    pub spec_folder: PathBuf,
    /// Files or features. If there are none, the package is the project's own libraries.
    pub libraries: Vec<String>,
    /// The budget, without confirming and shrinking.
    pub actions: usize,
    pub seed: Option<u64>,
    /// A regular expression for the commands that must not run.
    pub avoid: Option<String>,
    #[serde(default)]
    pub saves: bool,
    /// Whether `SIGINT` stops the run in place of Emacs, so that what was found is told.
    #[serde(default)]
    pub stops_on_sigint: bool,
}
