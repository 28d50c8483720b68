//! Makes a recording of a driver's log.

use super::heading::Heading;
use super::mask::Masks;
use super::steps::{RecordedScreens, Recording, ScriptStep, StepTranscripts};
use super::wait::{LONGEST_WAIT, ScriptWait};
use crate::driver::USUAL_CHECK_TIMEOUT;
use crate::spec::Test;
use crate::step::{Action, Check, CheckContext, Log, Status};
use screen::{Detail, Screen};

impl Recording {
    /// The recording of the [kept steps](Log::kept_steps) of `log`.
    pub fn new(test: &Test, log: &Log, passed: bool, masks: &Masks) -> Self {
        let (mut steps, kept) = (Vec::new(), log.kept_steps());
        // The errors of a step that is left out go to the next one, or else to the last.
        let mut errors = Vec::new();
        let mut previous = &log.start;
        for (index, step) in log.steps.iter().enumerate() {
            errors.extend(masks.errors(&step.errors));
            let Some(action) = step
                .intended_action()
                .filter(|_| kept.binary_search(&index).is_ok())
            else {
                continue;
            };
            let mut recorded = ScriptStep {
                wait: ScriptWait::between(
                    &masks.transcript(previous),
                    &masks.transcript(log.screen_before(index)),
                ),
                versions: step.versions.clone(),
                errors: std::mem::take(&mut errors),
                ..ScriptStep::of(masks.hide_paths(action))
            };
            if step.action().is_some() {
                recorded.status = step.status;
            }
            if step.status == Status::Holds
                && step.check().is_some_and(|check| fails_on(check, previous))
            {
                recorded.leave_waiting_to_its_check();
            }
            steps.push(recorded);
            previous = &step.screen;
        }
        if let Some(last) = steps.last_mut() {
            last.errors.append(&mut errors);
        }
        Self {
            heading: Heading::new(test, &log.environment, masks.detail()),
            start_errors: masks.errors(&log.start_errors),
            screens: Some(screens_of(log, &kept, masks)),
            origin: None,
            steps,
            passed,
        }
    }

    /// This script as `test` has it now, with the screens and the pins of its green replay `log`.
    /// If the script was of a bug that is mended, that bug's failures and errors are dropped.
    pub fn refreshed(&self, test: &Test, log: &Log, masks: &Masks) -> Self {
        let mut new = self.with_prose_of(test);
        new.passed = !test.expected_failure;
        (new.heading.environment, new.heading.detail) = (log.environment.clone(), masks.detail());
        new.screens = Some(screens_of(log, &Vec::from_iter(0..self.steps.len()), masks));
        let has_come = |error: &String| {
            log.error_messages()
                .any(|came| masks.error(came) == masks.error(error))
        };
        let lacks_marks = self.lacks_marks();
        for (step, taken) in new.steps.iter_mut().zip(&log.steps) {
            if let Some(action) = taken
                .action()
                .filter(|_| lacks_marks && step.check().is_some())
            {
                step.action = masks.hide_paths(action);
            }
            if new.passed != self.passed && taken.action().is_some() {
                step.status = taken.status;
                step.errors.retain(has_come);
            }
        }
        new
    }
}

impl ScriptStep {
    /// Gives the check the time of the step's wait, which is then needless.
    fn leave_waiting_to_its_check(&mut self) {
        if let Action::Check(check) = &mut self.action
            && std::mem::take(&mut self.wait) != ScriptWait::default()
        {
            let own = check.timeout.unwrap_or(USUAL_CHECK_TIMEOUT.as_secs_f64());
            check.timeout = Some(own + LONGEST_WAIT.as_secs_f64());
        }
    }
}

/// Whether `check` is sure to fail on `screen`. Its face and its Lisp are taken to hold.
fn fails_on(check: &Check, screen: &Screen) -> bool {
    if check.file().is_some() {
        return false;
    }
    let Ok(view) = screen.view(check.window) else {
        return true;
    };
    let context = CheckContext::default();
    check
        .evidence
        .iter()
        .any(|evidence| evidence.objection(&view, &context).is_some())
}

/// The screens of the steps of `log` that have the indexes `kept`.
fn screens_of(log: &Log, kept: &[usize], masks: &Masks) -> RecordedScreens {
    let start = masks.transcript(&log.start);
    let mut steps: Vec<StepTranscripts> = Vec::new();
    for &index in kept {
        let met = masks.transcript(log.screen_before(index));
        let previous = steps.last().map_or(&start, |step| &step.after);
        let after = masks
            .transcript(&log.steps[index].screen)
            .sharing_with(previous);
        steps.push(StepTranscripts {
            awaited: (met != *previous).then(|| met.sharing_with(previous)),
            after,
        });
    }
    let last = log.after_last_look.as_ref().unwrap_or(log.last_screen());
    RecordedScreens {
        last_look: (masks.detail() == Detail::Styles).then(|| masks.transcript(last)),
        start,
        steps,
    }
}
