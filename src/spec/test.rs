//! A test, its group, and the options that the two have between them.

use super::copy::Copies;
use super::positions::Position;
use super::source::{self, Source};
use super::values::LocalTime;
use super::yaml;
use crate::step::{DisplayKind, Fixtures, Version, VersionRange};
use regex::Regex;
use screen::Size;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// What the tests of one YAML document share.
#[derive(Debug)]
pub struct Group {
    pub name: String,
    /// What the model is told before each test's description.
    pub setup: String,
    pub(super) options: SpecOptions,
    pub(super) variants: Vec<Arc<Variant>>,
    pub(super) source: Arc<Source>,
}

/// Another set-up, under which the tests of a group run too.
#[derive(Debug, PartialEq)]
pub(super) struct Variant {
    pub(super) name: String,
    pub(super) options: SpecOptions,
}

/// The keys that both a group and a test can have.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct SpecOptions {
    pub(super) requires: Vec<String>,
    pub(super) autoloads: Vec<String>,
    pub(super) files: Fixtures,
    pub(super) copies: Copies,
    pub(super) env: BTreeMap<String, String>,
    pub(super) display: Option<DisplayKind>,
    pub(super) daemon: Option<bool>,
    pub(super) loading: Option<Loading>,
    pub(super) width: Option<u16>,
    pub(super) height: Option<u16>,
    pub(super) now: Option<LocalTime>,
    pub(super) min_emacs: Option<Version>,
    pub(super) max_emacs: Option<Version>,
    pub(super) init: Option<String>,
    pub(super) tags: Vec<String>,
    pub(super) masks: Vec<Mask>,
    pub(super) skip: Option<Skip>,
    pub(super) timeout: Option<Duration>,
    pub(super) allow_eval: Option<bool>,
    pub(super) allow_network: Option<bool>,
    pub(super) record: Option<bool>,
    pub(super) strict_screens: Option<bool>,
}

/// The value of `loading`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loading {
    Source,
    Compiled,
}

/// One pattern of `mask`.
#[derive(Debug, Clone)]
pub(super) struct Mask(pub(super) Regex);

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// The value of `skip`.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Skip {
    /// Lets a test run although its group is skipped.
    No,
    Because(String),
}

/// A test's names and words, its options, and the versions on which it is expected to fail.
type TestMeaning<'t> = (
    [&'t String; 4],
    [&'t SpecOptions; 2],
    &'t Option<VersionRange>,
    &'t Option<Arc<Variant>>,
);

/// One entry of a group's `tests`.
#[derive(Debug, Clone)]
pub struct Test {
    /// The name of the ERT test.
    pub name: String,
    pub description: String,
    /// Where this depends on the version of Emacs, it is false until [`Test::on_emacs`] decides.
    pub expected_failure: bool,
    pub(super) failing_versions: Option<VersionRange>,
    /// Whether the spec gives a `name`. Otherwise the ERT name ends in the test's number.
    pub has_own_name: bool,
    /// What tells the test's script from the others of its group: its name, or its first words.
    pub script_name: String,
    /// Whether this stands for a group without `tests`. Such a start is explored, and never run.
    pub is_start: bool,
    pub group: Arc<Group>,
    pub(super) options: SpecOptions,
    /// The variant that this test runs under, unless it is the plain one.
    pub(super) variant: Option<Arc<Variant>>,
    pub(super) skipped_variants: Vec<String>,
    pub(super) place: yaml::NodePlace,
}

/// Tests are equal if their specs say the same of them, wherever in the file they stand.
impl PartialEq for Test {
    fn eq(&self, other: &Self) -> bool {
        self.meaning() == other.meaning()
    }
}

impl Test {
    /// The start that `group` is, which has no `tests` and stands at `place`.
    pub(super) fn start_of(group: &Arc<Group>, place: yaml::NodePlace) -> Self {
        Self {
            name: format!("llm-test/{}", slug(&group.name)),
            description: String::new(),
            expected_failure: false,
            failing_versions: None,
            has_own_name: true,
            script_name: String::new(),
            is_start: true,
            group: group.clone(),
            options: SpecOptions::default(),
            variant: None,
            skipped_variants: Vec::new(),
            place,
        }
    }

    /// The name without the `llm-test/` that every test has.
    pub fn short_name(&self) -> &str {
        self.name.strip_prefix("llm-test/").unwrap_or(&self.name)
    }

    /// All but the test's place. Every field is named, so that a new one cannot be forgotten.
    fn meaning(&self) -> TestMeaning<'_> {
        let Self {
            name,
            description,
            failing_versions,
            script_name,
            group,
            options,
            variant,
            skipped_variants: _,
            expected_failure: _,
            has_own_name: _,
            is_start: _,
            place: _,
        } = self;
        let Group {
            name: _,
            setup,
            options: shared,
            variants: _,
            source: _,
        } = &**group;
        (
            [name, script_name, setup, description],
            [shared, options],
            failing_versions,
            variant,
        )
    }

    /// Whether the test runs under no variant. Only such a test owns its recording.
    pub fn is_plain(&self) -> bool {
        self.variant.is_none()
    }

    /// The ERT name of the plain test.
    pub fn plain_name(&self) -> &str {
        self.name
            .split_once('@')
            .map_or(&self.name, |(plain, _)| plain)
    }

    fn variant_options(&self) -> Option<&SpecOptions> {
        Some(&self.variant.as_ref()?.options)
    }

    /// The group's options, the test's, and then those of any variant.
    fn layers(&self) -> impl DoubleEndedIterator<Item = &SpecOptions> {
        [&self.group.options, &self.options]
            .into_iter()
            .chain(self.variant_options())
    }

    /// The value of an option in the last layer that has it.
    fn setting<T>(&self, get: impl Fn(&SpecOptions) -> Option<T>) -> Option<T> {
        self.layers().rev().find_map(get)
    }

    /// The features that the child loads.
    pub fn requires(&self) -> Vec<&String> {
        self.layers()
            .flat_map(|options| &options.requires)
            .collect()
    }

    /// The libraries whose autoload cookies the child loads.
    pub fn autoloads(&self) -> Vec<&String> {
        self.layers()
            .flat_map(|options| &options.autoloads)
            .collect()
    }

    /// What `copy` brings into the child's home folder.
    pub fn copies(&self) -> Fixtures {
        self.layers()
            .flat_map(|options| options.copies.fixtures.clone())
            .collect()
    }

    /// The canonical paths of the files and trees that `copy` has read.
    pub fn copy_origins(&self) -> impl Iterator<Item = &PathBuf> {
        self.layers().flat_map(|options| &options.copies.origins)
    }

    /// The environment variables that the spec sets in the child.
    pub fn env(&self) -> BTreeMap<String, String> {
        self.layers()
            .flat_map(|options| options.env.clone())
            .collect()
    }

    /// The frame's size, which is `usual` where the spec is silent.
    pub fn size(&self, usual: Size) -> Size {
        Size {
            width: self.setting(|options| options.width).unwrap_or(usual.width),
            height: self
                .setting(|options| options.height)
                .unwrap_or(usual.height),
        }
    }

    /// The time at which the child's clock starts.
    pub fn now(&self) -> Option<LocalTime> {
        self.setting(|options| options.now)
    }

    pub fn display(&self) -> DisplayKind {
        self.setting(|options| options.display).unwrap_or_default()
    }

    /// Whether set-up runs in a daemon that has no frame yet.
    pub fn is_daemon(&self) -> bool {
        self.setting(|options| options.daemon).unwrap_or(false)
    }

    /// How the project's libraries are loaded, unless the newer file of each is.
    pub fn loading(&self) -> Option<Loading> {
        self.setting(|options| options.loading)
    }

    /// The versions of Emacs that run this test.
    pub fn versions(&self) -> VersionRange {
        VersionRange {
            min: self.setting(|options| options.min_emacs.clone()),
            max: self.setting(|options| options.max_emacs.clone()),
        }
    }

    /// This test with the verdict that it expects of the Emacs with `version`.
    pub fn on_emacs(mut self, version: Option<&Version>) -> Self {
        if let (Some(range), Some(version)) = (&self.failing_versions, version) {
            self.expected_failure = range.unmet_by(version).is_none();
        }
        self
    }

    /// Whether the test is expected to fail on some version of Emacs.
    pub fn is_known_bug(&self) -> bool {
        self.failing_versions.is_some()
    }

    /// What `files` creates in the child's home folder.
    pub fn files(&self) -> Fixtures {
        self.layers()
            .flat_map(|options| options.files.clone())
            .collect()
    }

    /// The Lisp that sets the child up, the group's first. A variant is a user's configuration, and
    /// so comes before what one test does.
    pub fn init(&self) -> Vec<&str> {
        let layers = [
            Some(&self.group.options),
            self.variant_options(),
            Some(&self.options),
        ];
        (layers.into_iter().flatten())
            .filter_map(|options| options.init.as_deref())
            .map(str::trim)
            .collect()
    }

    /// The prose and the Lisp in which the spec speaks of this test.
    pub fn words(&self) -> String {
        [
            self.group.setup.as_str(),
            &self.description,
            &self.init().join("\n"),
        ]
        .join("\n")
    }

    /// The ERT tags.
    pub fn tags(&self) -> Vec<&String> {
        self.layers().flat_map(|options| &options.tags).collect()
    }

    /// The patterns of text that may differ from run to run.
    pub fn masks(&self) -> Vec<Regex> {
        self.layers()
            .flat_map(|options| &options.masks)
            .map(|mask| mask.0.clone())
            .collect()
    }

    /// The reason to skip this test.
    pub fn skip(&self) -> Option<String> {
        match self.setting(|options| options.skip.clone())? {
            Skip::No => None,
            Skip::Because(reason) => Some(reason),
        }
    }

    /// The time that the whole test is allowed.
    pub fn timeout(&self) -> Duration {
        self.setting(|options| options.timeout)
            .unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Whether the model may evaluate Lisp.
    pub fn allow_eval(&self) -> bool {
        self.setting(|options| options.allow_eval).unwrap_or(true)
    }

    /// Whether the child may use the network though it is confined.
    pub fn allow_network(&self) -> bool {
        self.setting(|options| options.allow_network)
            .unwrap_or(false)
    }

    /// Whether a live run may be saved and replayed.
    pub fn record(&self) -> bool {
        self.setting(|options| options.record).unwrap_or(true)
    }

    /// Whether a replay fails when a screen differs from the recorded one.
    pub fn strict_screens(&self) -> bool {
        self.is_plain() && self.setting(|options| options.strict_screens) == Some(true)
    }

    /// The spec file.
    pub fn file(&self) -> &Path {
        &self.group.source.path
    }

    /// The folder of the spec file.
    pub fn folder(&self) -> &Path {
        self.file().parent().unwrap_or(Path::new("."))
    }

    /// The parent of the spec's folder.
    pub fn above_specs(&self) -> &Path {
        self.folder().parent().unwrap_or(self.folder())
    }

    /// Where the test starts in its spec file.
    pub fn position(&self) -> Position {
        self.group.source.position_of(self.place.number())
    }

    /// `file:line:column`, with the file named from `base` if it is inside.
    pub fn location(&self, base: &Path) -> String {
        source::location(self.file(), base, self.position())
    }
}

/// `text` in lower case, with each run of characters other than letters and digits as one `-`.
pub fn slug(text: &str) -> String {
    let mut slug = String::new();
    let mut lower = text.trim().to_lowercase();
    // Normalising is slow, and leaves ASCII as it is.
    if !lower.is_ascii() {
        lower = lower.nfc().collect();
    }
    for c in lower.chars() {
        let continues_letter = || is_combining_mark(c) && slug.ends_with(char::is_alphabetic);
        if c.is_alphanumeric() || continues_letter() {
            slug.push(c);
        } else if !slug.ends_with('-') {
            slug.push('-');
        }
    }
    slug
}
