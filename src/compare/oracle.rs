//! The oracle that takes each step in the revision too, and compares the two screens.

use super::difference::{Difference, SignedLine, listed, signed};
use super::revisions::Revisions;
use super::side::{Side, Stage};
use crate::driver::OpenError;
use crate::explore::Mishap;
use crate::search::{NextStep, Oracle, Repertoire, Trial, WatchedChild};
use crate::starts::Start;
use crate::step::{Action, Log, Stop};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// What all trials have seen. No part depends on their order.
#[derive(Default, Clone)]
pub struct Observations {
    /// For each change that has run: in how many steps, and in how many that made a difference.
    pub runs: BTreeMap<usize, (usize, usize)>,
    /// The bugs that the revision has shown.
    pub old_mishaps: Vec<Mishap>,
    /// The starts that only the working tree fails in, by their descriptions, with their logs.
    pub broken_starts: BTreeMap<String, (Start, Log)>,
}

/// Finds what the working tree does otherwise than the revision.
#[derive(Clone)]
pub struct DifferenceOracle {
    pub stage: Stage,
    pub revisions: Arc<Revisions>,
    observations: Arc<Mutex<Observations>>,
}

impl DifferenceOracle {
    pub fn new(stage: Stage, revisions: Arc<Revisions>) -> Self {
        Self {
            stage,
            revisions,
            observations: Arc::default(),
        }
    }

    pub fn observations(&self) -> MutexGuard<'_, Observations> {
        self.observations
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that `start` has failed with `log` in the working tree alone, unless it was refused.
    fn note_broken_start(&self, start: &Start, log: Log) {
        let innermost = log
            .start_errors
            .last()
            .and_then(|error| error.backtrace.first());
        let is_refusal = innermost
            .is_some_and(|call| ["error", "signal", "user-error"].contains(&&*call.function));
        if !is_refusal {
            (self.observations().broken_starts).insert(start.describe(), (start.clone(), log));
        }
    }
}

impl Oracle for DifferenceOracle {
    type Symptom = Difference;

    fn repertoire(&self) -> &Repertoire {
        &self.stage.repertoire
    }

    fn open(&self, start: &Start, _: bool) -> Result<Box<dyn Trial<Difference>>, Stop> {
        let old = self
            .stage
            .open(start, &self.revisions.old)
            .map_err(|error| error.stop)?;
        let today =
            self.stage
                .open(start, &self.revisions.today)
                .map_err(|OpenError { stop, log }| {
                    log.into_iter()
                        .for_each(|log| self.note_broken_start(start, *log));
                    stop
                })?;
        Ok(Box::new(PairedTrial {
            oracle: self.clone(),
            earlier: BTreeSet::new(),
            differing: BTreeSet::new(),
            has_differed: false,
            today,
            old,
        }))
    }
}

/// A child of each revision, which take the same steps.
struct PairedTrial {
    oracle: DifferenceOracle,
    today: Side,
    old: Side,
    /// The changes that have run so far.
    earlier: BTreeSet<usize>,
    /// The lines that have differed so far.
    differing: BTreeSet<SignedLine>,
    has_differed: bool,
}

impl Trial<Difference> for PairedTrial {
    fn child(&mut self) -> &mut WatchedChild {
        self.today.child()
    }

    fn limit_busy_time(&mut self, limit: Duration) {
        for side in [&mut self.today, &mut self.old] {
            side.child().driver.limit_busy_time(Some(limit));
        }
    }

    fn take(&mut self, next: NextStep) -> Result<Vec<Difference>, Stop> {
        // Each step has let the timers run already.
        if matches!(next, NextStep::LastLook) {
            return Ok(Vec::new());
        }
        let index = self.child().driver.log().steps.len();
        let mut mishaps = self.today.take(next)?;
        let step = self.today.child().driver.log().steps.get(index);
        let action = step.and_then(|step| step.action()).cloned();
        let mut old_mishaps = match &action {
            Some(action) => self.old.take(NextStep::Generated(action))?,
            None => Vec::new(),
        };
        mishaps.extend(self.today.settle()?);
        old_mishaps.extend(self.old.settle()?);
        let difference = self.difference(action.as_ref(), mishaps, &old_mishaps);
        let mut observations = self.oracle.observations();
        old_mishaps.retain(|own| {
            observations
                .old_mishaps
                .iter()
                .all(|known| known.cause != own.cause)
        });
        observations.old_mishaps.extend(old_mishaps);
        drop(observations);
        self.keep_in_step();
        Ok(Vec::from_iter(difference))
    }

    fn close(self: Box<Self>) -> Log {
        self.today.close()
    }
}

impl PairedTrial {
    /// What `action` has made differ, in which the two sides have shown these mishaps.
    fn difference(
        &mut self,
        action: Option<&Action>,
        mishaps: Vec<Mishap>,
        old_mishaps: &[Mishap],
    ) -> Option<Difference> {
        let code = &self.oracle.revisions.changes;
        let mut suspects = code.run_in(
            action,
            &std::mem::take(&mut self.today.child().lately_reached),
        );
        if action.is_none() {
            suspects.extend(code.of_loading());
        }
        let (old, today) = (self.old.transcript(), self.today.transcript());
        let changes = old.changes_to(&today);
        let new_lines = &signed(&changes) - &self.differing;
        let is_news = match (mishaps.is_empty(), old_mishaps.is_empty()) {
            // An old bug stays one, although its words may have changed.
            (false, false) => false,
            (false, true) => true,
            (true, _) => !new_lines.is_empty(),
        };
        // Once the sides have parted, most differences follow from that.
        let is_news = is_news && !(self.has_differed && suspects.is_empty());
        for index in &suspects {
            let mut observations = self.oracle.observations();
            let (runs, differences) = observations.runs.entry(*index).or_default();
            (*runs, *differences) = (*runs + 1, *differences + usize::from(is_news));
        }
        let difference = is_news.then(|| Difference {
            mishap: mishaps.into_iter().next(),
            is_mended_bug: !old_mishaps.is_empty(),
            listed: listed(&old, &today, &changes),
            changes: changes.clone(),
            new_lines: new_lines.clone(),
            is_first: !self.has_differed,
            old_screen: self.old.screen().clone(),
            screen: self.today.screen().clone(),
            earlier: &self.earlier - &suspects,
            suspects: suspects.clone(),
            blamed: None,
        });
        self.has_differed = !changes.is_empty();
        self.differing.extend(new_lines);
        self.earlier.extend(suspects);
        difference
    }

    /// Offers the keys and the commands of both sides. Ends the trial if no key would mean the same
    /// on both.
    fn keep_in_step(&mut self) {
        let has_lacked_command = self.today.has_lacked_command || self.old.has_lacked_command;
        let (today, old) = (self.today.child(), self.old.child());
        let (own, its) = (&today.situation, &old.situation);
        today.is_spent |= old.is_spent
            || has_lacked_command
            || (own.reader, own.depth) != (its.reader, its.depth);
        today.offers.add_missing(&old.offers);
    }
}
