//! Saves a recording only once a replay in a fresh child has come to the same verdict.

use super::environment::TestEnv;
use crate::recording::{self, Recording, RecordingFile, Replayed, SaveError};
use thiserror::Error;

/// Why a run left no recording. Its verdict stands all the same.
#[derive(Debug, Error)]
pub enum NotSaved {
    #[error("the verdict is not the expected one.")]
    UnexpectedVerdict,
    #[error("a variant has the script of its plain test, so work on {0}.")]
    Variant(String),
    #[error("an expected failure needs a check that fails.")]
    NoFailingCheck,
    /// Holds the replay's reason.
    #[error("a replay in a fresh Emacs did not agree. {0}")]
    ReplayDisagrees(String),
    #[error("{0}")]
    OtherEmacsDisagrees(Disagreement),
    #[error(transparent)]
    Write(#[from] SaveError),
}

/// How a replay on one of `llm-test-other-emacsen` has ended otherwise than is expected there.
#[derive(Debug, Clone, PartialEq, Error)]
#[error("the steps do not replay on {emacs} (llm-test-other-emacsen). {reason}")]
pub struct Disagreement {
    emacs: String,
    reason: String,
    /// The number of the step that went otherwise, if one did.
    pub step: Option<usize>,
}

impl NotSaved {
    /// The whole sentence, for a note or for the reason of an error.
    pub fn sentence(&self) -> String {
        format!("The recording was not saved: {self}")
    }
}

impl TestEnv {
    /// Fails unless `recording` has the expected verdict, and replays.
    pub fn confirm(&self, recording: &Recording) -> Result<(), NotSaved> {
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
        Ok(())
    }

    /// Confirms and saves steps that have just been chosen. The other Emacsen have replayed those
    /// of a pass before it was accepted, and replay those of a failure now.
    pub fn save_new_steps(
        &self,
        recording: &Recording,
        old: Option<&RecordingFile>,
    ) -> Result<RecordingFile, NotSaved> {
        let is_known_bug =
            !recording.passed && self.test.expected_failure && recording.rests_on_a_check();
        if let Some(disagreement) = is_known_bug
            .then(|| self.disagreement_of_others(recording))
            .flatten()
        {
            return Err(NotSaved::OtherEmacsDisagrees(disagreement));
        }
        self.confirm(recording)?;
        self.save(recording, old)
    }

    /// Writes `recording` as the test's script, in place of `old`, with no replay.
    pub fn save(
        &self,
        recording: &Recording,
        old: Option<&RecordingFile>,
    ) -> Result<RecordingFile, NotSaved> {
        if !self.test.is_plain() {
            return Err(NotSaved::Variant(self.test.plain_name().to_owned()));
        }
        Ok(recording::save(&self.file, recording, old)?)
    }

    /// What to tell of the file `old` once the test's script has taken its place, if it has gone.
    pub fn note_on_removal(&self, old: &RecordingFile) -> Option<String> {
        (old.path != self.file).then(|| format!("Removed {}", self.name_of(&old.path)))
    }

    /// This environment on each of `llm-test-other-emacsen` that the test is for, with its name.
    pub fn on_other_emacsen(&self) -> impl Iterator<Item = (String, Self)> {
        self.settings.other_emacsen.iter().filter_map(|other| {
            let name = match &other.version {
                Some(version) => format!("Emacs {version}, {}", other.program.emacs),
                None => other.program.emacs.clone(),
            };
            Some((name, self.on(other)?))
        })
    }

    /// Replays `recording` on each of `llm-test-other-emacsen`, until one disagrees.
    pub fn disagreement_of_others(&self, recording: &Recording) -> Option<Disagreement> {
        self.on_other_emacsen().find_map(|(emacs, env)| {
            let Replayed {
                outcome, mismatch, ..
            } = env.replay(recording);
            (!outcome.is_expected(env.test.expected_failure)).then(|| Disagreement {
                step: mismatch.map(|mismatch| mismatch.held + 1),
                reason: outcome.reason(),
                emacs,
            })
        })
    }
}
