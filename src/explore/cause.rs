//! Tells the package's bugs from slips of the user's, and gives each bug one cause.

use super::inventory::Definition;
use crate::step::{BacktraceFrame, LispError, Origin, Step};
use std::fmt;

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

/// The kinds of findings, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    Hang,
    Exit,
    Error,
    Undefined,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Hang => "hang",
            Self::Exit => "exit",
            Self::Error => "error",
            Self::Undefined => "undefined",
        })
    }
}

/// What makes two findings one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    pub kind: FindingKind,
    /// The package's function that is to blame, or the keymap of an undefined key.
    pub culprit: String,
    /// The error's symbol, or the undefined key.
    pub detail: String,
}

/// One occurrence of a bug.
#[derive(Debug, Clone, PartialEq)]
pub struct Mishap {
    pub cause: Cause,
    pub message: String,
    /// The package's functions in the backtrace, the innermost first.
    pub functions: Vec<Definition>,
}

impl Mishap {
    /// The bugs of the package that `step` shows.
    pub fn all_in(step: &Step) -> Vec<Self> {
        let hang = step.busy_calls().and_then(Self::of_hang);
        hang.into_iter()
            .chain(step.errors.iter().filter_map(Self::of_error))
            .collect()
    }

    /// Emacs has ended, as `how` says, in or after the package's `function`.
    pub fn of_exit(function: Definition, how: &str) -> Self {
        let first_line = how.lines().next().unwrap_or_default();
        Self::new(FindingKind::Exit, "", first_line, vec![function], 0)
    }

    /// Emacs no longer answers, in or after the package's `function`.
    pub fn of_endless_hang(function: Definition) -> Self {
        let message = "Emacs hangs, and cannot be interrupted";
        Self::new(FindingKind::Hang, "", message, vec![function], 0)
    }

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
    };
    calls
        .iter()
        .filter(|call| call.in_package)
        .map(definition)
        .collect()
}
