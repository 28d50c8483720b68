//! Where the windows are and what they hold, as the child reports it.

use super::cursor::CursorShape;
use super::grid::Point;
use super::grid::Region;
use super::style::{Color, Plain};
use serde::{Deserialize, Serialize};

/// The windows of a frame, and the state of its minibuffer.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Layout {
    /// The main frame, and then those that float above it, from the lowest up.
    pub frames: Vec<FrameBox>,
    pub windows: Vec<Area>,
    pub minibuffer: Area,
    /// The selected window, as an index into `windows`. `windows.len()` means the minibuffer.
    pub selected: usize,
    /// The row of the menu bar, if it is shown. `tab_bar` is the row of the tab bar.
    pub menu_bar: Option<usize>,
    pub tab_bar: Option<usize>,
    /// As [`Area::text_in_face`], for the tab bar.
    pub tab_bar_text_in_face: String,
    pub plain: Plain,
    /// Whether a message covers the minibuffer.
    pub echoing: bool,
    pub pending_keys: Option<String>,
    /// The minibuffer's prompt, if the minibuffer is active.
    pub prompt: Option<String>,
    pub input: String,
    /// Whether the main frame is on X.
    pub is_graphical: bool,
    /// The frames that a user can give the focus to, in the order of their numbers.
    pub user_frames: Vec<UserFrame>,
    /// The cursor's shape, unless that is for the terminal to tell.
    pub cursor_shape: Option<CursorShape>,
}

/// A frame that a user can give the focus to.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct UserFrame {
    /// Only a snapshot fills this in.
    pub number: usize,
    /// The buffer in the frame's selected window.
    pub buffer: String,
    /// `terminal` or `graphical`.
    pub display: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub focused: bool,
}

/// One window. Its body is the rows `top..bottom` and the columns `left..right`, with margins.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Area {
    pub buffer: String,
    pub mode: String,
    pub point: u64,
    /// The window's frame, as an index into [`Layout::frames`].
    pub frame: usize,
    /// The window's position, if it is not in the main frame.
    pub floating: Option<Offset>,
    /// The window's parts in pixels. On a graphical display, the rows, columns and fringe marks
    /// below are worked out from these.
    pub pixels: PixelArea,
    #[serde(skip)]
    pub fringe_marks: Vec<FringeMark>,
    pub left: usize,
    pub right: usize,
    /// The text takes the columns `text_left..text_right`: between the margins, and after the line
    /// numbers.
    pub text_left: usize,
    pub text_right: usize,
    pub top: usize,
    pub bottom: usize,
    /// Whether some of the buffer is scrolled out of view.
    pub partial: bool,
    /// The rows that wrap. The probe lists none if every such row ends in a `\`.
    pub wraps: Vec<Wrap>,
    /// If a check names a face, all the window's text to which Emacs has applied that face.
    pub text_in_face: String,
    pub tab_line: bool,
    pub header_line: bool,
    pub mode_line: bool,
    /// The terminal row and column of point.
    pub cursor: Option<(usize, usize)>,
}

/// A row that wraps, with the buffer's characters just before and just after the break.
#[derive(Debug, Clone, Deserialize)]
pub struct Wrap {
    pub row: usize,
    pub last: String,
    pub next: String,
}

/// Where a frame is on the display, in its cells or pixels.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct FrameBox {
    /// `x` and `y` are the frame's top left corner.
    pub x: i32,
    pub y: i32,
    /// The left, top, right and bottom edges of the part of the frame that its parent shows.
    edges: [i32; 4],
    /// The width and the height of a character.
    pub character: (f32, f32),
    pub font_size: f32,
    pub tab_bar_height: f32,
    /// The background colour of a floating frame. In that frame, this colour is not a highlight.
    pub background: Option<Color>,
}

impl FrameBox {
    pub fn width(&self) -> i32 {
        self.edges[2] - self.edges[0]
    }

    pub fn contains(&self, point: Point) -> bool {
        let [left, top, right, bottom] = self.edges;
        (left..right).contains(&point.x) && (top..bottom).contains(&point.y)
    }
}

/// How many characters a floating window is from the first window's corner.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Offset {
    pub row: i32,
    pub column: i32,
}

/// The parts of a graphical window, in its frame's pixels. A pair is a left and a right edge.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct PixelArea {
    pub whole: (f32, f32),
    pub text: (f32, f32),
    pub left_margin: (f32, f32),
    pub right_margin: (f32, f32),
    pub left_fringe: (f32, f32),
    pub right_fringe: (f32, f32),
    /// `top` and `bottom` are the edges of the window's body.
    pub top: f32,
    pub bottom: f32,
    /// The height of the tab line. The next two fields are heights too.
    pub tab_line: f32,
    pub header_line: f32,
    pub mode_line: f32,
    /// The number of columns that line numbers take.
    pub line_numbers: usize,
    /// The x and the y of point, for when no cursor is drawn.
    pub cursor: Option<(f32, f32)>,
}

/// A bitmap beside a row of a graphical window.
#[derive(Debug, Clone, Serialize)]
pub struct FringeMark {
    pub row: usize,
    /// `left` or `right`.
    pub side: &'static str,
    pub bitmap: String,
    pub color: Color,
    #[serde(skip)]
    pub region: Region,
}

impl Layout {
    /// The width and the height of the part of the display that holds every frame.
    pub fn extent(&self) -> (usize, usize) {
        let farthest = |side: usize| {
            let edges = self.frames.iter().map(|frame| frame.edges[side]);
            edges.max().unwrap_or(0).try_into().unwrap_or(0)
        };
        (farthest(2), farthest(3))
    }

    /// The colour behind the text of `area` that has no background of its own.
    pub(super) fn background_of(&self, area: &Area) -> Color {
        let own = self
            .frames
            .get(area.frame)
            .and_then(|frame| frame.background);
        own.unwrap_or(self.plain.style.background)
    }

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
