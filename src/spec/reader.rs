//! Takes text out of a YAML tree, and notes each problem with its place.

use super::source::{Position, Problem, Source};
use super::yaml::{self, Kind, Node, Place};
use crate::text::{cut, quoted};
use std::collections::HashMap;
use std::sync::Arc;

/// Each problem costs a parse to find its line.
pub const MOST_PROBLEMS: usize = 10;

pub struct Reader<'s> {
    pub source: &'s Arc<Source>,
    /// The lines that hold ` #`, up to there, and the byte at which that part ends.
    commented: HashMap<&'s str, usize>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s Arc<Source>) -> Self {
        let (mut commented, mut offset) = (HashMap::new(), 0);
        for line in source.text.split_inclusive('\n') {
            if let Some((before, _)) = line
                .split_once(" #")
                .filter(|(before, _)| !before.trim().is_empty())
            {
                commented.insert(before.trim(), offset + before.trim_end().len());
            }
            offset += line.len();
        }
        Self {
            source,
            commented,
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn error<T>(&mut self, place: Place, message: impl Into<String>) -> Option<T> {
        if self.errors.len() < MOST_PROBLEMS {
            self.errors.push(Problem::new(
                yaml::locate(&self.source.text, place),
                message,
            ));
        }
        None
    }

    /// A scalar as it was typed, even if YAML takes it for null.
    pub fn literal(&mut self, key: &str, node: &Node) -> Option<String> {
        match &node.kind {
            Kind::Null(text) => Some(text.clone()),
            _ => self.text(key, node),
        }
    }

    pub fn text(&mut self, key: &str, node: &Node) -> Option<String> {
        let remedy = "put it in quotes, or on its own lines after `|`";
        match &node.kind {
            Kind::Null(_) => None,
            Kind::Text { text, end } => {
                self.notice_cut(key, text, *end);
                Some(text.clone())
            }
            Kind::List(_) => self.error(
                node.place,
                format!("`{key}` needs text, not a list; if it starts with `[` or `- `, {remedy}"),
            ),
            Kind::Map(_) => self.error(
                node.place,
                format!("`{key}` needs text, not a mapping; if it holds a colon, {remedy}"),
            ),
        }
    }

    /// YAML ends plain text at ` #`, which would silently drop the rest of a sentence or of a form.
    fn notice_cut(&mut self, key: &str, text: &str, end: Option<usize>) {
        if self.commented.is_empty() || self.errors.len() >= MOST_PROBLEMS {
            return;
        }
        let last_line = || {
            text.rmatch_indices(' ')
                .take(100)
                .find_map(|(at, _)| self.commented.get(&text[at + 1..]).copied())
        };
        let Some(end) = end.or_else(last_line) else {
            return;
        };
        let rest = self
            .source
            .text
            .get(end..)
            .and_then(|rest| rest.lines().next())
            .unwrap_or_default();
        let Some(comment) = rest
            .trim_start()
            .strip_prefix('#')
            .filter(|_| rest.starts_with(' '))
        else {
            return;
        };
        let spaced = comment.is_empty() || comment.starts_with([' ', '#']);
        let finished = rest.starts_with("  ") || text.ends_with(['.', '!', '?', '。']);
        let prose = matches!(key, "description" | "setup" | "files");
        let problems = match (prose, spaced, finished) {
            (true, true, true) => &mut self.warnings,
            (true, ..) => &mut self.errors,
            (false, false, false) if matches!(key, "group" | "name" | "init" | "skip" | "mask") => {
                &mut self.errors
            }
            _ => return,
        };
        if problems.len() < MOST_PROBLEMS {
            let message = format!(
                "YAML drops {} from `{key}` as a comment; put the text in quotes, or the comment on its own line",
                quoted(&cut(rest.trim(), 40))
            );
            problems.push(Problem::new(
                Position::after(&self.source.text[..end]),
                message,
            ));
        }
    }

    /// The texts of a list, or the one text that stands for it.
    pub fn items(&mut self, key: &str, node: Option<&Node>) -> Vec<(Place, String)> {
        let nodes = match node {
            Some(Node {
                kind: Kind::List(items),
                ..
            }) => &items[..],
            _ => node.map(std::slice::from_ref).unwrap_or_default(),
        };
        nodes
            .iter()
            .filter_map(|node| Some((node.place, self.text(key, node)?)))
            .collect()
    }
}
