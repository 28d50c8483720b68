//! A copy of the terminal's cells, and its compact form for showing in colour.

use crate::secrets::Secrets;
use serde::Serialize;
use std::ops::Range;

/// A colour as the terminal was told it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Color {
    #[default]
    Default,
    Indexed(u8),
    Rgb(u8, u8, u8),
}

/// xterm's first sixteen colours.
const PALETTE: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
    0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

impl Color {
    /// `#rrggbb`, unless this is the terminal's default.
    pub fn hex(self) -> Option<String> {
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        let [_, red, green, blue] = match self {
            Self::Default => return None,
            Self::Rgb(red, green, blue) => [0, red, green, blue],
            Self::Indexed(n @ 0..16) => PALETTE[usize::from(n)].to_be_bytes(),
            Self::Indexed(n @ 16..232) => [
                0,
                level((n - 16) / 36),
                level((n - 16) / 6 % 6),
                level((n - 16) % 6),
            ],
            Self::Indexed(n) => [8 + 10 * (n - 232); 4],
        };
        Some(format!("#{red:02x}{green:02x}{blue:02x}"))
    }
}

impl From<vt100::Color> for Color {
    fn from(color: vt100::Color) -> Self {
        match color {
            vt100::Color::Default => Self::Default,
            vt100::Color::Idx(index) => Self::Indexed(index),
            vt100::Color::Rgb(red, green, blue) => Self::Rgb(red, green, blue),
        }
    }
}

impl Serialize for Color {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.hex().serialize(serializer)
    }
}

/// How a cell is drawn.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Style {
    pub foreground: Color,
    pub background: Color,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub inverse: bool,
}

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
    fn copy(cell: &vt100::Cell) -> Self {
        let mut chars = cell.contents().chars();
        let first = chars.next().map(|c| {
            if c == Grid::REPLACEMENT_STAND_IN {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        });
        let first = first.or((!cell.is_wide_continuation()).then_some(' '));
        let style = Style {
            foreground: cell.fgcolor().into(),
            background: cell.bgcolor().into(),
            bold: cell.bold(),
            italic: cell.italic(),
            underline: cell.underline(),
            inverse: cell.inverse(),
        };
        Self {
            first,
            rest: chars.as_str().into(),
            style,
        }
    }

    pub fn is(&self, c: char) -> bool {
        self.first == Some(c)
    }

    pub fn is_second_half(&self) -> bool {
        self.first.is_none()
    }
}

/// The characters of `cells`.
pub fn text(cells: &[Cell]) -> String {
    cells
        .iter()
        .flat_map(|cell| cell.first.into_iter().chain(cell.rest.chars()))
        .collect()
}

/// The terminal's cells at one moment, with no knowledge of windows.
#[derive(Debug, Default, Clone)]
pub struct Grid {
    rows: Vec<Vec<Cell>>,
    /// Row and column.
    pub cursor: (usize, usize),
}

impl Grid {
    /// The emulator drops U+FFFD, so it is given this private character instead.
    pub const REPLACEMENT_STAND_IN: char = '\u{10fffd}';

    pub fn copy(screen: &vt100::Screen) -> Self {
        let (height, width) = screen.size();
        let row = |row| {
            let mut cells: Vec<Cell> = (0..width.get())
                .filter_map(|column| screen.cell(row, column))
                .map(Cell::copy)
                .collect();
            for column in 1..cells.len() {
                if cells[column].is_second_half() {
                    cells[column].style = cells[column - 1].style;
                }
            }
            cells
        };
        let (cursor_row, cursor_column) = screen.cursor_position();
        Self {
            rows: (0..height.get()).map(row).collect(),
            cursor: (cursor_row.into(), cursor_column.into()),
        }
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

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
        let bytes: String = flow
            .iter()
            .map(|cell| cell.first.filter(char::is_ascii).unwrap_or('\0'))
            .collect();
        for (start, key) in secrets
            .keys()
            .iter()
            .flat_map(|key| bytes.match_indices(key.as_str()))
        {
            flow[start..start + key.len()]
                .iter_mut()
                .for_each(|cell| cell.first = Some('*'));
        }
    }

    pub fn hide_everywhere(&mut self, secrets: &Secrets) {
        self.hide(secrets, 0..usize::MAX, 0..usize::MAX);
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

/// The whole terminal, as runs of one style.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Picture {
    pub rows: Vec<Vec<Span>>,
    pub cursor: (usize, usize),
}

impl Picture {
    /// The text, with each stretch of blank rows shown as one.
    pub fn plain(&self) -> String {
        let line = |row: &Vec<Span>| {
            row.iter()
                .map(|span| span.text.as_str())
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        let mut lines: Vec<String> = self.rows.iter().map(line).collect();
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines.join("\n")
    }
}
