//! The commands `run`, `record` and `update`: a line for each test, the failures, and the counts.

use super::last_failed::LastFailed;
use super::terminal::{self, BAD, DOUBTFUL, GOOD};
use crate::report::Reporter;
use crate::results::TestResult;
use crate::run::{RunOptions, SharedByJobs, Suite};
use crate::spec::Test;
use crate::step::Outcome;
use crate::task::{TaskContext, TaskEnding};
use crate::text::printable;
use serde::Deserialize;
use std::collections::BTreeSet;

/// What Lisp says of a run by the command.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct CommandRunOptions {
    #[serde(flatten)]
    pub run: RunOptions,
    /// A name for each Emacs that the tests run on, the usual child's first.
    emacsen: Vec<String>,
    last_failed: LastFailed,
}

/// Runs `tests` on each Emacs in turn, and prints all. The ending has only the status.
pub fn run(context: &TaskContext, options: &CommandRunOptions, tests: &[Test]) -> TaskEnding {
    let mut console = Console {
        reporter: Reporter::new(&options.run.report),
        failures: Vec::new(),
        judged: BTreeSet::new(),
        red: BTreeSet::new(),
    };
    let total = tests.len() * options.emacsen.len();
    let mut ended = 0;
    for (index, emacs) in options.emacsen.iter().enumerate() {
        let shared = SharedByJobs::new(context, &options.run);
        let mut suite = match index.checked_sub(1) {
            None => Suite::start(&shared, tests, None),
            Some(further) => Suite::start_on_further_emacs(&shared, tests, further),
        };
        // Lines of progress would get between a model on standard input and its results.
        let shows_progress = !suite.uses_stdio();
        let progress = |ended: usize| {
            let of_model = shared.monitor.progress(tests.len());
            if shows_progress {
                terminal::show_progress(&of_model.unwrap_or(format!("{ended} of {total} tests")));
            }
        };
        while let Some(result) = suite.next_result(|| progress(ended)) {
            console.add(result, Some(emacs).filter(|_| options.emacsen.len() > 1));
            ended += 1;
        }
    }
    options.last_failed.note(&console.judged, &console.red);
    TaskEnding {
        status: console.close(total - ended),
        ..TaskEnding::default()
    }
}

/// What a run has printed and has yet to print.
struct Console {
    reporter: Reporter,
    /// They come at the end, where the lines of later tests cannot push them out of sight.
    failures: Vec<String>,
    judged: BTreeSet<String>,
    red: BTreeSet<String>,
}

impl Console {
    /// Prints the line of `result`. It names `emacs`, if that is one of several.
    fn add(&mut self, mut result: TestResult, emacs: Option<&String>) {
        let is_green = result.is_expected();
        let is_skipped = matches!(result.outcome, Outcome::Skipped(_));
        self.judged
            .extend((!is_skipped).then(|| result.test.name.clone()));
        self.red
            .extend((!is_green).then(|| result.test.name.clone()));
        result
            .test
            .name
            .extend(emacs.map(|name| format!(" ({name})")));
        terminal::print_painted(&line_of(&result));
        let summary = self.reporter.add(result);
        summary
            .annotation
            .iter()
            .for_each(|line| terminal::print_painted(line));
        match summary.message {
            Some(account) if !is_green => self.failures.push(account),
            // The first line of the remarks is the test's name again.
            Some(remarks) if !is_skipped => {
                terminal::print(remarks.split_once('\n').unwrap_or_default().1)
            }
            _ => {}
        }
    }

    /// Prints the failures and the counts, and returns the status. `unfinished` tests have not run.
    fn close(mut self, unfinished: usize) -> u8 {
        let shared_messages = self.reporter.take_shared_messages();
        let totals = &self.reporter.totals;
        for message in self.failures.iter().chain(&shared_messages) {
            let gap = if totals.has_red() { "\n" } else { "" };
            terminal::print(&format!("{gap}{message}"));
        }
        let mut lines = Vec::from_iter(totals.has_red().then(String::new));
        lines.extend(
            totals
                .has_notable_sources()
                .then(|| format!("llm-test: {}", totals.sources())),
        );
        lines.extend(totals.remarks());
        lines.extend(
            (unfinished > 0).then(|| format!("llm-test: stopped, with {unfinished} tests left")),
        );
        lines.extend(self.reporter.write_report(None));
        lines.extend(self.reporter.write_job_summary(&totals.outcomes()));
        lines.iter().for_each(|line| terminal::print(line));
        let (status, style) = match totals.has_red() {
            _ if unfinished > 0 => (TaskEnding::INTERRUPTED, DOUBTFUL),
            true => (1, BAD),
            false => (0, GOOD),
        };
        terminal::print_painted(&terminal::painted(&totals.outcomes(), style));
        status
    }
}

fn line_of(result: &TestResult) -> String {
    let (word, style, aside) = match (&result.outcome, result.is_expected()) {
        (Outcome::Skipped(reason), _) => {
            ("skip", DOUBTFUL, format!(": {}", reason.replace('\n', " ")))
        }
        (Outcome::Error(_), _) => ("ERROR", BAD, String::new()),
        (_, false) => ("FAIL", BAD, String::new()),
        (Outcome::Failed(_), true) => ("ok", GOOD, ", which fails as expected".to_owned()),
        (Outcome::Passed(_), true) => ("ok", GOOD, String::new()),
    };
    let rest = printable(&format!("{}{aside}", result.test.short_name()));
    format!("{} {rest}", terminal::painted(&format!("{word:<5}"), style))
}
