//! Finds the place on the screen that the mouse is to go to.

use super::grid::{Point, point_of};
use super::pane::Pane;
use super::screen::{Bar, Screen};
use super::styled_text::StyledText;
use thiserror::Error;
use unicode_width::UnicodeWidthStr;

/// Why the mouse or a check names no place on the screen.
#[derive(Debug, PartialEq, Error)]
pub enum NoSuchPlace {
    #[error("There is no window {0}.")]
    Window(usize),
    #[error("{0:?} is not on the screen there.")]
    Text(String),
    #[error("That window has {height} rows and {width} columns, which count from 0.")]
    Cell { height: usize, width: usize },
}

/// The column at which `wanted` first starts in `text`.
fn column_of(wanted: &str, text: &StyledText) -> Option<usize> {
    let (before, _) = text.text.split_once(wanted)?;
    Some(before.width())
}

impl Pane {
    /// Where `wanted` starts: in the body, or else on a bar.
    fn locate(&self, wanted: &str) -> Option<Point> {
        let area = &self.area;
        let in_row = |row: usize, text: &StyledText| {
            Some(point_of(
                &self.pixels,
                row,
                area.left + column_of(wanted, text)?,
            ))
        };
        let mut body = (area.top..).zip(&self.rows);
        body.find_map(|(row, text)| in_row(row, text))
            .or_else(|| self.locate_across_rows(wanted))
            .or_else(|| in_row(area.header_line_row()?, self.header_line.as_ref()?))
            .or_else(|| in_row(area.tab_line_row()?, self.tab_line.as_ref()?))
            .or_else(|| in_row(area.bottom, self.mode_line.as_ref()?))
    }

    fn locate_across_rows(&self, wanted: &str) -> Option<Point> {
        let area = &self.area;
        let gutter = area.text_left.saturating_sub(area.left);
        let row_width = area.text_right.saturating_sub(area.text_left + 1).max(1);
        self.lines.iter().find_map(|line| {
            let offset = column_of(wanted, &line.content)?.saturating_sub(gutter);
            Some(point_of(
                &self.pixels,
                area.top + line.rows.start + offset / row_width,
                area.text_left + offset % row_width,
            ))
        })
    }
}

impl Bar {
    fn locate(&self, wanted: &str) -> Option<Point> {
        Some(point_of(
            &self.pixels,
            self.row,
            column_of(wanted, &self.content)?,
        ))
    }
}

impl Screen {
    /// The pane of `window`, or else of the selected one.
    pub(super) fn pane(&self, window: Option<usize>) -> Result<&Pane, NoSuchPlace> {
        let number = window.unwrap_or(self.snapshot.selected_window.number);
        self.panes.get(number).ok_or(NoSuchPlace::Window(number))
    }

    /// Where `text` starts in `window`. If `window` is `None`, the search tries floating windows,
    /// the selected window, the other windows, the tab bar and the menu bar, in that order.
    pub fn locate(&self, text: &str, window: Option<usize>) -> Result<Point, NoSuchPlace> {
        let wanted = text.trim();
        let floating = self
            .panes
            .iter()
            .rev()
            .filter(|pane| window.is_none() && pane.area.floating.is_some());
        let mut first_choices = floating.chain([self.pane(window)?]);
        let mut found = first_choices.find_map(|pane| pane.locate(wanted));
        if window.is_none() {
            let mut bars = self.tab_bar.iter().chain(&self.menu_bar);
            found = found
                .or_else(|| self.panes.iter().find_map(|pane| pane.locate(wanted)))
                .or_else(|| bars.find_map(|bar| bar.locate(wanted)));
        }
        found
            .filter(|_| !wanted.is_empty())
            .ok_or_else(|| NoSuchPlace::Text(text.to_owned()))
    }

    /// The point at `row` and `column` in the body of `window`, which defaults to the selected
    /// window.
    pub fn point_in_body(
        &self,
        row: usize,
        column: usize,
        window: Option<usize>,
    ) -> Result<Point, NoSuchPlace> {
        let pane = self.pane(window)?;
        let height = pane.rows.len();
        let width = pane.area.right.saturating_sub(pane.area.left);
        if row >= height || column >= width {
            return Err(NoSuchPlace::Cell { height, width });
        }
        Ok(point_of(
            &pane.pixels,
            pane.area.top + row,
            pane.area.left + column,
        ))
    }
}
