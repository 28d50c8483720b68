//! What a maintainer reads after a test and after a run.

mod backtrace;
mod console;
mod html;
mod json;
mod junit;
mod lcov;
mod mutants;
mod stryker;

pub use console::backtraces;
pub use mutants::render as mutants;

use crate::atomic::{self, WriteError};
use crate::mutation::Results;
use crate::run::{Source, TestResult, Update};
use crate::step::{Outcome, Usage};
use crate::text::printable;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What ERT is told about one test.
#[derive(Serialize)]
pub struct Summary {
    outcome: &'static str,
    /// One line.
    reason: String,
    /// Why the outcome is unexpected, with the steps and the screen.
    account: Option<String>,
    /// Drift, suggestions, tokens and what became of the recording.
    remarks: Option<String>,
}

impl Summary {
    /// The account and the remarks, as far as there are any.
    pub fn details(self) -> impl Iterator<Item = String> {
        self.account.into_iter().chain(self.remarks)
    }
}

/// The results of a run so far.
#[derive(Default)]
pub struct Reporter {
    /// Messages name files from here.
    base: PathBuf,
    report_folder: Option<PathBuf>,
    /// Kept only for the report.
    results: Vec<TestResult>,
    /// The tests that were not skipped.
    tried: usize,
    replayed: usize,
    live: usize,
    drifted: usize,
    /// Of those, the ones that were recorded with another major version of Emacs, and these.
    drifted_across_versions: usize,
    other_emacsen: BTreeSet<String>,
    updates: BTreeMap<Update, usize>,
    suggestions: usize,
    usage: Usage,
}

impl Reporter {
    pub fn new(base: PathBuf, report_folder: Option<PathBuf>) -> Self {
        Self {
            base,
            report_folder,
            ..Self::default()
        }
    }

    pub fn writes_files(&self) -> bool {
        self.report_folder.is_some()
    }

    /// Counts `result`, keeps it for the report, and says what to print of it.
    pub fn add(&mut self, result: TestResult) -> Summary {
        self.tried += usize::from(!matches!(result.outcome, Outcome::Skipped(_)));
        self.replayed += usize::from(result.source == Some(Source::Replayed));
        self.live += usize::from(result.source == Some(Source::Live));
        self.drifted += usize::from(!result.drift.is_empty());
        if let Some(version) = console::drifts_from(&result) {
            self.drifted_across_versions += 1;
            self.other_emacsen.insert(version.to_owned());
        }
        if let Some(update) = result.update {
            *self.updates.entry(update).or_default() += 1;
        }
        self.suggestions += result.suggestions.len();
        self.usage += result.usage;
        let summary = Summary {
            outcome: result.outcome.name(),
            reason: console::headline(&result),
            account: (!result.is_expected()).then(|| console::account(&result, &self.base)),
            remarks: console::remarks(&result),
        };
        if self.writes_files() {
            self.results.push(result);
        }
        summary
    }

    fn totals(&self) -> String {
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

    /// Writes the reports, and returns the lines that end the run.
    pub fn close(&mut self) -> String {
        let mut lines = vec![format!("llm-test: {}", self.totals())];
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
        if self.tried == 0 {
            lines.push("llm-test: every test was skipped, so nothing was tested".to_owned());
        }
        lines.extend(self.write_report(None));
        self.results.clear();
        printable(&lines.join("\n"))
    }

    /// Writes the reports if they are wanted, and returns a line that says so.
    pub fn write_report(&self, mutation: Option<&Results>) -> Option<String> {
        Some(
            match self.write_files(self.report_folder.as_ref()?, mutation) {
                Ok(page) => format!("llm-test: the report is {}", page.display()),
                Err(problem) => format!("llm-test: there is no report, because {problem}"),
            },
        )
    }

    /// Returns the name of the page.
    fn write_files(
        &self,
        folder: &Path,
        mutation: Option<&Results>,
    ) -> Result<PathBuf, WriteError> {
        let (results, base) = (&self.results, &self.base);
        let page = folder.join("index.html");
        atomic::write(&folder.join("results.json"), &json::render(results, base))?;
        atomic::write(&folder.join("junit.xml"), &junit::render(results, base))?;
        if let Some(mutation) = mutation {
            atomic::write(
                &folder.join("mutation.json"),
                &stryker::render(mutation, base),
            )?;
            atomic::write(&folder.join("lcov.info"), &lcov::render(mutation, base))?;
        }
        atomic::write(
            &page,
            &html::render(results, mutation, &self.totals(), base),
        )?;
        Ok(page)
    }
}

#[cfg(test)]
mod tests;
