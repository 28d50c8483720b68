//! Takes tests from their start to their outcome, each on a thread of its own.

mod executor;
mod job;
mod observer;
mod session;

pub use session::{Event, Session};

use crate::agent;
use crate::child::Launch;
use crate::provider::Provider;
use crate::recording;
use crate::screen::Size;
use crate::spec::Test;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Auto,
    Replay,
    Record,
    Live,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DebugLog {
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
    pub max_tool_result_length: usize,
    pub debug: Option<DebugLog>,
    /// The controller's current folder.
    pub directory: PathBuf,
    pub launch: Launch,
    /// The child's load path, before and after the built-in part.
    pub load_path_front: Vec<String>,
    pub load_path_back: Vec<String>,
    pub init_forms: Option<String>,
    pub agent: agent::Settings,
    /// Present if the plan needs a model.
    pub provider: Option<Provider>,
    /// Keys from the controller's environment.
    pub secrets: Vec<String>,
    /// How to record this test again.
    pub record_hint: String,
}

impl Settings {
    fn size(&self) -> Size {
        Size {
            width: self.width,
            height: self.height,
        }
    }
}

/// Where a test's actions will come from.
#[derive(Debug, PartialEq)]
pub enum Plan {
    Skip(String),
    Replay(PathBuf),
    /// There is no recording, and none may be made.
    Missing(PathBuf),
    /// With the file to record to, if any.
    Live(Option<PathBuf>),
}

impl Plan {
    pub fn new(test: &Test, mode: Mode, size: Size) -> Self {
        let file = recording::path(test, size);
        match (test.skip(), mode, test.record()) {
            (Some(reason), ..) => Self::Skip(reason),
            (_, Mode::Replay, false) => {
                Self::Skip("it has `record: false`, so it runs only with a model".into())
            }
            (_, Mode::Live, _) | (_, _, false) => Self::Live(None),
            (_, Mode::Auto | Mode::Replay, _) if file.symlink_metadata().is_ok() => {
                Self::Replay(file)
            }
            (_, Mode::Replay, _) => Self::Missing(file),
            (_, Mode::Auto | Mode::Record, _) => Self::Live(Some(file)),
        }
    }
}
