//! The screen as lines of plain text, for recordings and for comparing two runs.

use super::Screen;
use super::pane::Pane;
use crate::text::{printable, quoted};
use once_cell::sync::Lazy;
use regex_lite::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Transcript(pub Vec<String>);

/// A line that one transcript has and the other lacks, with its index in the one that has it.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Removed(usize, String),
    Added(usize, String),
}

impl Transcript {
    /// Rewrites the text that came from the screen, and leaves the labels.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        let line = |line: &String| {
            let label = match line.split_once(' ') {
                Some(("|" | "window", text)) => line.len() - text.len(),
                Some(("cursor:", _)) => line.len(),
                _ => line.find(": ").map_or(line.len(), |colon| colon + 2),
            };
            format!("{}{}", &line[..label], change(&line[label..]))
        };
        Self(self.0.iter().map(line).collect())
    }

    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        for operation in capture_diff_slices(Algorithm::Myers, &self.0, &new.0) {
            let (tag, removed, added) = operation.as_tag_tuple();
            if tag != DiffTag::Equal {
                changes.extend(removed.map(|index| Change::Removed(index, self.0[index].clone())));
                changes.extend(added.map(|index| Change::Added(index, new.0[index].clone())));
            }
        }
        changes
    }

    /// This transcript after `changes`, if they belong to it.
    pub fn apply(&self, changes: &[Change]) -> Option<Self> {
        let mut old: Vec<Option<&String>> = self.0.iter().map(Some).collect();
        for change in changes {
            if let Change::Removed(index, line) = change {
                old.get_mut(*index)?.take().filter(|was| *was == line)?;
            }
        }
        let mut new: Vec<String> = old.into_iter().flatten().cloned().collect();
        for change in changes {
            if let Change::Added(index, line) = change {
                (*index <= new.len()).then(|| new.insert(*index, line.clone()))?;
            }
        }
        Some(Self(new))
    }
}

impl Change {
    /// The line with a `-` or a `+` before it.
    pub fn signed(&self) -> String {
        match self {
            Self::Removed(_, line) => format!("- {line}"),
            Self::Added(_, line) => format!("+ {line}"),
        }
    }
}

/// The start of the standard mode line, with its modified flags as the group.
static MODE_LINE_START: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"^-\S{1,4}:([-*%]{2})-\s*-?F\d+\s+").expect("the pattern is valid"));

/// A mode line without the coding system, the frame's name and the padding, which depend on the version of Emacs.
fn steady(mode_line: &str) -> String {
    MODE_LINE_START
        .replace(mode_line, "$1 ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Screen {
    pub fn transcript(&self) -> Transcript {
        let snapshot = &self.snapshot;
        let mut lines: Vec<String> = snapshot
            .tab_bar
            .iter()
            .map(|bar| format!("tab bar: {bar}"))
            .collect();
        for (number, pane) in self.panes.iter().enumerate() {
            let selected = number == snapshot.selected_window.number;
            let title = match snapshot.windows.get(number) {
                Some(window) => format!("window {}", quoted(&window.buffer)),
                None if snapshot.minibuffer.active => "minibuffer".to_owned(),
                None => "echo area".to_owned(),
            };
            lines.push(if selected {
                format!("{title}, selected")
            } else {
                title
            });
            lines.extend(pane.transcript(selected));
        }
        lines.extend(
            snapshot
                .pending_keys
                .iter()
                .map(|keys| format!("pending keys: {keys}")),
        );
        Transcript(
            lines
                .iter()
                .map(|line| printable(line).trim_end().to_owned())
                .collect(),
        )
    }
}

impl Pane {
    fn transcript(&self, selected: bool) -> Vec<String> {
        let mut lines = Vec::new();
        lines.extend(self.tab_line.iter().map(|line| format!("tab line: {line}")));
        lines.extend(
            self.header_line
                .iter()
                .map(|line| format!("header line: {line}")),
        );
        lines.extend(self.joined().lines().map(|line| format!("| {line}")));
        lines.extend(
            self.mode_line
                .iter()
                .map(|line| format!("mode line: {}", steady(line))),
        );
        lines.extend(
            self.highlights
                .iter()
                .map(|run| format!("highlight, {}: {}", run.style, run.text)),
        );
        lines.extend(
            self.cursor
                .filter(|_| selected)
                .map(|at| format!("cursor: row {}, column {}", at.row, at.column)),
        );
        lines
    }
}
