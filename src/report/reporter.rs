//! Collects the results of a run, says what to print of each, and writes the report.

use super::files::{LCOV_FILE, STRYKER_FILE, remove_report, write_report};
use super::repeats::Repeats;
use super::totals::Totals;
use super::{account, console, github, job_summary, json, lcov, page, stryker};
use crate::atomic::{self, WriteError};
use crate::results::MutationResults;
use crate::results::TestResult;
use crate::step::Outcome;
use crate::text::printable;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Where and how a run tells its results.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct ReportOptions {
    /// Messages name files from here.
    pub directory: PathBuf,
    pub report_folder: Option<PathBuf>,
    /// What tells this run from others in a merged report.
    pub label: Option<String>,
    /// Whether a failure comes with its steps, its messages and its whole screen.
    pub is_verbose: bool,
    /// Whether each test's message is read alone, as in `*ert*`, and so must be complete.
    pub tells_each_test_apart: bool,
    /// The folder of the checkout and the file of the summary, if the run is a job on GitHub.
    pub github_workspace: Option<PathBuf>,
    pub job_summary: Option<PathBuf>,
}

/// What there is to show of one test.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Summary {
    outcome: &'static str,
    /// Whether a failure is expected on the Emacs that ran the test.
    expects_failure: bool,
    /// One line for ERT's own report, which does not repeat the message.
    reason: String,
    /// How long the test itself took. It may have run before ERT came to it.
    seconds: f64,
    /// Why the outcome is unexpected, or else any remarks. What other tests may share is held back.
    pub message: Option<String>,
    /// The workflow command that shows an unexpected outcome on GitHub.
    pub annotation: Option<String>,
}

/// The results of a run so far.
pub struct Reporter {
    options: ReportOptions,
    start: SystemTime,
    /// The results so far. They are kept only if there is a folder for the report.
    results: Vec<TestResult>,
    pub totals: Totals,
    repeats: Repeats,
    /// The messages of the red tests, if there is a job's summary to write.
    for_job_summary: Vec<String>,
    /// The last lines of a search.
    conclusion: Vec<String>,
}

impl Reporter {
    /// Removes the report of an earlier run.
    pub fn new(options: &ReportOptions) -> Self {
        if let Some(folder) = &options.report_folder {
            remove_report(folder, false);
        }
        Self {
            options: options.clone(),
            start: SystemTime::now(),
            results: Vec::new(),
            totals: Totals::default(),
            repeats: Repeats::default(),
            for_job_summary: Vec::new(),
            conclusion: Vec::new(),
        }
    }

    /// Counts `result`, keeps it for the report, and says what to print of it.
    pub fn add(&mut self, result: TestResult) -> Summary {
        self.totals.add(&result);
        let trouble = Repeats::trouble_of(&result).filter(|_| !self.options.tells_each_test_apart);
        let mut reason = console::first_line(&result.outcome.reason());
        let (message, annotation) = if result.is_expected() {
            (self.remarks_on_green(&result, trouble), None)
        } else {
            let (account, annotation) = (self.account_of_red(&result), self.annotation(&result));
            if let Some(key) = trouble {
                reason = "The end of the run tells why.".into();
                self.repeats.hold_back(key, &result, account);
                (None, annotation)
            } else {
                reason = "The message above tells why.".into();
                self.keep_for_job_summary(&account);
                (Some(account), annotation)
            }
        };
        let summary = Summary {
            outcome: result.outcome.name(),
            expects_failure: result.test.expected_failure,
            seconds: result.seconds(),
            reason,
            message,
            annotation,
        };
        if self.options.report_folder.is_some() {
            self.results.push(result);
        }
        summary
    }

    /// Keeps `result`, whose reason tells all of what a search has found. Returns the workflow
    /// command for it, if it is red on GitHub.
    pub fn add_finding(&mut self, result: TestResult) -> Option<String> {
        let reason = result.outcome.reason();
        self.keep_for_job_summary(&reason);
        let workspace = self
            .options
            .github_workspace
            .as_ref()
            .filter(|_| !result.is_expected());
        let annotation = workspace.map(|workspace| github::annotation(&result, &reason, workspace));
        self.results
            .extend(self.options.report_folder.is_some().then_some(result));
        annotation
    }

    /// Writes the reports of a search, and returns its last lines: `remarks`, and then `counts`.
    pub fn close_search(mut self, mut remarks: Vec<String>, counts: String) -> String {
        if !remarks.is_empty() {
            self.keep_for_job_summary(&printable(&remarks.join("\n")));
        }
        self.conclusion = [&remarks[..], std::slice::from_ref(&counts)].concat();
        remarks.extend(self.write_report(None));
        remarks.extend(self.write_job_summary(&counts));
        remarks.push(counts);
        printable(&remarks.join("\n"))
    }

    /// The remarks on `result`, with those of its notes that the run has not told of another test.
    fn remarks(&mut self, result: &TestResult) -> Vec<String> {
        let is_apart = self.options.tells_each_test_apart;
        let notes = result
            .notes
            .iter()
            .filter(|note| is_apart || self.repeats.is_news(note));
        console::remarks(result)
            .into_iter()
            .chain(notes.cloned())
            .collect()
    }

    fn remarks_on_green(&mut self, result: &TestResult, trouble: Option<String>) -> Option<String> {
        let mut lines = self.remarks(result);
        // A known bug may hide that a check has become stale, and so fails for another reason.
        if self.options.is_verbose && matches!(result.outcome, Outcome::Failed(_)) {
            lines.insert(0, result.outcome.reason());
        }
        if let Some((key, lack)) = trouble.zip(result.lack.as_ref()) {
            lines.retain(|line| *line != lack.note);
            let message = console::under_name(result, std::slice::from_ref(&lack.note))?;
            self.repeats.hold_back(key, result, message);
        }
        console::under_name(result, &lines)
    }

    fn account_of_red(&mut self, result: &TestResult) -> String {
        let remarks = self.remarks(result);
        let base = &self.options.directory;
        let mut parts = vec![match self.options.is_verbose {
            true => account::whole(result, base),
            false => account::short(result, base),
        }];
        parts.extend(remarks);
        let has_steps = result.log.as_ref().is_some_and(|log| !log.steps.is_empty());
        let wants_hint = has_steps && !self.options.is_verbose && !result.is_advised;
        parts.extend(result.details_hint.clone().filter(|_| wants_hint));
        account::under_heading(result, &parts.join("\n"), base)
    }

    fn annotation(&self, result: &TestResult) -> Option<String> {
        let workspace = self.options.github_workspace.as_ref()?;
        let (surprise, reason) = (account::surprise(result), result.outcome.reason());
        let message = format!("The test {surprise}.\n{reason}");
        Some(github::annotation(result, &message, workspace))
    }

    fn keep_for_job_summary(&mut self, message: &str) {
        let wanted = self.options.job_summary.as_ref();
        self.for_job_summary
            .extend(wanted.map(|_| message.to_owned()));
    }

    /// One message for each trouble that tests have shared so far.
    pub fn take_shared_messages(&mut self) -> Vec<String> {
        let messages = self.repeats.take_messages();
        for message in &messages {
            self.keep_for_job_summary(message);
        }
        messages
    }

    /// Writes the reports, and returns the lines that end a run under ERT or MCP.
    pub fn close(mut self) -> String {
        let mut lines = self.take_shared_messages();
        lines.push(format!("llm-test: {}", self.totals.sources()));
        lines.extend(self.totals.remarks());
        lines.extend(self.write_report(None));
        lines.extend(self.write_job_summary(&self.totals.outcomes()));
        printable(&lines.join("\n"))
    }

    /// Tells GitHub `headline` and why each red test is red, if the run is a job there. Returns a
    /// line if that has failed.
    pub fn write_job_summary(&self, headline: &str) -> Option<String> {
        let file = self.options.job_summary.as_ref()?;
        let cause = job_summary::append(file, headline, &self.for_job_summary).err()?;
        Some(format!(
            "llm-test: {} cannot be written: {cause}",
            file.display()
        ))
    }

    /// Writes the reports if they are wanted, and returns a line that says so.
    pub fn write_report(&self, mutation: Option<&MutationResults>) -> Option<String> {
        let folder = self.options.report_folder.as_ref()?;
        Some(match self.write_files(folder, mutation) {
            Ok(page) => format!("llm-test: the report is {}", page.display()),
            Err(problem) => format!("llm-test: there is no report, because {problem}"),
        })
    }

    /// Writes the report's files into `folder`, and returns the path of the HTML page.
    fn write_files(
        &self,
        folder: &Path,
        mutation: Option<&MutationResults>,
    ) -> Result<PathBuf, WriteError> {
        let (results, base) = (&self.results, &self.options.directory);
        let run = json::JsonRun {
            conclusion: self.conclusion.clone(),
            ..json::JsonRun::new(self.start, self.options.label.clone(), results)
        };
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
