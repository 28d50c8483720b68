//! Gives each window of a graphical display a grid of its own, since rows and characters of any
//! size fit no common one.

use super::drawing::{Bitmap, Drawing, Rect};
use super::row::{Metrics, PlacedCell, RowReader, bands};
use crate::grid::point_of;
use crate::{
    Area, Cell, Cells, FrameBox, FringeMark, Grid, Layout, PixelArea, Point, Region, RowPixels,
    Style,
};
use std::collections::HashMap;

/// The bitmaps of the fringe's wrap arrows: `CONTINUED` marks a row that wraps, and `CONTINUATION`
/// the row after it.
const CONTINUED: [u8; 8] = [0x3c, 0x3e, 0x03, 0x27, 0x3f, 0x3e, 0x3c, 0x3e];
const CONTINUATION: [u8; 8] = [0x3c, 0x7c, 0xc0, 0xe4, 0xfc, 0x7c, 0x3c, 0x7c];

/// Reads the cells of every window in `layout`, and updates each window's area to count in those
/// cells. `names` holds the child's names for the bitmaps at [`bitmap_points`].
pub fn read_windows(
    drawings: &[Drawing],
    layout: &mut Layout,
    names: &HashMap<Point, String>,
) -> Cells {
    let frames = layout.frames.clone();
    let reader = |frame: usize| {
        Some(FrameReader {
            drawing: drawings.get(frame)?,
            frame: frames.get(frame)?,
            above: &frames[frame + 1..],
            names,
        })
    };
    let Some(main) = reader(0) else {
        return Cells::default();
    };
    let mut whole = Grid::default();
    if layout.tab_bar.is_some() {
        let band = Rect {
            right: main.frame.width() as f32,
            bottom: main.frame.tab_bar_height,
            ..Rect::default()
        };
        main.add_row(&mut whole, &main.row(band), band);
    }
    let mut own = Vec::new();
    let mut areas: Vec<&mut Area> = layout
        .windows
        .iter_mut()
        .chain([&mut layout.minibuffer])
        .collect();
    for area in &mut areas {
        own.push(
            reader(area.frame)
                .map(|reader| reader.window(area))
                .unwrap_or_default(),
        );
    }
    let mut from_below: Vec<usize> = (0..areas.len()).collect();
    from_below.sort_by_key(|index| areas[*index].frame);
    for index in from_below {
        main.paste(
            &mut whole,
            &own[index],
            areas[index],
            index == layout.selected,
        );
    }
    Cells { whole, own }
}

fn is_wrap_arrow(bitmap: &Bitmap) -> bool {
    bitmap.bits == CONTINUED || bitmap.bits == CONTINUATION
}

/// The center on the display of each image and each fringe bitmap.
pub fn bitmap_points(drawings: &[Drawing], frames: &[FrameBox]) -> Vec<Point> {
    let mut points = Vec::new();
    for (drawing, frame) in drawings.iter().zip(frames) {
        let bitmaps = drawing
            .bitmaps
            .iter()
            .filter(|bitmap| !is_wrap_arrow(bitmap));
        points.extend(bitmaps.map(|bitmap| on_display(frame, bitmap.rect.center())));
    }
    points
}

fn on_display(frame: &FrameBox, (x, y): (f32, f32)) -> Point {
    Point {
        x: frame.x + x as i32,
        y: frame.y + y as i32,
    }
}

fn region_on_display(frame: &FrameBox, rect: Rect) -> Region {
    let first = on_display(frame, (rect.left, rect.top));
    let last = on_display(frame, (rect.right, rect.bottom));
    Region {
        left: first.x,
        top: first.y,
        right: last.x,
        bottom: last.y,
    }
}

struct FrameReader<'r> {
    drawing: &'r Drawing,
    frame: &'r FrameBox,
    /// The frames that may cover this one.
    above: &'r [FrameBox],
    names: &'r HashMap<Point, String>,
}

impl FrameReader<'_> {
    fn metrics(&self) -> Metrics {
        let (width, height) = self.frame.character;
        Metrics {
            width: width.max(1.0),
            height: height.max(1.0),
            size: self.frame.font_size.max(1.0),
        }
    }

    fn is_visible(&self, place: (f32, f32)) -> bool {
        let point = on_display(self.frame, place);
        self.frame.contains(point) && !self.above.iter().any(|frame| frame.contains(point))
    }

    fn reader(&self, band: Rect) -> RowReader<'_> {
        let image_text = |center| match self.names.get(&on_display(self.frame, center)) {
            Some(name) => format!("[image {name}]"),
            None => "[image]".to_owned(),
        };
        RowReader::new(self.drawing, band, self.metrics(), &image_text)
    }

    /// The cells of `band`, from one side to the other.
    fn row(&self, band: Rect) -> Vec<PlacedCell> {
        self.uncovered(self.reader(band).cells(), band)
    }

    /// The `cells` of `band`, with blanks for those that cannot be seen.
    fn uncovered(&self, mut cells: Vec<PlacedCell>, band: Rect) -> Vec<PlacedCell> {
        for placed in &mut cells {
            if !self.is_visible((placed.left.midpoint(placed.right), band.center().1)) {
                placed.cell = Cell::new("", Style::default());
            }
        }
        cells
    }

    fn add_row(&self, grid: &mut Grid, cells: &[PlacedCell], band: Rect) {
        let edges_of = |placed: &PlacedCell| {
            let (left, right) = (placed.left, placed.right);
            let region = region_on_display(
                self.frame,
                Rect {
                    left,
                    right,
                    ..band
                },
            );
            (region.left, region.right)
        };
        let Region { top, bottom, .. } = region_on_display(self.frame, band);
        grid.pixels.push(RowPixels {
            top,
            bottom,
            cells: cells.iter().map(edges_of).collect(),
        });
        grid.rows
            .push(cells.iter().map(|placed| placed.cell.clone()).collect());
    }

    /// Reads a window into a grid, and sets the rows and columns of `area` to match that grid.
    fn window(&self, area: &mut Area) -> Grid {
        let pixels = area.pixels.clone();
        let body = Rect {
            left: pixels.text.0,
            top: pixels.top,
            right: pixels.text.1,
            bottom: pixels.bottom,
        };
        let bar = |top: f32, bottom: f32| Rect {
            left: pixels.whole.0,
            top,
            right: pixels.whole.1,
            bottom,
        };
        let header_top = body.top - pixels.header_line;
        let mut grid = Grid {
            cursor: (usize::MAX, 0),
            ..Grid::default()
        };
        for band in [
            bar(header_top - pixels.tab_line, header_top),
            bar(header_top, body.top),
        ] {
            if band.height() > 0.0 {
                self.add_row(&mut grid, &self.row(band), band);
            }
        }
        area.top = grid.rows.len();
        let cursor = self.cursor(body).or(pixels.cursor);
        for (row, band) in bands(self.drawing, body, self.metrics())
            .into_iter()
            .enumerate()
        {
            let cells = self.body_row(band, &pixels);
            if let Some((x, _)) = cursor.filter(|place| band.contains(*place)) {
                let column = cells
                    .iter()
                    .position(|placed| placed.right > x)
                    .unwrap_or(0);
                grid.cursor = (grid.rows.len(), column);
            }
            area.fringe_marks
                .extend(self.fringe_marks(row, band, &pixels));
            self.add_row(&mut grid, &cells, band);
        }
        area.bottom = grid.rows.len();
        let mode_line = bar(body.bottom, body.bottom + pixels.mode_line);
        if mode_line.height() > 0.0 {
            self.add_row(&mut grid, &self.row(mode_line), mode_line);
        }
        let margin = (pixels.left_margin.1 - pixels.left_margin.0) / self.metrics().width;
        area.text_left = margin.round() as usize + pixels.line_numbers;
        area.right = grid.rows.iter().map(Vec::len).max().unwrap_or(0);
        area.text_right = area.right;
        grid
    }

    /// A point inside the character under the cursor. The probe has Emacs draw the cursor as an
    /// outline.
    fn cursor(&self, body: Rect) -> Option<(f32, f32)> {
        let outline = self
            .drawing
            .outlines
            .iter()
            .rfind(|outline| body.contains(outline.center()))?;
        Some((outline.left + 1.0, outline.center().1))
    }

    /// The cells of one row's margins and text. A row that wraps ends in a `\`, as on a terminal.
    fn body_row(&self, band: Rect, pixels: &PixelArea) -> Vec<PlacedCell> {
        let stretch = |(left, right)| Rect {
            left,
            right,
            ..band
        };
        let mut cells = self.row(stretch(pixels.left_margin));
        let text = self.reader(stretch(pixels.text));
        let fringe = stretch(pixels.right_fringe);
        let ending = |text| PlacedCell {
            cell: Cell::new(text, Style::default()),
            left: band.right,
            right: band.right + 1.0,
        };
        if self
            .bitmaps_in(fringe)
            .any(|bitmap| bitmap.bits == CONTINUED)
        {
            // The room that the next character did not fit into is no space in the text.
            cells.extend(self.uncovered(text.drawn_cells(), band));
            cells.push(ending("\\"));
            return cells;
        }
        cells.extend(self.uncovered(text.cells(), band));
        // Without a fringe Emacs draws that mark itself. With one, a last `\` is text.
        if fringe.width() > 0.0 && cells.last().is_some_and(|placed| placed.cell.is('\\')) {
            cells.push(ending(""));
        }
        cells.extend(self.row(stretch(pixels.right_margin)));
        cells
    }

    fn bitmaps_in(&self, rect: Rect) -> impl Iterator<Item = &Bitmap> {
        self.drawing
            .bitmaps
            .iter()
            .filter(move |bitmap| rect.contains(bitmap.rect.center()))
    }

    fn fringe_marks(&self, row: usize, band: Rect, pixels: &PixelArea) -> Vec<FringeMark> {
        let mut marks = Vec::new();
        for (side, (left, right)) in [("left", pixels.left_fringe), ("right", pixels.right_fringe)]
        {
            let bitmaps = self.bitmaps_in(Rect {
                left,
                right,
                ..band
            });
            let shown = bitmaps
                .filter(|bitmap| !is_wrap_arrow(bitmap) && self.is_visible(bitmap.rect.center()));
            marks.extend(shown.last().map(|bitmap| {
                let name = self
                    .names
                    .get(&on_display(self.frame, bitmap.rect.center()));
                FringeMark {
                    row,
                    side,
                    bitmap: name.map_or("unnamed", String::as_str).to_owned(),
                    color: bitmap.color,
                    region: region_on_display(
                        self.frame,
                        Rect {
                            left,
                            right,
                            ..band
                        },
                    ),
                }
            }));
        }
        marks
    }

    /// Puts a window's rows into `whole` near where they are on the display, for showing as text.
    fn paste(&self, whole: &mut Grid, own: &Grid, area: &Area, has_cursor: bool) {
        let Metrics { width, height, .. } = self.metrics();
        let columns = ((area.pixels.whole.1 - area.pixels.whole.0) / width) as usize;
        for (index, cells) in own.rows.iter().enumerate() {
            let Point { x, y } = point_of(&own.pixels, index, 0);
            let (row, column) = ((y as f32 / height) as usize, (x as f32 / width) as usize);
            whole.overwrite(row, column, &cells[..cells.len().min(columns.max(1))]);
            if has_cursor && index == own.cursor.0 {
                whole.cursor = (row, column + own.cursor.1);
            }
        }
    }
}
