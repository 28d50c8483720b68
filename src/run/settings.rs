//! The settings of one test, as Lisp hands them over.

use crate::agent;
use crate::child::Program;
use screen::Size;
use serde::Deserialize;
use std::path::{Path, PathBuf};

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

/// The settings as they were when a test started. Lisp has checked each of them.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    pub mode: Mode,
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
    /// The controller's current folder.
    pub directory: PathBuf,
    pub program: Program,
    /// The child's load path, before and after the built-in part.
    pub load_path_front: Vec<String>,
    pub load_path_back: Vec<String>,
    /// The autoload files of the packages that the controller has activated.
    pub package_autoloads: Vec<String>,
    /// The version of the child's Emacs, if it has told one.
    pub emacs_version: Option<String>,
    /// The test's `now`, and the date of fixtures, in the child's zone and in seconds since 1970.
    pub start_time: Option<i64>,
    pub fixture_time: i64,
    pub init_forms: Option<String>,
    /// The names of the controller's variables that the child does not get.
    pub withheld_variables: Vec<String>,
    pub agent: agent::Settings,
    /// Whether a model has been named, be it one that cannot be used.
    #[serde(default)]
    pub names_provider: bool,
    /// Keys from the controller's environment.
    pub secrets: Vec<String>,
    /// The shell command that runs this test alone.
    pub command: String,
    /// How to record this test again, and how to update its recording.
    pub record_hint: String,
    #[serde(default)]
    pub update_hint: String,
}

impl Settings {
    pub fn size(&self) -> Size {
        Size {
            width: self.width,
            height: self.height,
        }
    }

    /// The child's load path, but for its built-in part.
    pub fn load_path(&self) -> impl Iterator<Item = &Path> {
        let folders = self.load_path_front.iter().chain(&self.load_path_back);
        folders.map(Path::new)
    }
}
