//! Repeats a recording's actions, takes its checks again, and compares the screens.

use super::{Entry, Masks, Moment, Recording};
use crate::screen::{Change, Screen, Transcript};
use crate::step::Stop;
use crate::step::{Drift, Mismatch, Outcome, Stage, Status};
use std::sync::Arc;
use std::time::Duration;

/// For a change that came while the model was thinking.
const THINKING_TIME: Duration = Duration::from_secs(5);
/// For a change that a subprocess made in time for the recorded screen, and may not have made yet.
const STRAGGLING_TIME: Duration = Duration::from_secs(1);

pub struct Replayed {
    pub outcome: Outcome,
    pub drift: Vec<Drift>,
    pub mismatch: Option<Mismatch>,
}

pub fn replay(
    recording: &Recording,
    stage: &mut dyn Stage,
    masks: &Masks,
    strict: bool,
) -> Replayed {
    let moments = [&recording.start]
        .into_iter()
        .chain(recording.entries.iter().map(|entry| &entry.after));
    let mut replay = Replay {
        known_errors: moments
            .flat_map(|moment| &moment.errors)
            .map(|error| masks.error(error))
            .collect(),
        recorded: Transcript::default(),
        today: Transcript::default(),
        differences: Vec::new(),
        drift: Vec::new(),
        stage,
        masks,
        strict,
    };
    let (outcome, mismatch) = match replay.run(recording) {
        Ok(outcome) => (outcome, None),
        Err(Ending::Stopped(stop)) => (stop.into(), None),
        Err(Ending::Differs(reason)) => {
            // Under `expected-failure`, a failure would be green.
            let outcome = if recording.passed {
                Outcome::Failed(reason)
            } else {
                Outcome::Error(reason)
            };
            (
                outcome,
                Some(Mismatch {
                    recorded: replay.recorded,
                    today: replay.today,
                }),
            )
        }
    };
    Replayed {
        outcome,
        drift: replay.drift,
        mismatch,
    }
}

enum Ending {
    Stopped(Stop),
    Differs(String),
}

impl From<Stop> for Ending {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

struct Replay<'a> {
    stage: &'a mut dyn Stage,
    masks: &'a Masks,
    strict: bool,
    /// Those of the whole recording, since a timer's error may come a step sooner or later.
    known_errors: Vec<String>,
    recorded: Transcript,
    today: Transcript,
    /// How they differed when they were last compared.
    differences: Vec<String>,
    drift: Vec<Drift>,
}

impl Replay<'_> {
    fn run(&mut self, recording: &Recording) -> Result<Outcome, Ending> {
        let upcoming = |index: usize| {
            recording
                .entries
                .get(index)
                .and_then(|entry| entry.awaited.as_ref())
        };
        let start = self.stage.log().start.clone();
        self.arrive("the start", &recording.start, upcoming(0), start)?;
        let failing = recording
            .entries
            .iter()
            .filter(|entry| entry.status == Status::Fails)
            .count();
        let (mut still_failing, mut mended) = (Vec::new(), Vec::new());
        for (index, entry) in recording.entries.iter().enumerate() {
            let place = format!(
                "step {}, {}",
                index + 1,
                crate::text::cut(&entry.action.title(), 200)
            );
            self.wait(&place, entry)?;
            let step = self
                .stage
                .perform(Ok(self.masks.restore_paths(&entry.action)))?
                .clone();
            match (entry.status, step.status) {
                (Status::Fails, Status::Fails) => {
                    still_failing.push(format!("{place}: {}", step.detail))
                }
                (Status::Fails, Status::Holds) => mended.push(place.clone()),
                (Status::Holds, Status::Holds)
                | (Status::Done, Status::Done)
                | (Status::Error, _) => {}
                _ => {
                    (self.recorded, self.today) = (
                        self.masks.again(&entry.after.screen),
                        self.masks.transcript(&step.screen),
                    );
                    let errors: String = self
                        .new_errors(&step.screen)
                        .map(|error| format!("\nLisp error: {error}"))
                        .collect();
                    return Err(Ending::Differs(format!(
                        "The replay differs at {place}\n{}{errors}",
                        step.result()
                    )));
                }
            }
            if failing > 0
                && mended.len() == failing
                && self.new_errors(&step.screen).next().is_none()
            {
                return Ok(Outcome::Passed(format!(
                    "The check that used to fail now holds: {place}"
                )));
            }
            self.arrive(&place, &entry.after, upcoming(index + 1), step.screen)?;
        }
        self.stage.check_alive()?;
        match (mended.first(), still_failing.first()) {
            (Some(place), _) => Err(Ending::Differs(format!(
                "One of the checks that used to fail now holds: {place}"
            ))),
            (None, Some(failure)) => Ok(Outcome::Failed(format!(
                "As recorded, a check fails at {failure}"
            ))),
            (None, None) => Ok(Outcome::Passed("Every recorded check holds.".into())),
        }
    }

    fn new_errors(&self, screen: &Screen) -> impl Iterator<Item = String> {
        self.masks
            .errors(screen)
            .into_iter()
            .filter(|error| !self.known_errors.contains(error))
    }

    fn wait(&mut self, place: &str, entry: &Entry) -> Result<(), Ending> {
        let Some(awaited) = &entry.awaited else {
            return Ok(());
        };
        let before = std::mem::replace(&mut self.recorded, self.masks.again(awaited));
        self.await_change(&before, THINKING_TIME)?;
        self.compare(&format!("the wait before {place}"))
    }

    /// Compares the screen after a step. It may already be the `upcoming` one, which the next step waits for.
    fn arrive(
        &mut self,
        place: &str,
        moment: &Moment,
        upcoming: Option<&Transcript>,
        screen: Arc<Screen>,
    ) -> Result<(), Ending> {
        let before = std::mem::replace(&mut self.recorded, self.masks.again(&moment.screen));
        self.today = self.masks.transcript(&screen);
        if let Some(error) = self.new_errors(&screen).next() {
            return Err(Ending::Differs(format!(
                "A Lisp error that the recording lacks came at {place}\n{error}"
            )));
        }
        if self.today != self.recorded && upcoming.is_some() {
            return Ok(());
        }
        if self.today != self.recorded && (self.strict || self.stage.is_working()) {
            self.await_change(&before, STRAGGLING_TIME)?;
        }
        self.compare(place)
    }

    /// Waits until what changed between `before` and the recorded screen has changed today too.
    fn await_change(&mut self, before: &Transcript, limit: Duration) -> Result<(), Stop> {
        let (recorded, masks, changes) = (
            &self.recorded,
            self.masks,
            before.changes_to(&self.recorded),
        );
        let has_changed = |screen: &Screen| {
            let today = masks.transcript(screen);
            changes.iter().all(|change| match change {
                Change::Added(_, line) => today.count(line) >= recorded.count(line),
                Change::Removed(_, line) => today.count(line) <= recorded.count(line),
            })
        };
        self.today = masks.transcript(&*self.stage.wait_for(limit, &has_changed)?);
        Ok(())
    }

    fn compare(&mut self, place: &str) -> Result<(), Ending> {
        let mut changes = self.recorded.changes_to(&self.today);
        if self.strict && !changes.is_empty() {
            return Err(Ending::Differs(format!(
                "The screen differs from the recording at {place}, and strict-screens is set."
            )));
        }
        let earlier = std::mem::replace(
            &mut self.differences,
            changes.iter().map(Change::signed).collect(),
        );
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
