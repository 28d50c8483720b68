//! What one step has shown differently in the working tree.

use crate::explore::{Cause, Mishap};
use crate::search::Symptom;
use screen::{Change, Line, LineKind, Screen, Transcript};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A line that only one screen has, and whether that is today's.
pub type SignedLine = (bool, Line);

pub fn signed(changes: &[Change]) -> BTreeSet<SignedLine> {
    let signed = |change: &Change| (change.is_added(), change.line().clone());
    changes.iter().map(signed).collect()
}

/// The `changes` from `old` to `new` as lines for a reader. A style that has changed in an
/// unchanged row follows that row.
pub fn listed(old: &Transcript, new: &Transcript, changes: &[Change]) -> Vec<String> {
    let (mut lines, mut last_row) = (Vec::new(), None);
    for (change, line) in changes.iter().zip(Change::list(changes)) {
        let before = match change {
            Change::Removed(index, _) => &old.0[..*index],
            Change::Added(index, _) => &new.0[..*index],
        };
        let is_style = |own: &Line| matches!(own.kind, LineKind::Style { .. });
        let row = before
            .iter()
            .rfind(|own| !is_style(own))
            .filter(|_| is_style(change.line()));
        let has_changed = |row: &Line| changes.iter().any(|own| own.line() == row);
        match row {
            // The runs of a mode line would only repeat what has changed in its text.
            Some(row) if has_changed(row) && row.kind == LineKind::ModeLine => continue,
            Some(row) if !has_changed(row) && last_row.replace(row) != Some(row) => {
                lines.push(format!("  {row}"));
            }
            _ => {}
        }
        lines.push(line);
    }
    lines
}

/// A difference of the screens, or a bug that only the working tree has.
#[derive(Clone)]
pub struct Difference {
    pub mishap: Option<Mishap>,
    /// Whether only the revision has a bug in this step.
    pub is_mended_bug: bool,
    /// From the revision's screen to today's.
    pub changes: Vec<Change>,
    pub listed: Vec<String>,
    /// Those lines that have not differed before this step.
    pub new_lines: BTreeSet<SignedLine>,
    /// Whether the screens were alike until this step.
    pub is_first: bool,
    pub old_screen: Arc<Screen>,
    pub screen: Arc<Screen>,
    /// The changes of the code that have run in this step, and those that have run only before it.
    pub suspects: BTreeSet<usize>,
    pub earlier: BTreeSet<usize>,
    /// The change that is its cause, once that is known.
    pub blamed: Option<usize>,
}

impl Difference {
    /// The changes that are most likely its cause.
    pub fn nearest_suspects(&self) -> &BTreeSet<usize> {
        if self.suspects.is_empty() {
            &self.earlier
        } else {
            &self.suspects
        }
    }

    /// Whether `other` is this very difference. What is mere noise never comes twice alike.
    pub fn is_repeated_in(&self, other: &Self) -> bool {
        match (&self.mishap, &other.mishap) {
            (Some(own), Some(its)) => own.recurs_in(its),
            (None, None) => !self.new_lines.is_disjoint(&other.new_lines),
            _ => false,
        }
    }
}

impl Symptom for Difference {
    type Cause = (Option<Cause>, bool, BTreeSet<usize>);

    fn cause(&self) -> Self::Cause {
        let bug = self.mishap.as_ref().map(Mishap::cause);
        (bug, self.is_first, self.nearest_suspects().clone())
    }

    /// With fewer steps the lines may be others, so the blamed change stands for them.
    fn recurs_in(&self, later: &Self) -> bool {
        let has_its_cause = self.blamed.is_some_and(|blamed| {
            later.nearest_suspects().contains(&blamed)
                && later.nearest_suspects().is_subset(self.nearest_suspects())
        });
        let are_of_screens = self.mishap.is_none() && later.mishap.is_none();
        self.is_repeated_in(later) || (are_of_screens && later.is_first && has_its_cause)
    }

    fn renew(&mut self, later: Self) {
        let mut mishap = self.mishap.take();
        if let (Some(own), Some(its)) = (&mut mishap, later.mishap.clone()) {
            own.renew(its);
        }
        *self = Self {
            mishap,
            blamed: self.blamed,
            ..later
        };
    }

    fn is_hang(&self) -> bool {
        self.mishap.as_ref().is_some_and(Mishap::is_hang)
    }

    fn involves(&self, library: &str) -> bool {
        self.mishap
            .as_ref()
            .is_some_and(|own| own.involves(library))
    }
}
