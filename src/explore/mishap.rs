//! One occurrence of a bug: its cause, and the words for it.

use crate::project::library_name;
use crate::search::Symptom;
use crate::starts::Definition;
use crate::text::cut;
use std::fmt;

/// The detail of an endless recursion.
pub const RECURSION: &str = "recursion-error";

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
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What tells one bug from another, before like ones are merged.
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
    /// The package's functions in the backtrace, the innermost first. There is at least one.
    pub functions: Vec<Definition>,
}

impl Symptom for Mishap {
    type Cause = Cause;

    fn cause(&self) -> Cause {
        self.cause.clone()
    }

    /// Compiled code has no frame for an inlined function, so the culprit may be a callee of it. A
    /// recursion may run out of room in any of its functions.
    fn recurs_in(&self, later: &Self) -> bool {
        let is_in_callee = self.cause.kind == FindingKind::Error
            && (self.message == later.message
                || [self, later]
                    .iter()
                    .all(|own| own.cause.detail == RECURSION))
            && later.calls(&self.cause.culprit);
        self.cause == later.cause || is_in_callee
    }

    fn renew(&mut self, mut later: Self) {
        if later.is_hang() {
            // The loop is in the innermost function that every interruption has met.
            (later.functions).retain(|function| self.calls(&function.name));
        }
        *self = later;
    }

    fn is_hang(&self) -> bool {
        self.cause.kind == FindingKind::Hang
    }

    fn involves(&self, library: &str) -> bool {
        (self.functions.iter()).any(|function| library_name(&function.file) == library)
    }
}

impl Mishap {
    /// The function at which to look for the bug.
    pub fn culprit(&self) -> &Definition {
        &self.functions[0]
    }

    /// Whether the function with `name` is in the backtrace.
    pub fn calls(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.name == name)
    }

    /// What goes wrong, on one line.
    pub fn summary(&self) -> String {
        let message = cut(self.message.lines().next().unwrap_or_default(), 160);
        match self.cause.kind {
            FindingKind::Undefined => message,
            _ => format!(
                "{}, in {}",
                message.trim_end_matches('.'),
                self.culprit().name
            ),
        }
    }

    /// The name and the description of a test that types `keys`, and fails because of this bug.
    pub fn test_words(&self, keys: &str) -> (String, String) {
        let (Cause { detail, .. }, culprit) = (&self.cause, &self.culprit().name);
        match self.cause.kind {
            FindingKind::Hang => (
                format!("{culprit} ends"),
                format!("Type {keys}. Emacs does not hang in {culprit}."),
            ),
            FindingKind::Exit => (
                format!("{culprit} keeps Emacs alive"),
                format!("Type {keys}. Emacs keeps running."),
            ),
            FindingKind::Error => (
                format!("{culprit} without {detail}"),
                format!(
                    "Type {keys}. It works, or gives a user-error; {culprit} does not signal \
                     {detail}."
                ),
            ),
            FindingKind::Undefined => {
                let map = &self.cause.culprit;
                (
                    format!("{map} binds {detail} to a command"),
                    format!("Type {keys}. In {map}, {detail} is bound to a command or to nothing."),
                )
            }
        }
    }
}
