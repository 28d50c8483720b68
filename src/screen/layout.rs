//! Where the windows are and what they hold, as the child reports it.

use super::grid::Color;
use serde::Deserialize;

/// The windows of a frame, and the state of its minibuffer.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Layout {
    pub windows: Vec<Area>,
    pub minibuffer: Area,
    /// An index into `windows`, or their count for the minibuffer.
    pub selected: usize,
    /// The row of the tab bar.
    pub tab_bar: Option<usize>,
    /// The default face's background, as Emacs numbers a terminal's colours.
    pub background: Option<u32>,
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
    pub(super) fn background(&self) -> Color {
        match self.background.map(u32::to_be_bytes) {
            None => Color::Default,
            Some([0, 0, 0, index]) if index < 8 => Color::Indexed(index),
            Some([_, red, green, blue]) => Color::Rgb(red, green, blue),
        }
    }
}
