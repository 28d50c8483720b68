//! Spec files: YAML in, groups of tests out, or every problem with its place.

mod folder;
mod lisp_syntax;
mod reader;
mod schema;
mod source;
mod yaml;

pub use folder::{load_file, load_folder};
pub use source::Position;

use regex_lite::Regex;
use source::Source;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// What was read. Groups come only with no errors.
#[derive(Default)]
pub struct Loaded {
    pub groups: Vec<(Arc<Group>, Vec<Test>)>,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Group {
    pub name: String,
    pub setup: String,
    options: Options,
    source: Arc<Source>,
}

/// The keys that both a group and a test can have.
#[derive(Debug, Default, Clone)]
struct Options {
    requires: Vec<String>,
    files: BTreeMap<String, String>,
    init: Option<String>,
    tags: Vec<String>,
    masks: Vec<Regex>,
    /// `Some(None)` is `skip: false`.
    skip: Option<Option<String>>,
    timeout: Option<Duration>,
    allow_eval: Option<bool>,
    record: Option<bool>,
    strict_screens: Option<bool>,
}

#[derive(Debug, Clone)]
pub struct Test {
    /// The name of the ERT test.
    pub name: String,
    pub description: String,
    pub expected_failure: bool,
    pub group: Arc<Group>,
    options: Options,
    place: yaml::Place,
}

impl Test {
    /// The group's options, and then the test's.
    fn layers(&self) -> impl DoubleEndedIterator<Item = &Options> {
        [&self.group.options, &self.options].into_iter()
    }

    fn setting<T>(&self, get: impl Fn(&Options) -> Option<T>) -> Option<T> {
        self.layers().rev().find_map(get)
    }

    pub fn requires(&self) -> Vec<&String> {
        self.layers()
            .flat_map(|options| &options.requires)
            .collect()
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        self.layers()
            .flat_map(|options| options.files.clone())
            .collect()
    }

    pub fn init(&self) -> Vec<&str> {
        self.layers()
            .filter_map(|options| options.init.as_deref())
            .map(str::trim)
            .collect()
    }

    pub fn tags(&self) -> Vec<&String> {
        self.layers().flat_map(|options| &options.tags).collect()
    }

    pub fn masks(&self) -> Vec<Regex> {
        self.layers()
            .flat_map(|options| options.masks.clone())
            .collect()
    }

    /// The reason to skip this test.
    pub fn skip(&self) -> Option<String> {
        self.setting(|options| options.skip.clone()).flatten()
    }

    pub fn timeout(&self) -> Duration {
        self.setting(|options| options.timeout)
            .unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn allow_eval(&self) -> bool {
        self.setting(|options| options.allow_eval).unwrap_or(true)
    }

    pub fn record(&self) -> bool {
        self.setting(|options| options.record).unwrap_or(true)
    }

    pub fn strict_screens(&self) -> bool {
        self.setting(|options| options.strict_screens)
            .unwrap_or(false)
    }

    pub fn file(&self) -> &Path {
        &self.group.source.path
    }

    pub fn folder(&self) -> &Path {
        self.file().parent().unwrap_or(Path::new("."))
    }

    /// Where the entry starts. This parses the file again.
    pub fn position(&self) -> Position {
        yaml::locate(&self.group.source.text, self.place)
    }

    /// `file:line:column`, with the file named from `base` if it is inside.
    pub fn location(&self, base: &Path) -> String {
        source::location(self.file(), base, self.position())
    }
}

/// `text` in lower case, with each run of characters other than letters and digits as one `-`.
pub fn slug(text: &str) -> String {
    let mut slug = String::new();
    for c in text.trim().to_lowercase().nfc() {
        if c.is_alphanumeric() || is_combining_mark(c) && slug.ends_with(char::is_alphabetic) {
            slug.push(c);
        } else if !slug.ends_with('-') {
            slug.push('-');
        }
    }
    slug
}

#[cfg(test)]
pub mod tests;
