//! A result as plain text, for a terminal, a CI log or `*ert*`.

use crate::recording::Mismatch;
use crate::run::TestResult;
use crate::screen::Change;
use crate::step::Usage;
use crate::step::{Log, Outcome, Status};
use crate::text::{cut, indent, printable};
use std::path::Path;

const MOST_DRIFT_LINES: usize = 40;

pub fn headline(result: &TestResult) -> String {
    printable(&cut(
        result.outcome.reason().lines().next().unwrap_or_default(),
        300,
    ))
}

pub fn tokens(usage: Usage) -> String {
    match usage.total() {
        0 => "0 tokens".to_owned(),
        total => format!(
            "{total} tokens ({} in, of them {} cached; {} out)",
            usage.input, usage.cached, usage.output
        ),
    }
}

/// Only the first line starts in the first column, so that no text from the test can pass for ERT's or the CI's.
pub fn account(result: &TestResult, base: &Path) -> String {
    let what = match result.outcome {
        Outcome::Passed(_) => "passed, but has `expected-failure`",
        Outcome::Failed(_) => "failed",
        Outcome::Error(_) | Outcome::Skipped(_) => "reached no verdict",
    };
    let mut parts = vec![result.outcome.reason()];
    parts.extend(
        result
            .log
            .as_ref()
            .filter(|log| !log.steps.is_empty())
            .map(steps),
    );
    parts.extend(result.mismatch.as_ref().map(comparison));
    parts.extend(result.log.as_ref().map(|log| {
        format!(
            "Last screen:\n{}",
            indent(&log.last_screen().picture.plain(), "  | ")
        )
    }));
    printable(&format!(
        "{}: {} {what}\n{}",
        result.test.location(base),
        result.test.name,
        indent(&parts.join("\n\n"), "  ")
    ))
}

fn steps(log: &Log) -> String {
    let mut text = "Steps:".to_owned();
    for (number, step) in (1..).zip(&log.steps) {
        text += &format!("\n{number:>4}. {}", cut(&step.title(), 300));
        let mut lines: Vec<String> = Vec::new();
        if step.status != Status::Done || !step.detail.is_empty() {
            lines.push(cut(&step.result(), 1000));
        }
        lines.extend(
            step.screen
                .snapshot
                .errors
                .iter()
                .map(|error| format!("Lisp error: {error}")),
        );
        text.extend(
            lines
                .iter()
                .map(|line| format!("\n{}", indent(line, "        "))),
        );
    }
    text
}

fn comparison(mismatch: &Mismatch) -> String {
    let changes: Vec<String> = mismatch
        .recorded
        .changes_to(&mismatch.today)
        .iter()
        .map(Change::signed)
        .collect();
    if changes.is_empty() {
        "The screen is as recorded.".to_owned()
    } else {
        format!(
            "The recorded screen (-) against today's (+):\n{}",
            indent(&changes.join("\n"), "  ")
        )
    }
}

pub fn drift(result: &TestResult) -> Vec<String> {
    let lines = result.drift.iter().flat_map(|drift| {
        [format!("Drift at {}", drift.place)].into_iter().chain(
            drift
                .changes
                .iter()
                .map(|change| format!("  {}", change.signed())),
        )
    });
    lines.collect()
}

pub fn remarks(result: &TestResult) -> Option<String> {
    // After a failure, the account has compared the screens.
    let mut lines = if result.mismatch.is_none() {
        drift(result)
    } else {
        Vec::new()
    };
    if lines.len() > MOST_DRIFT_LINES {
        let more = lines.drain(MOST_DRIFT_LINES..).count();
        lines.push(format!("… and {more} more lines of drift"));
    }
    if let Outcome::Skipped(reason) = &result.outcome {
        lines.push(format!("Skipped: {reason}"));
    }
    lines.extend(
        result
            .suggestions
            .iter()
            .map(|suggestion| format!("Suggestion: {suggestion}")),
    );
    lines.extend((result.usage.total() > 0).then(|| format!("Used {}", tokens(result.usage))));
    lines.extend(result.notes.iter().cloned());
    (!lines.is_empty()).then(|| {
        printable(&format!(
            "{}:\n{}",
            result.test.name,
            indent(&lines.join("\n"), "  ")
        ))
    })
}
