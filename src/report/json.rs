//! `results.json`, for programs.

use crate::run::{Source, TestResult};
use crate::step::Usage;
use serde::Serialize;
use std::path::Path;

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
}

impl<'a> Entry<'a> {
    pub fn new(result: &'a TestResult, base: &Path) -> Self {
        let file = result.test.file();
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
            source: result.source.map(|source| {
                if source == Source::Live {
                    "live"
                } else {
                    "replayed"
                }
            }),
            drifted: !result.drift.is_empty(),
            steps: result.log.as_ref().map_or(0, |log| log.steps.len()),
            seconds: (result.seconds() * 1000.0).round() / 1000.0,
            tokens: result.usage,
            suggestions: &result.suggestions,
        }
    }
}

pub fn render(results: &[TestResult], base: &Path) -> String {
    let tests: Vec<Entry> = results
        .iter()
        .map(|result| Entry::new(result, base))
        .collect();
    format!("{:#}\n", serde_json::json!({"format": 1, "tests": tests}))
}
