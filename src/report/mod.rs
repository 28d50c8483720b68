//! What a maintainer reads after a test and after a run.

mod console;
mod html;
mod json;
mod junit;

use crate::atomic;
use crate::run::{Source, TestResult};
use crate::step::Usage;
use crate::text::printable;
use serde::Serialize;
use std::path::PathBuf;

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

/// The results of a run so far.
#[derive(Default)]
pub struct Reporter {
    /// Messages name files from here.
    base: PathBuf,
    report_folder: Option<PathBuf>,
    /// Kept only for the report.
    results: Vec<TestResult>,
    replayed: usize,
    live: usize,
    drifted: usize,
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

    pub fn add(&mut self, result: TestResult) -> Summary {
        self.replayed += usize::from(result.source == Some(Source::Replayed));
        self.live += usize::from(result.source == Some(Source::Live));
        self.drifted += usize::from(!result.drift.is_empty());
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
        let Self {
            replayed,
            live,
            drifted,
            suggestions,
            ..
        } = self;
        let plural = if *suggestions == 1 { "" } else { "s" };
        format!(
            "{replayed} replayed, {live} live, {drifted} drifted, {}, {suggestions} suggestion{plural}",
            console::tokens(self.usage)
        )
    }

    /// Writes the reports, and returns the lines that end the run.
    pub fn close(&mut self) -> String {
        let mut text = format!("llm-test: {}", self.totals());
        let results = std::mem::take(&mut self.results);
        if let Some(folder) = &self.report_folder {
            let files = [
                ("results.json", json::render(&results, &self.base)),
                ("junit.xml", junit::render(&results, &self.base)),
                (
                    "index.html",
                    html::render(&results, &self.totals(), &self.base),
                ),
            ];
            text += &match files
                .iter()
                .try_for_each(|(name, content)| atomic::write(&folder.join(name), content))
            {
                Ok(()) => format!(
                    "\nllm-test: the report is {}",
                    folder.join("index.html").display()
                ),
                Err(problem) => format!("\nllm-test: there is no report, because {problem}"),
            };
        }
        printable(&text)
    }
}

#[cfg(test)]
mod tests;
