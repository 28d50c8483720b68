//! The screen in the shape that a model gets it.

use super::cursor::CursorShape;
use super::layout::{FringeMark, Layout, Offset, UserFrame};
use super::pane::{BodyPosition, Highlight, Pane};
use super::style::Plain;
use super::styled_text::StyledText;
use serde::Serialize;
use std::sync::Arc;

/// The whole screen, as the JSON that follows `Frame state:`.
#[derive(Debug, Default, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Snapshot {
    /// Empty unless there are several frames.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<UserFrame>,
    pub selected_window: SelectedWindow,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_bar: Option<String>,
    /// How a theme has changed the face `default`. Only a snapshot with styles has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plain_style: Option<String>,
    pub windows: Vec<Window>,
    pub minibuffer: Minibuffer,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending_keys: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
}

/// The window that keys go to.
#[derive(Debug, Default, Clone, Serialize)]
pub struct SelectedWindow {
    /// The minibuffer's number follows those of the windows.
    pub number: usize,
    pub buffer: String,
}

/// One window of a snapshot.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Window {
    pub number: usize,
    pub buffer: String,
    pub mode: String,
    pub point: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floating: Option<Offset>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_line: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_line: Option<String>,
    pub lines: Vec<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Cursor>,
    pub mode_line: String,
    pub highlights: Vec<Highlight>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fringes: Vec<FringeMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub styles: Option<Vec<StyledRun>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bar_styles: Vec<StyledBarRun>,
}

/// A window's cursor. Only the selected window's can have a shape.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Cursor {
    pub row: usize,
    pub column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<CursorShape>,
}

impl Cursor {
    fn new(BodyPosition { row, column }: BodyPosition, shape: Option<CursorShape>) -> Self {
        Self { row, column, shape }
    }
}

/// The minibuffer of a snapshot. Its lines are listed only while it is active.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Minibuffer {
    pub active: bool,
    pub prompt: String,
    pub input: String,
    /// Present only if the cursor is here, and has a shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Cursor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Arc<str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<Highlight>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub styles: Vec<StyledRun>,
}

/// Text in a window's body that is not plain.
#[derive(Debug, Clone, Serialize)]
pub struct StyledRun {
    pub row: usize,
    pub text: String,
    pub style: String,
}

/// Text on one of a window's bars that is not plain.
#[derive(Debug, Clone, Serialize)]
pub struct StyledBarRun {
    pub bar: &'static str,
    pub text: String,
    pub style: String,
}

impl Snapshot {
    pub(super) fn new(
        layout: &Layout,
        panes: &[Pane],
        tab_bar: Option<&StyledText>,
        cursor_shape: CursorShape,
    ) -> Self {
        let (windows, minibuffer) = (&panes[..layout.windows.len()], &panes[layout.windows.len()]);
        let active = layout.prompt.is_some();
        let selected = panes.get(layout.selected).unwrap_or(minibuffer);
        let shows_message = !active || layout.echoing;
        let shape_in = |number| {
            cursor_shape
                .if_unusual()
                .filter(|_| number == layout.selected)
        };
        let window = |(number, pane)| Window::new(number, pane, shape_in(number));
        let numbered = |(number, frame): (usize, &UserFrame)| UserFrame {
            number,
            ..frame.clone()
        };
        let several_frames = layout
            .user_frames
            .iter()
            .filter(|_| layout.user_frames.len() > 1);
        Self {
            frames: several_frames.enumerate().map(numbered).collect(),
            selected_window: SelectedWindow {
                number: layout.selected,
                buffer: selected.area.buffer.clone(),
            },
            tab_bar: tab_bar.map(|bar| bar.text.clone()),
            plain_style: None,
            windows: windows.iter().enumerate().map(window).collect(),
            minibuffer: Minibuffer {
                active,
                prompt: layout.prompt.clone().unwrap_or_default(),
                input: layout.input.clone(),
                cursor: (minibuffer.cursor.zip(shape_in(windows.len())))
                    .map(|(place, shape)| Cursor::new(place, Some(shape))),
                lines: if active {
                    minibuffer.used_rows()
                } else {
                    Vec::new()
                },
                highlights: minibuffer.highlights.clone(),
                styles: Vec::new(),
            },
            message: if shows_message {
                minibuffer.joined().text
            } else {
                String::new()
            },
            pending_keys: layout.pending_keys.clone(),
            errors: Vec::new(),
        }
    }
}

impl Window {
    fn new(number: usize, pane: &Pane, shape: Option<CursorShape>) -> Self {
        let text_of = |bar: &Option<StyledText>| bar.as_ref().map(|bar| bar.text.clone());
        Self {
            number,
            buffer: pane.area.buffer.clone(),
            mode: pane.area.mode.clone(),
            point: pane.area.point,
            floating: pane.area.floating,
            fringes: pane.area.fringe_marks.clone(),
            tab_line: text_of(&pane.tab_line),
            header_line: text_of(&pane.header_line),
            lines: pane.used_rows(),
            cursor: pane.cursor.map(|place| Cursor::new(place, shape)),
            mode_line: text_of(&pane.mode_line).unwrap_or_default(),
            highlights: pane.highlights.clone(),
            styles: None,
            bar_styles: Vec::new(),
        }
    }
}

impl Snapshot {
    /// This snapshot of `panes`, with every run of text that is not `plain`.
    pub(crate) fn with_styles(&self, panes: &[Pane], plain: &Plain) -> Self {
        let mut snapshot = self.clone();
        snapshot.plain_style = plain.describe_itself();
        for (window, pane) in snapshot.windows.iter_mut().zip(panes) {
            window.styles = Some(body_styles(pane, plain));
            for (bar, content) in pane.bars() {
                let runs = content.described_runs(plain).into_iter();
                window
                    .bar_styles
                    .extend(runs.map(|(text, style)| StyledBarRun { bar, text, style }));
            }
        }
        if let Some(minibuffer) = panes.last() {
            snapshot.minibuffer.styles = body_styles(minibuffer, plain);
        }
        snapshot
    }
}

fn body_styles(pane: &Pane, plain: &Plain) -> Vec<StyledRun> {
    let mut styles = Vec::new();
    for (row, content) in pane.rows.iter().enumerate() {
        let runs = content.described_runs(plain).into_iter();
        styles.extend(runs.map(|(text, style)| StyledRun { row, text, style }));
    }
    styles
}
