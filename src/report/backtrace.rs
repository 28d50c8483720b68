//! The Lisp errors and the hangs of a test, with the place in the source of each call.

use crate::step::{BacktraceFrame, LispError, Log};
use crate::text::relative;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The most errors of one test that are traced.
const MOST_TRACES: usize = 10;

/// One error, as the reports hold it.
#[derive(Serialize)]
pub struct TracedError {
    /// The step in which the error happened, counted from 1. Set-up is step 0.
    pub step: usize,
    pub message: String,
    /// Whether this is no Lisp error, but the place where Emacs was interrupted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hang: bool,
    /// The innermost call first.
    pub backtrace: Vec<PlacedCall>,
    /// `file:line` of the form that was being loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loading: Option<String>,
}

impl TracedError {
    /// Files are named from `base`.
    pub fn new(step: usize, error: &LispError, base: &Path) -> Self {
        let place = |(file, line): &(PathBuf, usize)| format!("{}:{line}", relative(file, base));
        Self {
            step,
            message: error.message.clone(),
            hang: false,
            backtrace: placed(&error.backtrace, base),
            loading: error.loading.as_ref().map(place),
        }
    }
}

/// A call, and where its function is defined if the source is at hand.
#[derive(Serialize)]
pub struct PlacedCall {
    pub call: String,
    pub file: Option<String>,
    pub line: Option<usize>,
}

impl PlacedCall {
    /// The file is named from `base`.
    fn new(call: &BacktraceFrame, base: &Path) -> Self {
        // Emacs may have loaded the function from an `.elc`, but the line is in the `.el` beside
        // it.
        let source = call.file.as_ref().filter(|_| call.line.is_some());
        Self {
            call: call.to_string(),
            file: source.map(|file| relative(&file.with_extension("el"), base)),
            line: call.line,
        }
    }

    /// The call on an indented line, after a newline. `*ert*` makes a link of its `at FILE:LINE`.
    pub fn line_of_text(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("\n  {}  at {file}:{line}", self.call),
            _ => format!("\n  {}", self.call),
        }
    }
}

/// `backtrace` with each call on a line of its own, after a newline. Files are named from `base`.
pub fn calls(backtrace: &[BacktraceFrame], base: &Path) -> String {
    backtrace
        .iter()
        .map(|call| PlacedCall::new(call, base).line_of_text())
        .collect()
}

/// The last errors of `log`, each once, and its last hang. Files are named from `base`.
pub fn traces(log: &Log, base: &Path) -> Vec<TracedError> {
    let later = log.steps.iter().map(|step| &step.errors);
    let mut errors: Vec<(usize, &LispError)> = Vec::new();
    for (step, of_step) in std::iter::once(&log.start_errors).chain(later).enumerate() {
        for error in of_step {
            errors.retain(|(_, earlier)| *earlier != error);
            errors.push((step, error));
        }
    }
    let last_hang = log.steps.iter().rposition(|step| step.hung);
    let hang = last_hang.map(|index| TracedError {
        step: index + 1,
        message: "the hang, when Emacs was interrupted".to_owned(),
        hang: true,
        backtrace: placed(&log.steps[index].interrupted_calls, base),
        loading: None,
    });
    let last_errors = &errors[errors.len().saturating_sub(MOST_TRACES)..];
    let trace = |&(step, error): &(usize, &LispError)| TracedError::new(step, error, base);
    last_errors.iter().map(trace).chain(hang).collect()
}

fn placed(calls: &[BacktraceFrame], base: &Path) -> Vec<PlacedCall> {
    let place = |call| PlacedCall::new(call, base);
    calls.iter().map(place).collect()
}
