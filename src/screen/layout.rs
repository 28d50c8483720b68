//! Where the windows are and what they hold, as the child reports it.

use super::style::Plain;
use serde::Deserialize;

/// The windows of a frame, and the state of its minibuffer.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Layout {
    pub windows: Vec<Area>,
    pub minibuffer: Area,
    /// An index into `windows`, or their count for the minibuffer.
    pub selected: usize,
    /// The rows of the two bars.
    pub menu_bar: Option<usize>,
    pub tab_bar: Option<usize>,
    pub plain: Plain,
    /// Whether a message covers the minibuffer.
    pub echoing: bool,
    pub pending_keys: Option<String>,
    /// Present while the minibuffer is active.
    pub prompt: Option<String>,
    pub input: String,
}

/// One window. Its body is the rows `top..bottom` and the columns `left..right`, with margins.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Area {
    pub buffer: String,
    pub mode: String,
    pub point: u64,
    pub left: usize,
    pub right: usize,
    /// The columns between the margins, after the line numbers.
    pub text_left: usize,
    pub text_right: usize,
    pub top: usize,
    pub bottom: usize,
    /// Whether some of the buffer is scrolled out of view.
    pub partial: bool,
    pub tab_line: bool,
    pub header_line: bool,
    pub mode_line: bool,
    /// The terminal row and column of point.
    pub cursor: Option<(usize, usize)>,
}

impl Layout {
    /// The windows in order, and then the minibuffer.
    pub(super) fn areas(&self) -> impl Iterator<Item = &Area> {
        self.windows.iter().chain([&self.minibuffer])
    }
}

impl Area {
    pub(super) fn header_line_row(&self) -> Option<usize> {
        self.top.checked_sub(1).filter(|_| self.header_line)
    }

    pub(super) fn tab_line_row(&self) -> Option<usize> {
        let rows_above = 1 + usize::from(self.header_line);
        self.top.checked_sub(rows_above).filter(|_| self.tab_line)
    }
}
