//! Reads groups and their tests from a YAML tree, and checks which keys each has.

use super::mapping::{Entries, MappingKind};
use super::reader::SpecReader;
use super::schema::{MAX_NAME_CHARS, OPTION_KEYS};
use super::test::{Group, Test, slug};
use super::yaml::{Node, NodeKind, NodePlace};
use crate::step::VersionRange;
use std::sync::Arc;

pub(super) const GROUP_KEYS: &[&str] = &["group", "setup", "variants", "tests"];
pub(super) const TEST_KEYS: &[&str] = &["description", "name", "expected-failure", "skip-variants"];
/// A group without tests is a start if it has one of these.
const START_KEYS: &[&str] = &["requires", "autoloads", "init", "files", "copy"];

/// The mapping of a group or a test.
struct Mapping<'n> {
    place: NodePlace,
    entries: Entries<'n>,
    /// Whether one of its keys was reported as wrong.
    has_wrong_key: bool,
}

impl<'n> Mapping<'n> {
    fn get(&self, key: &str) -> Option<&'n Node> {
        self.entries.get(key).copied()
    }
}

impl SpecReader<'_> {
    /// Reads the group in a YAML document, and its tests or else the start that it is. The result
    /// is valid only if no error was noted.
    pub fn group(&mut self, node: &Node) -> Option<(Arc<Group>, Vec<Test>)> {
        if !matches!(node.kind, NodeKind::Map(_)) {
            let message = "a spec is a mapping with the keys `group` and `tests`";
            return self.error(node.place, message);
        }
        let mapping = self.mapping(node, GROUP_KEYS);
        let name = self.required("group", &mapping);
        let name = name.and_then(|node| self.name("group", node));
        let setup = mapping.get("setup");
        let setup = setup.and_then(|node| self.text("setup", node));
        let is_named = name.is_some();
        let group = Arc::new(Group {
            name: name.unwrap_or_default(),
            setup: setup.unwrap_or_default(),
            options: self.options(&mapping.entries),
            variants: mapping
                .get("variants")
                .map(|node| self.variants(node))
                .unwrap_or_default(),
            source: self.source.clone(),
        });
        // A group that sets nothing up is no start, so its tests have been forgotten.
        let is_start = mapping.get("tests").is_none()
            && START_KEYS.iter().any(|key| mapping.get(key).is_some());
        // The tests of a group without a name are read too, for their own problems.
        let tests = if is_start {
            vec![Test::start_of(&group, node.place)]
        } else {
            let tests = self.required("tests", &mapping)?;
            self.tests(tests, &group)?
        };
        is_named.then_some((group, tests))
    }

    fn tests(&mut self, node: &Node, group: &Arc<Group>) -> Option<Vec<Test>> {
        let items = match &node.kind {
            NodeKind::List(items) if !items.is_empty() => items,
            _ => {
                let message = "`tests` needs a list of one or more tests, each starting with `- `";
                return self.error(node.place, message);
            }
        };
        let numbered = items.iter().zip(1..);
        let tests = numbered.filter_map(|(item, number)| self.test(item, number, group));
        Some(tests.collect())
    }

    /// Reads a test from a mapping, or from a description alone. A test without a `name` is named
    /// by its `number`.
    fn test(&mut self, node: &Node, number: usize, group: &Arc<Group>) -> Option<Test> {
        let mapping = match node.kind {
            NodeKind::Map(_) => self.mapping(node, TEST_KEYS),
            _ => Mapping {
                place: node.place,
                entries: Entries::from([("description".to_owned(), node)]),
                has_wrong_key: false,
            },
        };
        let description = self.required("description", &mapping);
        let description = description.and_then(|node| self.description(node));
        let name = mapping.get("name").and_then(|node| self.name("name", node));
        let own_name = name.map(|name| slug(&name));
        let name = own_name.clone().unwrap_or_else(|| number.to_string());
        let failing_versions = mapping
            .get("expected-failure")
            .and_then(|node| self.failing_versions(node));
        let options = self.options(&mapping.entries);
        let skipped = mapping
            .get("skip-variants")
            .map(|node| self.skipped_variants(node, &group.variants));
        Some(Test {
            is_start: false,
            variant: None,
            skipped_variants: skipped.unwrap_or_default(),
            name: format!("llm-test/{}/{name}", slug(&group.name)),
            description: description?,
            expected_failure: failing_versions == Some(VersionRange::default()),
            failing_versions,
            has_own_name: own_name.is_some(),
            script_name: own_name.unwrap_or_default(),
            group: group.clone(),
            options,
            place: node.place,
        })
    }

    fn mapping<'n>(&mut self, node: &'n Node, own_keys: &[&str]) -> Mapping<'n> {
        let errors_before = self.errors.len();
        let (pairs, known) = (
            node.pairs().unwrap_or_default(),
            [own_keys, OPTION_KEYS].concat(),
        );
        let entries = self.entries(pairs, &known, MappingKind::GroupOrTest);
        Mapping {
            place: node.place,
            entries,
            has_wrong_key: self.errors.len() > errors_before,
        }
    }

    /// The value of the required `key`. Its absence is an error, unless the mapping has a wrong
    /// key, which is likely the same mistake.
    fn required<'n>(&mut self, key: &str, mapping: &Mapping<'n>) -> Option<&'n Node> {
        let value = mapping.get(key);
        if value.is_none() && !mapping.has_wrong_key {
            self.report(mapping.place, format!("`{key}` is missing"));
        }
        value
    }

    /// Unlike a name, a description cannot be `null` or `~`.
    fn description(&mut self, node: &Node) -> Option<String> {
        match node.kind {
            NodeKind::Null(_) => self.error(node.place, "`description` is empty"),
            _ => self.non_blank("description", node),
        }
    }

    fn name(&mut self, key: &str, node: &Node) -> Option<String> {
        let name = self.non_blank(key, node)?;
        if name.chars().count() > MAX_NAME_CHARS {
            let message = format!("`{key}` is longer than {MAX_NAME_CHARS} characters");
            return self.error(node.place, message);
        }
        Some(name)
    }

    fn non_blank(&mut self, key: &str, node: &Node) -> Option<String> {
        let text = self.literal(key, node)?;
        if text.trim().is_empty() {
            return self.error(node.place, format!("`{key}` is empty"));
        }
        Some(text)
    }
}
