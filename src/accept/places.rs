//! Finds what stands today in the place that a text had on the recorded screen.

use screen::{Line, LineKind, Transcript, edits, words};
use similar::DiffTag;
use std::ops::Range;

/// Each line of a recorded screen that has changed, with the line that has taken its place.
#[derive(Default)]
pub struct Successors(Vec<(String, String)>);

impl Successors {
    pub fn new(recorded: &Transcript, today: &Transcript) -> Self {
        let (old, new) = (text_lines(recorded), text_lines(today));
        let mut pairs = Vec::new();
        for operation in edits(&old, &new) {
            let (DiffTag::Replace, removed, added) = operation.as_tag_tuple() else {
                continue;
            };
            let (removed, added) = (&old[removed], &new[added]);
            let pair = |line: &Line| {
                Some((
                    line.text.to_string(),
                    successor(line, removed, added)?.text.to_string(),
                ))
            };
            pairs.extend(removed.iter().filter_map(pair));
        }
        Self(pairs)
    }

    /// What stands in the place of the whole `row`.
    pub fn of_row(&self, row: &str) -> Option<&str> {
        let pair = self
            .0
            .iter()
            .find(|(old, _)| old == row.trim_end_matches(' '))?;
        Some(&pair.1)
    }

    /// What stands in the place of `text`, which was a part of a line.
    pub fn of_part(&self, text: &str) -> Option<&str> {
        self.0.iter().find_map(|(old, new)| {
            let start = old.find(text.trim_end_matches(' '))?;
            let part = follow(start..(start + text.len()).min(old.len()), old, new)?;
            Some(new[part].trim()).filter(|part| !part.is_empty())
        })
    }
}

/// The lines of `screen` that have text, with a line between two windows.
fn text_lines(screen: &Transcript) -> Vec<Line> {
    let kept = |line: &Line| match line.kind {
        LineKind::Window | LineKind::Minibuffer { .. } | LineKind::EchoArea { .. } => {
            Some(Line::new(LineKind::Window, ""))
        }
        _ => line.is_text().then(|| line.clone()),
    };
    screen.0.iter().filter_map(kept).collect()
}

/// The one of the `added` lines that has taken the place of `line`, which is among the `removed`.
fn successor<'l>(line: &Line, removed: &[Line], added: &'l [Line]) -> Option<&'l Line> {
    let is_of_its_kind = |other: &&Line| other.kind == line.kind;
    let old = Vec::from_iter(removed.iter().filter(is_of_its_kind));
    let new = Vec::from_iter(added.iter().filter(is_of_its_kind));
    if old.len() == new.len() {
        return new
            .get(old.iter().position(|other| *other == line)?)
            .copied();
    }
    let likeness = |other: &Line| strsim::normalized_levenshtein(&line.text, &other.text);
    let nearest = new
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.filter(|other| are_akin(&line.text, &other.text))
}

/// Whether the row `new` may well be a later form of the row `old`.
pub fn are_akin(old: &str, new: &str) -> bool {
    const LEAST_LIKENESS: f64 = 0.4;
    let is_shared = |word: &&str| word.contains(char::is_alphanumeric) && words(new).contains(word);
    words(old).iter().any(is_shared)
        || strsim::normalized_levenshtein(old.trim(), new.trim()) >= LEAST_LIKENESS
}

/// The bytes of `new` that the bytes `part` of `old` have become.
fn follow(part: Range<usize>, old: &str, new: &str) -> Option<Range<usize>> {
    let (old_words, new_words) = (words(old), words(new));
    let bytes = |words: &[&str], range: Range<usize>| {
        words[..range.start].concat().len()..words[..range.end].concat().len()
    };
    let mut followed: Option<Range<usize>> = None;
    for operation in edits(&old_words, &new_words) {
        let (tag, from, to) = operation.as_tag_tuple();
        let (from, mut to) = (bytes(&old_words, from), bytes(&new_words, to));
        if from.end <= part.start || part.end <= from.start {
            continue;
        } else if tag == DiffTag::Equal {
            to = to.start + part.start.saturating_sub(from.start)
                ..to.end - from.end.saturating_sub(part.end);
        }
        followed = Some(followed.map_or(to.start, |earlier| earlier.start)..to.end);
    }
    followed
}
