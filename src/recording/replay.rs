//! Repeats a recording's actions, takes its checks again, and compares the screens.

use super::excuses::Excuses;
use super::{Entry, Masks, Moment, Recording};
use crate::driver::{Driver, DriverConfig, OpenError};
use crate::screen::{Change, Screen, Transcript};
use crate::step::{LispError, Log, Outcome, Status, Step, Stop};
use crate::text::cut;
use std::time::Duration;

/// For a change that came while the model was thinking.
const WAIT_BEFORE_STEP: Duration = Duration::from_secs(5);
/// For a change that a subprocess made in time for the recorded screen, and may not have made yet.
const WAIT_AFTER_STEP: Duration = Duration::from_secs(1);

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

/// What came of a replay.
pub struct Replayed {
    pub outcome: Outcome,
    /// Absent if the child never showed a screen.
    pub log: Option<Log>,
    pub drift: Vec<Drift>,
    pub mismatch: Option<Mismatch>,
}

/// Replays recordings of one test, each in a fresh child.
pub struct Replayer {
    pub config: DriverConfig,
    pub masks: Masks,
    /// Whether drift is a failure.
    pub strict: bool,
}

impl Replayer {
    pub fn replay(&self, recording: &Recording) -> Replayed {
        let driver = match Driver::open(&self.config) {
            Ok(driver) => driver,
            Err(OpenError { stop, log }) => {
                return Replayed {
                    outcome: Outcome::Error(stop),
                    log: log.map(|log| *log),
                    drift: Vec::new(),
                    mismatch: None,
                };
            }
        };
        let mut replay = Replay::new(recording, driver, self);
        let ended = replay.run();
        let Replay {
            driver,
            recorded,
            today,
            drift,
            ..
        } = replay;
        let (outcome, mismatch) = match ended {
            Ok(outcome) => (outcome, None),
            Err(Break::Stopped(stop)) => (Outcome::Error(stop), None),
            Err(Break::Differs(reason)) => {
                let outcome = if recording.passed {
                    Outcome::Failed(reason)
                } else {
                    // Under `expected-failure`, a failure would be green.
                    Outcome::Error(Stop::Recording(reason))
                };
                (outcome, Some(Mismatch { recorded, today }))
            }
        };
        Replayed {
            outcome,
            log: Some(driver.close()),
            drift,
            mismatch,
        }
    }
}

/// Why a replay ends before its recording does.
enum Break {
    Stopped(Stop),
    Differs(String),
}

impl From<Stop> for Break {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// One replay in progress.
struct Replay<'r> {
    recording: &'r Recording,
    driver: Driver,
    masks: Masks,
    strict: bool,
    excuses: Excuses,
    recorded: Transcript,
    today: Transcript,
    /// How those two differed when they were last compared.
    differences: Vec<String>,
    drift: Vec<Drift>,
}

impl<'r> Replay<'r> {
    fn new(recording: &'r Recording, driver: Driver, replayer: &Replayer) -> Self {
        let masks = replayer
            .masks
            .with_child(driver.root())
            .limited_to(recording.heading.detail);
        Self {
            excuses: Excuses::new(recording, &masks),
            recording,
            driver,
            masks,
            strict: replayer.strict,
            recorded: Transcript::default(),
            today: Transcript::default(),
            differences: Vec::new(),
            drift: Vec::new(),
        }
    }

    fn run(&mut self) -> Result<Outcome, Break> {
        let Recording { start, entries, .. } = self.recording;
        let start_screen = self.driver.log().start.clone();
        let before = self.move_to(start, &start_screen);
        self.refuse_new_errors("the start", &self.driver.log().start_errors, None)?;
        self.compare_after_step("the start", &before, entries.first())?;
        let recorded_failures = entries
            .iter()
            .filter(|entry| entry.status == Status::Fails)
            .count();
        let mut still_failing = Vec::new();
        let mut mended = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let place = format!("step {}, {}", index + 1, cut(&entry.action.title(), 200));
            let step = self.repeat(&place, entry)?;
            match (entry.status, step.status) {
                _ if step.hung => return Err(self.step_differs(&place, index, &step)),
                (Status::Fails, Status::Fails) => {
                    still_failing.push(format!("{place}: {}", step.detail))
                }
                (Status::Fails, Status::Holds) => mended.push(place.clone()),
                (Status::Holds, Status::Holds)
                | (Status::Done, Status::Done)
                | (Status::Error, _) => {}
                _ => return Err(self.step_differs(&place, index, &step)),
            }
            let before = self.move_to(&entry.after, &step.screen);
            self.refuse_new_errors(&place, &step.errors, Some(index))?;
            let all_are_mended = recorded_failures > 0 && mended.len() == recorded_failures;
            if all_are_mended {
                return Ok(Outcome::Passed(format!(
                    "The check that used to fail now holds: {place}"
                )));
            }
            self.compare_after_step(&place, &before, entries.get(index + 1))?;
        }
        self.last_look()?;
        match (mended.first(), still_failing.first()) {
            (Some(place), _) => Err(Break::Differs(format!(
                "One of the checks that used to fail now holds: {place}"
            ))),
            (None, Some(failure)) => Ok(Outcome::Failed(format!(
                "As recorded, a check fails at {failure}"
            ))),
            (None, None) => Ok(Outcome::Passed("Every recorded check holds.".into())),
        }
    }

    /// Waits for the screen that the entry's action met, and performs the action.
    fn repeat(&mut self, place: &str, entry: &Entry) -> Result<Step, Break> {
        if let Some(awaited) = &entry.awaited {
            let before = std::mem::replace(&mut self.recorded, self.masks.again(awaited));
            self.await_change(&before, WAIT_BEFORE_STEP)?;
            self.compare(&format!("the wait before {place}"))?;
        }
        let action = self.masks.restore_paths(&entry.action);
        Ok(self.driver.perform(&action)?.clone())
    }

    /// Ends the replay at a step whose result is not the recorded one.
    fn step_differs(&mut self, place: &str, index: usize, step: &Step) -> Break {
        self.recorded = self
            .masks
            .again(&self.recording.entries[index].after.screen);
        self.today = self.masks.transcript(&step.screen);
        let mut reason = format!("The replay differs at {place}\n{}", step.result());
        for error in self
            .excuses
            .unexcused(&step.errors, Some(index), &self.masks)
        {
            reason += &format!("\nLisp error: {error}");
        }
        Break::Differs(reason)
    }

    /// Fails on one of `errors` that the recording does not excuse at the entry with `index`.
    fn refuse_new_errors(
        &self,
        place: &str,
        errors: &[LispError],
        index: Option<usize>,
    ) -> Result<(), Break> {
        match self.excuses.unexcused(errors, index, &self.masks).first() {
            None => Ok(()),
            Some(error) => Err(Break::Differs(format!(
                "A Lisp error that the recording lacks came at {place}\n{error}"
            ))),
        }
    }

    fn last_look(&mut self) -> Result<(), Break> {
        let Some(step) = self.driver.last_look()?.cloned() else {
            return Ok(());
        };
        let last = self.recording.entries.len() - 1;
        let place = "the last look, in work that the steps left pending";
        if step.hung {
            return Err(self.step_differs(place, last, &step));
        }
        self.today = self.masks.transcript(&step.screen);
        self.refuse_new_errors(place, &step.errors, Some(last))
    }

    /// Makes `moment` and `screen` the two to compare, and returns the recorded screen before.
    fn move_to(&mut self, moment: &Moment, screen: &Screen) -> Transcript {
        self.today = self.masks.transcript(screen);
        std::mem::replace(&mut self.recorded, self.masks.again(&moment.screen))
    }

    /// Compares the screens after a step. `before` is the recorded screen that the step met.
    fn compare_after_step(
        &mut self,
        place: &str,
        before: &Transcript,
        next: Option<&Entry>,
    ) -> Result<(), Break> {
        if self.today != self.recorded {
            // The screen may already be the one that the next step waits for.
            if next.is_some_and(|entry| entry.awaited.is_some()) {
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
        let (recorded, masks) = (&self.recorded, &self.masks);
        let changes = before.changes_to(recorded);
        let has_changed = |screen: &Screen| {
            let today = masks.transcript(screen);
            changes.iter().all(|change| match change {
                Change::Added(_, line) => today.count(line) >= recorded.count(line),
                Change::Removed(_, line) => today.count(line) <= recorded.count(line),
            })
        };
        let screen = self.driver.wait_for(limit, has_changed)?;
        self.today = masks.transcript(&screen);
        Ok(())
    }

    /// Notes as drift how today's screen newly differs from the recorded one.
    fn compare(&mut self, place: &str) -> Result<(), Break> {
        let mut changes = self.recorded.changes_to(&self.today);
        if self.strict && !changes.is_empty() {
            return Err(Break::Differs(format!(
                "The screen differs from the recording at {place}, and strict-screens is set."
            )));
        }
        let differences = changes.iter().map(Change::signed).collect();
        let earlier = std::mem::replace(&mut self.differences, differences);
        changes.retain(|change| !earlier.contains(&change.signed()));
        if !changes.is_empty() {
            self.drift.push(Drift {
                place: place.to_owned(),
                changes,
            });
        }
        Ok(())
    }
}
