//! Rows of cells.

use super::cursor::CursorShape;
use super::picture::{Picture, Span};
use super::style::{Plain, Style};
use serde::Serialize;
use std::ops::Range;

/// One column of one row.
#[derive(Debug, Clone)]
pub struct Cell {
    /// The cell's base character. `None` in the second half of a wide character.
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

    /// Adds characters of no width.
    pub fn combine(&mut self, text: &str) {
        self.rest = format!("{}{text}", self.rest).into();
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
        if let Some(first) = cell.first {
            text.push(first);
        }
        if !cell.rest.is_empty() {
            text += &cell.rest;
        }
    }
    text
}

/// A cell of a terminal, or a pixel of a graphical display.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// A rectangle of a terminal's cells, or of a graphical display's pixels. `right` and `bottom` are
/// just outside it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub struct Region {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Region {
    pub(super) fn center(self) -> Point {
        Point {
            x: (self.left + self.right).div_euclid(2),
            y: (self.top + self.bottom).div_euclid(2),
        }
    }
}

/// Where on a graphical display one row is.
#[derive(Debug, Clone)]
pub struct RowPixels {
    pub top: i32,
    pub bottom: i32,
    /// The left and the right edge of each cell.
    pub cells: Vec<(i32, i32)>,
}

/// What the cell at `row` and `column` takes up on the display. A terminal has no `pixels`.
pub(super) fn region_of(pixels: &[RowPixels], row: usize, column: usize) -> Region {
    let (x, y) = (column as i32, row as i32);
    let ((left, right), top, bottom) = match pixels.get(row) {
        Some(RowPixels { top, bottom, cells }) => {
            let edges = cells.get(column).or(cells.last()).copied();
            (edges.unwrap_or_default(), *top, *bottom)
        }
        None => ((x, x + 1), y, y + 1),
    };
    Region {
        left,
        top,
        right,
        bottom,
    }
}

/// Where the middle of the cell at `row` and `column` is on the display.
pub(super) fn point_of(pixels: &[RowPixels], row: usize, column: usize) -> Point {
    region_of(pixels, row, column).center()
}

/// A display's cells at one moment, with no knowledge of windows.
#[derive(Debug, Default, Clone)]
pub struct Grid {
    pub rows: Vec<Vec<Cell>>,
    /// The cursor's row and column.
    pub cursor: (usize, usize),
    /// What escape sequences have made of the cursor of a terminal.
    pub cursor_shape: CursorShape,
    /// The pixel positions of each row's cells. Empty for a terminal.
    pub pixels: Vec<RowPixels>,
}

impl Grid {
    /// Puts `cells` into `row` from `column` on, and grows to hold them.
    pub fn overwrite(&mut self, row: usize, column: usize, cells: &[Cell]) {
        self.rows.resize(self.rows.len().max(row + 1), Vec::new());
        let (row, end) = (&mut self.rows[row], column + cells.len());
        row.resize(row.len().max(end), Cell::new("", Style::default()));
        row[column..end].clone_from_slice(cells);
    }

    /// Puts blanks in place of a terminal's cells at the points that are `covered`.
    pub(super) fn blank(&mut self, covered: impl Fn(Point) -> bool) {
        for (y, row) in (0..).zip(&mut self.rows) {
            for (_, cell) in (0..).zip(row).filter(|&(x, _)| covered(Point { x, y })) {
                *cell = Cell::new("", Style::default());
            }
        }
    }

    /// The cells of `row` in `columns`, cut off at the grid's edge.
    pub fn cells(&self, row: usize, columns: Range<usize>) -> &[Cell] {
        let cells = self.rows.get(row).map_or(&[][..], Vec::as_slice);
        cells
            .get(columns.start..columns.end.min(cells.len()))
            .unwrap_or_default()
    }

    /// Overwrites the API `keys` in a rectangle with stars, even a key that wraps with a `\`.
    /// Returns whether any key was found.
    pub(super) fn hide(
        &mut self,
        keys: &[String],
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> bool {
        if keys.is_empty() {
            return false;
        }
        let mut flow: Vec<&mut Cell> = Vec::new();
        for row in self.rows.iter_mut().take(rows.end).skip(rows.start) {
            flow.extend(row.iter_mut().take(columns.end).skip(columns.start));
            flow.pop_if(|cell| cell.is('\\'));
        }
        // One byte for each cell, so that a match's offset is its cell's index.
        let byte_of = |cell: &&mut Cell| cell.first.filter(char::is_ascii).unwrap_or('\0');
        let bytes: String = flow.iter().map(byte_of).collect();
        for key in keys {
            for (start, _) in bytes.match_indices(key.as_str()) {
                for cell in &mut flow[start..start + key.len()] {
                    cell.first = Some('*');
                }
            }
        }
        keys.iter().any(|key| bytes.contains(key.as_str()))
    }

    /// Overwrites the API `keys` with stars in the whole grid. Returns whether any key was found.
    pub fn hide_everywhere(&mut self, keys: &[String]) -> bool {
        self.hide(keys, 0..usize::MAX, 0..usize::MAX)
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
