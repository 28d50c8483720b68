//! A result as plain text, for a terminal, a CI log or `*ert*`.

use super::backtrace::{PlacedCall, TracedError, traces};
use super::repeats::ToldTexts;
use crate::recording::{Drift, Mismatch};
use crate::results::{TestResult, Update};
use crate::step::{Log, Outcome, Status, Usage};
use crate::text::{cut, indent, printable};
use screen::Change;
use std::collections::BTreeMap;
use std::path::Path;

const MOST_DRIFT_LINES: usize = 40;

/// The first line of an outcome's `reason`.
pub fn first_line(reason: &str) -> String {
    printable(&cut(reason.lines().next().unwrap_or_default(), 300))
}

/// A count of tokens in words.
pub fn tokens(usage: Usage) -> String {
    let Usage {
        input,
        cached,
        output,
    } = usage;
    match usage.total() {
        0 => "0 tokens".to_owned(),
        total => format!("{total} tokens ({input} in, of them {cached} cached; {output} out)"),
    }
}

/// Why an outcome is unexpected, with the steps and the last screen.
///
/// Only the first line starts in the first column, so that no text from the test can pass for
/// ERT's or the CI's.
pub fn account(result: &TestResult, base: &Path, told: &mut ToldTexts) -> String {
    let mut paragraphs = vec![result.outcome.reason()];
    if let Some(log) = &result.log {
        if !log.steps.is_empty() {
            paragraphs.push(steps(log));
        }
        for backtrace in backtraces(log, base) {
            paragraphs.push(match told.told_before(&backtrace, result) {
                Some(first) => format!("The backtrace is the same as for {first}."),
                None => backtrace,
            });
        }
        paragraphs.extend(
            result
                .mismatch()
                .and_then(|mismatch| earlier_drift(result, mismatch)),
        );
        paragraphs.extend(result.mismatch().and_then(comparison));
        if let Some(messages) = messages(log) {
            paragraphs.push(format!(
                "The end of *Messages*:\n{}",
                indent(&messages.join("\n"), "  | ")
            ));
        }
        let screen = log.last_screen().picture.plain();
        paragraphs.push(format!("Last screen:\n{}", indent(&screen, "  | ")));
    }
    under_heading(result, &paragraphs.join("\n\n"), base)
}

/// What is unexpected about `result`, in words that follow the test's name.
pub fn surprise(result: &TestResult) -> &'static str {
    match result.outcome {
        Outcome::Passed(_) => "passed, but has `expected-failure`",
        Outcome::Failed(_) => "failed",
        Outcome::Error(_) | Outcome::Skipped(_) => "reached no verdict",
    }
}

/// `body`, indented below a line with the place, the name and the outcome of `result`.
pub fn under_heading(result: &TestResult, body: &str, base: &Path) -> String {
    let (location, name) = (result.test.location(base), &result.test.name);
    let (what, body) = (surprise(result), indent(body, "  "));
    printable(&format!("{location}: {name} {what}\n{body}"))
}

fn steps(log: &Log) -> String {
    let mut lines = vec!["Steps:".to_owned()];
    let under_title = |text: &str| indent(text, "        ");
    for (number, step) in (1..).zip(&log.steps) {
        lines.push(format!("{number:>4}. {}", cut(&step.title(), 300)));
        if step.status != Status::Done || !step.detail.is_empty() {
            lines.push(under_title(&cut(&step.result(), 1000)));
        }
        for error in &step.screen.snapshot.errors {
            lines.push(under_title(&format!("Lisp error: {error}")));
        }
    }
    lines.join("\n")
}

/// A paragraph for each Lisp error in `log` that has a backtrace.
pub fn backtraces(log: &Log, base: &Path) -> Vec<String> {
    traces(log, base).iter().filter_map(backtrace).collect()
}

/// Formats the backtrace of `trace`, if it has one.
fn backtrace(trace: &TracedError) -> Option<String> {
    if trace.backtrace.is_empty() {
        return None;
    }
    let first_line = trace.message.lines().next().unwrap_or_default();
    let calls: String = trace
        .backtrace
        .iter()
        .map(PlacedCall::line_of_text)
        .collect();
    let has_places = trace.backtrace.iter().any(|call| call.line.is_some());
    let caveat = match has_places {
        true => "\n  (Each line number is that of the function's definition.)",
        false => "",
    };
    Some(format!(
        "Backtrace of {}{calls}{caveat}",
        cut(first_line, 200)
    ))
}

/// The last lines of the child's `*Messages*`, if it has any of its own.
pub fn messages(log: &Log) -> Option<Vec<String>> {
    let is_news = |line: &&str| !line.is_empty() && *line != "Starting Emacs daemon.";
    let lines: Vec<String> = log
        .messages
        .lines()
        .filter(is_news)
        .map(|line| cut(line, 300))
        .collect();
    (!lines.is_empty()).then_some(lines)
}

/// The first drift before the step that failed, which is often the cause.
fn earlier_drift(result: &TestResult, mismatch: &Mismatch) -> Option<String> {
    let drift = result
        .drift()
        .first()
        .filter(|drift| drift.step <= mismatch.held)?;
    let difference = indent(&Change::list(&drift.changes).join("\n"), "  ");
    Some(format!(
        "The screen first differed from the recorded one at {}:\n{difference}",
        drift.place
    ))
}

fn comparison(mismatch: &Mismatch) -> Option<String> {
    let changes = mismatch.recorded.as_ref()?.changes_to(&mismatch.today);
    if changes.is_empty() {
        return Some("The screen is as recorded.".to_owned());
    }
    let lines = Change::list(&changes);
    let difference = indent(&lines.join("\n"), "  ");
    Some(format!(
        "The recorded screen (-) against today's (+):\n{difference}"
    ))
}

/// A replay's drift, as the lines of a diff.
pub fn drift(result: &TestResult) -> Vec<String> {
    let mut lines = Vec::new();
    for drift in result.drift() {
        lines.push(format!("Drift at {}", drift.place));
        for change in Change::list(&drift.changes) {
            lines.push(format!("  {change}"));
        }
    }
    lines
}

/// The version of Emacs that made the recording, if a green replay has drifted and runs on another
/// major version. Such drift is reported once for the whole run.
pub fn drifts_from(result: &TestResult) -> Option<&str> {
    let is_harmless = result.is_expected() && result.update.is_none();
    let other_emacs = result.comparison()?.other_emacs.as_deref();
    other_emacs.filter(|_| is_harmless && !result.drift().is_empty())
}

/// What `update` mode did in a run, and what that cost.
pub fn updates(counts: &BTreeMap<Update, usize>, usage: Usage) -> String {
    let in_words = |(update, count): (&Update, &usize)| {
        let deed = match update {
            Update::Unchanged => "unchanged",
            Update::Refreshed => "given today's screens",
            Update::Rewritten => "rewritten",
            Update::Moved => "moved",
            Update::Mended => "mended by the model",
            Update::Recorded => "recorded",
            Update::NotMended => "not mended",
        };
        format!("{count} {deed}")
    };
    let deeds: Vec<String> = counts.iter().map(in_words).collect();
    format!(
        "update: {}; it cost {} tokens",
        deeds.join(", "),
        usage.total()
    )
}

/// What there is to say besides the outcome: drift, suggestions, tokens and notes.
pub fn remarks(result: &TestResult) -> Option<String> {
    // After a failure, the account has compared the screens.
    let mut lines = match result.mismatch() {
        None if drifts_from(result).is_none() => drift(result),
        _ => Vec::new(),
    };
    if lines.len() > MOST_DRIFT_LINES {
        let more = lines.drain(MOST_DRIFT_LINES..).count();
        lines.push(format!("… and {more} more lines of drift"));
    }
    if !lines.is_empty() && result.drift().iter().any(Drift::is_in_digits) {
        lines.push(
            "Numbers have drifted. If they vary from run to run, give the spec a `mask` for them, \
             such as '\\d+:\\d+'."
                .to_owned(),
        );
    }
    if let Outcome::Skipped(reason) = &result.outcome {
        lines.push(format!("Skipped: {reason}"));
    }
    for suggestion in result.suggestions() {
        lines.push(format!("Suggestion: {suggestion}"));
    }
    if result.usage.total() > 0 {
        lines.push(format!("Used {}", tokens(result.usage)));
    }
    lines.extend(result.notes.iter().cloned());
    if lines.is_empty() {
        return None;
    }
    let body = indent(&lines.join("\n"), "  ");
    Some(printable(&format!("{}:\n{body}", result.test.name)))
}
