//! What to explore, and for how long.

use crate::project::Project;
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
    /// As in the settings of a test.
    #[serde(default)]
    pub start_folder: PathBuf,
    /// Files or features. If there are none, the package is the project's own libraries.
    pub libraries: Vec<String>,
    /// Whether the user has chosen among the tests, which are then the only starts.
    #[serde(default)]
    pub has_chosen_tests: bool,
    /// The budget, without confirming and shrinking.
    pub actions: Option<usize>,
    pub seed: Option<u64>,
    /// A regular expression for the commands that must not run.
    pub avoid: Option<String>,
    #[serde(default)]
    pub saves: bool,
}

impl ExploreOptions {
    /// The seed that was asked for, or else one that is short enough to type.
    pub fn seed_or_new(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u64(1..1_000_000))
    }

    pub fn project(&self) -> Project {
        Project::of(&self.spec_folder, &self.start_folder)
    }
}
