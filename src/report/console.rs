//! What there is to say of a result besides why it is red, as plain text.

use crate::recording::Drift;
use crate::results::{TestResult, Update};
use crate::step::{Outcome, Usage};
use crate::text::{cut, indent, printable};
use screen::Change;
use std::collections::BTreeMap;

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

/// The lines for what there is to say besides the outcome and the notes: drift, suggestions and
/// tokens.
pub fn remarks(result: &TestResult) -> Vec<String> {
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
    lines
}

/// `lines`, if there are any, below the name of the test of `result`.
pub fn under_name(result: &TestResult, lines: &[String]) -> Option<String> {
    let body = indent(&lines.join("\n"), "  ");
    (!lines.is_empty()).then(|| printable(&format!("{}:\n{body}", result.test.name)))
}
