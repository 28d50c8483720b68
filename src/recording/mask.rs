//! Takes out of a recording what differs from run to run or from machine to machine.

use crate::step::{Action, LispError, NamedFolders, Origin};
use once_cell::sync::Lazy;
use regex::{NoExpand, Regex};
use screen::{Detail, Line, LineKind, Screen, Transcript};
use std::path::Path;
use std::sync::Arc;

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

    /// `text` with the masks that it does not have yet. Most lines need none.
    fn mask_line(&self, text: Arc<str>) -> Arc<str> {
        if self.patterns.is_empty() && !text.as_bytes().contains(&b'/') {
            return text;
        }
        let pieces = text.split(MASKED).map(|piece| self.mask(piece));
        Vec::from_iter(pieces).join(MASKED).into()
    }

    /// Masks a recorded transcript again, so that a new mask needs no new recording.
    pub fn again(&self, transcript: &Transcript) -> Transcript {
        self.masked(transcript.clone().limited_to(self.detail))
    }

    /// The masked transcript of `screen`.
    pub fn transcript(&self, screen: &Screen) -> Transcript {
        self.masked(screen.transcript(self.detail))
    }

    fn masked(&self, transcript: Transcript) -> Transcript {
        let mut lines = Vec::with_capacity(transcript.0.len());
        let mut in_echo_area = false;
        // Of the line that the wraps and styles which follow belong to.
        let (mut is_dropped, mut owner) = (false, Arc::<str>::default());
        for Line { kind, text } in transcript.0 {
            let mut text = self.mask_line(text);
            match kind {
                // Where text varies, so does its length, and a mask may miss a part of it.
                LineKind::Wrap { .. } if owner.contains('⟨') => continue,
                LineKind::Style { .. } if owner.contains('⟨') => text = Arc::default(),
                LineKind::Wrap { .. } | LineKind::Style { .. } => {}
                _ => {
                    in_echo_area |= matches!(kind, LineKind::EchoArea { .. });
                    is_dropped = in_echo_area && text.contains(LOAD_WARNING);
                    owner = text.clone();
                }
            }
            if !is_dropped {
                lines.push(Line { kind, text });
            }
        }
        Transcript(lines)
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

    pub fn hide_paths_in(&self, text: &str) -> String {
        self.folders.hide(text)
    }

    /// `action` with this machine's folders in place of their names, spelled as on `screen`.
    pub fn restore_paths(&self, action: &Action, screen: &Screen) -> Action {
        self.folders.restore_in_action(action, screen)
    }

    /// Whether a pattern has hidden a part of `text`, which is from a masked transcript.
    pub fn has_masked(&self, text: &str) -> bool {
        text.contains(MASKED)
    }
}
