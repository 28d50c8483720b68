//! Takes out of a recording what differs from run to run or from machine to machine.

use crate::step::Action;
use once_cell::sync::Lazy;
use regex::{NoExpand, Regex};
use screen::{Detail, Line, LineKind, Screen, Transcript};
use serde_json::Value;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

const MASKED: &str = "⟨masked⟩";
/// Marks a warning about Lisp that is loaded uncompiled. It names a file of this machine, and
/// differs between versions of Emacs.
const LOAD_WARNING: &str = ".el: Warning: ";

/// An anonymous function in the message for a hook's error, and the address of an object.
static UNSTABLE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\((?:#\[|#f\(|#<|\(closure |\(lambda ).*?[\])>]\): |-?0x[0-9a-f]{6,}")
        .expect("the pattern is valid")
});

/// A folder of this machine, and what stands for it in a recording.
#[derive(Clone)]
struct NamedFolder {
    path: String,
    name: String,
}

impl NamedFolder {
    fn hide_in(&self, text: &str) -> String {
        // These are the same on every machine.
        if ["/", "/tmp"].contains(&self.path.as_str()) {
            return text.to_owned();
        }
        if self.path.matches('/').count() > 1 {
            return text.replace(&self.path, &self.name);
        }
        // A name such as /app is also part of others, such as /apples and ~/app.
        let is_in_name = |c: char| c.is_alphanumeric() || "_-~⟩".contains(c);
        let mut hidden = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once(&self.path) {
            hidden += before;
            let is_whole = !hidden.ends_with(is_in_name) && !after.starts_with(is_in_name);
            hidden += if is_whole { &self.name } else { &self.path };
            rest = after;
        }
        hidden + rest
    }
}

/// The folders and the patterns that a test's recording leaves out.
#[derive(Clone, Default)]
pub struct Masks {
    /// The longest first, so that a folder inside another keeps its own name.
    folders: Vec<NamedFolder>,
    patterns: Vec<Regex>,
    detail: Detail,
}

impl Masks {
    /// The masks for a test of `project` whose spec gives `patterns`.
    pub fn new<'a>(
        project: &Path,
        load_path: impl IntoIterator<Item = &'a Path>,
        patterns: Vec<Regex>,
    ) -> Self {
        let mut masks = Self {
            patterns,
            ..Self::default()
        };
        masks.name_folder(project, "project");
        for library in load_path
            .into_iter()
            .filter(|library| !library.starts_with(project))
        {
            // Its last part is the same on other machines.
            masks.name_folder(
                library,
                &library.file_name().unwrap_or_default().to_string_lossy(),
            );
        }
        masks
    }

    /// These masks, keeping styles or leaving them out.
    pub fn with_styles(self, keeps_styles: bool) -> Self {
        let detail = if keeps_styles {
            Detail::Styles
        } else {
            Detail::Wraps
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
        let mut masks = self.clone();
        masks.name_folder(root, "child");
        masks
    }

    fn name_folder(&mut self, folder: &Path, name: &str) {
        let as_given: PathBuf = folder.components().collect();
        for spelling in [Some(as_given), folder.canonicalize().ok()]
            .into_iter()
            .flatten()
        {
            let path = spelling.display().to_string();
            self.folders.push(NamedFolder {
                path,
                name: format!("⟨{name}⟩"),
            });
        }
        self.folders
            .sort_by_key(|folder| Reverse(folder.path.len()));
    }

    fn without_paths(&self, text: &str) -> String {
        let mut text = text.to_owned();
        if text.contains('/') {
            for folder in &self.folders {
                text = folder.hide_in(&text);
            }
        }
        text
    }

    fn with_paths(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for folder in &self.folders {
            text = text.replace(&folder.name, &folder.path);
        }
        text
    }

    fn mask(&self, text: &str) -> String {
        let mut text = self.without_paths(text);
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

    /// The masked errors of `screen`.
    pub fn errors(&self, screen: &Screen) -> Vec<String> {
        screen
            .snapshot
            .errors
            .iter()
            .map(|message| self.error(message))
            .collect()
    }

    /// `action` with names in place of this machine's folders.
    pub fn hide_paths(&self, action: &Action) -> Action {
        rewrite_action(action, &|text| self.without_paths(text))
    }

    /// A recorded action with this machine's folders put back.
    pub fn restore_paths(&self, action: &Action) -> Action {
        rewrite_action(action, &|text| self.with_paths(text))
    }
}

fn rewrite_action(action: &Action, rewrite: &dyn Fn(&str) -> String) -> Action {
    let (tool, mut arguments) = action.parts();
    for value in arguments.values_mut() {
        rewrite_texts(value, rewrite);
    }
    Action::from_parts(&tool, arguments).unwrap_or_else(|_| action.clone())
}

fn rewrite_texts(value: &mut Value, rewrite: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = rewrite(text),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| rewrite_texts(item, rewrite)),
        _ => {}
    }
}
