//! Everything that is known about a test when it has ended. Every report is a view of this.

use crate::recording::{Drift, Mismatch, Recording};
use crate::spec::Test;
use crate::step::{Log, Outcome, Usage};

/// Who chose a test's actions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    Live,
    Replayed,
}

/// What `update` mode did with a test's recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Update {
    Unchanged,
    /// It has today's screens.
    Refreshed,
    /// It belongs to the edited test.
    Moved,
    /// A model went on from the steps that held.
    Mended,
    Recorded,
    NotMended,
}

/// A test that has ended.
#[derive(Debug)]
pub struct TestResult {
    pub test: Test,
    pub outcome: Outcome,
    /// `None` if the test did not get as far as choosing.
    pub source: Option<Source>,
    pub log: Option<Log>,
    pub usage: Usage,
    pub suggestions: Vec<String>,
    /// What the maintainer should know besides the outcome.
    pub notes: Vec<String>,
    pub drift: Vec<Drift>,
    pub mismatch: Option<Mismatch>,
    /// The version of Emacs that made the recording, if its major version is not the child's.
    pub other_emacs: Option<String>,
    pub update: Option<Update>,
    /// The shell command that runs this test alone.
    pub command: Option<String>,
    /// The steps of a guest, if they were not saved. It may resume from them.
    pub unsaved: Option<Recording>,
}

impl TestResult {
    /// The result of a test in which nothing was done.
    pub fn new(test: Test, outcome: Outcome) -> Self {
        Self {
            test,
            outcome,
            source: None,
            log: None,
            usage: Usage::default(),
            suggestions: Vec::new(),
            notes: Vec::new(),
            drift: Vec::new(),
            mismatch: None,
            other_emacs: None,
            update: None,
            command: None,
            unsaved: None,
        }
    }

    /// Whether the test is green.
    pub fn is_expected(&self) -> bool {
        self.outcome.is_expected(self.test.expected_failure)
    }

    /// The time from the start of set-up to the verdict.
    pub fn seconds(&self) -> f64 {
        self.log
            .as_ref()
            .map_or(0.0, |log| log.duration.as_secs_f64())
    }
}
