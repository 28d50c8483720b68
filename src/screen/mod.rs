//! What a person sees: a display's cells, cut into windows by the child's layout.

mod attributes;
mod diff;
mod grid;
mod layout;
mod line;
mod locate;
mod narrator;
mod pane;
mod search;
mod size;
mod snapshot;
mod style;
mod styled_text;
mod transcript;

pub use attributes::{Attributes, UnknownAttribute};
pub use diff::diff;
pub use grid::{Cell, Grid, Picture, Span};
pub use layout::Layout;
pub use line::{Line, LineKind};
pub use locate::Point;
pub use narrator::Narrator;
pub use search::View;
pub use size::Size;
pub use snapshot::Snapshot;
pub use style::{Color, Style};
pub use transcript::{Change, Detail, Transcript};

use crate::secrets::Secrets;
use pane::Pane;
use style::Plain;
use styled_text::StyledText;

/// The child's screen at one moment.
#[derive(Debug, Default)]
pub struct Screen {
    pub snapshot: Snapshot,
    pub picture: Picture,
    /// The windows in order, and then the minibuffer.
    panes: Vec<Pane>,
    menu_bar: Option<Bar>,
    tab_bar: Option<Bar>,
    plain: Plain,
    /// This screen with the text that has its background's colour, if there is any. Recordings of
    /// format 1 hold that text.
    with_invisible_text: Option<Box<Screen>>,
}

/// A row of the frame that belongs to no window.
#[derive(Debug)]
struct Bar {
    row: usize,
    content: StyledText,
}

impl Screen {
    /// Cuts `grid` into the windows of `layout`, with stars in place of any key.
    pub fn new(mut grid: Grid, layout: &Layout, secrets: &Secrets) -> Self {
        for area in layout.areas() {
            grid.hide(
                secrets,
                area.top..area.bottom,
                area.text_left..area.text_right,
            );
        }
        grid.hide_everywhere(secrets);
        if !grid.has_invisible_text(&layout.plain) {
            return Self::read(&grid, layout);
        }
        let with_invisible_text = Some(Box::new(Self::read(&grid, layout)));
        grid.blank_invisible_text(&layout.plain);
        Self {
            with_invisible_text,
            ..Self::read(&grid, layout)
        }
    }

    fn read(grid: &Grid, layout: &Layout) -> Self {
        let panes: Vec<Pane> = layout
            .areas()
            .map(|area| Pane::read(grid, area, &layout.plain))
            .collect();
        let bar = |row| Bar {
            row,
            content: StyledText::of(grid.cells(row, 0..usize::MAX)).trimmed(),
        };
        let tab_bar = layout.tab_bar.map(bar);
        Self {
            snapshot: Snapshot::new(layout, &panes, tab_bar.as_ref().map(|bar| &bar.content)),
            picture: grid.picture(),
            panes,
            menu_bar: layout.menu_bar.map(bar),
            tab_bar,
            plain: layout.plain,
            with_invisible_text: None,
        }
    }
}

#[cfg(test)]
pub mod tests;
