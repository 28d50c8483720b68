//! The settings of a test, as Lisp hands them over.

use crate::child::Program;
use crate::step::Version;
use screen::Size;
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// The default of `llm-test-jobs`.
const USUAL_JOBS: usize = 4;

/// `llm-test-mode`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Auto,
    Replay,
    Record,
    Live,
    Update,
}

/// Where `llm-test-debug` sends the conversation.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DebugTarget {
    File,
    Messages,
}

/// The settings that bear on a model's work.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct AgentSettings {
    pub review: bool,
    pub full_snapshots: bool,
    pub max_iterations: usize,
    pub max_tokens: Option<u64>,
    pub warnings_as_errors: bool,
    pub instructions: Option<String>,
}

/// A text from Lisp in which `⟨test⟩` stands for the name of a test.
#[derive(Clone, Deserialize)]
pub struct TestTemplate(String);

impl TestTemplate {
    pub fn filled(&self, test: &str) -> String {
        self.0.replace("⟨test⟩", test)
    }
}

/// How to go on, in the words that fit the way in which the run was started.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Hints {
    /// The shell command that runs a test alone. The others are sentences.
    pub command: TestTemplate,
    /// How to see more of a failure.
    pub details: TestTemplate,
    pub accept: TestTemplate,
    pub record: TestTemplate,
    pub update: TestTemplate,
    /// How to record each test that has no recording, and how to update all.
    pub record_all: String,
    pub update_all: String,
}

/// An Emacs other than the usual child's.
#[derive(Clone, Deserialize)]
pub struct OtherEmacs {
    pub program: Program,
    pub version: Option<String>,
}

/// The settings as they were when a test was queued. Lisp has checked each of them.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    pub mode: Mode,
    /// `llm-test-jobs`, if the user has set it.
    pub jobs: Option<usize>,
    pub width: u16,
    pub height: u16,
    pub timeout: f64,
    pub check_timeout: f64,
    pub max_tool_result_length: usize,
    pub debug: Option<DebugTarget>,
    /// Lisp has made sure that the kernel can.
    #[serde(default)]
    pub confine: bool,
    /// What a confined child may read besides the usual.
    pub readable_paths: Vec<PathBuf>,
    /// The controller's current folder, from which messages name files.
    pub directory: PathBuf,
    /// The same, or the project's folder above it that the command has found.
    pub start_folder: PathBuf,
    pub program: Program,
    /// The folders that the test was registered with.
    pub extra_load_path: Vec<PathBuf>,
    /// The controller's load path, before and after the built-in part.
    pub load_path_front: Vec<PathBuf>,
    pub load_path_back: Vec<PathBuf>,
    /// The autoload files of the packages that the controller has activated.
    pub package_autoloads: Vec<String>,
    /// The version of the child's Emacs, if it has told one.
    pub emacs_version: Option<String>,
    /// `llm-test-other-emacsen`.
    #[serde(default)]
    pub other_emacsen: Vec<OtherEmacs>,
    /// The Emacsen after the first that the command was given with `--emacs`.
    #[serde(default)]
    pub further_emacsen: Vec<OtherEmacs>,
    /// The test's `now`, and the date of fixtures, in the child's zone and in seconds since 1970.
    pub start_time: Option<i64>,
    pub fixture_time: i64,
    pub init_forms: Option<String>,
    /// The names of the controller's variables that the child does not get.
    pub withheld_variables: Vec<String>,
    pub agent: AgentSettings,
    /// Whether a model has been named, be it one that cannot be used.
    #[serde(default)]
    pub names_provider: bool,
    /// Keys from the controller's environment.
    pub secrets: Vec<String>,
    pub hints: Hints,
}

impl Settings {
    /// How many tests are in flight at once. A vendor limits its rate, and replays only need cores.
    pub fn jobs(&self, needs_model: bool) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let usual = if needs_model {
            USUAL_JOBS
        } else {
            USUAL_JOBS.max(cores)
        };
        self.jobs.unwrap_or(usual)
    }

    /// The version of the child's Emacs, if it has told one.
    pub fn version(&self) -> Option<Version> {
        self.emacs_version.as_deref().and_then(Version::parse)
    }

    /// These settings with the Emacs `other` as the child.
    pub fn on(&self, other: &OtherEmacs) -> Self {
        Self {
            program: other.program.clone(),
            emacs_version: other.version.clone(),
            ..self.clone()
        }
    }

    pub fn size(&self) -> Size {
        Size {
            width: self.width,
            height: self.height,
        }
    }

    /// The folders that the controller gives the child's load path.
    pub fn load_path(&self) -> impl Iterator<Item = &Path> {
        let parts = [
            &self.extra_load_path,
            &self.load_path_front,
            &self.load_path_back,
        ];
        parts.into_iter().flatten().map(PathBuf::as_path)
    }
}
