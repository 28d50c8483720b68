//! Turns what a child writes to its terminal into cells, and picks the probe's reports out of it.

use crate::{Cell, Color, CursorShape, Grid, Size, Style};
use std::num::NonZeroU16;

/// vt100 drops U+FFFD, so it is given this private character instead.
const REPLACEMENT_STAND_IN: &str = "\u{10fffd}";
/// vt100 has no strike-through, so this character of no width is added to each cell that has it.
const STRIKE_MARK: &str = "\u{e01ef}";
/// The final bytes of a probe's report, of U+FFFD and of a change of style. Input is split after
/// these bytes, so that each sequence is handled before what follows it.
const LAST_BYTES: [u8; 3] = [0x07, 0xbd, b'm'];

/// A report from the probe, still encoded, with the cells as they were when its last byte came.
pub struct RawReport {
    pub payload: Vec<u8>,
    pub grid: Grid,
}

/// Handles what vt100 does not: the probe's reports, U+FFFD and strike-through.
#[derive(Default)]
struct EscapeHandler {
    payload: Vec<u8>,
    report: Option<RawReport>,
    skipped_replacement: bool,
    strikes_through: bool,
}

impl vt100::Callbacks for EscapeHandler {
    fn unhandled_osc(&mut self, screen: &mut vt100::Screen, parameters: &[&[u8]]) {
        match parameters {
            // The probe sends a report in pieces as OSC 7770, and ends it with OSC 7771.
            [b"7770", piece] => self.payload.extend_from_slice(piece),
            [b"7771"] => {
                let payload = std::mem::take(&mut self.payload);
                self.report = Some(RawReport {
                    payload,
                    grid: copy_grid(screen),
                });
            }
            _ => {}
        }
    }

    fn unhandled_char(&mut self, _: &mut vt100::Screen, c: char) {
        self.skipped_replacement |= c == char::REPLACEMENT_CHARACTER;
    }

    fn unhandled_csi(
        &mut self,
        _: &mut vt100::Screen,
        _: Option<u8>,
        _: Option<u8>,
        parameters: &[&[u16]],
        last: char,
    ) {
        // SGR 9 turns strike-through on.
        self.strikes_through |= last == 'm' && parameters == [[9]];
    }
}

/// A terminal emulator, which holds the cells that a child has drawn.
pub struct Emulator {
    parser: vt100::Parser<EscapeHandler>,
    /// The latest bytes that were written with strike-through on.
    latest: [u8; 4],
    has_drawn: bool,
}

impl Emulator {
    pub fn new(size: Size) -> Self {
        let (rows, columns) = rows_and_columns(size);
        let parser = vt100::Parser::new_with_callbacks(rows, columns, 0, EscapeHandler::default());
        Self {
            parser,
            latest: [0; 4],
            has_drawn: false,
        }
    }

    /// Draws `bytes`, and returns the reports that end in them.
    pub fn process(&mut self, bytes: &[u8]) -> Vec<RawReport> {
        let mut reports = Vec::new();
        for piece in bytes.split_inclusive(|byte| LAST_BYTES.contains(byte)) {
            if self.parser.callbacks().strikes_through {
                piece.iter().for_each(|byte| self.strike_through(*byte));
            } else {
                self.parser.process(piece);
            }
            if std::mem::take(&mut self.parser.callbacks_mut().skipped_replacement) {
                self.parser.process(REPLACEMENT_STAND_IN.as_bytes());
            }
            let report = self.parser.callbacks_mut().report.take();
            self.has_drawn = report.is_none();
            reports.extend(report);
        }
        reports
    }

    /// Draws one `byte` while strike-through is on, and marks any cell that it writes. While a face
    /// is on, Emacs moves the cursor only by writing text. A reset ends the face.
    fn strike_through(&mut self, byte: u8) {
        let before = self.parser.screen().cursor_position();
        self.parser.process(&[byte]);
        if self.parser.screen().cursor_position() != before {
            self.parser.process(STRIKE_MARK.as_bytes());
        }
        self.latest.rotate_left(1);
        self.latest[3] = byte;
        if self.latest.ends_with(b"\x1b[m") || self.latest.ends_with(b"\x1b[0m") {
            self.parser.callbacks_mut().strikes_through = false;
        }
    }

    pub fn resize(&mut self, size: Size) {
        let (rows, columns) = rows_and_columns(size);
        self.parser.set_size(rows, columns);
    }

    /// Whether anything was written since the last report.
    pub fn has_drawn(&self) -> bool {
        self.has_drawn
    }

    /// The cells at this moment, which may be in the middle of drawing.
    pub fn grid(&self) -> Grid {
        copy_grid(self.parser.screen())
    }
}

fn rows_and_columns(size: Size) -> (NonZeroU16, NonZeroU16) {
    let count = |cells| NonZeroU16::new(cells).unwrap_or(NonZeroU16::MIN);
    (count(size.height), count(size.width))
}

fn cursor_shape(screen: &vt100::Screen) -> CursorShape {
    use vt100::CursorStyle as Style;
    match screen.cursor_style() {
        _ if screen.hide_cursor() => CursorShape::Hidden,
        Style::BlinkUnderline | Style::SteadyUnderline => CursorShape::Underline,
        Style::BlinkVerticalBar | Style::SteadyVerticalBar => CursorShape::Bar,
        Style::Default | Style::BlinkBlock | Style::SteadyBlock => CursorShape::Box,
    }
}

fn copy_grid(screen: &vt100::Screen) -> Grid {
    let (height, width) = screen.size();
    let copy_row = |row| {
        let mut cells: Vec<Cell> = Vec::with_capacity(width.get().into());
        for cell in (0..width.get()).filter_map(|column| screen.cell(row, column)) {
            cells.push(match cells.last() {
                Some(first_half) if cell.is_wide_continuation() => {
                    Cell::second_half(first_half.style)
                }
                _ => copy_cell(cell),
            });
        }
        cells
    };
    let (cursor_row, cursor_column) = screen.cursor_position();
    Grid {
        rows: (0..height.get()).map(copy_row).collect(),
        cursor: (cursor_row.into(), cursor_column.into()),
        cursor_shape: cursor_shape(screen),
        pixels: Vec::new(),
    }
}

fn copy_cell(cell: &vt100::Cell) -> Cell {
    let unmarked = cell.contents().strip_suffix(STRIKE_MARK);
    let style = Style {
        foreground: color(cell.fgcolor()),
        background: color(cell.bgcolor()),
        bold: cell.bold(),
        italic: cell.italic(),
        underline: cell.underline(),
        strike_through: unmarked.is_some(),
        inverse: cell.inverse(),
    };
    match unmarked.unwrap_or(cell.contents()) {
        REPLACEMENT_STAND_IN => Cell::new("\u{fffd}", style),
        text => Cell::new(text, style),
    }
}

fn color(color: vt100::Color) -> Color {
    match color {
        vt100::Color::Default => Color::Default,
        vt100::Color::Idx(index) => Color::Indexed(index),
        vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    }
}
