//! Takes text out of a YAML tree, and notes each problem with its place.

use super::comments::{Comments, Severity};
use super::copy::Copies;
use super::source::{Problem, Source};
use super::yaml::{self, Node, NodeKind, NodePlace};
use std::collections::HashMap;
use std::sync::Arc;

/// The most errors, and the most warnings, to report. Finding an error's line costs a parse.
pub const MAX_PROBLEMS: usize = 10;

/// Says what is wrong with the parentheses or strings of some Lisp, if anything is.
pub type LispCheck<'c> = &'c dyn Fn(&str) -> Option<String>;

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
