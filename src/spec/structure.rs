//! Reads groups and their tests from a YAML tree, and checks which keys each has.

use super::reader::{Entries, SpecReader};
use super::schema::{MAX_NAME_CHARS, OPTION_KEYS};
use super::test::{Group, Test, slug};
use super::values::VersionRange;
use super::yaml::{Node, NodeKind, NodePlace};
use crate::text::{cut, nearest, quoted};
use std::sync::Arc;

pub(super) const GROUP_KEYS: &[&str] = &["group", "setup", "tests"];
pub(super) const TEST_KEYS: &[&str] = &["description", "name", "expected-failure"];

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
    /// Reads the group in a YAML document, and its tests. The result is valid only if no error was
    /// noted.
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
            source: self.source.clone(),
        });
        // The tests of a group without a name are read too, for their own problems.
        let tests = self.required("tests", &mapping)?;
        let tests = self.tests(tests, &group)?;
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
        Some(Test {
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
        let entries = self.entries(node, own_keys);
        Mapping {
            place: node.place,
            entries,
            has_wrong_key: self.errors.len() > errors_before,
        }
    }

    /// The options and the `own_keys` in `node`, and in the mappings that it merges with `<<`.
    fn entries<'n>(&mut self, node: &'n Node, own_keys: &[&str]) -> Entries<'n> {
        let mut entries = Entries::new();
        let NodeKind::Map(pairs) = &node.kind else {
            self.report(node.place, "`<<` needs a mapping");
            return entries;
        };
        let mut merged = Vec::new();
        for (key, value) in pairs {
            let typed = self.literal("a key", key).unwrap_or_default();
            let name = typed.trim().to_lowercase().replace(['_', ' '], "-");
            let is_known = known_keys(own_keys).any(|known| known == name);
            if name == "<<" {
                merged.extend(value.one_or_many());
            } else if name.starts_with("x-") {
                continue;
            } else if !is_known {
                self.report(key.place, unknown_key(&typed, &name, own_keys));
            } else if entries.insert(name.clone(), value).is_some() {
                let message = format!(
                    "`{name}` is given twice; a new test starts with `- `, a new group after `---`"
                );
                self.report(key.place, message);
            }
        }
        for other in merged {
            for (name, value) in self.entries(other, own_keys) {
                entries.entry(name).or_insert(value);
            }
        }
        entries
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

fn known_keys<'k>(own_keys: &[&'k str]) -> impl Iterator<Item = &'k str> {
    own_keys.iter().chain(OPTION_KEYS).copied()
}

/// The message for a key that was `typed`, and is `name` in the usual spelling.
fn unknown_key(typed: &str, name: &str, own_keys: &[&str]) -> String {
    // A sentence that starts like a key is no misspelling of it.
    let is_of_similar_length = |known: &&str| name.len() < 2 * known.len() + 2;
    let meant = nearest(name, known_keys(own_keys)).filter(is_of_similar_length);
    let advice = if typed.starts_with(char::is_whitespace) {
        "indent with ordinary spaces, not no-break ones".to_owned()
    } else if GROUP_KEYS.contains(&name) {
        "it belongs to the group, so check its indentation".to_owned()
    } else if TEST_KEYS.contains(&name) {
        "it belongs to a test, so check its indentation".to_owned()
    } else if let Some(meant) = meant {
        format!("did you mean \"{meant}\"?")
    } else if typed.contains(' ') {
        "if this is text with a colon in it, put it in quotes, or on its own lines after `|`"
            .to_owned()
    } else {
        let keys: Vec<&str> = known_keys(own_keys).collect();
        format!("the keys here are {}", keys.join(", "))
    };
    format!("unknown key {}; {advice}", quoted(&cut(typed, 60)))
}
