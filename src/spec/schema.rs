//! Reads groups and tests from a YAML tree: which keys there are, and what each may hold.

use super::reader::Reader;
use super::yaml::{Kind, Node, Place};
use super::{Group, Options, Test, lisp_syntax, slug};
use crate::text::{cut, nearest, quoted};
use regex_lite::Regex;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path};
use std::sync::Arc;
use std::time::Duration;

const GROUP_KEYS: [&str; 3] = ["group", "setup", "tests"];
const TEST_KEYS: [&str; 3] = ["description", "name", "expected-failure"];
const SHARED_KEYS: [&str; 10] = [
    "requires",
    "files",
    "init",
    "tags",
    "mask",
    "skip",
    "timeout",
    "allow-eval",
    "record",
    "strict-screens",
];

/// Each test repeats its group's name and tags, so these bound what a file can grow to.
const LONGEST_NAME: usize = 200;
const MOST_WORDS: usize = 100;

/// The values of a mapping, by their keys in the usual spelling.
type Entries<'n> = HashMap<String, &'n Node>;

impl Reader<'_> {
    pub fn group(&mut self, node: &Node) -> Option<(Arc<Group>, Vec<Test>)> {
        if !matches!(node.kind, Kind::Map(_)) {
            return self.error(
                node.place,
                "a spec is a mapping with the keys `group` and `tests`",
            );
        }
        let before = self.errors.len();
        let entries = self.entries(node, &GROUP_KEYS);
        let misspelt = self.errors.len() > before;
        let name = self
            .required("group", node, &entries, misspelt)
            .and_then(|name| self.name("group", name));
        let setup = entries
            .get("setup")
            .and_then(|setup| self.text("setup", setup));
        let group = Arc::new(Group {
            name: name.unwrap_or_default(),
            setup: setup.unwrap_or_default(),
            options: self.options(&entries),
            source: self.source.clone(),
        });
        let tests = self.required("tests", node, &entries, misspelt)?;
        match &tests.kind {
            Kind::List(items) if !items.is_empty() => {
                let tests = items
                    .iter()
                    .enumerate()
                    .filter_map(|(index, item)| self.test(item, index, &group))
                    .collect();
                Some((group, tests))
            }
            _ => self.error(
                tests.place,
                "`tests` needs a list of one or more tests, each starting with `- `",
            ),
        }
    }

    fn test(&mut self, node: &Node, index: usize, group: &Arc<Group>) -> Option<Test> {
        let before = self.errors.len();
        let entries = match node.kind {
            Kind::Map(_) => self.entries(node, &TEST_KEYS),
            _ => Entries::from([("description".to_owned(), node)]),
        };
        let description = self.required("description", node, &entries, self.errors.len() > before);
        let description =
            description.and_then(|description| self.filled("description", description));
        let name = entries.get("name").and_then(|name| self.name("name", name));
        let name = name.map_or_else(|| (index + 1).to_string(), |name| slug(&name));
        let expected_failure = self.flag("expected-failure", &entries).unwrap_or(false);
        let options = self.options(&entries);
        let name = format!("llm-test/{}/{name}", slug(&group.name));
        Some(Test {
            name,
            description: description?,
            expected_failure,
            group: group.clone(),
            options,
            place: node.place,
        })
    }

    fn options(&mut self, entries: &Entries) -> Options {
        Options {
            requires: self.words("requires", entries),
            files: entries
                .get("files")
                .map(|files| self.files(files))
                .unwrap_or_default()
                .into_iter()
                .collect(),
            init: entries.get("init").and_then(|init| self.init(init)),
            tags: self.words("tags", entries),
            masks: self
                .items("mask", entries.get("mask").copied())
                .into_iter()
                .filter_map(|item| self.mask(item))
                .collect(),
            skip: entries
                .get("skip")
                .and_then(|skip| self.text("skip", skip))
                .map(|text| match boolean(&text) {
                    Some(skip) => skip.then(|| "the spec says to skip it".to_owned()),
                    None => Some(text.trim().to_owned()).filter(|reason| !reason.is_empty()),
                }),
            timeout: entries
                .get("timeout")
                .and_then(|timeout| self.timeout(timeout)),
            allow_eval: self.flag("allow-eval", entries),
            record: self.flag("record", entries),
            strict_screens: self.flag("strict-screens", entries),
        }
    }

    fn entries<'n>(&mut self, node: &'n Node, own: &[&str]) -> Entries<'n> {
        let (mut entries, mut merged) = (Entries::new(), Vec::new());
        let Kind::Map(pairs) = &node.kind else {
            return self
                .error(node.place, "`<<` needs a mapping")
                .unwrap_or_default();
        };
        for (key, value) in pairs {
            let typed = self.literal("a key", key).unwrap_or_default();
            let name = typed.trim().to_lowercase().replace(['_', ' '], "-");
            if name == "<<" {
                merged.extend(if let Kind::List(items) = &value.kind {
                    &items[..]
                } else {
                    std::slice::from_ref(value)
                });
            } else if name.starts_with("x-") {
                continue;
            } else if !own.contains(&name.as_str()) && !SHARED_KEYS.contains(&name.as_str()) {
                self.error::<()>(key.place, unknown_key(&typed, &name, own));
            } else if entries.insert(name.clone(), value).is_some() {
                self.error::<()>(
                    key.place,
                    format!("`{name}` is given twice; a new test starts with `- `, a new group after `---`"),
                );
            }
        }
        for (name, value) in merged
            .into_iter()
            .flat_map(|other| self.entries(other, own))
        {
            entries.entry(name).or_insert(value);
        }
        entries
    }

    /// A key that is missing is not reported after a misspelt one, which is likely the same slip.
    fn required<'n>(
        &mut self,
        key: &str,
        node: &Node,
        entries: &Entries<'n>,
        misspelt: bool,
    ) -> Option<&'n Node> {
        match entries.get(key) {
            None if !misspelt => self.error(node.place, format!("`{key}` is missing")),
            found => found.copied(),
        }
    }

    fn filled(&mut self, key: &str, node: &Node) -> Option<String> {
        let text = self.literal(key, node)?;
        let absent = matches!(node.kind, Kind::Null(_)) && key == "description";
        if absent || text.trim().is_empty() {
            self.error(node.place, format!("`{key}` is empty"))
        } else {
            Some(text)
        }
    }

    fn name(&mut self, key: &str, node: &Node) -> Option<String> {
        let name = self.filled(key, node)?;
        if name.chars().count() > LONGEST_NAME {
            return self.error(
                node.place,
                format!("`{key}` is longer than {LONGEST_NAME} characters"),
            );
        }
        Some(name)
    }

    fn flag(&mut self, key: &str, entries: &Entries) -> Option<bool> {
        let node = entries.get(key)?;
        let text = self.text(key, node)?;
        boolean(&text).or_else(|| {
            self.error(
                node.place,
                format!(
                    "`{key}` needs true or false, not {}",
                    quoted(&cut(&text, 40))
                ),
            )
        })
    }

    fn timeout(&mut self, node: &Node) -> Option<Duration> {
        let text = self.text("timeout", node)?;
        match text.trim().parse::<f64>() {
            Ok(seconds) if seconds > 0.0 && seconds <= 86_400.0 => {
                Some(Duration::from_secs_f64(seconds))
            }
            _ => self.error(
                node.place,
                format!(
                    "`timeout` needs seconds, above 0 and at most 86400, not {}",
                    quoted(&cut(&text, 40))
                ),
            ),
        }
    }

    fn words(&mut self, key: &str, entries: &Entries) -> Vec<String> {
        let node = entries.get(key).copied();
        let listed = matches!(
            node,
            Some(Node {
                kind: Kind::List(_),
                ..
            })
        );
        let items = self.items(key, node);
        let words = items
            .iter()
            .flat_map(|(_, text)| text.split(|c: char| !listed && (c == ',' || c.is_whitespace())));
        let words: Vec<String> = words
            .map(str::trim)
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        let excessive = words.len() > MOST_WORDS
            || words.iter().any(|word| word.chars().count() > LONGEST_NAME);
        match node.filter(|_| excessive) {
            Some(node) => self
                .error(
                    node.place,
                    format!(
                        "`{key}` can hold {MOST_WORDS} names of {LONGEST_NAME} characters at most"
                    ),
                )
                .unwrap_or_default(),
            None => words,
        }
    }

    fn init(&mut self, node: &Node) -> Option<String> {
        let mut pieces = Vec::new();
        for (place, code) in self.items("init", Some(node)) {
            if let Some(cause) = lisp_syntax::imbalance(&code) {
                self.error::<()>(place, format!("the Lisp in `init` is unbalanced: {cause}"));
            }
            pieces.push(code);
        }
        Some(pieces.join("\n")).filter(|code| !code.trim().is_empty())
    }

    fn mask(&mut self, (place, pattern): (Place, String)) -> Option<Regex> {
        match Regex::new(pattern.trim_end_matches('\n')) {
            Ok(regex) if !regex.is_match("") => Some(regex),
            Ok(_) => self.error(
                place,
                "this `mask` matches empty text; make it match at least one character",
            ),
            Err(error) => self.error(place, format!("`mask` needs a regular expression: {error}")),
        }
    }

    fn files(&mut self, node: &Node) -> Vec<(String, String)> {
        let pairs = match &node.kind {
            Kind::Map(pairs) => &pairs[..],
            Kind::Null(_) => &[],
            _ => self
                .error(
                    node.place,
                    "`files` needs a mapping from each file's name to its text",
                )
                .unwrap_or_default(),
        };
        let mut seen = HashSet::new();
        let mut file = |(key, value): &(Node, Node)| {
            let typed = self.literal("files", key)?;
            let name = typed.strip_prefix("~/").unwrap_or(&typed);
            let parts: Vec<Component> = Path::new(name)
                .components()
                .filter(|part| *part != Component::CurDir)
                .collect();
            if parts.is_empty()
                || name.ends_with('/')
                || name.contains('\0')
                || !parts
                    .iter()
                    .all(|part| matches!(part, Component::Normal(_)))
            {
                return self.error(
                    key.place,
                    format!(
                        "{} must name a file inside the child's home folder",
                        quoted(&typed)
                    ),
                );
            }
            let name = std::path::PathBuf::from_iter(parts)
                .to_string_lossy()
                .into_owned();
            if !seen.insert(name.clone()) {
                return self.error(
                    key.place,
                    format!("the file {} is given twice", quoted(&typed)),
                );
            }
            Some((name, self.literal("files", value)?))
        };
        pairs.iter().filter_map(&mut file).collect()
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "y" | "t" | "1" => Some(true),
        "false" | "no" | "off" | "n" | "nil" | "0" => Some(false),
        _ => None,
    }
}

fn unknown_key(typed: &str, name: &str, own: &[&str]) -> String {
    let known = || own.iter().chain(&SHARED_KEYS).copied();
    let advice = if typed.starts_with(char::is_whitespace) {
        "indent with ordinary spaces, not no-break ones".to_owned()
    } else if GROUP_KEYS.contains(&name) {
        "it belongs to the group, so check its indentation".to_owned()
    } else if TEST_KEYS.contains(&name) {
        "it belongs to a test, so check its indentation".to_owned()
    } else if let Some(near) = nearest(name, known()).filter(|near| name.len() < 2 * near.len() + 2)
    {
        format!("did you mean \"{near}\"?")
    } else if typed.contains(' ') {
        "if this is text with a colon in it, put it in quotes, or on its own lines after `|`"
            .to_owned()
    } else {
        format!(
            "the keys here are {}",
            known().collect::<Vec<_>>().join(", ")
        )
    };
    format!("unknown key {}; {advice}", quoted(&cut(typed, 60)))
}
