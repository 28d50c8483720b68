//! One occurrence of a bug: its cause, and the words for it.

use crate::starts::Definition;
use crate::text::cut;
use std::fmt;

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
    /// The package's functions in the backtrace, the innermost first. There is at least one.
    pub functions: Vec<Definition>,
}

impl Mishap {
    pub fn is_hang(&self) -> bool {
        self.cause.kind == FindingKind::Hang
    }

    /// The function at which to look for the bug.
    pub fn culprit(&self) -> &Definition {
        &self.functions[0]
    }

    /// Takes `later`, another occurrence with the same cause, in place of this one.
    pub fn renew(&mut self, mut later: Self) {
        if later.is_hang() {
            // The loop is in the innermost function that every interruption has met.
            (later.functions).retain(|function| self.functions.contains(function));
        }
        *self = later;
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
                    format!("In {map}, the key {detail} is bound to a command or to nothing."),
                )
            }
        }
    }
}
