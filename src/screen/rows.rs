//! Finds consecutive rows of one window: those with given texts, or else the nearest.

use super::pane::Pane;
use super::pin::MarkedRow;
use super::reading::{as_read, normalized};
use super::search::View;
use super::styled_text::StyledText;
use super::wildcard::{WILDCARD, exact_spans};
use once_cell::sync::Lazy;
use std::collections::HashSet;
use std::ops::Range;

/// What it costs an alignment that one side has a row which the other lacks. Equal rows earn 1.
const GAP_COST: f32 = 0.3;

static NO_TEXT: Lazy<StyledText> = Lazy::new(StyledText::default);

impl Pane {
    /// The rows as drawn, bars included, and the index of the body's first row among them.
    ///
    /// The minibuffer and popups are only as high as their text. So that a check can say where
    /// that text ends, a window with no mode line has one empty row below it.
    fn rows_with_bars(&self) -> (Vec<&StyledText>, usize) {
        let mut rows = Vec::from_iter(self.tab_line.iter().chain(&self.header_line));
        let body_start = rows.len();
        rows.extend(
            self.rows
                .iter()
                .map(AsRef::as_ref)
                .chain([self.mode_line.as_ref().unwrap_or(&NO_TEXT)]),
        );
        (rows, body_start)
    }

    fn texts_with_bars(&self) -> Vec<&str> {
        let rows = self.rows_with_bars().0.into_iter();
        rows.map(|row| row.text.trim_end_matches(' ')).collect()
    }
}

impl View<'_> {
    /// Each place at which consecutive rows read as `texts`, with the wildcards of those. The
    /// window with the cursor is first.
    pub fn find_rows(&self, texts: &[String]) -> Vec<Vec<MarkedRow>> {
        let mut found = Vec::new();
        for pane in self.panes_with_cursor_first() {
            for (start, rows) in pane
                .texts_with_bars()
                .windows(texts.len().max(1))
                .enumerate()
            {
                if rows
                    .iter()
                    .zip(texts)
                    .all(|(row, text)| reads_as(row, text))
                {
                    found.push(with_wildcards(
                        self.marked(pane, start..start + texts.len()),
                        texts,
                    ));
                }
            }
        }
        found
    }

    /// The consecutive rows that are most like `texts`, with the wildcards of those. They may be
    /// more or fewer.
    pub fn nearest_rows(&self, texts: &[String]) -> Vec<MarkedRow> {
        let mut best: Option<(f32, &Pane, Range<usize>)> = None;
        for pane in self.panes_with_cursor_first() {
            let (score, rows) = align(texts, &pane.texts_with_bars());
            if best.as_ref().is_none_or(|(other, ..)| score > *other) {
                best = Some((score, pane, rows));
            }
        }
        let with_moved = |(_, pane, rows): (f32, &Pane, Range<usize>)| {
            self.marked(pane, with_moved_rows(&pane.texts_with_bars(), rows, texts))
        };
        with_wildcards(best.map(with_moved).unwrap_or_default(), texts)
    }

    /// The rows of each window down to its mode line, which is Emacs's own.
    pub fn marked_rows(&self) -> Vec<Vec<MarkedRow>> {
        let rows_of = |pane: &Pane| self.marked(pane, 0..pane.rows_with_bars().1 + pane.rows.len());
        self.panes_with_cursor_first().map(rows_of).collect()
    }

    fn panes_with_cursor_first(&self) -> impl Iterator<Item = &Pane> {
        let others = self.panes.iter().filter(|pane| !self.has_cursor(pane));
        self.with_cursor.into_iter().chain(others)
    }

    fn has_cursor(&self, pane: &Pane) -> bool {
        self.with_cursor.is_some_and(|own| std::ptr::eq(own, pane))
    }

    fn marked(&self, pane: &Pane, range: Range<usize>) -> Vec<MarkedRow> {
        let (rows, body_start) = pane.rows_with_bars();
        let cursor = pane.cursor.filter(|_| self.has_cursor(pane));
        let mark_row = |index: usize| {
            let own_cursor = cursor.filter(|cursor| body_start + cursor.row == index);
            MarkedRow::of(
                rows[index],
                own_cursor.map(|cursor| cursor.column),
                &self.plain,
                pane.background,
            )
        };
        range.map(mark_row).collect()
    }
}

/// Whether the drawn `row`, without the blanks at its end, reads as `text` of the evidence `rows`.
pub fn reads_as(row: &str, text: &str) -> bool {
    let fits = |row: &str, text: &str| match text.contains(WILDCARD) {
        true => exact_spans(text, row).is_some(),
        false => row == text,
    };
    let text = text.trim_end_matches(' ');
    let is_spelled = || fits(as_read(row).trim_end(), normalized(text).trim_end());
    fits(row, text) || (!(row.is_ascii() && text.is_ascii()) && is_spelled())
}

/// Each of the `drawn` rows with the wildcards of the one of `texts` in whose place it stands.
fn with_wildcards(drawn: Vec<MarkedRow>, texts: &[String]) -> Vec<MarkedRow> {
    if !texts.iter().any(|text| text.contains(WILDCARD)) {
        return drawn;
    }
    // Rows may have come or gone. Those that are unchanged at the end are paired from the end.
    let from_end = drawn.iter().rev().zip(texts.iter().rev());
    let same_end = from_end
        .take_while(|(row, text)| reads_as(&row.text(), text))
        .count();
    let (start, end) = texts.split_at(texts.len() - same_end);
    let unpaired = start
        .iter()
        .map(String::as_str)
        .chain(std::iter::repeat(""));
    let patterns = unpaired
        .take(drawn.len() - same_end)
        .chain(end.iter().map(String::as_str));
    let pairs = drawn.into_iter().zip(patterns);
    pairs
        .map(|(row, pattern)| row.with_wildcards_of(pattern))
        .collect()
}

/// `stretch` of the `drawn` rows, with those beside it that are `wanted` and have moved out of it.
fn with_moved_rows(drawn: &[&str], stretch: Range<usize>, wanted: &[String]) -> Range<usize> {
    let has_moved = |row: &&&str| {
        !row.is_empty()
            && !drawn[stretch.clone()].contains(row)
            && wanted.iter().any(|text| reads_as(row, text))
    };
    let above = drawn[..stretch.start].iter().rev().take_while(has_moved);
    let below = drawn[stretch.end..].iter().take_while(has_moved);
    stretch.start - above.count()..stretch.end + below.count()
}

/// The pairs of neighbouring characters in `text`, by which rows are compared.
fn letter_pairs(text: &str) -> HashSet<(char, char)> {
    let padded = Vec::from_iter(format!(" {} ", text.trim()).chars().take(300));
    padded.windows(2).map(|pair| (pair[0], pair[1])).collect()
}

/// How alike the rows with the pairs of letters `wanted` and `drawn` are, from 0 to 1. A wanted row
/// that `is_open` has a wildcard, for which the drawn one may have much more.
fn likeness(wanted: &HashSet<(char, char)>, is_open: bool, drawn: &HashSet<(char, char)>) -> f32 {
    let drawn_count = if is_open { wanted.len() } else { drawn.len() };
    (2 * wanted.intersection(drawn).count()) as f32 / (wanted.len() + drawn_count) as f32
}

/// The stretch of `drawn` that aligns best with all of `wanted`, and the score of that alignment.
fn align(wanted: &[String], drawn: &[&str]) -> (f32, Range<usize>) {
    let drawn_pairs = Vec::from_iter(drawn.iter().map(|row| letter_pairs(row)));
    // For each end of a stretch: the best score of the wanted rows so far, and where it starts.
    let mut ends: Vec<(f32, usize)> = (0..=drawn.len()).map(|end| (0.0, end)).collect();
    for text in wanted {
        let (pairs, is_open) = (
            letter_pairs(&text.replace(WILDCARD, " ")),
            text.contains(WILDCARD),
        );
        let mut next = vec![(ends[0].0 - GAP_COST, 0)];
        for (index, other) in drawn_pairs.iter().enumerate() {
            let likeness = match is_open && reads_as(drawn[index], text) {
                true => 1.0,
                false => likeness(&pairs, is_open, other),
            };
            let paired = (ends[index].0 + likeness, ends[index].1);
            let gaps =
                [ends[index + 1], next[index]].map(|(score, start)| (score - GAP_COST, start));
            next.push(
                gaps.into_iter()
                    .fold(paired, |a, b| if b.0 > a.0 { b } else { a }),
            );
        }
        ends = next;
    }
    let stretches = ends
        .into_iter()
        .enumerate()
        .map(|(end, (score, start))| (score, start..end));
    // Of equal scores `max_by` takes the last, and the first rows of a window are wanted.
    stretches
        .rev()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}
