//! What the lines at the end of a run count.

use super::console;
use crate::results::{StepSource, TestResult, Update};
use crate::step::{Outcome, Usage};
use std::collections::{BTreeMap, BTreeSet};

/// The counts of a run so far.
#[derive(Default)]
pub struct Totals {
    passed: usize,
    failed: usize,
    errors: usize,
    skipped: usize,
    replayed: usize,
    live: usize,
    drifted: usize,
    /// How many drifted tests were recorded with another major version of Emacs. `other_emacsen`
    /// holds those versions.
    drifted_across_versions: usize,
    other_emacsen: BTreeSet<String>,
    updates: BTreeMap<Update, usize>,
    suggestions: usize,
    usage: Usage,
}

impl Totals {
    pub fn add(&mut self, result: &TestResult) {
        *match result.outcome {
            Outcome::Skipped(_) => &mut self.skipped,
            Outcome::Error(_) => &mut self.errors,
            _ if result.is_expected() => &mut self.passed,
            _ => &mut self.failed,
        } += 1;
        self.replayed += usize::from(result.comparison().is_some());
        self.live += usize::from(matches!(result.source, StepSource::Live { .. }));
        self.drifted += usize::from(!result.drift().is_empty());
        if let Some(version) = console::drifts_from(result) {
            self.drifted_across_versions += 1;
            self.other_emacsen.insert(version.to_owned());
        }
        if let Some(update) = result.update {
            *self.updates.entry(update).or_default() += 1;
        }
        self.suggestions += result.suggestions().len();
        self.usage += result.usage;
    }

    pub fn has_red(&self) -> bool {
        self.failed + self.errors > 0
    }

    /// The last line of the command. A known bug counts as passed, and an unexpected pass as
    /// failed.
    pub fn outcomes(&self) -> String {
        format!(
            "tests: {} passed, {} failed, {} errors, {} skipped",
            self.passed, self.failed, self.errors, self.skipped
        )
    }

    /// Whether [`Self::sources`] tells more than that tests were replayed.
    pub fn has_notable_sources(&self) -> bool {
        self.live + self.drifted > 0
    }

    /// Where the tests' steps came from, and what that has cost.
    pub fn sources(&self) -> String {
        let plural = if self.suggestions == 1 { "" } else { "s" };
        let counts = [
            format!("{} replayed", self.replayed),
            format!("{} live", self.live),
            format!("{} drifted", self.drifted),
            console::tokens(self.usage),
            format!("{} suggestion{plural}", self.suggestions),
        ];
        counts.join(", ")
    }

    /// Leaves out of the remarks what updates have done.
    pub fn forget_updates(&mut self) {
        self.updates.clear();
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.drifted_across_versions > 0 {
            let versions = Vec::from_iter(self.other_emacsen.iter().cloned()).join(" or ");
            lines.push(format!(
                "llm-test: {} drifted from a recording made with Emacs {versions}; only a report \
                 shows how",
                self.drifted_across_versions
            ));
        }
        if !self.updates.is_empty() {
            lines.push(format!(
                "llm-test: {}",
                console::updates(&self.updates, self.usage)
            ));
        }
        if self.skipped > 0 && self.passed + self.failed + self.errors == 0 {
            lines.push("llm-test: every test was skipped, so nothing was tested".to_owned());
        }
        lines
    }
}
