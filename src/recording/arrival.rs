//! Tells whether a recorded change of the screen has come in a replay.

use screen::{Change, Line, LineKind, Transcript};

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

    /// Whether it has come, if perhaps with other digits, as a time does.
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
