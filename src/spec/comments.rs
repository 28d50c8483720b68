//! Finds comments: all of them, and those at which YAML silently drops the rest of a sentence or of
//! a form.

use super::positions::Position;
use super::source::Problem;
use super::yaml::{self, Node, NodeKind};
use crate::text::{cut, quoted};
use std::collections::{HashMap, HashSet};

/// What messages call the text of an argument in a script.
pub const STEP_TEXT: &str = "this step";

/// How many of a text's last words may make up its last line.
const MAX_WORDS_ON_LINE: usize = 100;

/// The comments that end lines of a source.
pub struct Comments<'s> {
    source: &'s str,
    /// For each line with ` #`: the trimmed text before the ` #`, and the byte at which that text
    /// ends.
    line_ends: HashMap<&'s str, usize>,
}

/// A comment right after a value.
pub struct Comment<'s> {
    /// The source up to the end of the value.
    before: &'s str,
    /// The rest of that line: spaces, `#` and the comment's text.
    rest: &'s str,
}

/// How likely it is that a comment was meant as part of the value.
pub enum Severity {
    Warning,
    Error,
}

impl<'s> Comments<'s> {
    pub fn new(source: &'s str) -> Self {
        let mut line_ends = HashMap::new();
        let mut line_start = 0;
        for line in source.split_inclusive('\n') {
            if let Some((before, _)) = line.split_once(" #")
                && !before.trim().is_empty()
            {
                line_ends.insert(before.trim(), line_start + before.trim_end().len());
            }
            line_start += line.len();
        }
        Self { source, line_ends }
    }

    /// The comment after the value `text`. `end` is the byte at which the value ends, if known.
    pub fn after(&self, text: &str, end: Option<usize>) -> Option<Comment<'s>> {
        if self.line_ends.is_empty() {
            return None;
        }
        let end = end.or_else(|| self.end_of_folded(text))?;
        let (before, after) = self.source.split_at_checked(end)?;
        let rest = after.lines().next()?;
        let is_comment = rest.starts_with(' ') && rest.trim_start().starts_with('#');
        is_comment.then_some(Comment { before, rest })
    }

    /// Finds the byte at which `text` ends, if YAML folded it from several lines. Such text is not
    /// in the source as a whole, but its last line is.
    fn end_of_folded(&self, text: &str) -> Option<usize> {
        let spaces = text.rmatch_indices(' ').take(MAX_WORDS_ON_LINE);
        let mut tails = spaces.map(|(space, _)| &text[space + 1..]);
        tails.find_map(|tail| self.line_ends.get(tail).copied())
    }
}

impl Comment<'_> {
    /// How serious this comment is after `value`, the text of `key`. `None` if it is harmless.
    pub fn severity(&self, key: &str, value: &str) -> Option<Severity> {
        let comment = self.rest.trim_start();
        let has_space_after_hash =
            comment == "#" || comment.starts_with("# ") || comment.starts_with("##");
        let value_looks_complete =
            self.rest.starts_with("  ") || value.ends_with(['.', '!', '?', '。']);
        let looks_meant = has_space_after_hash && value_looks_complete;
        let looks_accidental = !has_space_after_hash && !value_looks_complete;
        match key {
            "description" | "setup" | "files" if looks_meant => Some(Severity::Warning),
            "description" | "setup" | "files" => Some(Severity::Error),
            "group" | "name" | "init" | "skip" | "mask" | STEP_TEXT if looks_accidental => {
                Some(Severity::Error)
            }
            _ => None,
        }
    }

    /// The problem to report: YAML drops this comment from the value of `key`.
    pub fn problem(&self, key: &str) -> Problem {
        let dropped = quoted(&cut(self.rest.trim(), 40));
        let message = format!(
            "YAML drops {dropped} from `{key}` as a comment; \
             put the text in quotes, or the comment on its own line"
        );
        Problem::new(Position::after(self.before), message)
    }
}

/// Each comment in the YAML `source`, with the index of its line.
///
/// A `#` may also be part of a text. So each gets a number, and YAML's reader shows which of the
/// numbers end up in a value.
pub fn all_comments(source: &str) -> Vec<(usize, &str)> {
    let mut candidates = Vec::new();
    let mut numbered = String::new();
    for (index, line) in source.split_inclusive('\n').enumerate() {
        for (at, character) in line.char_indices() {
            numbered.push(character);
            if character == '#' {
                numbered += &format!("{}#", candidates.len());
                candidates.push((index, line[at..].trim_end()));
            }
        }
    }
    let mut in_values = HashSet::new();
    for document in yaml::parse(&numbered).unwrap_or_default() {
        collect_numbers(&document, &mut in_values);
    }
    let mut comments = Vec::from_iter(
        candidates
            .into_iter()
            .enumerate()
            .filter_map(|(number, candidate)| (!in_values.contains(&number)).then_some(candidate)),
    );
    comments.dedup_by_key(|(index, _)| *index);
    comments
}

/// Adds the numbers that stand between two `#` in the values of `node`.
fn collect_numbers(node: &Node, numbers: &mut HashSet<usize>) {
    match &node.kind {
        NodeKind::Null(_) => {}
        NodeKind::Text { text, .. } => {
            let between = text.split('#').skip(1).step_by(2);
            numbers.extend(between.filter_map(|number| number.parse::<usize>().ok()));
        }
        NodeKind::List(items) => items.iter().for_each(|item| collect_numbers(item, numbers)),
        NodeKind::Map(pairs) => {
            (pairs.iter()).for_each(|(_, value)| collect_numbers(value, numbers))
        }
    }
}
