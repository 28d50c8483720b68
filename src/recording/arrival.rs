//! Tells whether a recorded change of the screen has come in a replay.

use super::mask::Masks;
use crate::driver::Driver;
use crate::step::Stop;
use screen::{Change, Line, LineKind, Screen, Transcript};
use std::time::{Duration, Instant};

/// A little more than the second in which a clock or a count goes on.
const TICK: Duration = Duration::from_millis(1200);

/// Waits up to `limit` for a screen on which something `has_come`, and returns the last screen.
///
/// Once it has come in some form, with other digits, the wait goes on only while the screen keeps
/// changing: the digits may be a time's, or those of a count on its way to the wanted ones.
pub(super) fn await_arrival(
    driver: &mut Driver,
    masks: &Masks,
    limit: Duration,
    has_come: impl Fn(&Transcript) -> bool,
    has_come_in_some_form: impl Fn(&Transcript) -> bool,
) -> Result<Transcript, Stop> {
    let end = Instant::now() + driver.stretched(limit);
    let is_near = |screen: &Screen| has_come_in_some_form(&masks.transcript(screen));
    let mut today = masks.transcript(&*driver.wait_for(limit, is_near)?);
    while !has_come(&today) && Instant::now() < end {
        let has_changed = |screen: &Screen| masks.transcript(screen) != today;
        let next = masks.transcript(&*driver.wait_for(TICK.min(limit), has_changed)?);
        if std::mem::replace(&mut today, next) == today {
            break;
        }
    }
    Ok(today)
}

/// A change from one recorded screen to the next, which a replay waits for.
pub(super) struct Arrival<'a> {
    before: &'a Transcript,
    recorded: &'a Transcript,
    /// The replay's own screen in the place of `before`.
    met: &'a Transcript,
    changes: Vec<Change>,
}

impl<'a> Arrival<'a> {
    pub fn new(before: &'a Transcript, recorded: &'a Transcript, met: &'a Transcript) -> Self {
        Self {
            before,
            recorded,
            met,
            changes: before.changes_to(recorded),
        }
    }

    pub fn has_come(&self, today: &Transcript) -> bool {
        self.changes
            .iter()
            .all(|change| self.is_made(change, today))
    }

    /// Whether the change has come, if perhaps with other digits, as a time does.
    pub fn has_come_in_some_form(&self, today: &Transcript) -> bool {
        let is_place = |change: &&Change| {
            matches!(
                change.line().kind,
                LineKind::Cursor { .. } | LineKind::Wrap { .. }
            )
        };
        let mut missing = self
            .changes
            .iter()
            .filter(|change| !self.is_made(change, today));
        // A place follows from the length of the text, so it excuses nothing by itself.
        let texts: Vec<&Change> = missing.clone().filter(|change| !is_place(change)).collect();
        if texts.is_empty() {
            return missing.next().is_none();
        }
        texts.iter().all(|change| match change {
            Change::Added(_, line) => self.has_other_digits(line, today),
            Change::Removed(..) => false,
        })
    }

    fn is_made(&self, change: &Change, today: &Transcript) -> bool {
        match change {
            Change::Added(_, line) => today.count(line) >= self.recorded.count(line),
            Change::Removed(_, line) => today.count(line) <= self.recorded.count(line),
        }
    }

    fn has_other_digits(&self, line: &Line, today: &Transcript) -> bool {
        let like = |screen: &Transcript| -> Vec<Line> {
            screen
                .0
                .iter()
                .filter(|other| other.is_alike(line))
                .cloned()
                .collect()
        };
        let (before, recorded, today) = (like(self.before), like(self.recorded), like(today));
        if recorded.len() > before.len() {
            return today.len() >= recorded.len();
        }
        // Digits that were as recorded, such as a counter's, must become the recorded ones.
        let met = like(self.met);
        met != before && today != met
    }
}
