//! The log of a test: what was done, what came of it, and the outcome.

mod action;
mod evidence;
mod keys;
mod result;
mod stop;
mod usage;
mod verdict;

pub use action::{Action, InvalidAction};
pub use evidence::Check;
pub use keys::{parse_keys, typed_keys};
pub use result::{Drift, Mismatch, Source, TestResult};
pub use stop::Stop;
pub use usage::Usage;
pub use verdict::{objection_to_pass, standing_checks};

use crate::screen::Screen;
use std::sync::Arc;
use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Done,
    /// The call could not be carried out.
    Error,
    Holds,
    Fails,
}

#[derive(Debug, Clone)]
pub struct Step {
    /// The action, or the name of a call that was none.
    pub action: Result<Action, String>,
    pub status: Status,
    /// The tool's own result, without the word for its status.
    pub detail: String,
    /// The screen that the action met, if that had changed since the step before.
    pub before: Option<Arc<Screen>>,
    pub screen: Arc<Screen>,
}

impl Step {
    pub fn check(&self) -> Option<&Check> {
        match (&self.action, self.status) {
            (Ok(Action::Check(check)), Status::Holds | Status::Fails) => Some(check),
            _ => None,
        }
    }

    pub fn title(&self) -> String {
        self.action
            .as_ref()
            .map_or_else(Clone::clone, Action::title)
    }

    /// The tool's own result, as a model gets it.
    pub fn result(&self) -> String {
        match self.status {
            Status::Done if self.detail.is_empty() => "Done.".to_owned(),
            Status::Done => self.detail.clone(),
            Status::Error => format!("ERROR: {}", self.detail),
            Status::Holds => "HOLDS".to_owned(),
            Status::Fails => format!("FAILS: {}", self.detail),
        }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Log {
    /// The screen after set-up.
    pub start: Arc<Screen>,
    pub steps: Vec<Step>,
}

impl Log {
    pub fn last_screen(&self) -> &Arc<Screen> {
        self.steps.last().map_or(&self.start, |step| &step.screen)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Passed(String),
    /// The package is not as described.
    Failed(String),
    /// No judgement was reached.
    Error(String),
    Skipped(String),
}

impl Outcome {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed(_) => "passed",
            Self::Failed(_) => "failed",
            Self::Error(_) => "error",
            Self::Skipped(_) => "skipped",
        }
    }

    pub fn reason(&self) -> &str {
        let (Self::Passed(reason)
        | Self::Failed(reason)
        | Self::Error(reason)
        | Self::Skipped(reason)) = self;
        reason
    }

    pub fn is_expected(&self, expected_failure: bool) -> bool {
        match self {
            Self::Passed(_) => !expected_failure,
            Self::Failed(_) => expected_failure,
            Self::Error(_) => false,
            Self::Skipped(_) => true,
        }
    }
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Self {
        Self::Error(stop.to_string())
    }
}

/// Carries actions out and logs them, for a model and for a recording alike.
pub trait Stage {
    fn log(&self) -> &Log;

    /// An `Err` in `action` is the name of a call that is no action, and why.
    fn perform(&mut self, action: Result<Action, (String, String)>) -> Result<&Step, Stop>;

    /// Waits up to `limit` for a screen that satisfies `wanted`, without touching the child. Returns the last one.
    fn wait_for(
        &mut self,
        limit: Duration,
        wanted: &dyn Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, Stop>;

    /// Whether the child had subprocesses when it was last seen.
    fn is_working(&self) -> bool;

    /// Fails if the child is gone.
    fn check_alive(&self) -> Result<(), Stop>;
}

#[cfg(test)]
pub mod tests;
