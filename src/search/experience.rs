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
    /// The numbers of the counters that have run, and the commands in which any has.
    reached: BTreeSet<usize>,
    reaching: BTreeSet<String>,
}

impl Experience {
    pub(super) fn note(&mut self, command: &str, has_worked: bool) {
        *self.runs.entry(command.to_owned()).or_default() += 1;
        self.worked.extend(has_worked.then(|| command.to_owned()));
    }

    /// Notes that the counters `reached` have run in a move, which may have run a `command`.
    pub(super) fn note_reach(&mut self, command: Option<&String>, reached: &BTreeSet<usize>) {
        self.reached.extend(reached);
        self.reaching
            .extend(command.filter(|_| !reached.is_empty()).cloned());
    }

    pub(super) fn has_reached_a_change(&self, command: &str) -> bool {
        self.reaching.contains(command)
    }

    /// Adds `more`, and returns how many new things that has. To reach a change always counts.
    pub(super) fn add(&mut self, more: Self) -> usize {
        let before = self.worked.len() + self.reached.len();
        let has_reached = usize::from(!more.reached.is_empty());
        self.reached.extend(more.reached);
        self.reaching.extend(more.reaching);
        for (command, count) in more.runs {
            *self.runs.entry(command).or_default() += count;
        }
        self.worked.extend(more.worked);
        self.hanging.extend(more.hanging);
        self.worked.len() + self.reached.len() + has_reached - before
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
