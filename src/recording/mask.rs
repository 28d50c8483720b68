//! Takes out of a recording what differs from run to run or from machine to machine.

use crate::screen::{Screen, Transcript};
use crate::step::Action;
use once_cell::sync::Lazy;
use regex_lite::{NoExpand, Regex};
use serde_json::Value;
use std::path::Path;

const MASKED: &str = "⟨masked⟩";

/// An anonymous function in the message for a hook's error, and the address of an object.
static UNSTABLE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\((?:#\[|#f\(|#<|\(closure |\(lambda ).*?[\])>]\): |-?0x[0-9a-f]{6,}")
        .expect("the pattern is valid")
});

pub struct Masks {
    /// Each path with the name that stands for it, the longest first.
    paths: Vec<(String, String)>,
    patterns: Vec<Regex>,
}

impl Masks {
    /// `places` are folders of this machine, each with its name.
    pub fn new<'a>(
        places: impl IntoIterator<Item = (&'a str, &'a Path)>,
        patterns: Vec<Regex>,
    ) -> Self {
        let mut paths = Vec::new();
        // A folder such as /tmp is the same everywhere, and its name is part of other words.
        for (name, path) in places
            .into_iter()
            .filter(|(_, path)| path.components().count() > 2)
        {
            let spellings = [Some(path.components().collect()), path.canonicalize().ok()];
            paths.extend(
                spellings
                    .into_iter()
                    .flatten()
                    .map(|path| (path.display().to_string(), format!("⟨{name}⟩"))),
            );
        }
        paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        Self { paths, patterns }
    }

    fn without_paths(&self, text: &str) -> String {
        self.paths
            .iter()
            .fold(text.to_owned(), |text, (path, name)| {
                text.replace(path, name)
            })
    }

    fn text(&self, text: &str) -> String {
        let mask = |text: String, pattern: &Regex| {
            pattern.replace_all(&text, NoExpand(MASKED)).into_owned()
        };
        self.patterns.iter().fold(self.without_paths(text), mask)
    }

    /// Masks a transcript. A recorded one is masked again, so that a new mask needs no new recording.
    pub fn again(&self, transcript: &Transcript) -> Transcript {
        transcript.map_text(|text| {
            text.split(MASKED)
                .map(|piece| self.text(piece))
                .collect::<Vec<_>>()
                .join(MASKED)
        })
    }

    pub fn transcript(&self, screen: &Screen) -> Transcript {
        self.again(&screen.transcript())
    }

    pub fn error(&self, message: &str) -> String {
        // Emacs curves quotes or not, depending on the locale.
        self.text(&UNSTABLE.replace_all(message, "… "))
            .replace('‘', "`")
            .replace('’', "'")
    }

    pub fn errors(&self, screen: &Screen) -> Vec<String> {
        screen
            .snapshot
            .errors
            .iter()
            .map(|message| self.error(message))
            .collect()
    }

    pub fn hide_paths(&self, action: &Action) -> Action {
        rewrite(action, &|text| self.without_paths(text))
    }

    pub fn restore_paths(&self, action: &Action) -> Action {
        rewrite(action, &|text| {
            self.paths
                .iter()
                .fold(text.to_owned(), |text, (path, name)| {
                    text.replace(name, path)
                })
        })
    }
}

fn rewrite(action: &Action, change: &dyn Fn(&str) -> String) -> Action {
    fn visit(value: &mut Value, change: &dyn Fn(&str) -> String) {
        match value {
            Value::String(text) => *text = change(text),
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, change)),
            Value::Object(members) => members
                .values_mut()
                .for_each(|member| visit(member, change)),
            _ => {}
        }
    }
    let mut value = serde_json::json!(action);
    visit(&mut value, change);
    serde_json::from_value(value).unwrap_or_else(|_| action.clone())
}
