//! `results.json`, for programs.

use super::backtrace::{Trace, traces};
use super::console;
use crate::run::{Source, TestResult};
use crate::step::Usage;
use serde::Serialize;
use std::path::Path;

/// One member of `tests`. What a release has written here stays.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Entry<'a> {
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
    /// These two are empty for a green test.
    errors: Vec<Trace>,
    messages: Vec<String>,
}

impl<'a> Entry<'a> {
    pub fn new(result: &'a TestResult, base: &Path) -> Self {
        let source_name = |source| match source {
            Source::Live => "live",
            Source::Replayed => "replayed",
        };
        let file = result.test.file();
        let red_log = result.log.as_ref().filter(|_| !result.is_expected());
        Self {
            name: &result.test.name,
            outcome: result.outcome.name(),
            expected: result.is_expected(),
            reason: result.outcome.reason(),
            file: file
                .strip_prefix(base)
                .unwrap_or(file)
                .display()
                .to_string(),
            source: result.source.map(source_name),
            drifted: !result.drift.is_empty(),
            steps: result.log.as_ref().map_or(0, |log| log.steps.len()),
            seconds: (result.seconds() * 1000.0).round() / 1000.0,
            tokens: result.usage,
            suggestions: &result.suggestions,
            errors: red_log.map(|log| traces(log, base)).unwrap_or_default(),
            messages: red_log.and_then(console::messages).unwrap_or_default(),
        }
    }
}

/// The text of the file. `base` is the folder that files are named from.
pub fn render(results: &[TestResult], base: &Path) -> String {
    let tests: Vec<Entry> = results
        .iter()
        .map(|result| Entry::new(result, base))
        .collect();
    format!("{:#}\n", serde_json::json!({"format": 1, "tests": tests}))
}
