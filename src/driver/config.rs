//! What a driver is opened with.

use super::listener::Listener;
use crate::child::{ProbeRequest, SetUpPart};
use crate::deadline::Deadline;
use crate::project::Project;
use crate::step::{DisplayKind, Fixtures, NamedFolders};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// The default of `llm-test-check-timeout`.
pub const USUAL_CHECK_TIMEOUT: Duration = Duration::from_secs(2);

/// Everything that is needed to open a driver. Drivers with the same config start out alike.
#[derive(Clone)]
pub struct DriverConfig {
    pub set_up: SetUp,
    /// The kind of frame that a client opens unless it is asked for another.
    pub display: DisplayKind,
    /// Whether a client has to open the first frame, after the set-up.
    pub is_daemon: bool,
    /// An action may name these folders, and the child's own, in place of their paths.
    pub folders: NamedFolders,
    /// Messages name files from here.
    pub base: PathBuf,
    /// The test's time limit. Each driver gets all of it, counted from when its child is ready.
    pub deadline: Deadline,
    /// `llm-test-timeout`, for messages.
    pub action_timeout: Duration,
    /// `llm-test-max-tool-result-length`.
    pub longest_result: usize,
    /// `llm-test-check-timeout`.
    pub check_timeout: Duration,
    pub listener: Option<Arc<dyn Listener>>,
}

impl DriverConfig {
    /// Scales `wait` up for a slow machine, by the ratio of `llm-test-check-timeout` to its
    /// default.
    pub fn stretched(&self, wait: Duration) -> Duration {
        let factor = self.check_timeout.div_duration_f64(USUAL_CHECK_TIMEOUT);
        wait.mul_f64(factor.max(1.0))
    }
}

/// What is done in a fresh child before its first step.
#[derive(Debug, Default, Clone)]
pub struct SetUp {
    pub files: Fixtures,
    /// The load path, before and after the built-in part.
    pub load_path_front: Vec<PathBuf>,
    pub load_path_back: Vec<PathBuf>,
    /// The project under test. The test stops if one of its libraries is loaded from a copy that
    /// differs from the project's source.
    pub project: Project,
    /// The autoload files of the packages that the controller has activated.
    pub package_autoloads: Vec<String>,
    /// Whether the child compares what is installed with the project's `Package-Requires`.
    pub checks_requirements: bool,
    pub parts: Vec<SetUpPart>,
}

impl SetUp {
    /// The request for the whole set-up, except for writing `files`.
    pub(super) fn request(&self) -> ProbeRequest {
        ProbeRequest::SetUp {
            load_path_front: self.load_path_front.clone(),
            load_path_back: self.load_path_back.clone(),
            project: self.project.top().to_owned(),
            libraries: self.project.library_names(),
            package_autoloads: self.package_autoloads.clone(),
            checks_requirements: self.checks_requirements,
            parts: self.parts.clone(),
        }
    }
}
