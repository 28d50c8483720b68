//! Everything that is known about a test when it has ended. Every report is a view of this.

use crate::recording::{Drift, Mismatch};
use crate::spec::{Position, Test};
use crate::step::{Log, Outcome, Usage};
use screen::Screen;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where a test's steps came from.
#[derive(Debug)]
pub enum StepSource {
    /// The test was skipped, or stopped before its first step.
    Nowhere,
    /// A model or an agent chose the steps, and may have made suggestions.
    Live {
        suggestions: Vec<String>,
    },
    Replayed(Comparison),
}

/// How a replay compares with its recording.
#[derive(Debug, Default)]
pub struct Comparison {
    pub drift: Vec<Drift>,
    pub mismatch: Option<Mismatch>,
    /// The version of Emacs that made the recording, if its major version is not the child's.
    pub other_emacs: Option<String>,
}

/// What `update` mode did with a test's recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Update {
    Unchanged,
    /// The recording was given today's screens.
    Refreshed,
    /// The script was given new prose, the marks of its pins, or the verdict of a mended bug.
    Rewritten,
    /// The recording was moved to the test's script, from another name or from an older format.
    Moved,
    /// A model went on from the steps that held.
    Mended,
    Recorded,
    NotMended,
}

/// What a search has found, and how to get there.
#[derive(Debug, Clone, Serialize)]
pub struct FindingFacts {
    /// The word that the console has for it, such as `error` or `hang`.
    pub kind: String,
    pub start: String,
    pub keys: String,
    pub seed: u64,
    pub function: String,
    pub message: String,
    #[serde(skip)]
    pub old_screen: Option<OldScreen>,
}

/// What a revision has shown after the last step.
#[derive(Debug, Clone)]
pub struct OldScreen {
    pub revision: String,
    pub screen: Arc<Screen>,
}

/// Something that many tests of a run may lack alike, such as a recording. A run tells of it once.
#[derive(Debug, Clone)]
pub struct Lack {
    /// The one of the result's notes that says what to do about it.
    pub note: String,
    /// The same for several tests, in words that follow "10 tests".
    pub of_many: String,
}

/// A test that has ended.
#[derive(Debug)]
pub struct TestResult {
    pub test: Test,
    pub outcome: Outcome,
    pub source: StepSource,
    /// The driver's log. `None` if no child showed a screen.
    pub log: Option<Log>,
    pub usage: Usage,
    /// What the maintainer should know besides the outcome.
    pub notes: Vec<String>,
    pub lack: Option<Lack>,
    /// What `update` mode did with the recording. `None` in other modes.
    pub update: Option<Update>,
    /// The shell command that runs this test alone.
    pub command: Option<String>,
    /// Whether one of the notes has the command to go on with.
    pub is_advised: bool,
    /// The command that shows more of a failure, for a result that has no better advice.
    pub details_hint: Option<String>,
    /// The file and the line to name in place of the test's own, as for a finding of the explorer.
    pub blamed_place: Option<(PathBuf, usize)>,
    /// Present if this is no test of a spec, but something that a search has found.
    pub finding: Option<FindingFacts>,
}

impl TestResult {
    /// The result of a test in which nothing was done.
    pub fn new(test: Test, outcome: Outcome) -> Self {
        Self {
            test,
            outcome,
            source: StepSource::Nowhere,
            log: None,
            usage: Usage::default(),
            notes: Vec::new(),
            lack: None,
            update: None,
            command: None,
            is_advised: false,
            details_hint: None,
            blamed_place: None,
            finding: None,
        }
    }

    /// Adds a `note` that has the command to go on with.
    pub fn advise(&mut self, note: String) {
        self.notes.push(note);
        self.is_advised = true;
    }

    pub fn note_lack(&mut self, note: String, of_many: String) {
        self.advise(note.clone());
        self.lack = Some(Lack { note, of_many });
    }

    /// Where the reports place this result.
    pub fn reported_position(&self) -> (&Path, Position) {
        match &self.blamed_place {
            Some((file, line)) => (
                file,
                Position {
                    line: *line,
                    column: 1,
                },
            ),
            None => (self.test.file(), self.test.position()),
        }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        match &self.source {
            StepSource::Replayed(comparison) => Some(comparison),
            StepSource::Nowhere | StepSource::Live { .. } => None,
        }
    }

    pub fn drift(&self) -> &[Drift] {
        self.comparison()
            .map_or(&[], |comparison| &comparison.drift)
    }

    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.comparison()?.mismatch.as_ref()
    }

    pub fn suggestions(&self) -> &[String] {
        match &self.source {
            StepSource::Live { suggestions } => suggestions,
            StepSource::Nowhere | StepSource::Replayed(_) => &[],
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
