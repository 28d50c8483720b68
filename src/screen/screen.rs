//! The child's screen at one moment, and how it is read from a display's cells.

use super::cursor::CursorShape;
use super::grid::{Grid, RowPixels};
use super::layout::Layout;
use super::pane::Pane;
use super::picture::{Picture, Png};
use super::sharing::share;
use super::snapshot::Snapshot;
use super::style::Plain;
use super::styled_text::StyledText;

/// The child's screen at one moment.
#[derive(Debug, Default)]
pub struct Screen {
    pub snapshot: Snapshot,
    pub picture: Picture,
    pub cursor_shape: CursorShape,
    /// A screenshot of a graphical display, if one was asked for and no API key is on the screen.
    pub png: Option<Png>,
    /// The windows in order, and then the minibuffer.
    pub(crate) panes: Vec<Pane>,
    pub(crate) menu_bar: Option<Bar>,
    pub(crate) tab_bar: Option<Bar>,
    pub(crate) tab_bar_text_in_face: String,
    pub(crate) plain: Plain,
}

/// A row of the frame that belongs to no window.
#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) row: usize,
    pub(crate) content: StyledText,
    pub(crate) pixels: Vec<RowPixels>,
}

/// A display's cells.
#[derive(Default)]
pub struct Cells {
    /// The cells of the whole display.
    pub whole: Grid,
    /// A grid for each window and then for the minibuffer. Empty if every window's area refers to
    /// `whole`.
    pub own: Vec<Grid>,
}

impl Cells {
    fn grids(&mut self) -> impl Iterator<Item = &mut Grid> {
        std::iter::once(&mut self.whole).chain(&mut self.own)
    }

    /// Overwrites the API `keys` with stars, and returns whether any key was found.
    fn hide(&mut self, keys: &[String], layout: &Layout) -> bool {
        let mut found = false;
        for (index, area) in layout.areas().enumerate() {
            let grid = self.own.get_mut(index).unwrap_or(&mut self.whole);
            found |= grid.hide(keys, area.top..area.bottom, area.text_left..area.text_right);
        }
        for grid in self.grids() {
            found |= grid.hide_everywhere(keys);
        }
        // A key that wraps beside another window cannot be found in the whole.
        if found && self.own.iter().any(|grid| !grid.pixels.is_empty()) {
            self.whole.rows = self.own.iter().flat_map(|grid| grid.rows.clone()).collect();
        }
        found
    }
}

impl Screen {
    /// Cuts a terminal's `grid` into the windows of `layout`.
    pub fn new(mut grid: Grid, layout: &Layout, keys: &[String]) -> Self {
        let mut own = Vec::new();
        if layout.frames.len() > 1 {
            grid.hide_everywhere(keys);
            for area in layout.areas() {
                let above = layout.frames.get(area.frame + 1..).unwrap_or_default();
                let mut uncovered = grid.clone();
                uncovered.blank(|point| above.iter().any(|frame| frame.contains(point)));
                own.push(uncovered);
            }
        }
        Self::of_cells(Cells { whole: grid, own }, layout, keys, None)
    }

    /// Reads the windows of `layout` from `cells`, with stars in place of the API `keys`.
    pub fn of_cells(mut cells: Cells, layout: &Layout, keys: &[String], png: Option<Png>) -> Self {
        let shows_key = cells.hide(keys, layout);
        for grid in cells.grids() {
            grid.blank_invisible_text(&layout.plain);
        }
        Self {
            png: png.filter(|_| !shows_key),
            ..Self::read(&cells, layout)
        }
    }

    /// A file's `text`, for a check to search as it does a screen.
    pub fn of_file(text: &str) -> Self {
        Self {
            panes: vec![Pane::of_file(text)],
            ..Self::default()
        }
    }

    /// Has the rows that `earlier` has too take no memory of their own.
    pub fn share_rows_with(&mut self, earlier: &Self) {
        share(&mut self.picture.rows, &earlier.picture.rows);
        for (pane, earlier) in self.panes.iter_mut().zip(&earlier.panes) {
            share(&mut pane.rows, &earlier.rows);
            let lines = pane.lines.iter_mut().map(|line| &mut line.content);
            share(lines, earlier.lines.iter().map(|line| &line.content));
        }
        for (window, earlier) in self
            .snapshot
            .windows
            .iter_mut()
            .zip(&earlier.snapshot.windows)
        {
            share(&mut window.lines, &earlier.lines);
        }
    }

    /// The snapshot with every run of text that is not plain, as `look` gives it.
    pub fn styled_snapshot(&self) -> Snapshot {
        self.snapshot.with_styles(&self.panes, &self.plain)
    }

    fn read(cells: &Cells, layout: &Layout) -> Self {
        let grid = &cells.whole;
        let read_pane = |(index, area)| {
            Pane::read(
                cells.own.get(index).unwrap_or(grid),
                area,
                layout.background_of(area),
            )
        };
        let panes: Vec<Pane> = layout.areas().enumerate().map(read_pane).collect();
        let bar = |row| Bar {
            row,
            content: StyledText::of(grid.cells(row, 0..usize::MAX)).trimmed(),
            pixels: grid.pixels.clone(),
        };
        let tab_bar = layout.tab_bar.map(bar);
        let cursor_shape = layout.cursor_shape.unwrap_or(grid.cursor_shape);
        let tab_bar_text = tab_bar.as_ref().map(|bar| &bar.content);
        Self {
            snapshot: Snapshot::new(layout, &panes, tab_bar_text, cursor_shape),
            cursor_shape,
            picture: grid.picture(),
            png: None,
            panes,
            menu_bar: layout.menu_bar.map(bar),
            tab_bar,
            tab_bar_text_in_face: layout.tab_bar_text_in_face.clone(),
            plain: layout.plain,
        }
    }
}
