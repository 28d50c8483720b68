//! Pins: rows with marks for their pattern of styles, and for the cursor.
//!
//! `«a:fig»` is text in the style `a`, and `«a#fig»` the same for a style with a background of its
//! own. `→` in a style fills the row to the window's edge, and `‸` is the cursor. A `«` before one
//! of these signs makes it text.

use super::edits::edits;
use super::style::{Color, Plain};
use super::styled_text::StyledText;
use super::wildcard::{WILDCARD, exact_spans, likely_spans};
use similar::DiffTag;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use thiserror::Error;
use unicode_width::UnicodeWidthChar;

const OPEN: char = '«';
const CLOSE: char = '»';
const FILL: char = '→';
const CURSOR: char = '‸';

/// What follows the letter of a style without a background of its own, and of a style with one.
const NO_BACKGROUND: char = ':';
const BACKGROUND: char = '#';

/// A letter in a script, or a style's words on a screen.
type StyleName = Arc<str>;

/// What sets a cell apart from plain text.
#[derive(Debug, Clone, PartialEq)]
struct Mark {
    style: StyleName,
    has_background: bool,
}

/// What a pinned row holds at one place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Character(char),
    /// Blanks up to the window's edge, however many.
    Fill,
    /// Any text. It has no mark, and neither have the blanks beside it, which may take its style.
    Wildcard,
}

/// One row with the marks of its cells. Plain blanks at its end are left out, but for those before
/// the cursor.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct MarkedRow {
    cells: Vec<(Sign, Option<Mark>)>,
    /// The index of the cell that the cursor is on. It may be the index after the last.
    cursor: Option<usize>,
}

/// The error for a row whose marks cannot be read.
#[derive(Debug, Clone, PartialEq, Error)]
#[error(
    "The marks in {0:?} cannot be read. Styled text is «a:text» or «a#text», the cursor is ‸, \
     and a « before «, », → or ‸ makes that text."
)]
pub struct BadMarks(String);

impl MarkedRow {
    /// `row` as it is drawn on the window's `background`, with the words for each style as its
    /// marks.
    pub(super) fn of(
        row: &StyledText,
        cursor_column: Option<usize>,
        plain: &Plain,
        background: Color,
    ) -> Self {
        let mut cells = marked_cells(row, plain, background);
        let cursor = cursor_column.map(|column| index_of_column(&row.text, column));
        let is_blank = |(sign, _): &&(Sign, _)| *sign == Sign::Character(' ');
        let is_plain_blank = |cell: &&(Sign, Option<Mark>)| is_blank(cell) && cell.1.is_none();
        let plain_blanks = cells.iter().rev().take_while(is_plain_blank).count();
        let visible = &cells[..cells.len() - plain_blanks];
        let last_mark = visible.last().and_then(|(_, mark)| mark.clone());
        let filling = |cell: &&(Sign, Option<Mark>)| is_blank(cell) && cell.1 == last_mark;
        // A terminal keeps its last column for the mark of a wrap, so a fill may stop one short.
        let filled = match plain_blanks {
            0 | 1 => visible.iter().rev().take_while(filling).count(),
            _ => 0,
        };
        let end = (visible.len() - filled).max(cursor.unwrap_or(0));
        cells.resize(end, (Sign::Character(' '), None));
        cells.extend((filled > 0).then_some((Sign::Fill, last_mark)));
        Self { cells, cursor }.with_least_padding()
    }

    /// This row with one blank in place of the styled blanks at its end. How far a popup pads its
    /// rows is no part of their pattern.
    fn with_least_padding(mut self) -> Self {
        while let [.., before, last @ (Sign::Character(' '), Some(_))] = &self.cells[..]
            && before == last
            && self
                .cursor
                .is_none_or(|cursor| cursor + 1 < self.cells.len())
        {
            self.cells.pop();
        }
        self
    }

    /// The text without marks, and without the blanks at its end.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (sign, _) in &self.cells {
            match sign {
                Sign::Character(character) => text.push(*character),
                Sign::Wildcard => text += WILDCARD,
                Sign::Fill => {}
            }
        }
        text.trim_end_matches(' ').into()
    }

    /// This drawn row with the wildcards of `pattern` in the place of what they stand for, or most
    /// likely stood for.
    pub fn with_wildcards_of(mut self, pattern: &str) -> Self {
        if !pattern.contains(WILDCARD) {
            return self;
        }
        let text = self.text();
        let spans = exact_spans(pattern, &text).unwrap_or_else(|| likely_spans(pattern, &text));
        let padded = format!("{text} ");
        for span in spans.into_iter().rev() {
            let [start, mut end] = [span.start, span.end].map(|at| padded[..at].chars().count());
            if span.end >= text.len() {
                // The row's padding and its fill go too.
                self.cells.truncate(text.chars().count());
                self.cells.resize(end, (Sign::Character(' '), None));
                end = usize::MAX;
            }
            self.cursor = self.cursor.map(|cursor| match cursor {
                _ if cursor < start => cursor,
                _ if cursor < end => start,
                _ => cursor + 1 + start - end,
            });
            let replaced = start..end.min(self.cells.len());
            self.cells.splice(replaced, [(Sign::Wildcard, None)]);
        }
        self.with_plain_wildcards()
    }

    fn with_plain_wildcards(mut self) -> Self {
        let is_open = |(sign, _): &(Sign, _)| matches!(sign, Sign::Wildcard | Sign::Character(' '));
        for run in self.cells.chunk_by_mut(|a, b| is_open(a) && is_open(b)) {
            if run.iter().any(|(sign, _)| *sign == Sign::Wildcard) {
                run.iter_mut().for_each(|(_, mark)| *mark = None);
            }
        }
        // Where a final wildcard ends, and so the cursor after it, depends on its text.
        if let (Some((Sign::Wildcard, _)), Some(cursor)) = (self.cells.last(), &mut self.cursor) {
            *cursor = (*cursor).min(self.cells.len() - 1);
        }
        self
    }

    /// This row without its marks of backgrounds.
    pub fn without_backgrounds(mut self) -> Self {
        for mark in self.cells.iter_mut().flat_map(|(_, mark)| mark) {
            mark.has_background = false;
        }
        self
    }

    fn mark_at(&self, index: usize) -> Option<&Mark> {
        self.cells.get(index)?.1.as_ref()
    }
}

/// The index of the character of `text` that starts at or after the screen's `column`.
fn index_of_column(text: &str, column: usize) -> usize {
    let mut width = 0;
    let is_before = |character: &char| {
        let own = character.width().unwrap_or(0);
        width += own;
        width <= column
    };
    text.chars().take_while(is_before).count() + column.saturating_sub(width)
}

/// Each character of `row` with the words for its style.
///
/// Only a part of a blank's style can be seen. So blanks take the mark of the text beside them
/// whenever they would look the same in that text's style.
fn marked_cells(row: &StyledText, plain: &Plain, background: Color) -> Vec<(Sign, Option<Mark>)> {
    let styled = row
        .runs()
        .flat_map(|(text, style)| text.chars().map(move |c| (c, style)));
    let styled = Vec::from_iter(styled);
    let looks_alike = |a: &(char, _), b: &(char, _)| match (a.0, b.0) {
        (' ', ' ') => a.1 == b.1 || plain.describe_blank(a.1) == plain.describe_blank(b.1),
        (' ', _) | (_, ' ') => false,
        _ => a.1 == b.1,
    };
    let runs = Vec::from_iter(styled.chunk_by(looks_alike));
    let mut cells = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let (first, style) = run[0];
        let words = if first == ' ' {
            let own = plain.describe_blank(style);
            let words_beside = |index: Option<usize>| {
                let (character, style) = runs.get(index?)?[0];
                let fits = character != ' ' && plain.describe_blank(style) == own;
                plain.describe(style).filter(|_| fits)
            };
            let (left, right) = (
                words_beside(index.checked_sub(1)),
                words_beside(Some(index + 1)),
            );
            match own {
                None => left.filter(|left| Some(left) == right.as_ref()),
                Some(own) => left.or(right).or(Some(own)),
            }
        } else {
            plain.describe(style)
        };
        let mark = words.map(|words| Mark {
            style: words.into(),
            has_background: plain.has_own_background(style, background),
        });
        cells.extend(run.iter().map(|(c, _)| (Sign::Character(*c), mark.clone())));
    }
    cells
}

impl fmt::Display for MarkedRow {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        let mut open: Option<&Mark> = None;
        for index in 0..=self.cells.len() {
            let mark = self.mark_at(index);
            if mark != open && open.is_some() {
                text.push(CLOSE);
            }
            if self.cursor == Some(index) {
                text.push(CURSOR);
            }
            if let Some(Mark {
                style,
                has_background,
            }) = mark.filter(|_| mark != open)
            {
                let sign = if *has_background {
                    BACKGROUND
                } else {
                    NO_BACKGROUND
                };
                text += &format!("{OPEN}{style}{sign}");
            }
            open = mark;
            match self.cells.get(index).map(|(sign, _)| *sign) {
                Some(Sign::Character(c @ (OPEN | CLOSE | CURSOR))) => text.extend([OPEN, c]),
                Some(Sign::Character(FILL)) if open.is_some() => text.extend([OPEN, FILL]),
                Some(Sign::Character(c)) => text.push(c),
                Some(Sign::Fill) => text.push(FILL),
                Some(Sign::Wildcard) => text += WILDCARD,
                None => {}
            }
        }
        formatter.write_str(&text)
    }
}

impl FromStr for MarkedRow {
    type Err = BadMarks;

    fn from_str(text: &str) -> Result<Self, BadMarks> {
        let bad = || BadMarks(text.chars().take(200).collect());
        let (mut row, mut open) = (Self::default(), None);
        let mut rest = text.trim_end_matches(' ').chars();
        loop {
            if let Some(after) = rest.as_str().strip_prefix(WILDCARD) {
                row.cells.push((Sign::Wildcard, None));
                rest = after.chars();
                continue;
            }
            let Some(character) = rest.next() else { break };
            let sign = match character {
                OPEN if rest.as_str().starts_with([OPEN, CLOSE, FILL, CURSOR]) => {
                    Sign::Character(rest.next().ok_or_else(bad)?)
                }
                OPEN => {
                    let signs = [NO_BACKGROUND, BACKGROUND];
                    let (letter, after) = rest.as_str().split_once(signs).ok_or_else(bad)?;
                    let is_word = !letter.is_empty() && letter.chars().all(char::is_alphanumeric);
                    let mark = Mark {
                        style: letter.into(),
                        has_background: rest.as_str()[letter.len()..].starts_with(BACKGROUND),
                    };
                    if !is_word || open.replace(mark).is_some() {
                        return Err(bad());
                    }
                    rest = after.chars();
                    continue;
                }
                CLOSE => {
                    open.take().ok_or_else(bad)?;
                    continue;
                }
                CURSOR if row.cursor.replace(row.cells.len()).is_some() => return Err(bad()),
                CURSOR => continue,
                FILL if open.is_some() => Sign::Fill,
                other => Sign::Character(other),
            };
            row.cells.push((sign, open.clone()));
        }
        open.map_or(Ok(row.with_least_padding().with_plain_wildcards()), |_| {
            Err(bad())
        })
    }
}

/// The letter that each style has in one test.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct StyleLetters(HashMap<StyleName, StyleName>);

impl StyleLetters {
    /// The `drawn` rows with letters as their marks.
    ///
    /// A style that has no letter yet takes the one that `wanted` has at most of its places, unless
    /// another style has that. So the result equals `wanted` exactly if the pattern of styles is
    /// the same, and a style that has not changed keeps its letter where others have.
    pub fn letter(&mut self, drawn: &[MarkedRow], wanted: &[MarkedRow]) -> Vec<MarkedRow> {
        for (style, letter) in likely_letters(drawn, wanted) {
            if !self.0.contains_key(&style) && self.is_free(&letter) {
                self.0.insert(style, letter);
            }
        }
        let mut lettered = drawn.to_vec();
        let cells = lettered.iter_mut().flat_map(|row| &mut row.cells);
        for Mark { style, .. } in cells.flat_map(|(_, mark)| mark) {
            *style = self.letter_of(style, wanted);
        }
        lettered
    }

    fn is_free(&self, letter: &StyleName) -> bool {
        !self.0.values().any(|taken| taken == letter)
    }

    /// The letter of `style`. If it has none, it gets one that `wanted` does not use.
    fn letter_of(&mut self, style: &StyleName, wanted: &[MarkedRow]) -> StyleName {
        if let Some(letter) = self.0.get(style) {
            return letter.clone();
        }
        let is_unwanted = |letter: &StyleName| {
            let mut cells = wanted.iter().flat_map(|row| &row.cells);
            cells.all(|(_, mark)| mark.as_ref().is_none_or(|mark| mark.style != *letter))
        };
        let single = ('a'..='z').map(String::from);
        let mut letters = single
            .chain((1..).map(|number| format!("z{number}")))
            .map(StyleName::from);
        let letter = letters
            .find(|letter| self.is_free(letter) && is_unwanted(letter))
            .expect("the letters never run out");
        self.0.insert(style.clone(), letter.clone());
        letter
    }
}

/// Each style of `drawn` with each letter that `wanted` has on the same text, the likeliest first.
fn likely_letters(drawn: &[MarkedRow], wanted: &[MarkedRow]) -> Vec<(StyleName, StyleName)> {
    let mut votes: Vec<((StyleName, StyleName), usize)> = Vec::new();
    for (number, row) in drawn.iter().enumerate() {
        let has_its_text = |other: &&MarkedRow| other.text() == row.text();
        let in_place = wanted.get(number);
        let twin = in_place
            .filter(has_its_text)
            .or(wanted.iter().find(has_its_text))
            .or(in_place);
        let Some(twin) = twin else { continue };
        let signs = |row: &MarkedRow| Vec::from_iter(row.cells.iter().map(|(sign, _)| *sign));
        for operation in edits(&signs(row), &signs(twin)) {
            let (tag, own, others) = operation.as_tag_tuple();
            let marks = own
                .zip(others)
                .filter_map(|(own, other)| row.mark_at(own).zip(twin.mark_at(other)));
            for (own, other) in marks {
                let is_alike = own.has_background == other.has_background;
                let weight =
                    (1 + usize::from(tag == DiffTag::Equal)) * (1 + 9 * usize::from(is_alike));
                let pair = (own.style.clone(), other.style.clone());
                match votes.iter_mut().find(|(known, _)| *known == pair) {
                    Some((_, sum)) => *sum += weight,
                    None => votes.push((pair, weight)),
                }
            }
        }
    }
    votes.sort_by_key(|(_, sum)| Reverse(*sum));
    votes.into_iter().map(|(pair, _)| pair).collect()
}
