//! Takes out of a recording what differs from run to run or from machine to machine.

use crate::step::{Action, LispError, NamedFolders, Origin};
use once_cell::sync::Lazy;
use regex::{NoExpand, Regex};
use screen::{Detail, Line, LineKind, Screen, Transcript};
use std::path::Path;

const MASKED: &str = "⟨masked⟩";
/// Marks a warning about Lisp that is loaded uncompiled. It names a file of this machine, and
/// differs between versions of Emacs.
const LOAD_WARNING: &str = ".el: Warning: ";

/// An anonymous function in the message for a hook's error, and the address of an object.
static UNSTABLE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\((?:#\[|#f\(|#<|\(closure |\(lambda ).*?[\])>]\): |-?0x[0-9a-f]{6,}")
        .expect("the pattern is valid")
});

/// The folders and the patterns that a test's recording leaves out.
#[derive(Clone, Default)]
pub struct Masks {
    folders: NamedFolders,
    patterns: Vec<Regex>,
    detail: Detail,
}

impl Masks {
    /// The masks for a test with these `folders`, whose spec gives `patterns`.
    pub fn new(folders: NamedFolders, patterns: Vec<Regex>) -> Self {
        Self {
            folders,
            patterns,
            ..Self::default()
        }
    }

    /// These masks, keeping styles or leaving them out.
    pub fn with_styles(self, keeps_styles: bool) -> Self {
        let detail = if keeps_styles {
            Detail::Styles
        } else {
            Detail::Plain
        };
        Self { detail, ..self }
    }

    /// These masks, leaving out too what a recording with `detail` lacks.
    pub(super) fn limited_to(self, detail: Detail) -> Self {
        Self {
            detail: self.detail.min(detail),
            ..self
        }
    }

    pub(super) fn detail(&self) -> Detail {
        self.detail
    }

    /// These masks, and one for the folder of a child.
    pub fn with_child(&self, root: &Path) -> Self {
        Self {
            folders: self.folders.with_child(root),
            ..self.clone()
        }
    }

    fn mask(&self, text: &str) -> String {
        let mut text = self.folders.hide(text);
        for pattern in &self.patterns {
            text = pattern.replace_all(&text, NoExpand(MASKED)).into_owned();
        }
        text
    }

    /// Masks a recorded transcript again, so that a new mask needs no new recording.
    pub fn again(&self, transcript: &Transcript) -> Transcript {
        let mut lines = Vec::new();
        let mut in_echo_area = false;
        // Of the line that the wraps and styles which follow belong to.
        let (mut is_dropped, mut varies) = (false, false);
        for line in transcript.clone().limited_to(self.detail).0 {
            let pieces: Vec<String> = line
                .text
                .split(MASKED)
                .map(|piece| self.mask(piece))
                .collect();
            let mut text = pieces.join(MASKED);
            match line.kind {
                // Where text varies, so does its length, and a mask may miss a part of it.
                LineKind::Wrap { .. } if varies => continue,
                LineKind::Style { .. } if varies => text.clear(),
                LineKind::Wrap { .. } | LineKind::Style { .. } => {}
                _ => {
                    in_echo_area |= matches!(line.kind, LineKind::EchoArea { .. });
                    is_dropped = in_echo_area && text.contains(LOAD_WARNING);
                    varies = text.contains('⟨');
                }
            }
            if !is_dropped {
                lines.push(Line { text, ..line });
            }
        }
        Transcript(lines)
    }

    /// The masked transcript of `screen`.
    pub fn transcript(&self, screen: &Screen) -> Transcript {
        self.again(&screen.transcript(self.detail))
    }

    /// A Lisp error's message as a recording holds it.
    pub fn error(&self, message: &str) -> String {
        let masked = self.mask(&UNSTABLE.replace_all(message, "… "));
        // Emacs curves quotes or not, depending on the locale.
        masked.replace('‘', "`").replace('’', "'")
    }

    /// The masked messages of those `errors` that no step's own result tells of.
    pub fn errors(&self, errors: &[LispError]) -> Vec<String> {
        let unhandled = errors
            .iter()
            .filter(|error| error.origin != Origin::Request);
        unhandled.map(|error| self.error(&error.message)).collect()
    }

    /// `action` with names in place of this machine's folders.
    pub fn hide_paths(&self, action: &Action) -> Action {
        self.folders.hide_in_action(action)
    }
}
