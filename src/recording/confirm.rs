//! Saves a recording only once a replay in a fresh child has come to the same verdict.

use super::store::{self, SaveError};
use super::{Recording, Replayer};
use crate::spec::Test;
use std::path::Path;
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

/// Writes `recording` to `file` if it is what `test` expects, and if it replays.
pub fn confirm_and_save(
    recording: &Recording,
    test: &Test,
    file: &Path,
    replayer: &Replayer,
) -> Result<(), NotSaved> {
    if recording.passed == test.expected_failure {
        return Err(NotSaved::UnexpectedVerdict);
    }
    if !recording.rests_on_a_check() {
        return Err(NotSaved::NoFailingCheck);
    }
    let replayed = replayer.replay(recording);
    if !replayed.outcome.is_expected(test.expected_failure) {
        return Err(NotSaved::ReplayDisagrees(replayed.outcome.reason()));
    }
    Ok(store::save(file, recording)?)
}
