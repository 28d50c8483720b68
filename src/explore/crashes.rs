//! The oracle for errors, hangs and exits. It tells the package's bugs from slips of the user's.

use super::mishap::{Cause, FindingKind, Mishap};
use super::oracle::Oracle;
use crate::child::open_unfollowed;
use crate::starts::Definition;
use crate::step::{BacktraceFrame, LispError, Log, Origin, Step, Stop};
use std::io::Read;

/// The errors that no user can be blamed for.
const PROGRAMMING_ERRORS: &[&str] = &[
    "args-out-of-range",
    "arith-error",
    "circular-list",
    "cl-assertion-failed",
    "cl-no-applicable-method",
    "cyclic-function-indirection",
    "invalid-function",
    "invalid-regexp",
    "invalid-slot-name",
    "invalid-slot-type",
    "no-catch",
    "recursion-error",
    "setting-constant",
    "unbound-slot",
    "void-function",
    "void-variable",
    "wrong-length-argument",
    "wrong-number-of-arguments",
    "wrong-type-argument",
];

/// How the plain errors start with which a primitive tells of the user's slip.
const SLIPS: &[&str] = &[
    "Command attempted to use minibuffer",
    "Negative repetition argument",
    "Non-character input-event",
    "The mark is not set",
];

/// The calls through which the package only hands control on, to a command, to the user, or to
/// Lisp that the user has typed.
const HANDOVERS: &[&str] = &[
    "call-interactively",
    "command-execute",
    "eval",
    "eval-minibuffer",
    "funcall-interactively",
    "read-from-minibuffer",
    "recursive-edit",
    "timer-event-handler",
];

/// Finds the errors, the hangs and the exits that are the package's fault.
pub struct CrashOracle {
    /// What is blamed for the loss of a child that has run no command of the package.
    pub first_library: Definition,
}

impl Oracle for CrashOracle {
    fn judge_step(&mut self, step: &Step) -> Vec<Mishap> {
        let hang = step.busy_calls().and_then(Mishap::of_hang);
        let errors = step.errors.iter().filter_map(Mishap::of_error);
        hang.into_iter().chain(errors).collect()
    }

    fn judge_loss(&mut self, stop: &Stop, log: &Log) -> Option<Mishap> {
        let (kind, message) = match stop {
            Stop::DeadChild(how) => (FindingKind::Exit, how.lines().next().unwrap_or_default()),
            Stop::NoAnswer(_) => (FindingKind::Hang, "Emacs hangs, and cannot be interrupted"),
            _ => return None,
        };
        let suspect = last_known_function(log).unwrap_or_else(|| self.first_library.clone());
        Some(Mishap::new(kind, "", message, vec![suspect], 0))
    }
}

/// The function of the package that the lost child of `log` was last known to run.
fn last_known_function(log: &Log) -> Option<Definition> {
    const LONGEST_NOTE: u64 = 8192;
    let note = open_unfollowed(&log.root.join("suspect")).ok()?;
    serde_json::from_reader(note.take(LONGEST_NOTE)).ok()
}

impl Mishap {
    /// A loop is interrupted at another depth each time, so its cause is the outermost function.
    fn of_hang(calls: &[BacktraceFrame]) -> Option<Self> {
        let functions = package_functions(calls);
        let outermost = functions.len().checked_sub(1)?;
        Some(Self::new(
            FindingKind::Hang,
            "",
            "Emacs stays busy",
            functions,
            outermost,
        ))
    }

    pub fn of_error(error: &LispError) -> Option<Self> {
        let symbol = error
            .conditions
            .first()
            .filter(|_| !error.is_user_error())?;
        let depth = error.backtrace.iter().position(|call| call.in_package)?;
        let inner = Vec::from_iter(
            error.backtrace[..depth]
                .iter()
                .map(|call| call.function.as_str()),
        );
        let is_handed_over = inner.iter().any(|call| HANDOVERS.contains(call));
        let is_slip = SLIPS.iter().any(|slip| error.message.starts_with(slip));
        if is_handed_over || is_slip || error.origin == Origin::Request {
            return None;
        }
        let is_programming = error
            .conditions
            .iter()
            .any(|condition| PROGRAMMING_ERRORS.contains(&condition.as_str()));
        let is_bug = if is_programming {
            true
        } else if inner.iter().any(|call| ["error", "signal"].contains(call)) {
            // The package may signal what it likes. Other code's errors count where no user asked.
            is_unprompted(error) && !inner.iter().all(|call| ["error", "signal"].contains(call))
        } else {
            is_unprompted(error)
                || (symbol == "error" && is_from_a_primitive(&error.backtrace[..depth]))
        };
        let functions = package_functions(&error.backtrace);
        is_bug.then(|| Self::new(FindingKind::Error, symbol, &error.message, functions, 0))
    }

    fn new(
        kind: FindingKind,
        detail: &str,
        message: &str,
        functions: Vec<Definition>,
        culprit: usize,
    ) -> Self {
        Self {
            cause: Cause {
                kind,
                culprit: functions[culprit].name.clone(),
                detail: detail.to_owned(),
            },
            message: message.to_owned(),
            functions,
        }
    }
}

/// Whether `error` came in a timer, a hook or redisplay, where Emacs words it in its own way.
fn is_unprompted(error: &LispError) -> bool {
    error.origin == Origin::Background || error.message.starts_with("Error in ")
}

/// Whether a plain error comes from a primitive that the package has called wrongly, as "Invalid
/// search bound" does. `inner` has the calls below the package's, and a byte code leaves none.
fn is_from_a_primitive(inner: &[BacktraceFrame]) -> bool {
    match inner {
        [] => true,
        [only] => {
            let asks_the_user = only.function.contains("read");
            only.file.is_none() && only.function != "lambda" && !asks_the_user
        }
        _ => false,
    }
}

fn package_functions(calls: &[BacktraceFrame]) -> Vec<Definition> {
    let definition = |call: &BacktraceFrame| Definition {
        file: call.file.clone().unwrap_or_default(),
        name: call.named_function().to_owned(),
        line: call.line,
    };
    calls
        .iter()
        .filter(|call| call.in_package)
        .map(definition)
        .collect()
}
