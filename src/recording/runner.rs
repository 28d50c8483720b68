//! Takes a script's steps one at a time, and says of each whether it went as recorded.

use super::excuses::Excuses;
use super::mask::Masks;
use super::steps::Recording;
use crate::driver::Driver;
use crate::step::{LispError, Log, Status, Step, Stop};
use crate::text::cut;

/// The most characters of an error's message in a reason. The account of the steps has more.
const LONGEST_MESSAGE: usize = 300;

/// How a step has gone, measured by its script. The texts are whole reasons.
#[derive(Debug, PartialEq)]
pub enum StepResult {
    AsRecorded,
    /// A check fails that was recorded as failing. Holds its place and what it found.
    StillFails(String),
    /// A check holds that was recorded as failing. Holds its place.
    Mended(String),
    /// A check of a passing script fails, in a test that is expected to fail.
    ShowsKnownBug(String),
    Differs(String),
}

impl StepResult {
    /// Why the script's later steps may no longer fit, if that is so.
    pub fn problem(self) -> Option<String> {
        match self {
            Self::ShowsKnownBug(reason) | Self::Differs(reason) => Some(reason),
            Self::AsRecorded | Self::StillFails(_) | Self::Mended(_) => None,
        }
    }
}

/// A position in a script. The caller owns the child, and decides after each step whether to stop,
/// to go on or to ask someone.
pub struct Runner<'r> {
    recording: &'r Recording,
    expects_failure: bool,
    excuses: Excuses,
    passed: usize,
}

impl<'r> Runner<'r> {
    pub fn new(recording: &'r Recording, expects_failure: bool, masks: &Masks) -> Self {
        Self {
            excuses: Excuses::new(recording, masks),
            recording,
            expects_failure,
            passed: 0,
        }
    }

    /// How many steps have been taken or skipped.
    pub fn passed(&self) -> usize {
        self.passed
    }

    pub fn is_at_end(&self) -> bool {
        self.passed >= self.recording.steps.len()
    }

    /// Moves past `count` steps without taking them.
    pub fn skip(&mut self, count: usize) {
        self.passed += count;
    }

    /// The words for the step with `index`, as in `step 2, send-keys "RET"`.
    pub(super) fn step_name(&self, index: usize) -> String {
        let title = self.recording.steps[index].action.short_title();
        format!("step {}, {}", index + 1, cut(&title, 200))
    }

    /// Takes the next step in `driver`, after its wait. `masks` are those for the driver's child.
    /// There must be a next step.
    pub fn take_next(&mut self, driver: &mut Driver, masks: &Masks) -> Result<StepResult, Stop> {
        let index = self.passed;
        self.passed += 1;
        let recorded = &self.recording.steps[index];
        let is_left_out = driver.log().environment.unmet(&recorded.versions).is_some();
        driver.allow_exit(self.recording.expects_exit(index));
        if !is_left_out {
            recorded.wait.sit_out(driver, masks)?;
        }
        let step = driver.perform_on(&recorded.versions, &recorded.action)?;
        let place = self.step_name(index);
        // Where no failure is expected, the check that has shown a bug must hold like any other.
        let expected = match recorded.status {
            Status::Fails if !self.expects_failure => Status::Holds,
            status => status,
        };
        let differs = || StepResult::Differs(self.difference(&place, index, step, masks));
        let result = match (expected, step.status) {
            _ if step.hung && !self.recording.is_known_crash(index) => return Ok(differs()),
            _ if is_left_out => StepResult::AsRecorded,
            (Status::Fails, Status::Fails) => {
                StepResult::StillFails(format!("{place}: {}", step.detail))
            }
            (Status::Fails, Status::Holds) => StepResult::Mended(place.clone()),
            (Status::Holds, Status::Fails) if self.expects_failure && self.recording.passed => {
                let reason = format!("As expected, a check fails at {place}\n{}", step.detail);
                return Ok(StepResult::ShowsKnownBug(reason));
            }
            (Status::Holds, Status::Holds) | (Status::Done, Status::Done) | (Status::Error, _) => {
                StepResult::AsRecorded
            }
            _ => return Ok(differs()),
        };
        let new_error = self.new_error(&place, &step.errors, Some(index), masks);
        Ok(new_error.map_or(result, StepResult::Differs))
    }

    /// The reason for a `step` whose result is not that of the script's step with `index`.
    pub(super) fn difference(
        &self,
        place: &str,
        index: usize,
        step: &Step,
        masks: &Masks,
    ) -> String {
        let mut reason = format!("The replay differs at {place}\n{}", step.result());
        for error in self.excuses.unexcused(&step.errors, Some(index), masks) {
            reason += &format!("\nLisp error: {}", masks.error(&error.message));
        }
        reason
    }

    /// The reason for the first of `errors` that the script does not excuse at the step with
    /// `index`. The set-up has no index.
    pub(super) fn new_error(
        &self,
        place: &str,
        errors: &[LispError],
        index: Option<usize>,
        masks: &Masks,
    ) -> Option<String> {
        let first = *self.excuses.unexcused(errors, index, masks).first()?;
        let message = cut(&masks.error(&first.message), LONGEST_MESSAGE);
        Some(format!(
            "A Lisp error that the recording lacks came at {place}\n{message}"
        ))
    }

    /// The first error that the script does not excuse in the last step of `log`, which is the one
    /// that was taken last, or else in its set-up.
    pub(super) fn latest_new_error(&self, log: &Log, masks: &Masks) -> Option<LispError> {
        let errors = log
            .steps
            .last()
            .map_or(&log.start_errors, |step| &step.errors);
        let unexcused = self
            .excuses
            .unexcused(errors, self.passed.checked_sub(1), masks);
        unexcused.first().copied().cloned()
    }
}
