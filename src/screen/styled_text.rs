//! Text that knows the style of each of its characters.

use super::grid::{self, Cell};
use super::style::{Plain, Style};
use std::ops::Range;

/// The text of some cells, with its styles. Unlike the cells, it is small enough to keep for every
/// step.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct StyledText {
    pub text: String,
    /// The byte at which each run of one style ends.
    runs: Vec<(usize, Style)>,
}

impl StyledText {
    pub fn of(cells: &[Cell]) -> Self {
        let mut styled = Self::default();
        for run in cells.chunk_by(|a, b| a.style == b.style) {
            styled.push(&grid::text(run), run[0].style);
        }
        styled
    }

    pub fn push(&mut self, text: &str, style: Style) {
        self.text += text;
        self.runs.pop_if(|(_, last)| *last == style);
        self.runs.push((self.text.len(), style));
    }

    pub fn append(&mut self, other: &Self) {
        for (text, style) in other.runs() {
            self.push(text, style);
        }
    }

    /// The part of this text in the range `bytes`.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let mut part = Self::default();
        for (text, style) in self.runs_in(bytes) {
            part.push(text, style);
        }
        part
    }

    /// This text without its trailing spaces, whatever their style.
    pub fn trimmed(&self) -> Self {
        self.part(0..self.text.trim_end_matches(' ').len())
    }

    pub fn runs(&self) -> impl Iterator<Item = (&str, Style)> {
        self.runs_in(0..self.text.len())
    }

    /// The parts of the runs that lie in `bytes`.
    pub fn runs_in(&self, bytes: Range<usize>) -> impl Iterator<Item = (&str, Style)> {
        let mut next_start = 0;
        self.runs.iter().filter_map(move |&(end, style)| {
            let start = std::mem::replace(&mut next_start, end);
            let part = start.max(bytes.start)..end.min(bytes.end);
            (!part.is_empty()).then(|| (&self.text[part], style))
        })
    }

    /// Each run that is not plain, without the spaces at its end, and the words for its style.
    pub fn described_runs(&self, plain: &Plain) -> Vec<(String, String)> {
        let described = |(text, style): (&str, Style)| {
            let trimmed = text.trim_end_matches(' ');
            let words = if trimmed.is_empty() {
                plain.describe_blank(style)
            } else {
                plain.describe(style)
            };
            Some((trimmed.to_owned(), words?))
        };
        self.runs().filter_map(described).collect()
    }
}
