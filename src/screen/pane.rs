//! The text of one window, read from the cells.

use super::grid::{Cell, Grid, RowPixels, text};
use super::layout::{Area, FringeMark};
use super::style::Color;
use super::styled_text::StyledText;
use serde::Serialize;
use std::ops::Range;
use std::sync::Arc;

/// A place in a window's body, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct BodyPosition {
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
    /// The line's text, with the blanks up to the window's edge.
    pub content: Arc<StyledText>,
    pub rows: Range<usize>,
}

/// What one window shows.
#[derive(Debug, Default, Clone)]
pub struct Pane {
    /// Whether this holds the lines of a file, and is no window.
    pub is_file: bool,
    pub area: Area,
    /// The pixel positions of the cells in each row of the window's grid. Empty for a terminal.
    pub pixels: Vec<RowPixels>,
    /// Every row of the body, with the blanks up to the window's edge.
    pub rows: Vec<Arc<StyledText>>,
    pub lines: Vec<JoinedLine>,
    /// The colour that is no highlight in this window.
    pub background: Color,
    pub highlights: Vec<Highlight>,
    pub cursor: Option<BodyPosition>,
    pub tab_line: Option<StyledText>,
    pub header_line: Option<StyledText>,
    pub mode_line: Option<StyledText>,
}

impl Pane {
    /// Cuts the window `area` out of `grid`.
    pub fn read(grid: &Grid, area: &Area, background: Color) -> Self {
        let body = area.top..area.bottom.min(grid.rows.len());
        let columns = area.left..area.right;
        let cells = |row: usize| grid.cells(row, columns.clone());
        let bar = |row: usize| StyledText::of(cells(row)).trimmed();
        let is_inside =
            |(row, column): &(usize, usize)| body.contains(row) && columns.contains(column);
        let cursor = [Some(grid.cursor), area.cursor]
            .into_iter()
            .flatten()
            .find(is_inside);
        let mut highlights = Vec::new();
        for row in body.clone() {
            highlights.extend(highlights_in(cells(row), row - area.top, background));
        }
        let rows = Vec::from_iter(body.clone().map(|row| Arc::new(StyledText::of(cells(row)))));
        Self {
            is_file: false,
            area: area.clone(),
            pixels: grid.pixels.clone(),
            lines: join_rows(grid, area, &rows),
            rows,
            background,
            highlights,
            cursor: cursor.map(|(row, column)| BodyPosition {
                row: row - area.top,
                column: column - area.left,
            }),
            tab_line: area.tab_line_row().map(bar),
            header_line: area.header_line_row().map(bar),
            mode_line: area.mode_line.then(|| without_filler(&bar(area.bottom))),
        }
    }

    /// A pane with a plain row for each line of a file's `text`.
    pub fn of_file(text: &str) -> Self {
        let row_of = |line: &str| {
            let mut row = StyledText::default();
            row.push(line, Default::default());
            Arc::new(row)
        };
        let rows = Vec::from_iter(text.lines().map(row_of));
        let line_of = |(index, row): (usize, &Arc<StyledText>)| JoinedLine {
            content: row.clone(),
            rows: index..index + 1,
        };
        Self {
            is_file: true,
            lines: rows.iter().enumerate().map(line_of).collect(),
            rows,
            ..Self::default()
        }
    }

    /// The text of every row, without trailing spaces.
    pub fn row_texts(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| row.text.trim_end_matches(' '))
    }

    /// The rows down to the last that shows something.
    pub fn used_rows(&self) -> Vec<Arc<str>> {
        let mut rows: Vec<Arc<str>> = self.row_texts().map(Arc::from).collect();
        while rows.pop_if(|row| row.is_empty()).is_some() {}
        rows
    }

    /// The lines down to the last that shows something.
    pub fn used_lines(&self) -> &[JoinedLine] {
        let shows_something = |line: &JoinedLine| line.content.text.contains(|c| c != ' ');
        let count = self
            .lines
            .iter()
            .rposition(shows_something)
            .map_or(0, |last| last + 1);
        &self.lines[..count]
    }

    /// The text of [`Self::used_lines`], without trailing spaces, joined by newlines.
    pub fn joined(&self) -> StyledText {
        let mut joined = StyledText::default();
        for (index, line) in self.used_lines().iter().enumerate() {
            if index > 0 {
                joined.push("\n", Default::default());
            }
            joined.append(&line.content.trimmed());
        }
        joined
    }

    /// The window's body with each wrapped line in one piece. Returns `None` unless Emacs has
    /// wrapped a line at a word, behind a prefix, or with a mark other than `\`.
    pub fn unwrapped(&self) -> Option<StyledText> {
        let wraps = &self.area.wraps;
        wraps.first()?;
        let wrap_of = |row: usize| wraps.iter().find(|wrap| wrap.row == row);
        let mut unwrapped = StyledText::default();
        for (index, row) in self.rows.iter().enumerate().take(self.used_rows().len()) {
            let text = row.text.trim_end_matches(' ');
            let start = match index.checked_sub(1).and_then(wrap_of) {
                Some(wrap) => self.start_of_continuation(text, &wrap.next),
                None => 0,
            };
            let (end, joint) = match wrap_of(index) {
                None => (text.len(), "\n"),
                Some(wrap) => {
                    let text = text.strip_suffix('\\').unwrap_or(text);
                    match text.rfind(&wrap.last) {
                        _ if wrap.last.trim().is_empty() => (text.trim_end().len(), " "),
                        Some(last) => (last + wrap.last.len(), ""),
                        None => (text.len(), ""),
                    }
                }
            };
            unwrapped.append(&row.part(start..end));
            unwrapped.push(joint, Default::default());
        }
        Some(unwrapped.part(0..unwrapped.text.trim_end().len()))
    }

    /// The byte of `row` at which its line goes on with `next`, after the gutter and any prefix.
    fn start_of_continuation(&self, row: &str, next: &str) -> usize {
        let gutter = self.area.text_left.saturating_sub(self.area.left);
        let text_start = row.char_indices().nth(gutter).map_or(0, |(at, _)| at);
        text_start + row[text_start..].find(next).unwrap_or(0)
    }

    /// Each fringe mark in words, with the text of its row.
    pub fn fringe_marks(&self) -> Vec<String> {
        let in_words = |mark: &FringeMark| {
            let row = self
                .row_texts()
                .nth(mark.row)
                .unwrap_or_default()
                .trim_start();
            let color = mark.color.hex().unwrap_or_default();
            format!(
                "{} fringe {} beside {row}, in {color}",
                mark.side, mark.bitmap
            )
        };
        self.area.fringe_marks.iter().map(in_words).collect()
    }

    /// The fringe marks that `query` speaks of, each with its words. `query` is a text or a
    /// pattern. Other text must not find the words that describe a mark, such as "left" or "in".
    pub fn fringe_marks_meant_by(
        &self,
        query: &str,
    ) -> impl Iterator<Item = (&FringeMark, String)> {
        let is_meant = move |(mark, _): &(&FringeMark, String)| {
            let telling_words = ["fringe", "beside ", &mark.bitmap];
            telling_words.iter().any(|word| query.contains(word))
        };
        let marks = self.area.fringe_marks.iter().zip(self.fringe_marks());
        marks.filter(is_meant)
    }

    /// The bars that the window has, each with its name in a snapshot.
    pub fn bars(&self) -> impl Iterator<Item = (&'static str, &StyledText)> {
        let bars = [
            ("tab-line", &self.tab_line),
            ("header-line", &self.header_line),
            ("mode-line", &self.mode_line),
        ];
        bars.into_iter()
            .filter_map(|(name, bar)| Some((name, bar.as_ref()?)))
    }
}

/// A mode line without the dashes that fill it up.
fn without_filler(line: &StyledText) -> StyledText {
    let text = line
        .text
        .trim_end_matches('-')
        .strip_suffix(' ')
        .unwrap_or(&line.text);
    line.part(0..text.trim_end().len())
}

/// The lines of the window `area`, whose body has `rows`.
fn join_rows(grid: &Grid, area: &Area, rows: &[Arc<StyledText>]) -> Vec<JoinedLine> {
    let mut lines: Vec<JoinedLine> = Vec::new();
    let mut is_continuation = false;
    for (index, whole_row) in rows.iter().enumerate() {
        let row = area.top + index;
        let start = if is_continuation {
            area.text_left
        } else {
            area.left
        };
        let text_cells = grid.cells(row, start..area.text_right);
        let marks = count_wrap_marks(
            text_cells,
            grid.cells(row + 1, area.text_left..area.text_right),
        );
        let content = match marks {
            0 if start == area.left => whole_row.clone(),
            0 => StyledText::of(grid.cells(row, start..area.right)).into(),
            _ => StyledText::of(&text_cells[..text_cells.len() - marks]).into(),
        };
        match lines.last_mut().filter(|_| is_continuation) {
            Some(line) => {
                Arc::make_mut(&mut line.content).append(&content);
                line.rows.end = index + 1;
            }
            None => lines.push(JoinedLine {
                content,
                rows: index..index + 1,
            }),
        }
        is_continuation = marks > 0;
    }
    lines
}

/// How many `\` end `row`. A wide character that did not fit, and starts `next_row`, leaves two.
fn count_wrap_marks(row: &[Cell], next_row: &[Cell]) -> usize {
    let most = if next_row.get(1).is_some_and(Cell::is_second_half) {
        2
    } else {
        1
    };
    row.iter()
        .rev()
        .take(most)
        .take_while(|cell| cell.is('\\'))
        .count()
}

fn highlights_in(cells: &[Cell], row: usize, plain_background: Color) -> Vec<Highlight> {
    let ground = |cell: &Cell| (cell.style.inverse, cell.style.background);
    let mut found = Vec::new();
    let mut columns = 0..0;
    for run in cells.chunk_by(|a, b| ground(a) == ground(b)) {
        columns = columns.end..columns.end + run.len();
        let style = match ground(&run[0]) {
            (true, _) => "inverse".to_owned(),
            (false, color) => match color.hex() {
                Some(hex) if color != plain_background => format!("background {hex}"),
                _ => continue,
            },
        };
        let whole = text(run);
        let trimmed = whole.trim_end_matches(' ');
        // Blanks are the point of some highlights, but not where they only fill the row.
        let keeps_blanks = trimmed.is_empty() && columns.end < cells.len();
        let text = if keeps_blanks { &whole } else { trimmed }.to_owned();
        found.push(Highlight {
            row,
            text,
            style,
            columns: columns.clone(),
        });
    }
    found
}
