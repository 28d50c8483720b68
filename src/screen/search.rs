//! Finds text on the screen, for checks and clicks.

use super::Screen;
use super::pane::{Highlight, Pane};
use thiserror::Error;
use unicode_width::UnicodeWidthStr;

/// Why a click or a check names no place on the screen.
#[derive(Debug, PartialEq, Error)]
pub enum NoSuchPlace {
    #[error("There is no window {0}.")]
    Window(usize),
    #[error("{0:?} is not on the screen there.")]
    Text(String),
    #[error("That window has {height} rows and {width} columns, which count from 0.")]
    Cell { height: usize, width: usize },
}

impl Pane {
    fn bars(&self) -> impl Iterator<Item = &String> {
        [&self.tab_line, &self.header_line, &self.mode_line]
            .into_iter()
            .flatten()
    }

    /// The terminal row and column of the first character of `wanted`.
    fn locate(&self, wanted: &str) -> Option<(usize, usize)> {
        let area = &self.area;
        let in_row =
            |row: usize, text: &String| Some((row, area.left + text[..text.find(wanted)?].width()));
        let in_body = self
            .rows
            .iter()
            .enumerate()
            .find_map(|(index, text)| in_row(area.top + index, text));
        let across_rows = || {
            let line = self.lines.iter().find(|line| line.text.contains(wanted))?;
            let offset = line.text[..line.text.find(wanted)?]
                .width()
                .saturating_sub(area.text_left.saturating_sub(area.left));
            let width = area.text_right.saturating_sub(area.text_left + 1).max(1);
            Some((
                area.top + line.rows.start + offset / width,
                area.text_left + offset % width,
            ))
        };
        in_body
            .or_else(across_rows)
            .or_else(|| in_row(area.header_line_row()?, self.header_line.as_ref()?))
            .or_else(|| in_row(area.tab_line_row()?, self.tab_line.as_ref()?))
            .or_else(|| in_row(area.bottom, self.mode_line.as_ref()?))
    }
}

impl Screen {
    /// This screen with nothing on it but `window`.
    pub fn only(&self, window: usize) -> Result<Self, NoSuchPlace> {
        let pane = self.pane(Some(window))?.clone();
        Ok(Self {
            panes: vec![pane],
            ..Self::default()
        })
    }

    /// Each stretch of text that reads as one: a window's body, or one of the bars.
    fn passages(&self) -> impl Iterator<Item = String> {
        let bars = self
            .panes
            .iter()
            .flat_map(Pane::bars)
            .chain(&self.snapshot.tab_bar);
        self.panes.iter().map(Pane::joined).chain(bars.cloned())
    }

    /// Whether `text` is in a window or on a bar.
    pub fn shows(&self, text: &str) -> bool {
        // The blanks after a line count too, so that a prompt matches with its final space.
        self.passages()
            .any(|passage| format!("\n{passage}\n").contains(text))
            || self
                .panes
                .iter()
                .flat_map(|pane| &pane.lines)
                .any(|line| line.text.contains(text))
    }

    /// Whether one window shows all of `texts`, each after the one before.
    pub fn shows_in_order(&self, texts: &[String]) -> bool {
        self.passages().any(|passage| {
            let after = |rest: &str, text: &String| {
                rest.split_once(text.as_str())
                    .map(|(_, rest)| rest.to_owned())
            };
            texts
                .iter()
                .try_fold(passage, |rest, text| after(&rest, text))
                .is_some()
        })
    }

    /// The highlighted texts, or those whose style holds `style`. Runs that touch count as one.
    pub fn highlighted(&self, style: Option<&str>) -> Vec<String> {
        let mut texts = Vec::new();
        for pane in &self.panes {
            let runs: Vec<_> = pane
                .highlights
                .iter()
                .filter(|run| style.is_none_or(|style| run.style.contains(style)))
                .collect();
            for touching in runs.chunk_by(|a, b| a.row == b.row && a.columns.end == b.columns.start)
            {
                let padded = |run: &&Highlight| {
                    run.text.clone()
                        + &" ".repeat(run.columns.len().saturating_sub(run.text.width()))
                };
                texts.push(touching.iter().map(padded).collect());
            }
        }
        texts
    }

    /// The line of the selected window that the cursor is on.
    pub fn cursor_line(&self) -> Option<&str> {
        let pane = self.panes.get(self.snapshot.selected_window.number)?;
        let row = pane.cursor?.row;
        pane.lines
            .iter()
            .find(|line| line.rows.contains(&row))
            .map(|line| line.text.as_str())
    }

    /// The line on the screen that comes nearest to holding `text`.
    pub fn nearest(&self, text: &str) -> Option<String> {
        let wanted: Vec<char> = text.to_lowercase().chars().take(200).collect();
        let shared = |line: &String| {
            let line = line.to_lowercase();
            let runs = (1..=3).flat_map(|length| wanted.windows(length));
            let score: usize = runs
                .filter(|run| line.contains(&String::from_iter(*run)))
                .map(<[char]>::len)
                .sum();
            (score, std::cmp::Reverse(line.len()))
        };
        let lines = self.passages().flat_map(|passage| {
            passage
                .lines()
                .map(|line| line.trim().to_owned())
                .collect::<Vec<_>>()
        });
        lines.filter(|line| !line.is_empty()).max_by_key(shared)
    }

    /// A buffer that has more text than its window shows.
    pub fn partial_buffer(&self) -> Option<&str> {
        let areas = self.panes.iter().map(|pane| &pane.area);
        areas
            .filter(|area| area.partial && area.mode_line)
            .map(|area| area.buffer.as_str())
            .next()
    }

    fn pane(&self, window: Option<usize>) -> Result<&Pane, NoSuchPlace> {
        let number = window.unwrap_or(self.snapshot.selected_window.number);
        self.panes.get(number).ok_or(NoSuchPlace::Window(number))
    }

    /// The terminal row and column of `text` in `window`, or else anywhere, the selected one first.
    pub fn locate(&self, text: &str, window: Option<usize>) -> Result<(usize, usize), NoSuchPlace> {
        let wanted = text.trim();
        let elsewhere = || {
            self.panes
                .iter()
                .find_map(|pane| pane.locate(wanted))
                .or_else(|| {
                    let bar = self.snapshot.tab_bar.as_ref()?;
                    Some((self.tab_bar_row?, bar[..bar.find(wanted)?].width()))
                })
        };
        let found = self
            .pane(window)?
            .locate(wanted)
            .or_else(|| window.map_or_else(elsewhere, |_| None));
        found
            .filter(|_| !wanted.is_empty())
            .ok_or_else(|| NoSuchPlace::Text(text.to_owned()))
    }

    /// The terminal row and column of a place in `window`.
    pub fn place(
        &self,
        row: usize,
        column: usize,
        window: Option<usize>,
    ) -> Result<(usize, usize), NoSuchPlace> {
        let pane = self.pane(window)?;
        let (height, width) = (
            pane.rows.len(),
            pane.area.right.saturating_sub(pane.area.left),
        );
        if row < height && column < width {
            Ok((pane.area.top + row, pane.area.left + column))
        } else {
            Err(NoSuchPlace::Cell { height, width })
        }
    }
}
