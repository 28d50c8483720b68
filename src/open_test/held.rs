//! The open test: it acts, undoes, starts over and finishes, whoever calls it.

use super::rules::{Objection, PassRules};
use crate::driver::{Driver, OpenError};
use crate::recording::{Recording, RecordingFile, SizeMeter};
use crate::step::{Action, Check, Log, Status, Step, Stop, VersionRange};
use crate::test_env::TestEnv;

/// A test's child with the steps that have been taken in it. Dropping it ends the child.
pub struct OpenTest {
    pub env: TestEnv,
    /// Takes the steps. Only this type may replace it with another.
    pub driver: Driver,
    /// Whether the steps of a pass will become a script.
    pub is_to_be_saved: bool,
    /// The file that this script is to replace, as it was before the test began.
    pub replaced: Option<RecordingFile>,
    /// The recording whose first steps were taken before anyone chose one.
    continued: Recording,
    rules: PassRules,
    size_meter: SizeMeter,
}

impl OpenTest {
    /// Opens the test at its start.
    pub fn open(env: &TestEnv) -> Result<Self, OpenError> {
        Ok(Self::around(env, env.open()?))
    }

    /// Opens the test after the first `count` steps of `recording`.
    pub fn open_after(env: &TestEnv, recording: &Recording, count: usize) -> Result<Self, Stop> {
        Ok(Self {
            continued: recording.clone(),
            ..Self::around(env, env.replay_start(recording, count)?.driver)
        })
    }

    fn around(env: &TestEnv, driver: Driver) -> Self {
        Self {
            env: env.clone(),
            driver,
            is_to_be_saved: env.test.record(),
            replaced: None,
            continued: Recording::default(),
            rules: PassRules::default(),
            size_meter: SizeMeter::default(),
        }
    }

    /// Carries `action` out if this Emacs is one of `versions`. The test stops here if it is to be
    /// saved, and has grown too large.
    pub fn perform(&mut self, versions: &VersionRange, action: &Action) -> Result<&Step, Stop> {
        let masks = self.env.masks_in(self.driver.log());
        // Only the next step can tell whether an exit is meant.
        self.driver.allow_exit(true);
        let names = self.driver.log().machine_names.clone();
        let portable = match action {
            Action::Check(check) if self.is_to_be_saved => {
                Some(names.hidden_in_check(check, &self.env.test.words()))
            }
            _ => None,
        };
        let taken = portable
            .clone()
            .map_or_else(|| action.clone(), Action::Check);
        let holds = self.driver.perform_on(versions, &taken)?.status == Status::Holds;
        if holds && taken != *action {
            (self.driver).remark_on_last_step(
                "⟨*⟩ has taken the place of this machine's or its user's name.",
            );
        }
        if let Some(warning) = portable
            .filter(|_| holds)
            .and_then(|check| names.warning_on(&check))
        {
            self.driver.remark_on_last_step(&warning);
        }
        let step = self
            .driver
            .log()
            .steps
            .last()
            .expect("a step has been taken");
        if self.is_to_be_saved {
            self.size_meter.count(step, &masks)?;
        }
        Ok(step)
    }

    /// Drops the steps so far, and goes on in a fresh child. The test's time runs on.
    pub fn start_over(&mut self) -> Result<(), Stop> {
        let fresh = self.env.open().map_err(|error| error.stop)?;
        self.driver.replace_child(fresh);
        self.rules.start_over();
        self.size_meter = SizeMeter::default();
        Ok(())
    }

    /// Drops the last step, as a person counts steps. Unless it is a check that changed nothing,
    /// that takes a fresh child, in which the other steps are repeated.
    pub fn undo(&mut self) -> Result<(), Stop> {
        if !self.driver.forget_last_check() {
            let recording = self.recording_by_hand();
            let kept = recording.step_count().saturating_sub(1);
            let reopened = Self::open_after(&self.env, &recording, kept)?;
            (self.driver, self.rules) = (reopened.driver, reopened.rules);
        }
        Ok(())
    }

    /// Says that whoever chooses the steps has now been told of every step so far.
    pub fn note_steps_seen(&mut self) {
        self.rules.note_seen(self.driver.log());
    }

    /// Refuses a pass until a later check holds under the expectation of `check`.
    pub fn require_proof_of(&mut self, check: Check) {
        self.rules.require_proof_of(check, self.driver.log());
    }

    /// Why a pass would be refused now, before the last look.
    pub fn objection_to_pass(&self) -> Option<Objection> {
        self.rules.objection(self.driver.log())
    }

    /// Takes the last look unless there is an objection already. A pass stands if none is returned.
    pub fn request_pass(&mut self) -> Result<Option<Objection>, Stop> {
        if self.objection_to_pass().is_none() {
            self.driver.last_look()?;
        }
        Ok(self
            .objection_to_pass()
            .or_else(|| self.objection_of_other_emacsen()))
    }

    /// Replays the steps on `llm-test-other-emacsen`. A check that fails there counts as failed,
    /// so that taking it again puts the new one in its place.
    fn objection_of_other_emacsen(&mut self) -> Option<Objection> {
        let env = &self.env;
        if env.settings.other_emacsen.is_empty()
            || !self.is_to_be_saved
            || env.test.expected_failure
        {
            return None;
        }
        let disagreement =
            env.disagreement_of_others(&self.recording_of(self.driver.log(), true))?;
        let driver = &mut self.driver;
        let kept = driver.log().kept_steps();
        if let Some(&index) = disagreement.step.and_then(|number| kept.get(number - 1))
            && driver.log().steps[index].check().is_some()
        {
            driver.overrule_check(index, &disagreement.to_string());
        }
        Some(Objection::OtherEmacs(disagreement))
    }

    /// The steps so far with the verdict that the test expects, and with typed keys joined.
    pub fn recording_by_hand(&self) -> Recording {
        self.recording_of(
            &self.driver.log().with_joined_keys(),
            !self.env.test.expected_failure,
        )
    }

    fn recording_of(&self, log: &Log, passed: bool) -> Recording {
        let recording = Recording::new(&self.env.test, log, passed, &self.env.masks_in(log));
        recording.with_waits_of(&self.continued)
    }

    /// Ends the child. Returns what happened in it, and the recording of that with a verdict.
    pub fn finish(self, passed: bool) -> (Log, Recording) {
        let recording = self.recording_of(self.driver.log(), passed);
        (self.driver.close(), recording)
    }
}
