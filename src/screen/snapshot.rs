//! The screen in the shape that a model gets it.

use super::grid::{Grid, text};
use super::layout::Layout;
use super::pane::{Highlight, Pane, Position};
use serde::Serialize;

/// The whole screen, as the JSON that follows `Frame state:`.
#[derive(Debug, Default, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Snapshot {
    pub selected_window: Selected,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_bar: Option<String>,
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
pub struct Selected {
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
    pub tab_line: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_line: Option<String>,
    pub lines: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Position>,
    pub mode_line: String,
    pub highlights: Vec<Highlight>,
}

/// The minibuffer of a snapshot. Its lines are listed only while it is active.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Minibuffer {
    pub active: bool,
    pub prompt: String,
    pub input: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<Highlight>,
}

impl Snapshot {
    pub(super) fn new(grid: &Grid, layout: &Layout, panes: &[Pane]) -> Self {
        let (windows, mini) = (&panes[..layout.windows.len()], &panes[layout.windows.len()]);
        let active = layout.prompt.is_some();
        let buffer = panes
            .get(layout.selected)
            .unwrap_or(mini)
            .area
            .buffer
            .clone();
        Self {
            selected_window: Selected {
                number: layout.selected,
                buffer,
            },
            tab_bar: layout
                .tab_bar
                .map(|row| text(grid.cells(row, 0..usize::MAX)).trim_end().to_owned()),
            windows: windows
                .iter()
                .enumerate()
                .map(|(number, pane)| Window::new(number, pane))
                .collect(),
            minibuffer: Minibuffer {
                active,
                prompt: layout.prompt.clone().unwrap_or_default(),
                input: layout.input.clone(),
                lines: if active { mini.used_rows() } else { Vec::new() },
                highlights: mini.highlights.clone(),
            },
            message: if active && !layout.echoing {
                String::new()
            } else {
                mini.joined()
            },
            pending_keys: layout.pending_keys.clone(),
            errors: Vec::new(),
        }
    }
}

impl Window {
    fn new(number: usize, pane: &Pane) -> Self {
        Self {
            number,
            buffer: pane.area.buffer.clone(),
            mode: pane.area.mode.clone(),
            point: pane.area.point,
            tab_line: pane.tab_line.clone(),
            header_line: pane.header_line.clone(),
            lines: pane.used_rows(),
            cursor: pane.cursor,
            mode_line: pane.mode_line.clone().unwrap_or_default(),
            highlights: pane.highlights.clone(),
        }
    }
}
