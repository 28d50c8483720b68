//! The text of one window, read from the cells.

use super::grid::{Cell, Color, Grid, text};
use super::layout::Area;
use serde::Serialize;
use std::ops::Range;

/// A place in a window's body, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

/// A run of cells with inverse video or a background of its own.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Highlight {
    pub row: usize,
    pub text: String,
    pub style: String,
    #[serde(skip)]
    pub columns: Range<usize>,
}

/// A line as it reads: rows that a `\` continues are joined.
#[derive(Debug, Clone)]
pub struct JoinedLine {
    /// With the blanks up to the window's edge.
    pub text: String,
    pub rows: Range<usize>,
}

/// What one window shows.
#[derive(Debug, Clone)]
pub struct Pane {
    pub area: Area,
    /// Every row of the body, without trailing spaces.
    pub rows: Vec<String>,
    pub lines: Vec<JoinedLine>,
    pub highlights: Vec<Highlight>,
    pub cursor: Option<Position>,
    pub tab_line: Option<String>,
    pub header_line: Option<String>,
    pub mode_line: Option<String>,
}

impl Pane {
    /// Cuts the window `area` out of `grid`. `plain` is the background that is no highlight.
    pub fn read(grid: &Grid, area: &Area, plain: Color) -> Self {
        let body = area.top..area.bottom.min(grid.height());
        let cells = |row: usize| grid.cells(row, area.left..area.right);
        let trimmed = |row: usize| text(cells(row)).trim_end_matches(' ').to_owned();
        let inside = |&(row, column): &(usize, usize)| {
            body.contains(&row) && (area.left..area.right).contains(&column)
        };
        let cursor = Some(grid.cursor)
            .filter(inside)
            .or(area.cursor.filter(inside));
        Self {
            area: area.clone(),
            rows: body.clone().map(trimmed).collect(),
            lines: join_rows(grid, area, body.clone()),
            highlights: body
                .clone()
                .flat_map(|row| highlights(cells(row), row - area.top, plain))
                .collect(),
            cursor: cursor.map(|(row, column)| Position {
                row: row - area.top,
                column: column - area.left,
            }),
            tab_line: area.tab_line_row().map(trimmed),
            header_line: area.header_line_row().map(trimmed),
            mode_line: area
                .mode_line
                .then(|| without_filler(&trimmed(area.bottom))),
        }
    }

    /// The rows down to the last that shows something.
    pub fn used_rows(&self) -> Vec<String> {
        let count = self
            .rows
            .iter()
            .rposition(|row| !row.is_empty())
            .map_or(0, |last| last + 1);
        self.rows[..count].to_vec()
    }

    /// The lines, without trailing spaces or trailing blank lines.
    pub fn joined(&self) -> String {
        let lines: Vec<&str> = self
            .lines
            .iter()
            .map(|line| line.text.trim_end_matches(' '))
            .collect();
        lines.join("\n").trim_end_matches('\n').to_owned()
    }
}

impl Area {
    pub(super) fn header_line_row(&self) -> Option<usize> {
        self.top.checked_sub(1).filter(|_| self.header_line)
    }

    pub(super) fn tab_line_row(&self) -> Option<usize> {
        self.top
            .checked_sub(1 + usize::from(self.header_line))
            .filter(|_| self.tab_line)
    }
}

/// A mode line without the dashes that fill it up.
fn without_filler(line: &str) -> String {
    line.trim_end_matches('-')
        .strip_suffix(' ')
        .unwrap_or(line)
        .trim_end()
        .to_owned()
}

fn join_rows(grid: &Grid, area: &Area, body: Range<usize>) -> Vec<JoinedLine> {
    let mut lines: Vec<JoinedLine> = Vec::new();
    let mut continued = false;
    for row in body.clone() {
        let start = if continued { area.text_left } else { area.left };
        let cells = grid.cells(row, start..area.text_right);
        // A wide character that does not fit leaves two marks.
        let wide_next = grid
            .cells(row + 1, area.text_left..area.text_right)
            .get(1)
            .is_some_and(Cell::is_second_half);
        let marks = cells
            .iter()
            .rev()
            .take(1 + usize::from(wide_next))
            .take_while(|cell| cell.is('\\'))
            .count();
        let piece = text(if marks > 0 {
            &cells[..cells.len() - marks]
        } else {
            grid.cells(row, start..area.right)
        });
        let index = row - body.start;
        match lines.last_mut().filter(|_| continued) {
            Some(line) => {
                line.text += &piece;
                line.rows.end = index + 1;
            }
            None => lines.push(JoinedLine {
                text: piece,
                rows: index..index + 1,
            }),
        }
        continued = marks > 0;
    }
    lines
}

fn highlights(cells: &[Cell], row: usize, plain: Color) -> Vec<Highlight> {
    let look = |cell: &Cell| (cell.style.inverse, cell.style.background);
    let (mut found, mut columns) = (Vec::new(), 0..0);
    for run in cells.chunk_by(|a, b| look(a) == look(b)) {
        columns = columns.end..columns.end + run.len();
        let style = match look(&run[0]) {
            (true, _) => "inverse".to_owned(),
            (false, color) => match color.hex().filter(|_| color != plain) {
                Some(hex) => format!("background {hex}"),
                None => continue,
            },
        };
        let whole = text(run);
        let trimmed = whole.trim_end_matches(' ');
        // Blanks are the point of some highlights, but not where they only fill the row.
        let text = if trimmed.is_empty() && columns.end < cells.len() {
            &whole
        } else {
            trimmed
        };
        found.push(Highlight {
            row,
            text: text.to_owned(),
            style,
            columns: columns.clone(),
        });
    }
    found
}
