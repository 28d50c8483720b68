//! Rows of cells, and their compact form for showing in colour.

use super::style::{Plain, Style};
use crate::secrets::Secrets;
use serde::Serialize;
use std::ops::Range;

/// One column of one row.
#[derive(Debug, Clone)]
pub struct Cell {
    /// `None` in the second half of a wide character.
    first: Option<char>,
    /// Combining characters.
    rest: Box<str>,
    pub style: Style,
}

impl Cell {
    /// `text` is one character and those that combine with it. Empty text is a blank.
    pub fn new(text: &str, style: Style) -> Self {
        let mut chars = text.chars();
        let first = chars.next().or(Some(' '));
        Self {
            first,
            rest: chars.as_str().into(),
            style,
        }
    }

    /// The cell that follows a wide character.
    pub fn second_half(style: Style) -> Self {
        Self {
            first: None,
            rest: "".into(),
            style,
        }
    }

    pub fn is(&self, c: char) -> bool {
        self.first == Some(c)
    }

    pub fn is_second_half(&self) -> bool {
        self.first.is_none()
    }

    fn is_invisible(&self, plain: &Plain) -> bool {
        !self.is(' ') && plain.hides(self.style)
    }
}

/// The characters of `cells`.
pub fn text(cells: &[Cell]) -> String {
    let mut text = String::with_capacity(cells.len());
    for cell in cells {
        text.extend(cell.first);
        text += &cell.rest;
    }
    text
}

/// A display's cells at one moment, with no knowledge of windows.
#[derive(Debug, Default, Clone)]
pub struct Grid {
    pub rows: Vec<Vec<Cell>>,
    /// Row and column.
    pub cursor: (usize, usize),
}

impl Grid {
    /// The part of `columns` in `row` that exists.
    pub fn cells(&self, row: usize, columns: Range<usize>) -> &[Cell] {
        let cells = self.rows.get(row).map_or(&[][..], Vec::as_slice);
        cells
            .get(columns.start..columns.end.min(cells.len()))
            .unwrap_or_default()
    }

    /// Overwrites the keys in a rectangle with stars, also those that a `\` continues on the next
    /// row.
    pub fn hide(&mut self, secrets: &Secrets, rows: Range<usize>, columns: Range<usize>) {
        if secrets.keys().is_empty() {
            return;
        }
        let mut flow: Vec<&mut Cell> = Vec::new();
        for row in self.rows.iter_mut().take(rows.end).skip(rows.start) {
            flow.extend(row.iter_mut().take(columns.end).skip(columns.start));
            flow.pop_if(|cell| cell.is('\\'));
        }
        // One byte for each cell, so that a match's offset is its cell's index.
        let byte_of = |cell: &&mut Cell| cell.first.filter(char::is_ascii).unwrap_or('\0');
        let bytes: String = flow.iter().map(byte_of).collect();
        for key in secrets.keys() {
            for (start, _) in bytes.match_indices(key.as_str()) {
                for cell in &mut flow[start..start + key.len()] {
                    cell.first = Some('*');
                }
            }
        }
    }

    pub fn hide_everywhere(&mut self, secrets: &Secrets) {
        self.hide(secrets, 0..usize::MAX, 0..usize::MAX);
    }

    /// Whether any text has its background's colour.
    pub(super) fn has_invisible_text(&self, plain: &Plain) -> bool {
        self.rows
            .iter()
            .flatten()
            .any(|cell| cell.is_invisible(plain))
    }

    /// Puts blanks in place of the text that has its background's colour.
    pub(super) fn blank_invisible_text(&mut self, plain: &Plain) {
        for cell in self
            .rows
            .iter_mut()
            .flatten()
            .filter(|cell| cell.is_invisible(plain))
        {
            *cell = Cell::new("", cell.style);
        }
    }

    pub fn picture(&self) -> Picture {
        let spans = |row: &Vec<Cell>| {
            let runs = row.chunk_by(|a, b| a.style == b.style);
            runs.map(|run| Span {
                text: text(run),
                style: run[0].style,
            })
            .collect()
        };
        Picture {
            rows: self.rows.iter().map(spans).collect(),
            cursor: self.cursor,
        }
    }
}

/// A run of text in one style.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    pub text: String,
    #[serde(flatten)]
    pub style: Style,
}

/// The whole display, as runs of one style.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Picture {
    pub rows: Vec<Vec<Span>>,
    pub cursor: (usize, usize),
}

impl Picture {
    /// The text, with each stretch of blank rows shown as one.
    pub fn plain(&self) -> String {
        let line = |row: &Vec<Span>| {
            let text: String = row.iter().map(|span| span.text.as_str()).collect();
            text.trim_end().to_owned()
        };
        let mut lines: Vec<String> = self.rows.iter().map(line).collect();
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines.join("\n")
    }
}
