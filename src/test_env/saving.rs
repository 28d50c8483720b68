//! Saves a recording only once a replay in a fresh child has come to the same verdict.

use super::environment::TestEnv;
use crate::recording::{self, Finder, Recording, Replayed, SaveError, Whereabouts};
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
    /// Writes `recording` as the test's script, in place of `old`, if its verdict is the expected
    /// one and if it replays. Returns a note on an old file that has gone.
    pub fn confirm_and_save(
        &self,
        recording: &Recording,
        old: Option<&Recording>,
    ) -> Result<Option<String>, NotSaved> {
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
        self.save(recording, old)
    }

    /// The same for steps that have just been chosen. The other Emacsen have replayed those of a
    /// pass before it was accepted, and replay those of a failure now.
    pub fn save_new_steps(
        &self,
        recording: &Recording,
        old: Option<&Recording>,
    ) -> Result<Option<String>, NotSaved> {
        let is_known_bug =
            !recording.passed && self.test.expected_failure && recording.rests_on_a_check();
        if let Some(disagreement) = is_known_bug
            .then(|| self.disagreement_of_others(recording))
            .flatten()
        {
            return Err(NotSaved::OtherEmacsDisagrees(disagreement));
        }
        self.confirm_and_save(recording, old)
    }

    /// Writes `recording` as the test's script, in place of `old`, with no replay.
    pub fn save(
        &self,
        recording: &Recording,
        old: Option<&Recording>,
    ) -> Result<Option<String>, NotSaved> {
        recording::save(&self.file, recording, old)?;
        let gone = old
            .and_then(Recording::file)
            .filter(|file| **file != self.file);
        Ok(gone.map(|file| format!("Removed {}", self.name_of(file))))
    }

    /// The recording that the test loses when it is recorded afresh. An outdated one under another
    /// name is left alone, since only its words suggest that it is this test's.
    pub fn replaced_recording(&self, finder: &Finder) -> Option<Recording> {
        match finder.find(&self.test, self.settings.size()) {
            Whereabouts::Outdated(old) if old.path != self.file => None,
            whereabouts => self.read_recording(whereabouts.file()?).ok(),
        }
    }

    /// Replays `recording` on each of `llm-test-other-emacsen`, until one disagrees.
    pub fn disagreement_of_others(&self, recording: &Recording) -> Option<Disagreement> {
        self.settings.other_emacsen.iter().find_map(|other| {
            let env = self.on(other)?;
            let Replayed {
                outcome, mismatch, ..
            } = env.replay(recording);
            let emacs = match &other.version {
                Some(version) => format!("Emacs {version}, {}", other.program),
                None => other.program.clone(),
            };
            (!outcome.is_expected(env.test.expected_failure)).then(|| Disagreement {
                step: mismatch.map(|mismatch| mismatch.held + 1),
                reason: outcome.reason(),
                emacs,
            })
        })
    }
}
