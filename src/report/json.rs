//! `results.json`, for programs.

use super::backtrace::{TracedError, traces};
use super::console;
use crate::results::{StepSource, TestResult};
use crate::step::Usage;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

pub const FORMAT: u32 = 1;

/// The whole file. `T` is a test, and `R` what is known of a run.
#[derive(Serialize, Deserialize)]
pub struct JsonDocument<T, R> {
    pub format: u32,
    /// One entry for each run: several if reports were merged, and none in files from the first
    /// release.
    #[serde(default = "Vec::new")]
    pub runs: Vec<R>,
    pub tests: Vec<T>,
}

impl<T: Serialize, R: Serialize> JsonDocument<T, R> {
    pub fn text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// When and with what tests were run.
#[derive(Serialize)]
pub struct JsonRun {
    /// In UTC, as in `2031-03-04T09:00:00Z`.
    pub started: String,
    pub seconds: f64,
    /// The versions of Emacs that the children ran.
    pub emacs: BTreeSet<String>,
}

impl JsonRun {
    /// The run that began at `start`, and has now come to `results`.
    pub fn new(start: SystemTime, results: &[TestResult]) -> Self {
        let logs = results.iter().filter_map(|result| result.log.as_ref());
        let versions = logs.map(|log| log.environment.emacs.clone());
        Self {
            started: humantime::format_rfc3339_seconds(start).to_string(),
            seconds: rounded(start.elapsed().unwrap_or_default().as_secs_f64()),
            emacs: versions.filter(|version| !version.is_empty()).collect(),
        }
    }
}

/// `seconds` to the millisecond.
pub fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

/// The spec file of `result`, named from `base` if it is inside.
pub fn spec_file(result: &TestResult, base: &Path) -> String {
    let (file, _) = result.reported_position();
    file.strip_prefix(base)
        .unwrap_or(file)
        .display()
        .to_string()
}

/// One member of `tests`. Programs read these fields, so a field that was released must stay.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct JsonTest<'a> {
    name: &'a str,
    outcome: &'static str,
    expected: bool,
    reason: String,
    file: String,
    source: Option<&'static str>,
    drifted: bool,
    steps: usize,
    seconds: f64,
    tokens: Usage,
    suggestions: &'a [String],
    /// `errors` and `messages` are empty for a green test.
    errors: Vec<TracedError>,
    messages: Vec<String>,
    line: usize,
    tags: Vec<&'a String>,
}

impl<'a> JsonTest<'a> {
    pub fn new(result: &'a TestResult, base: &Path) -> Self {
        let source = match result.source {
            StepSource::Nowhere => None,
            StepSource::Live { .. } => Some("live"),
            StepSource::Replayed(_) => Some("replayed"),
        };
        let red_log = result.log.as_ref().filter(|_| !result.is_expected());
        Self {
            name: &result.test.name,
            outcome: result.outcome.name(),
            expected: result.is_expected(),
            reason: result.outcome.reason(),
            file: spec_file(result, base),
            line: result.reported_position().1.line,
            tags: result.test.tags(),
            source,
            drifted: !result.drift().is_empty(),
            steps: result.log.as_ref().map_or(0, |log| log.steps.len()),
            seconds: rounded(result.seconds()),
            tokens: result.usage,
            suggestions: result.suggestions(),
            errors: red_log.map(|log| traces(log, base)).unwrap_or_default(),
            messages: red_log.and_then(console::messages).unwrap_or_default(),
        }
    }
}

/// The text of the file. `base` is the folder that files are named from.
pub fn render(run: &JsonRun, results: &[TestResult], base: &Path) -> String {
    let tests: Vec<JsonTest> = results
        .iter()
        .map(|result| JsonTest::new(result, base))
        .collect();
    JsonDocument {
        format: FORMAT,
        runs: vec![run],
        tests,
    }
    .text()
}
