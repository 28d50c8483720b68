//! Saves a recording only once a replay in a fresh child has come to the same verdict.

use super::environment::TestEnv;
use crate::recording::{self, Recording, SaveError};
use thiserror::Error;

/// Why a run left no recording. Its verdict stands all the same.
#[derive(Debug, Error)]
pub enum NotSaved {
    #[error("the verdict is not the expected one.")]
    UnexpectedVerdict,
    #[error("an expected failure needs a check that fails.")]
    NoFailingCheck,
    /// Holds the replay's reason.
    #[error("a replay in a fresh Emacs did not agree. {0}")]
    ReplayDisagrees(String),
    #[error(transparent)]
    Write(#[from] SaveError),
}

impl NotSaved {
    /// The whole sentence, for a note or for the reason of an error.
    pub fn sentence(&self) -> String {
        format!("The recording was not saved: {self}")
    }
}

impl TestEnv {
    /// Writes `recording` to the test's file if its verdict is the expected one, and if it replays.
    pub fn confirm_and_save(&self, recording: &Recording) -> Result<(), NotSaved> {
        if recording.passed == self.test.expected_failure {
            return Err(NotSaved::UnexpectedVerdict);
        }
        if !recording.rests_on_a_check() {
            return Err(NotSaved::NoFailingCheck);
        }
        let outcome = self.replay(recording).outcome;
        if !outcome.is_expected(self.test.expected_failure) {
            return Err(NotSaved::ReplayDisagrees(outcome.reason()));
        }
        Ok(recording::save(&self.file, recording)?)
    }
}
