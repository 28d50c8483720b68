//! Why a test is red, as plain text: at a glance, or with all that is known.

use super::backtrace::{PlacedCall, TracedError, traces};
use crate::recording::{Mismatch, MismatchKind};
use crate::results::TestResult;
use crate::step::{Check, LispError, Log, Outcome, Status, Step};
use crate::text::{cut, indent, printable};
use screen::{Change, LineKind};
use std::path::Path;

/// The most lines of a screen, or of a diff of screens, in a short account.
const MOST_SCREEN_LINES: usize = 10;
/// The most lines of an earlier drift in a short account.
const MOST_DRIFT_LINES: usize = 4;
/// The most calls of a backtrace in a short account.
const MOST_CALLS: usize = 5;

/// How the names of the functions start with which Emacs runs a command or a timer, or loads and
/// expands a file. Their calls, and those further out, tell nothing of the package.
const MACHINERY: [&str; 9] = [
    "timer-event-handler(",
    "load-with-code-conversion(",
    "funcall-interactively(",
    "call-interactively(",
    "macroexp",
    "internal-macroexpand-for-load(",
    "eval-buffer(",
    "load(",
    "require(",
];

/// What is unexpected about `result`, in words that follow the test's name.
pub fn surprise(result: &TestResult) -> &'static str {
    match result.outcome {
        Outcome::Passed(_) => "passed, but has `expected-failure`",
        Outcome::Failed(_) => "failed",
        Outcome::Error(_) | Outcome::Skipped(_) => "reached no verdict",
    }
}

/// `body`, indented below a line with the place, the name and the outcome of `result`.
///
/// Only that line starts in the first column, so that no text from the test can pass for ERT's or
/// the CI's.
pub fn under_heading(result: &TestResult, body: &str, base: &Path) -> String {
    let (location, name) = (result.test.location(base), &result.test.name);
    let (what, body) = (surprise(result), indent(body, "  "));
    printable(&format!("{location}: {name} {what}\n{body}"))
}

/// The reason for the outcome of `result`, and the one thing that shows it best.
pub fn short(result: &TestResult, base: &Path) -> String {
    let reason = result.outcome.reason();
    let Some(log) = &result.log else {
        return reason;
    };
    let mut parts = vec![reason.clone()];
    match result.mismatch() {
        Some(mismatch) if mismatch.kind == MismatchKind::Crash => {}
        Some(mismatch) => {
            let has_own_diff = log.steps.last().is_some_and(tells_its_failure);
            let diff = || short_comparison(mismatch).unwrap_or_else(|| short_screen(log));
            parts.extend((!has_own_diff).then(diff));
            let drift = earlier_drift(result, mismatch);
            parts.extend(
                drift.map(|(place, changes)| short_drift(&place, changes, &parts.concat())),
            );
        }
        None if log.steps.is_empty() || matches!(result.outcome, Outcome::Passed(_)) => {}
        None => {
            let latest = log
                .latest_checks()
                .into_iter()
                .map(|index| &log.steps[index]);
            let failed = latest.rev().find(|step| step.status == Status::Fails);
            let failure = |step: &Step| {
                let title = step.action().map(|action| action.short_title());
                format!("{}\n{}", title.unwrap_or_default(), step.result())
            };
            parts.extend(failed.map(failure));
            if !failed.is_some_and(tells_its_failure) {
                parts.push(short_screen(log));
            }
        }
    }
    let (last, number) = (traces(log, base).pop(), log.steps.len());
    match result.mismatch() {
        // The reason has the error's message, and any other error is one that the script expects.
        Some(mismatch) => {
            let of_error = (mismatch.error.as_ref()).map(|own| TracedError::new(number, own, base));
            let of_step = last.filter(|trace| trace.step == number);
            let trace = of_error.or(of_step);
            parts.extend(trace.and_then(|trace| short_backtrace(&trace)));
            parts.extend((mismatch.error.as_ref()).and_then(|error| message_before(error, log)));
        }
        None => {
            let told = parts.concat();
            let without_told_place = |mut trace: TracedError| {
                trace.loading.take_if(|place| told.contains(&*place));
                trace
            };
            let trace = last.map(without_told_place);
            parts.extend(trace.and_then(|trace| untold_error(&trace, &told)));
        }
    }
    parts.join("\n")
}

/// The reason for the outcome of `result`, with the steps, the messages and the last screen.
pub fn whole(result: &TestResult, base: &Path) -> String {
    let reason = result.outcome.reason();
    let Some(log) = &result.log else {
        return reason;
    };
    let mut paragraphs = vec![reason.clone()];
    if !log.steps.is_empty() {
        paragraphs.push(steps(log, &reason));
    }
    paragraphs.extend(backtraces(log, base));
    if let Some(mismatch) = result.mismatch() {
        let drift = earlier_drift(result, mismatch);
        let changes = mismatch
            .recorded
            .as_ref()
            .map(|own| own.changes_to(&mismatch.today));
        let is_told =
            |changes: &Vec<Change>| drift.as_ref().is_some_and(|(_, told)| told == changes);
        let untold = changes.filter(|changes| !is_told(changes));
        paragraphs.extend(drift.map(|(place, changes)| format!("{place}:\n{}", diff(changes))));
        paragraphs.extend(untold.map(|changes| match changes.is_empty() {
            true => "The screen is as recorded.".to_owned(),
            false => format!("{COMPARISON}\n{}", diff(&changes)),
        }));
    }
    if let Some(messages) = messages(log) {
        let quoted = indent(&messages.join("\n"), "  | ");
        paragraphs.push(format!("The end of *Messages*:\n{quoted}"));
    }
    let screen = log.last_screen().picture.plain();
    paragraphs.push(format!("Last screen:\n{}", indent(&screen, "  | ")));
    paragraphs.join("\n\n")
}

const COMPARISON: &str = "The recorded screen (-) against today's (+):";

/// Whether `step` is a check that has failed, and that shows rows or files in place of the screen.
fn tells_its_failure(step: &Step) -> bool {
    let shows_enough = |check: &Check| check.rows().is_some() || check.file().is_some();
    step.status == Status::Fails && step.check().is_some_and(shows_enough)
}

fn diff(changes: &[Change]) -> String {
    indent(&Change::list(changes).join("\n"), "  ")
}

/// `lines`, with a count in place of those in the middle if there are too many.
fn shortened(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_SCREEN_LINES {
        // A screen ends in the mode line and the echo area.
        let middle = MOST_SCREEN_LINES - 3..lines.len() - 2;
        let count = format!("… {} more lines", middle.len());
        lines.splice(middle, [count]);
    }
    indent(&lines.join("\n"), "  ")
}

fn short_screen(log: &Log) -> String {
    let screen = log.last_screen().picture.plain();
    let used_rows = screen.lines().filter(|row| !row.trim().is_empty());
    let rows = used_rows.map(|row| format!("| {row}")).collect();
    format!("Last screen, without its empty rows:\n{}", shortened(rows))
}

/// How the text differs from the recorded screen's, or else how anything does.
fn short_comparison(mismatch: &Mismatch) -> Option<String> {
    let mut changes = mismatch.recorded.as_ref()?.changes_to(&mismatch.today);
    let follows_the_text = |change: &Change| {
        matches!(
            change.line().kind,
            LineKind::Cursor { .. } | LineKind::ModeLine
        )
    };
    if !changes.iter().all(follows_the_text) {
        changes.retain(|change| !follows_the_text(change));
    }
    (!changes.is_empty()).then(|| format!("{COMPARISON}\n{}", shortened(Change::list(&changes))))
}

/// `place`, with the first of the `changes` in whose text the account `told` says nothing yet.
fn short_drift(place: &str, changes: &[Change], told: &str) -> String {
    let is_news = |change: &&Change| {
        change.line().kind == LineKind::Body && !told.contains(change.line().text.trim())
    };
    match &Vec::from_iter(
        changes
            .iter()
            .filter(is_news)
            .take(MOST_DRIFT_LINES)
            .cloned(),
    )[..]
    {
        [] => format!("{place}."),
        news => format!("{place}:\n{}", diff(news)),
    }
}

/// The last message before `error`, which often tells how far the package had come.
fn message_before(error: &LispError, log: &Log) -> Option<String> {
    let lines = messages(log)?;
    let first_line = error.message.lines().next()?;
    let of_error = lines.iter().rposition(|line| line.contains(first_line))?;
    Some(format!(
        "The message before it: {}",
        lines[..of_error].last()?
    ))
}

/// The innermost calls of `trace`, and the form that was being loaded, if there are any.
fn short_backtrace(trace: &TracedError) -> Option<String> {
    let is_telling = |call: &&PlacedCall| !MACHINERY.iter().any(|name| call.call.starts_with(name));
    let calls = Vec::from_iter(trace.backtrace.iter().take_while(is_telling));
    let first_placed = calls.iter().position(|call| call.line.is_some());
    // Deep inside Emacs's own code, the calls around the first with a place tell most.
    let shown = first_placed.map(|first| calls[first.saturating_sub(2)..].iter().take(MOST_CALLS));
    let mut lines = String::from_iter(shown.into_iter().flatten().map(|call| call.line_of_text()));
    lines.extend((trace.loading.iter()).map(|place| format!("\n  loading the form  at {place}")));
    (!lines.is_empty()).then(|| format!("Backtrace:{lines}"))
}

/// The message of `trace`, unless the text `told` has that, and its innermost calls.
fn untold_error(trace: &TracedError, told: &str) -> Option<String> {
    let message = trace.message.lines().next().unwrap_or_default();
    let is_told = trace.hang || trace.step == 0 || told.contains(message);
    let words = format!("Lisp error at step {}: {}", trace.step, cut(message, 200));
    let lines = Vec::from_iter(
        (!is_told)
            .then_some(words)
            .into_iter()
            .chain(short_backtrace(trace)),
    );
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The steps of `log` with their results, but for a result that the text `told` has.
fn steps(log: &Log, told: &str) -> String {
    let mut lines = vec!["Steps:".to_owned()];
    let under_title = |text: &str| indent(text, "        ");
    for (number, step) in (1..).zip(&log.steps) {
        lines.push(format!("{number:>4}. {}", cut(&step.title(), 300)));
        let is_news = step.status != Status::Done || !step.detail.is_empty();
        if is_news && !(number == log.steps.len() && told.contains(&step.result())) {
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

/// The words for the first drift before the action that has led to the failure, and its changes.
/// That drift is often the cause.
fn earlier_drift<'r>(
    result: &'r TestResult,
    mismatch: &Mismatch,
) -> Option<(String, &'r [Change])> {
    let steps = &result.log.as_ref()?.steps;
    let is_input = |step: &Step| step.action().is_some_and(|action| action.is_input());
    let last_action = steps.iter().rposition(is_input)? + 1;
    let drift = result.drift().first();
    let earlier = drift.filter(|drift| drift.step <= mismatch.held && drift.step < last_action)?;
    let words = format!(
        "The screen first differed from the recorded one at {}",
        earlier.place
    );
    Some((words, &earlier.changes))
}
