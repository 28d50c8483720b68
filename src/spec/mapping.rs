//! Reads the keys of a YAML mapping, in a spec as in a script.

use super::reader::SpecReader;
use super::structure::{GROUP_KEYS, TEST_KEYS};
use super::yaml::{Node, NodeKind};
use crate::text::{cut, nearest, quoted};
use std::collections::BTreeMap;

/// The values of a mapping, by their keys in the usual spelling.
pub type Entries<'n> = BTreeMap<String, &'n Node>;

/// What a mapping stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum MappingKind {
    /// A group or a test. It may merge other mappings with `<<`, and have keys that start with
    /// `x-`.
    GroupOrTest,
    Other,
}

impl Node {
    /// The keys and values of this node, if it is a mapping.
    pub fn pairs(&self) -> Option<&[(Node, Node)]> {
        match &self.kind {
            NodeKind::Map(pairs) => Some(pairs),
            _ => None,
        }
    }

    /// Whether this node is a text that spells `name`.
    pub fn spells(&self, name: &str) -> bool {
        matches!(&self.kind, NodeKind::Text { text, .. } if spelling(text) == spelling(name))
    }
}

/// `name` in the form in which names are compared. Case, `-`, `_` and a space make no difference.
fn spelling(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}

impl SpecReader<'_> {
    /// The values of `pairs` by their keys, each of which must be one of `known`.
    pub fn entries<'n>(
        &mut self,
        pairs: &'n [(Node, Node)],
        known: &[&str],
        kind: MappingKind,
    ) -> Entries<'n> {
        let (mut entries, mut merged) = (Entries::new(), Vec::new());
        let is_group_or_test = kind == MappingKind::GroupOrTest;
        for (key, value) in pairs {
            let Some(typed) = self.literal("a key", key) else {
                continue;
            };
            let name = spelling(&typed);
            match find_name(&name, known) {
                Some(name) if entries.insert(name.to_owned(), value).is_some() => {
                    let advice = match is_group_or_test {
                        true => "; a new test starts with `- `, a new group after `---`",
                        false => "",
                    };
                    self.report(key.place, format!("`{name}` is given twice{advice}"));
                }
                Some(_) => {}
                None if is_group_or_test && name == "<<" => merged.extend(value.one_or_many()),
                None if is_group_or_test && name.starts_with("x-") => {}
                None => self.report(key.place, unknown_name("key", &typed, known, kind)),
            }
        }
        for other in merged {
            let pairs = (other.pairs()).or_else(|| self.error(other.place, "`<<` needs a mapping"));
            for (name, value) in self.entries(pairs.unwrap_or_default(), known, kind) {
                entries.entry(name).or_insert(value);
            }
        }
        entries
    }

    /// The name in `known` that `node` spells. `noun` says what such a name stands for.
    pub fn known_name<'k>(
        &mut self,
        noun: &str,
        node: &Node,
        known: &[&'k str],
    ) -> Option<&'k str> {
        let typed = self.literal("a key", node)?;
        let message = || unknown_name(noun, &typed, known, MappingKind::Other);
        find_name(&spelling(&typed), known).or_else(|| self.error(node.place, message()))
    }
}

/// The name in `known` whose [`spelling`] is `wanted`.
fn find_name<'k>(wanted: &str, known: &[&'k str]) -> Option<&'k str> {
    let usual = |byte: u8| if byte == b'_' { b'-' } else { byte };
    let is_wanted = |name: &&str| name.bytes().map(usual).eq(wanted.bytes());
    known.iter().copied().find(is_wanted)
}

/// The message for a name that was `typed` in a mapping of `kind`, and is none of `known`.
fn unknown_name(noun: &str, typed: &str, known: &[&str], kind: MappingKind) -> String {
    let name = spelling(typed);
    // A sentence that starts like a key is no misspelling of it.
    let is_of_similar_length = |known: &&str| name.len() < 2 * known.len() + 2;
    let meant = nearest(&name, known.iter().copied()).filter(is_of_similar_length);
    let is_misplaced = |keys: &[&str]| kind == MappingKind::GroupOrTest && keys.contains(&&*name);
    let advice = if typed.starts_with(char::is_whitespace) {
        "indent with ordinary spaces, not no-break ones".to_owned()
    } else if is_misplaced(GROUP_KEYS) {
        "it belongs to the group, so check its indentation".to_owned()
    } else if is_misplaced(TEST_KEYS) {
        "it belongs to a test, so check its indentation".to_owned()
    } else if let Some(meant) = meant {
        format!("did you mean \"{meant}\"?")
    } else if noun == "key" && typed.contains(' ') {
        "if this is text with a colon in it, put it in quotes, or on its own lines after `|`"
            .to_owned()
    } else {
        format!("the {noun}s here are {}", known.join(", "))
    };
    format!("unknown {noun} {}; {advice}", quoted(&cut(typed, 60)))
}
