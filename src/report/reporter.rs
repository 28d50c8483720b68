//! Collects the results of a run, says what to print of each, and writes the report.

use super::files::{LCOV_FILE, STRYKER_FILE, remove_report, write_report};
use super::repeats::ToldTexts;
use super::totals::Totals;
use super::{console, github, json, lcov, page, stryker};
use crate::atomic::{self, WriteError};
use crate::results::MutationResults;
use crate::results::TestResult;
use crate::text::printable;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What ERT is told about one test.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Summary {
    outcome: &'static str,
    /// Whether a failure is expected on the Emacs that ran the test.
    expects_failure: bool,
    /// The first line of the outcome's reason.
    reason: String,
    /// How long the test itself took. It may have run before ERT came to it.
    seconds: f64,
    /// Why the outcome is unexpected, with the steps and the screen.
    account: Option<String>,
    /// Drift, suggestions, tokens and what became of the recording.
    remarks: Option<String>,
    /// The workflow command that shows an unexpected outcome on GitHub.
    pub annotation: Option<String>,
}

impl Summary {
    /// The account and the remarks, as far as there are any.
    pub fn details(self) -> impl Iterator<Item = String> {
        self.account.into_iter().chain(self.remarks)
    }
}

/// The results of a run so far.
pub struct Reporter {
    /// The folder that file names in messages are relative to.
    base: PathBuf,
    report_folder: Option<PathBuf>,
    label: Option<String>,
    start: SystemTime,
    /// The results so far. They are kept only if there is a `report_folder`.
    results: Vec<TestResult>,
    totals: Totals,
    told: ToldTexts,
    /// The folder of the checkout, if the run is a job on GitHub.
    github_workspace: Option<PathBuf>,
}

impl Reporter {
    /// Removes the report of an earlier run from `report_folder`.
    pub fn new(base: PathBuf, report_folder: Option<PathBuf>) -> Self {
        if let Some(folder) = &report_folder {
            remove_report(folder, false);
        }
        Self {
            base,
            report_folder,
            label: None,
            start: SystemTime::now(),
            results: Vec::new(),
            totals: Totals::default(),
            told: ToldTexts::default(),
            github_workspace: None,
        }
    }

    /// Gives the run a `label` in its report.
    pub fn labelled(self, label: Option<String>) -> Self {
        Self { label, ..self }
    }

    /// Gives unexpected results an annotation for GitHub, if there is a `github_workspace`.
    pub fn annotating(self, github_workspace: Option<PathBuf>) -> Self {
        Self {
            github_workspace,
            ..self
        }
    }

    /// Counts `result`, keeps it for the report, and says what to print of it.
    pub fn add(&mut self, result: TestResult) -> Summary {
        self.totals.add(&result);
        let repeated = self.told.repeated_reason(&result);
        let account = (!result.is_expected()).then(|| match &repeated {
            Some(reason) => console::under_heading(&result, reason, &self.base),
            None => console::account(&result, &self.base, &mut self.told),
        });
        let workspace = self.github_workspace.as_ref().filter(|_| account.is_some());
        let annotation = workspace.map(|workspace| {
            let reason = repeated.clone().unwrap_or_else(|| result.outcome.reason());
            let message = format!("The test {}.\n{reason}", console::surprise(&result));
            github::annotation(&result, &message, workspace)
        });
        let summary = Summary {
            outcome: result.outcome.name(),
            expects_failure: result.test.expected_failure,
            seconds: result.seconds(),
            reason: repeated.unwrap_or_else(|| console::first_line(&result.outcome.reason())),
            account,
            annotation,
            remarks: console::remarks(&result),
        };
        if self.report_folder.is_some() {
            self.results.push(result);
        }
        summary
    }

    /// Writes the reports, and returns the lines that end the run.
    pub fn close(self) -> String {
        let mut lines = self.totals.lines();
        lines.extend(self.write_report(None));
        printable(&lines.join("\n"))
    }

    /// Writes the reports if they are wanted, and returns a line that says so.
    pub fn write_report(&self, mutation: Option<&MutationResults>) -> Option<String> {
        Some(
            match self.write_files(self.report_folder.as_ref()?, mutation) {
                Ok(page) => format!("llm-test: the report is {}", page.display()),
                Err(problem) => format!("llm-test: there is no report, because {problem}"),
            },
        )
    }

    /// Writes the report's files into `folder`, and returns the path of the HTML page.
    fn write_files(
        &self,
        folder: &Path,
        mutation: Option<&MutationResults>,
    ) -> Result<PathBuf, WriteError> {
        let (results, base) = (&self.results, &self.base);
        let run = json::JsonRun::new(self.start, self.label.clone(), results);
        if let Some(mutation) = mutation {
            atomic::write(&folder.join(STRYKER_FILE), &stryker::render(mutation, base))?;
            atomic::write(&folder.join(LCOV_FILE), &lcov::render(mutation, base))?;
        }
        let page_part = page::part(&run, results, mutation, base);
        write_report(
            folder,
            &json::JsonDocument::new(&run, results, base),
            vec![page_part],
        )
    }
}
