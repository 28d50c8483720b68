//! What a person sees: the terminal's cells, cut into windows by the child's layout.

mod diff;
mod grid;
mod layout;
mod line;
mod pane;
mod search;
mod size;
mod snapshot;
mod transcript;

pub use diff::{Narrator, diff};
pub use grid::{Grid, Picture, Span, Style};
pub use layout::Layout;
pub use line::Line;
pub use size::Size;
pub use snapshot::Snapshot;
pub use transcript::{Change, Transcript};

use crate::secrets::Secrets;
use pane::Pane;

/// The child's screen at one moment.
#[derive(Debug, Default)]
pub struct Screen {
    pub snapshot: Snapshot,
    pub picture: Picture,
    /// The windows in order, and then the minibuffer.
    panes: Vec<Pane>,
    tab_bar_row: Option<usize>,
}

impl Screen {
    /// Cuts `grid` into the windows of `layout`, with stars in place of any key.
    pub fn new(mut grid: Grid, layout: &Layout, secrets: &Secrets) -> Self {
        let areas = || layout.windows.iter().chain([&layout.minibuffer]);
        for area in areas() {
            grid.hide(
                secrets,
                area.top..area.bottom,
                area.text_left..area.text_right,
            );
        }
        grid.hide_everywhere(secrets);
        let panes: Vec<Pane> = areas()
            .map(|area| Pane::read(&grid, area, layout.background()))
            .collect();
        Self {
            snapshot: Snapshot::new(&grid, layout, &panes),
            picture: grid.picture(),
            panes,
            tab_bar_row: layout.tab_bar,
        }
    }
}

#[cfg(test)]
pub mod tests;
