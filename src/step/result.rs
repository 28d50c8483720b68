//! Everything that is known about a test when it has ended. Every report is a view of this.

use super::{Log, Outcome, Usage};
use crate::screen::{Change, Transcript};
use crate::spec::Test;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    Live,
    Replayed,
}

/// How a replayed screen differs from the recorded one, beyond what earlier steps showed.
#[derive(Debug)]
pub struct Drift {
    pub place: String,
    pub changes: Vec<Change>,
}

/// The screens at the step where a replay failed.
#[derive(Debug)]
pub struct Mismatch {
    pub recorded: Transcript,
    pub today: Transcript,
}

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
    pub seconds: f64,
}

impl TestResult {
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
            seconds: 0.0,
        }
    }

    pub fn is_expected(&self) -> bool {
        self.outcome.is_expected(self.test.expected_failure)
    }
}
