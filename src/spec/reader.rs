//! Takes text out of a YAML tree, and notes each problem with its place.

use super::comments::{Comments, Severity};
use super::copy::Copies;
use super::source::{Problem, Source};
use super::yaml::{self, Node, NodeKind, NodePlace};
use crate::text::{cut, nearest, quoted};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// The most errors, and the most warnings, to report. Finding an error's line costs a parse.
pub const MAX_PROBLEMS: usize = 10;

/// Says what is wrong with the parentheses or strings of some Lisp, if anything is.
pub type LispCheck<'c> = &'c dyn Fn(&str) -> Option<String>;

/// The values of a mapping, by their keys in the usual spelling.
pub type Entries<'n> = BTreeMap<String, &'n Node>;

/// Reads the values of one file. A method that meets a wrong value notes an error and returns
/// nothing, so that reading goes on and all problems are told at once.
pub struct SpecReader<'s> {
    pub source: &'s Arc<Source>,
    pub check_lisp: LispCheck<'s>,
    comments: Comments<'s>,
    /// What `copy` has read, by the name that the spec gives.
    pub trees: HashMap<String, Copies>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl<'s> SpecReader<'s> {
    pub fn new(source: &'s Arc<Source>, check_lisp: LispCheck<'s>) -> Self {
        Self {
            source,
            check_lisp,
            comments: Comments::new(&source.text),
            trees: HashMap::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Notes an error at `place`.
    pub fn report(&mut self, place: NodePlace, message: impl Into<String>) {
        if self.errors.len() < MAX_PROBLEMS {
            let position = yaml::locate(&self.source.text, place);
            self.errors.push(Problem::new(position, message));
        }
    }

    /// Notes a warning at `place`.
    pub fn warn(&mut self, place: NodePlace, message: impl Into<String>) {
        if self.warnings.len() < MAX_PROBLEMS {
            let position = self.source.position_of(place.number());
            self.warnings.push(Problem::new(position, message));
        }
    }

    /// Notes an error at `place`, and returns the `None` that stands for the wrong value.
    pub fn error<T>(&mut self, place: NodePlace, message: impl Into<String>) -> Option<T> {
        self.report(place, message);
        None
    }

    /// A scalar as it was typed, even if YAML takes it for null.
    pub fn literal(&mut self, key: &str, node: &Node) -> Option<String> {
        match &node.kind {
            NodeKind::Null(text) => Some(text.clone()),
            _ => self.text(key, node),
        }
    }

    /// A scalar as it was typed. A null gives `None`, without an error.
    pub fn text(&mut self, key: &str, node: &Node) -> Option<String> {
        let remedy = "put it in quotes, or on its own lines after `|`";
        match &node.kind {
            NodeKind::Null(_) => None,
            NodeKind::Text { text, end } => {
                self.check_comment(key, text, *end);
                Some(text.clone())
            }
            NodeKind::List(_) => self.error(
                node.place,
                format!("`{key}` needs text, not a list; if it starts with `[` or `- `, {remedy}"),
            ),
            NodeKind::Map(_) => self.error(
                node.place,
                format!("`{key}` needs text, not a mapping; if it holds a colon, {remedy}"),
            ),
        }
    }

    /// The texts of a list, each with its place. A single text counts as a list of one.
    pub fn items(&mut self, key: &str, node: &Node) -> Vec<(NodePlace, String)> {
        let mut items = Vec::new();
        for item in node.one_or_many() {
            if let Some(text) = self.text(key, item) {
                items.push((item.place, text));
            }
        }
        items
    }

    /// The values in the mapping `node` by their keys, each of which must be one of `known`.
    pub fn known_entries<'n>(&mut self, node: &'n Node, known: &[&str]) -> Entries<'n> {
        let NodeKind::Map(pairs) = &node.kind else {
            let message = format!("this needs a mapping with the keys {}", known.join(", "));
            self.report(node.place, message);
            return Entries::new();
        };
        self.known_pairs(pairs, known)
    }

    /// The values of `pairs` by their keys in `known`. Case, `-` and `_` are all one in a key.
    pub fn known_pairs<'n>(&mut self, pairs: &'n [(Node, Node)], known: &[&str]) -> Entries<'n> {
        let mut entries = Entries::new();
        for (key, value) in pairs {
            if let Some(name) = self.known_name("key", key, known)
                && entries.insert(name.to_owned(), value).is_some()
            {
                self.report(key.place, format!("`{name}` is given twice"));
            }
        }
        entries
    }

    /// The name in `known` that `node` spells. `kind` says what such a name stands for.
    pub fn known_name<'k>(
        &mut self,
        kind: &str,
        node: &Node,
        known: &[&'k str],
    ) -> Option<&'k str> {
        let typed = self.literal("a key", node)?;
        let spelling = |name: &str| name.trim().to_lowercase().replace(['_', ' '], "-");
        let wanted = spelling(&typed);
        let found = known.iter().copied().find(|name| spelling(name) == wanted);
        found.or_else(|| {
            let advice = match nearest(&wanted, known.iter().copied()) {
                Some(meant) => format!("did you mean \"{meant}\"?"),
                None => format!("the {kind}s here are {}", known.join(", ")),
            };
            let typed = quoted(&cut(&typed, 60));
            self.error(node.place, format!("unknown {kind} {typed}; {advice}"))
        })
    }

    /// Notes a comment after `text` that may have been meant as part of it.
    fn check_comment(&mut self, key: &str, text: &str, end: Option<usize>) {
        if self.errors.len() >= MAX_PROBLEMS {
            return;
        }
        let Some(comment) = self.comments.after(text, end) else {
            return;
        };
        let problems = match comment.severity(key, text) {
            Some(Severity::Warning) => &mut self.warnings,
            Some(Severity::Error) => &mut self.errors,
            None => return,
        };
        if problems.len() < MAX_PROBLEMS {
            problems.push(comment.problem(key));
        }
    }
}
