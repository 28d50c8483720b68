//! Finds the stretches of a screen that some text takes up, so that a report can mark them.

use super::Screen;
use super::grid::{Region, region_of};
use super::pane::Pane;
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// The rows of a window that are searched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rows {
    All,
    WithHighlight,
    WithCursor,
}

/// A function that returns the byte ranges of its matches in a text.
pub type TextFinder<'f> = &'f dyn Fn(&str) -> Vec<Range<usize>>;

impl Screen {
    /// The regions that `find` matches in the `rows` of `window`, or of every window if that is
    /// `None`. `find` gets the rows as drawn, each between two newlines.
    pub fn regions(&self, window: Option<usize>, rows: Rows, find: TextFinder) -> Vec<Region> {
        let selected = self.snapshot.selected_window.number;
        let only = window.or((rows == Rows::WithCursor).then_some(selected));
        let panes = self.panes.iter().enumerate();
        let searched = panes.filter(|(number, _)| only.is_none_or(|only| only == *number));
        searched
            .flat_map(|(_, pane)| pane.regions(rows, find))
            .collect()
    }

    /// The regions of the fringe marks that `text` describes, in `window` or else in any.
    pub fn fringe_regions(&self, window: Option<usize>, text: &str) -> Vec<Region> {
        let panes = self.panes.iter().enumerate();
        let searched = panes.filter(|(number, _)| window.is_none_or(|only| only == *number));
        searched
            .flat_map(|(_, pane)| pane.fringe_marks_meant_by(text))
            .filter(|(_, words)| words.contains(text))
            .map(|(mark, _)| mark.region)
            .collect()
    }
}

impl Pane {
    /// Each of `rows` with its number in the grid.
    fn numbered_rows(&self, rows: Rows) -> Vec<(usize, &str)> {
        let is_wanted = |row: usize| match rows {
            Rows::All => true,
            Rows::WithHighlight => self.highlights.iter().any(|run| run.row == row),
            Rows::WithCursor => self.cursor.is_some_and(|cursor| cursor.row == row),
        };
        let body = self
            .row_texts()
            .enumerate()
            .filter(|(row, _)| is_wanted(*row));
        let mut numbered: Vec<_> = body
            .map(|(row, text)| (self.area.top + row, text))
            .collect();
        if rows == Rows::All {
            let bars = [
                (self.area.tab_line_row(), &self.tab_line),
                (self.area.header_line_row(), &self.header_line),
                (Some(self.area.bottom), &self.mode_line),
            ];
            numbered.extend(
                bars.into_iter()
                    .filter_map(|(row, bar)| Some((row?, &*bar.as_ref()?.text))),
            );
            numbered.sort_unstable();
        }
        numbered
    }

    fn regions(&self, rows: Rows, find: TextFinder) -> Vec<Region> {
        let numbered = self.numbered_rows(rows);
        let lines = numbered.iter().map(|(_, text)| format!("\n{text}"));
        let found = find(&(lines.collect::<String>() + "\n"));
        let (mut regions, mut row_start) = (Vec::new(), 1);
        for (row, text) in numbered {
            let column =
                |offset: usize| text[..offset.saturating_sub(row_start).min(text.len())].width();
            let cell = |column| region_of(&self.pixels, row, self.area.left + column);
            for columns in found
                .iter()
                .map(|range| column(range.start)..column(range.end))
            {
                if !columns.is_empty() {
                    regions.push(Region {
                        right: cell(columns.end - 1).right,
                        ..cell(columns.start)
                    });
                }
            }
            row_start += text.len() + 1;
        }
        regions
    }
}
