//! Runs a recording to a verdict, and compares its screens with today's on the way.

use super::arrival::{Arrival, await_arrival};
use super::mask::Masks;
use super::runner::{Runner, StepResult};
use super::size::SizeMeter;
use super::steps::{RecordedScreens, Recording, StepTranscripts};
use super::wait::LONGEST_WAIT;
use crate::driver::Driver;
use crate::step::{LispError, Log, Outcome, Status, Stop};
use screen::{Change, Screen, Transcript};
use std::time::Duration;

/// How long to wait for a change that a subprocess made in time for the recorded screen.
const WAIT_AFTER_STEP: Duration = Duration::from_secs(1);

/// The CPU time after which a step that is known to hang counts as hanging still.
pub const KNOWN_HANG_TIME: Duration = Duration::from_secs(3);

/// How a replayed screen differs from the recorded one, beyond what earlier steps showed.
#[derive(Debug)]
pub struct Drift {
    /// Counted from 1. The start is step 0.
    pub step: usize,
    pub place: String,
    pub changes: Vec<Change>,
}

impl Drift {
    /// Whether a line has only other numbers.
    pub fn is_in_digits(&self) -> bool {
        let mut pairs = self
            .changes
            .iter()
            .flat_map(|a| self.changes.iter().map(move |b| (a, b)));
        pairs.any(|pair| match pair {
            (Change::Removed(_, old), Change::Added(_, new)) => new != old && new.is_alike(old),
            _ => false,
        })
    }
}

/// What has made a replay fail.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MismatchKind {
    /// A check, and nothing else in its step.
    Check,
    /// A Lisp error or a hang.
    Crash,
    /// Drift, under `strict-screens`.
    Drift,
    /// An action that was refused, or a known bug that shows otherwise.
    Other,
}

/// The screens at the step where a replay failed.
#[derive(Debug)]
pub struct Mismatch {
    /// Absent if the script has no screens to compare.
    pub recorded: Option<Transcript>,
    pub today: Transcript,
    /// How many steps went as recorded before it.
    pub held: usize,
    pub kind: MismatchKind,
    /// The first Lisp error of that step that the recording lacks.
    pub error: Option<LispError>,
}

/// What came of a replay.
pub struct Replayed {
    pub outcome: Outcome,
    /// Absent if the child never showed a screen.
    pub log: Option<Log>,
    /// The masks with which to make a recording of the log.
    pub masks: Masks,
    pub drift: Vec<Drift>,
    pub mismatch: Option<Mismatch>,
}

/// Why a replay ends before its recording does.
enum EarlyEnd {
    Stopped(Stop),
    Differs(MismatchKind, String),
    /// A check of a passing script fails, in a test that is expected to fail.
    ShowsKnownBug(String),
}

impl From<Stop> for EarlyEnd {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// One replay in progress.
pub struct Replay<'r> {
    recording: &'r Recording,
    /// The recording's screens, unless they are of a run with another verdict than is expected.
    screens: Option<&'r RecordedScreens>,
    expects_failure: bool,
    pub driver: Driver,
    runner: Runner<'r>,
    /// How many steps went as recorded.
    held: usize,
    /// Of the checks that were recorded as failing, the places of those that do and do not.
    still_failing: Vec<String>,
    mended: Vec<String>,
    /// The masks for a new recording, and the same limited to what this recording tells.
    whole_masks: Masks,
    masks: Masks,
    strict: bool,
    /// Present if today's screens are to be saved.
    pub size_meter: Option<SizeMeter>,
    recorded: Transcript,
    today: Transcript,
    /// How those two differed when they were last compared.
    differences: Vec<String>,
    drift: Vec<Drift>,
}

impl<'r> Replay<'r> {
    /// `driver` has taken no step yet, and `masks` are for its child. With `strict`, drift fails.
    pub fn new(
        recording: &'r Recording,
        driver: Driver,
        masks: Masks,
        expects_failure: bool,
        strict: bool,
    ) -> Self {
        let whole_masks = masks.clone();
        let masks = masks.limited_to(recording.heading.detail);
        Self {
            whole_masks,
            runner: Runner::new(recording, expects_failure, &masks),
            screens: recording
                .screens
                .as_ref()
                .filter(|_| recording.passed != expects_failure),
            expects_failure,
            recording,
            driver,
            held: 0,
            still_failing: Vec::new(),
            mended: Vec::new(),
            masks,
            strict,
            size_meter: None,
            recorded: Transcript::default(),
            today: Transcript::default(),
            differences: Vec::new(),
            drift: Vec::new(),
        }
    }

    /// How many steps have been taken.
    pub fn taken(&self) -> usize {
        self.runner.passed()
    }

    /// The recorded screen after the last step that was taken, against today's.
    pub fn differences(&self) -> Vec<Change> {
        let changes = self.screens.map(|_| self.recorded.changes_to(&self.today));
        changes.unwrap_or_default()
    }

    /// Runs to the end, and ends the child.
    pub fn complete(mut self) -> Replayed {
        let (outcome, mismatch) = self.run();
        Replayed {
            outcome,
            masks: self.whole_masks,
            log: Some(self.driver.close()),
            drift: self.drift,
            mismatch,
        }
    }

    /// Takes the first `count` steps, whatever comes of them.
    pub fn skip_ahead(&mut self, count: usize) -> Result<(), Stop> {
        self.strict = false;
        if let Err(EarlyEnd::Stopped(stop)) = self.start() {
            return Err(stop);
        }
        while self.taken() < count.min(self.recording.steps.len()) {
            self.advance()?;
        }
        Ok(())
    }

    /// Takes every step, and then the last look, unless one of them differs.
    pub fn run(&mut self) -> (Outcome, Option<Mismatch>) {
        match self.run_to_end() {
            Ok(outcome) => (outcome, None),
            Err(EarlyEnd::Stopped(stop)) => (Outcome::Error(stop), None),
            Err(EarlyEnd::ShowsKnownBug(reason)) => (Outcome::Failed(self.placed(reason)), None),
            Err(EarlyEnd::Differs(kind, reason)) => {
                let reason = self.placed(reason);
                let outcome = if !self.expects_failure {
                    Outcome::Failed(reason)
                } else {
                    // Under `expected-failure`, a failure would be green.
                    Outcome::Error(Stop::Recording(reason))
                };
                let mismatch = Mismatch {
                    recorded: self.screens.map(|_| self.recorded.clone()),
                    today: self.today.clone(),
                    held: self.held,
                    error: self.runner.latest_new_error(self.driver.log(), &self.masks),
                    kind,
                };
                (outcome, Some(mismatch))
            }
        }
    }

    /// Takes the next step, if there is one, and says how it differs, if it does.
    pub fn advance(&mut self) -> Result<Option<String>, Stop> {
        match self.step() {
            Ok(_) => Ok(None),
            Err(EarlyEnd::Differs(_, reason) | EarlyEnd::ShowsKnownBug(reason)) => Ok(Some(reason)),
            Err(EarlyEnd::Stopped(stop)) => Err(stop),
        }
    }

    /// `reason` with the script's place for the last step that was taken, under its first line.
    fn placed(&self, reason: String) -> String {
        let Some(location) = self.recording.location_of(self.taken()) else {
            return reason;
        };
        match reason.split_once('\n') {
            Some((first, rest)) => format!("{first}\n  at {location}\n{rest}"),
            None => format!("{reason}\n  at {location}"),
        }
    }

    fn run_to_end(&mut self) -> Result<Outcome, EarlyEnd> {
        self.start()?;
        while !self.runner.is_at_end() {
            if let Some(outcome) = self.step()? {
                return Ok(outcome);
            }
            self.held = self.taken();
        }
        self.last_look()?;
        let log = self.driver.log();
        let has_taken_a_check = log.steps.iter().any(|step| step.check().is_some());
        if self.recording.rests_on_a_check() && !has_taken_a_check {
            let emacs = &log.environment.emacs;
            let reason =
                format!("The script takes no check on Emacs {emacs}, so it proves nothing.");
            return Err(Stop::Recording(self.placed(reason)).into());
        }
        match (self.mended.first(), self.still_failing.first()) {
            (Some(place), _) => Err(EarlyEnd::Differs(
                MismatchKind::Other,
                format!("One of the checks that used to fail now holds: {place}"),
            )),
            (None, Some(failure)) => Ok(Outcome::Failed(format!(
                "As recorded, a check fails at {failure}"
            ))),
            (None, None) => Ok(Outcome::Passed("Every recorded check holds.".into())),
        }
    }

    fn start(&mut self) -> Result<(), EarlyEnd> {
        let start_screen = self.driver.log().start.clone();
        let before = self.move_to(self.screens.map(|screens| &screens.start), &start_screen);
        let errors = &self.driver.log().start_errors;
        if let Some(reason) = self
            .runner
            .new_error("the start", errors, None, &self.masks)
        {
            return Err(EarlyEnd::Differs(MismatchKind::Crash, reason));
        }
        self.compare_after_step("the start", &before)
    }

    /// The recorded screens of the step with `index`.
    fn screens_of(&self, index: usize) -> Option<&'r StepTranscripts> {
        self.screens?.steps.get(index)
    }

    /// Takes the next step. There is an outcome once every check that used to fail holds.
    fn step(&mut self) -> Result<Option<Outcome>, EarlyEnd> {
        if self.runner.is_at_end() {
            return Ok(None);
        }
        let index = self.taken();
        let place = self.runner.step_name(index);
        let is_known_crash = self.recording.is_known_crash(index);
        self.driver
            .limit_busy_time(is_known_crash.then_some(KNOWN_HANG_TIME));
        let result = match self.take_step(&place, index) {
            Err(EarlyEnd::Stopped(Stop::DeadChild(how) | Stop::NoAnswer(how)))
                if is_known_crash =>
            {
                let reason = format!("Emacs did not survive {place}\n{how}");
                return Ok(Some(Outcome::Failed(self.placed(reason))));
            }
            result => result?,
        };
        if let (Some(meter), Some(step)) = (&mut self.size_meter, self.driver.log().steps.last())
            && let Err(stop) = meter.count(step, &self.whole_masks)
        {
            return Err(Stop::Recording(self.placed(stop.to_string())).into());
        }
        let recorded = self.screens_of(index).map(|screens| &screens.after);
        let before = self.move_to(recorded, &self.driver.log().last_screen().clone());
        match result {
            StepResult::AsRecorded => {}
            StepResult::StillFails(failure) => self.still_failing.push(failure),
            StepResult::Mended(place) => self.mended.push(place),
            StepResult::ShowsKnownBug(reason) => return Err(EarlyEnd::ShowsKnownBug(reason)),
            StepResult::Differs(reason) => {
                return Err(EarlyEnd::Differs(self.kind_of_last_step(), reason));
            }
        }
        let environment = &self.driver.log().environment;
        let failures = (self.recording.steps.iter()).filter(|step| {
            step.status == Status::Fails && environment.unmet(&step.versions).is_none()
        });
        if !self.mended.is_empty() && self.mended.len() == failures.count() {
            let reason = format!("The check that used to fail now holds: {place}");
            return Ok(Some(Outcome::Passed(reason)));
        }
        self.compare_after_step(&place, &before)?;
        Ok(None)
    }

    /// In what way the step that was taken last differs from the script's.
    fn kind_of_last_step(&self) -> MismatchKind {
        match self.driver.log().steps.last() {
            Some(step) if step.hung || !step.errors.is_empty() => MismatchKind::Crash,
            Some(step) if step.status == Status::Fails => MismatchKind::Check,
            _ => MismatchKind::Other,
        }
    }

    /// Has the runner take the step with `index`. Under `strict-screens`, the screen that the step
    /// met when it was recorded must come first.
    fn take_step(&mut self, place: &str, index: usize) -> Result<StepResult, EarlyEnd> {
        if let Some(awaited) = self.screens_of(index).and_then(|own| own.awaited.as_ref()) {
            let before = std::mem::replace(&mut self.recorded, self.masks.again(awaited));
            if self.strict {
                self.await_change(&before, LONGEST_WAIT)?;
                self.compare(&format!("the wait before {place}"))
                    .inspect_err(|_| self.runner.skip(1))?;
            }
        }
        Ok(self.runner.take_next(&mut self.driver, &self.whole_masks)?)
    }

    fn last_look(&mut self) -> Result<(), EarlyEnd> {
        let last = self.recording.steps.len() - 1;
        let place = "the last look, in work that the steps left pending";
        if let Some(step) = self.driver.last_look()?.cloned() {
            self.today = self.masks.transcript(&step.screen);
            let problem = match step.hung {
                true => Some(self.runner.difference(place, last, &step, &self.masks)),
                false => (self.runner).new_error(place, &step.errors, Some(last), &self.masks),
            };
            problem.map_or(Ok(()), |reason| {
                Err(EarlyEnd::Differs(MismatchKind::Crash, reason))
            })?;
        }
        let Some(recorded) = self.screens.and_then(|screens| screens.last_look.as_ref()) else {
            return Ok(());
        };
        let screen = self.driver.glance()?;
        let before = self.move_to(Some(recorded), &screen);
        self.compare_after_step(place, &before)
    }

    /// Makes `recorded` and `screen` the two to compare, and returns the recorded screen before.
    fn move_to(&mut self, recorded: Option<&Transcript>, screen: &Screen) -> Transcript {
        self.today = self.masks.transcript(screen);
        let recorded = recorded.map(|recorded| self.masks.again(recorded));
        std::mem::replace(&mut self.recorded, recorded.unwrap_or_default())
    }

    /// Compares the screens after a step. `before` is the recorded screen that the step met.
    fn compare_after_step(&mut self, place: &str, before: &Transcript) -> Result<(), EarlyEnd> {
        if self.screens.is_none() {
            return Ok(());
        }
        if self.today != self.recorded {
            // The screen may already be the one that the next step waits for.
            if self
                .screens_of(self.taken())
                .is_some_and(|next| next.awaited.is_some())
            {
                return Ok(());
            }
            if self.strict || self.driver.has_subprocesses() {
                self.await_change(before, WAIT_AFTER_STEP)?;
            }
        }
        self.compare(place)
    }

    /// Waits until what changed between `before` and the recorded screen has changed today too.
    fn await_change(&mut self, before: &Transcript, limit: Duration) -> Result<(), Stop> {
        let arrival = Arrival::new(before, &self.recorded, &self.today);
        self.today = await_arrival(
            &mut self.driver,
            &self.masks,
            limit,
            |today| arrival.has_come(today),
            |today| arrival.has_come_in_some_form(today),
        )?;
        Ok(())
    }

    /// Notes as drift how today's screen newly differs from the recorded one.
    fn compare(&mut self, place: &str) -> Result<(), EarlyEnd> {
        let mut changes = self.recorded.changes_to(&self.today);
        if self.strict && !changes.is_empty() {
            return Err(EarlyEnd::Differs(
                MismatchKind::Drift,
                format!(
                    "The screen differs from the recording at {place}, and strict-screens is set."
                ),
            ));
        }
        let differences = changes.iter().map(Change::signed).collect();
        let earlier = std::mem::replace(&mut self.differences, differences);
        changes.retain(|change| !earlier.contains(&change.signed()));
        if !changes.is_empty() {
            self.drift.push(Drift {
                step: self.taken(),
                place: place.to_owned(),
                changes,
            });
        }
        Ok(())
    }
}
