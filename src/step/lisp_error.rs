//! A Lisp error in the child, and the calls that led to it.

use crate::text::cut;
use serde::Deserialize;
use std::fmt;
use std::path::PathBuf;

/// The most characters that are shown of a call's arguments.
const LONGEST_ARGUMENTS: usize = 60;

/// An error with its backtrace. Only the message goes to a model or into a recording.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct LispError {
    pub message: String,
    pub origin: Origin,
    /// The error's symbol, and then its more general ones. A warning has none.
    #[serde(default)]
    pub conditions: Vec<String>,
    /// The innermost call first.
    #[serde(default)]
    pub backtrace: Vec<BacktraceFrame>,
    /// The source file that was being loaded, and the line of the form in hand.
    pub loading: Option<(PathBuf, usize)>,
}

impl LispError {
    /// Whether this tells the user of a slip of their own, rather than of a bug.
    pub fn is_user_error(&self) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition == "user-error")
    }
}

/// What kind of code signalled an error that the package did not handle.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A command, or a hook that ran with it.
    Command,
    /// A timer, a process, a thread or redisplay, whose errors may come at any step.
    Background,
    /// The Lisp of set-up, of `eval-elisp` or of a check, whose result tells of the error.
    Request,
}

/// One line of a backtrace.
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct BacktraceFrame {
    pub function: String,
    /// As a printed list.
    pub arguments: String,
    /// For an anonymous function, the function in which it is written, if that is known.
    pub within: Option<String>,
    /// The file that the function was loaded from.
    pub file: Option<PathBuf>,
    /// The line at which the source of that file defines the function.
    pub line: Option<usize>,
    /// Whether the function is of the package that is explored.
    pub in_package: bool,
}

impl BacktraceFrame {
    /// The name of the function whose definition holds the called code.
    pub fn named_function(&self) -> &str {
        self.within.as_ref().unwrap_or(&self.function)
    }
}

impl fmt::Display for BacktraceFrame {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let arguments = cut(&self.arguments, LONGEST_ARGUMENTS).replace('\n', "\\n");
        write!(formatter, "{}{arguments}", self.function)?;
        (self.within.iter()).try_for_each(|outer| write!(formatter, " in {outer}"))
    }
}
