//! Reads the options that shape a child's world: its size, variables, clock and version.

use super::mapping::{Entries, MappingKind};
use super::reader::SpecReader;
use super::schema::excerpt;
use super::test::Loading;
use super::values::LocalTime;
use super::yaml::Node;
use crate::step::{DisplayKind, Version, VersionRange};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The variables that a spec cannot set, since llm-test relies on their values in the child.
const FIXED_VARIABLES: [&str; 3] = ["HOME", "TMPDIR", "TERM"];

impl SpecReader<'_> {
    /// Parses the value of `key` with `parse`. If that fails, the error says that `key` needs
    /// `needs`.
    pub fn parsed<T>(
        &mut self,
        key: &str,
        node: &Node,
        needs: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(key, node)?;
        parse(&text).or_else(|| {
            self.error(
                node.place,
                format!("`{key}` needs {needs}, not {}", excerpt(&text)),
            )
        })
    }

    /// Reads the value of `width` or `height`, which must lie in `range`.
    pub fn cells(&mut self, key: &str, node: &Node, range: RangeInclusive<u16>) -> Option<u16> {
        let needs = format!("a whole number from {} to {}", range.start(), range.end());
        self.parsed(key, node, &needs, |text| {
            text.trim()
                .parse()
                .ok()
                .filter(|cells| range.contains(cells))
        })
    }

    pub fn now(&mut self, node: &Node) -> Option<LocalTime> {
        self.parsed(
            "now",
            node,
            "a local date after 1970 and a time, as in 2031-03-04 09:00",
            LocalTime::parse,
        )
    }

    pub fn display(&mut self, node: &Node) -> Option<DisplayKind> {
        self.parsed("display", node, "terminal or graphical", |text| match text
            .trim()
            .to_lowercase()
            .as_str()
        {
            "terminal" => Some(DisplayKind::Terminal),
            "graphical" => Some(DisplayKind::Graphical),
            _ => None,
        })
    }

    pub fn loading(&mut self, node: &Node) -> Option<Loading> {
        let parse = |text: &str| match text.trim().to_lowercase().as_str() {
            "source" => Some(Loading::Source),
            "compiled" => Some(Loading::Compiled),
            _ => None,
        };
        self.parsed("loading", node, "source or compiled", parse)
    }

    pub fn version(&mut self, key: &str, node: &Node) -> Option<Version> {
        self.parsed(key, node, "a version, as in 29.1", Version::parse)
    }

    /// The range that `min-emacs` and `max-emacs` among `entries` give.
    pub fn versions(&mut self, entries: &Entries) -> VersionRange {
        let mut version = |key| self.version(key, entries.get(key)?);
        VersionRange {
            min: version("min-emacs"),
            max: version("max-emacs"),
        }
    }

    /// The versions on which a test is expected to fail. `true` stands for all.
    pub fn failing_versions(&mut self, node: &Node) -> Option<VersionRange> {
        const KEY: &str = "expected-failure";
        let Some(pairs) = node.pairs() else {
            return self.boolean(KEY, node)?.then(VersionRange::default);
        };
        let entries = self.entries(pairs, &["min-emacs", "max-emacs"], MappingKind::Other);
        let range = self.versions(&entries);
        if range == VersionRange::default() && self.errors.is_empty() {
            let message =
                format!("`{KEY}` needs true, or `min-emacs` or `max-emacs` with a version");
            return self.error(node.place, message);
        }
        Some(range)
    }

    pub fn env(&mut self, node: &Node) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        for (key, value) in self.pairs("env", node, "each variable's name to its value") {
            let (Some(name), Some(text)) = (self.literal("env", key), self.literal("env", value))
            else {
                continue;
            };
            let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let problem = if !is_name {
                "is no name for a variable; use letters, digits and `_`"
            } else if FIXED_VARIABLES.contains(&name.as_str()) {
                "is set by llm-test, and cannot be changed"
            } else if text.contains('\0') {
                "cannot hold a null character"
            } else if variables.insert(name.clone(), text).is_some() {
                "is given twice"
            } else {
                continue;
            };
            self.report(key.place, format!("{} {problem}", excerpt(&name)));
        }
        variables
    }
}
