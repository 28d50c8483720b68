//! The Lisp errors of a test, with the place in the source of each call.

use crate::step::{BacktraceFrame, LispError, Log};
use crate::text::relative;
use serde::Serialize;
use std::path::Path;

/// The most errors of one test that are traced.
const MOST_TRACES: usize = 10;

/// One error, as the reports hold it.
#[derive(Serialize)]
pub struct TracedError {
    /// The step in which the error happened, counted from 1. Set-up is step 0.
    pub step: usize,
    pub message: String,
    /// The innermost call first.
    pub backtrace: Vec<PlacedCall>,
}

/// A call, and where its function is defined if the source is at hand.
#[derive(Serialize)]
pub struct PlacedCall {
    pub call: String,
    pub file: Option<String>,
    pub line: Option<usize>,
}

/// The last errors of `log`, each once. Files are named from `base`.
pub fn traces(log: &Log, base: &Path) -> Vec<TracedError> {
    let later = log.steps.iter().map(|step| &step.errors);
    let mut errors: Vec<(usize, &LispError)> = Vec::new();
    for (step, of_step) in std::iter::once(&log.start_errors).chain(later).enumerate() {
        for error in of_step {
            errors.retain(|(_, earlier)| *earlier != error);
            errors.push((step, error));
        }
    }
    let trace = |&(step, error): &(usize, &LispError)| TracedError {
        step,
        message: error.message.clone(),
        backtrace: error
            .backtrace
            .iter()
            .map(|call| place(call, base))
            .collect(),
    };
    errors[errors.len().saturating_sub(MOST_TRACES)..]
        .iter()
        .map(trace)
        .collect()
}

fn place(call: &BacktraceFrame, base: &Path) -> PlacedCall {
    // Emacs may have loaded the function from an `.elc`, but the line is in the `.el` beside it.
    let source = call.file.as_ref().map(|file| file.with_extension("el"));
    let line = source
        .as_deref()
        .and_then(|source| definition_line(source, &call.function));
    let file = source
        .filter(|_| line.is_some())
        .map(|source| relative(&source, base));
    PlacedCall {
        call: call.to_string(),
        file,
        line,
    }
}

/// The line of the form that defines `function` in `source`, such as `(defun NAME`.
fn definition_line(source: &Path, function: &str) -> Option<usize> {
    // Opening a pipe would wait for ever.
    if !source.is_file() {
        return None;
    }
    let bytes = std::fs::read(source).ok()?;
    let defines_it = |line: &str| {
        let mut words = line
            .split([' ', '\t', '(', ')', '\''])
            .filter(|word| !word.is_empty());
        let definer = words.next().unwrap_or_default();
        let defines_variable = ["defvar", "defconst", "defcustom"]
            .iter()
            .any(|word| definer.starts_with(word));
        line.trim_start().starts_with('(')
            && definer.contains("def")
            && !defines_variable
            && words.next() == Some(function)
    };
    let index = String::from_utf8_lossy(&bytes)
        .lines()
        .position(defines_it)?;
    Some(index + 1)
}
