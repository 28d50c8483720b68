//! What episodes have learned of the package's commands.

use std::collections::{BTreeMap, BTreeSet};

/// A command that has refused this often is no longer preferred.
const MOST_REFUSALS: usize = 6;

#[derive(Default, Clone)]
pub struct Experience {
    /// How often each command has been run.
    runs: BTreeMap<String, usize>,
    /// Those that have run with no error.
    worked: BTreeSet<String>,
    pub(super) hanging: BTreeSet<String>,
}

impl Experience {
    pub(super) fn note(&mut self, command: &str, has_worked: bool) {
        *self.runs.entry(command.to_owned()).or_default() += 1;
        self.worked.extend(has_worked.then(|| command.to_owned()));
    }

    /// Adds `more`, and returns how many new things that has.
    pub(super) fn add(&mut self, more: Self) -> usize {
        let before = self.worked.len();
        for (command, count) in more.runs {
            *self.runs.entry(command).or_default() += count;
        }
        self.worked.extend(more.worked);
        self.hanging.extend(more.hanging);
        self.worked.len() - before
    }

    pub fn has_run(&self, command: &str) -> bool {
        self.runs.contains_key(command)
    }

    pub fn has_run_any(&self) -> bool {
        !self.runs.is_empty()
    }

    /// Whether `command` has yet to work. One that refuses may only want another place.
    pub(super) fn is_worth_trying(&self, command: &str) -> bool {
        !self.worked.contains(command)
            && self
                .runs
                .get(command)
                .is_none_or(|runs| *runs < MOST_REFUSALS)
    }
}
