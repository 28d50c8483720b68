//! `results.json`, for programs.

use super::backtrace::{TracedError, traces};
use super::{account, console};
use crate::results::{FindingFacts, StepSource, TestResult};
use crate::step::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

pub const FORMAT: u32 = 1;

/// The whole file. Runs and tests stay JSON, so that a merge keeps what any release has written.
#[derive(Serialize, Deserialize)]
pub struct JsonDocument {
    pub format: u32,
    /// One entry for each run: several if reports were merged, and none in files from the first
    /// release.
    #[serde(default)]
    pub runs: Vec<Value>,
    pub tests: Vec<Value>,
}

impl JsonDocument {
    /// The document of one `run`. `base` is the folder that files are named from.
    pub fn new(run: &JsonRun, results: &[TestResult], base: &Path) -> Self {
        let test = |result| json!(JsonTest::new(result, base));
        Self {
            format: FORMAT,
            runs: vec![json!(run)],
            tests: results.iter().map(test).collect(),
        }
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
    pub label: Option<String>,
    /// The last lines of a search.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conclusion: Vec<String>,
}

impl JsonRun {
    /// The run that began at `start`, and has now come to `results`.
    pub fn new(start: SystemTime, label: Option<String>, results: &[TestResult]) -> Self {
        let logs = results.iter().filter_map(|result| result.log.as_ref());
        let versions = logs.map(|log| log.environment.emacs.clone());
        Self {
            started: humantime::format_rfc3339_seconds(start).to_string(),
            seconds: rounded(start.elapsed().unwrap_or_default().as_secs_f64()),
            emacs: versions.filter(|version| !version.is_empty()).collect(),
            label,
            conclusion: Vec::new(),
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
    group: &'a str,
    emacs: Option<&'a String>,
    /// What the console tells of a red test, and what it remarks on any test.
    account: Option<String>,
    remarks: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finding: &'a Option<FindingFacts>,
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
            group: result.test.group.name.trim(),
            emacs: (result.log.as_ref())
                .map(|log| &log.environment.emacs)
                .filter(|version| !version.is_empty()),
            account: (!result.is_expected())
                .then(|| account::under_heading(result, &account::whole(result, base), base)),
            remarks: console::under_name(
                result,
                &[console::remarks(result), result.notes.clone()].concat(),
            ),
            source,
            finding: &result.finding,
            drifted: !result.drift().is_empty(),
            steps: result.log.as_ref().map_or(0, |log| log.steps.len()),
            seconds: rounded(result.seconds()),
            tokens: result.usage,
            suggestions: result.suggestions(),
            errors: red_log.map(|log| traces(log, base)).unwrap_or_default(),
            messages: red_log.and_then(account::messages).unwrap_or_default(),
        }
    }
}
