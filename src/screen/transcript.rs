//! The screen as lines of plain text, for recordings and for comparing two runs.

use super::Screen;
use super::edits::edits;
use super::layout::Offset;
use super::line::{Line, LineKind};
use super::pane::Pane;
use super::sharing::share;
use super::style::Plain;
use super::styled_text::StyledText;
use crate::text::quoted;
use once_cell::sync::Lazy;
use regex::Regex;
use similar::DiffTag;

/// A screen, window by window, without what depends on the version of Emacs.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Transcript(pub Vec<Line>);

/// Whether a transcript tells the styles of its text.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Plain,
    Styles,
}

/// A line that one transcript has and the other lacks, with its index in the one that has it.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Removed(usize, Line),
    Added(usize, Line),
}

impl Transcript {
    /// This transcript without the lines that belong to a level above `detail`.
    pub fn limited_to(mut self, detail: Detail) -> Self {
        self.0.retain(|line| match line.kind {
            LineKind::Style { .. } | LineKind::PlainStyle => detail >= Detail::Styles,
            _ => true,
        });
        self
    }

    /// This transcript, whose lines take no memory of their own where `earlier` has them too.
    pub fn sharing_with(mut self, earlier: &Self) -> Self {
        let texts = self.0.iter_mut().map(|line| &mut line.text);
        share(texts, earlier.0.iter().map(|line| &line.text));
        self
    }

    /// How often `line` occurs.
    pub fn count(&self, line: &Line) -> usize {
        self.0.iter().filter(|other| *other == line).count()
    }

    /// The lines to remove and to add, to turn this transcript into `new`.
    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        for operation in edits(&self.0, &new.0) {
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
        let mut kept: Vec<Option<&Line>> = self.0.iter().map(Some).collect();
        for change in changes {
            if let Change::Removed(index, line) = change {
                let removed = kept.get_mut(*index)?.take()?;
                if removed != line {
                    return None;
                }
            }
        }
        let mut lines: Vec<Line> = kept.into_iter().flatten().cloned().collect();
        for change in changes {
            if let Change::Added(index, line) = change {
                if *index > lines.len() {
                    return None;
                }
                lines.insert(*index, line.clone());
            }
        }
        Some(Self(lines))
    }
}

impl Change {
    pub fn line(&self) -> &Line {
        let (Self::Removed(_, line) | Self::Added(_, line)) = self;
        line
    }

    pub fn is_added(&self) -> bool {
        matches!(self, Self::Added(..))
    }

    /// The line with a `-` or a `+` before it.
    pub fn signed(&self) -> String {
        match self {
            Self::Removed(_, line) => format!("- {line}"),
            Self::Added(_, line) => format!("+ {line}"),
        }
    }

    /// Formats `changes` as lines that start with `-` or `+`. A moved line gets a remark, since it
    /// would otherwise look like no change.
    pub fn list(changes: &[Self]) -> Vec<String> {
        let describe = |(position, change): (usize, &Self)| {
            let is_its_removal = |other: &Self| !other.is_added() && other.line() == change.line();
            let may_have_moved = change.is_added() && !change.line().text.trim().is_empty();
            let removal = changes.iter().position(is_its_removal);
            let remark = match removal.filter(|_| may_have_moved) {
                Some(removal) if removal > position => "  (moved up)",
                Some(_) => "  (moved down)",
                None => "",
            };
            change.signed() + remark
        };
        changes.iter().enumerate().map(describe).collect()
    }
}

/// The start of the standard mode line, with its modified flags as the group.
static MODE_LINE_START: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"^-[^ ]{1,4}:@?([-*%]{2})- *-?F[0-9]+ +").expect("the pattern is valid")
});

/// A mode line without the coding system, the client's mark, the frame's name and the padding,
/// which depend on the version of Emacs and on how the frame was opened.
fn portable_mode_line(mode_line: &str) -> String {
    let shortened = MODE_LINE_START.replace(mode_line, "$1 ");
    let words: Vec<&str> = shortened.split_whitespace().collect();
    words.join(" ")
}

impl Screen {
    /// This screen as a recording with `detail` holds it, before masks.
    pub fn transcript(&self, detail: Detail) -> Transcript {
        let mut lines = Vec::new();
        if let Some(words) = self.plain.describe_itself() {
            lines.push(Line::new(LineKind::PlainStyle, &words));
        }
        if let Some(bar) = &self.tab_bar {
            lines.extend(styled_line(LineKind::TabBar, &bar.content, &self.plain));
        }
        for (number, pane) in self.panes.iter().enumerate() {
            let selected = number == self.snapshot.selected_window.number;
            lines.push(self.pane_title(number, selected));
            lines.extend(pane.transcript(selected, &self.plain));
        }
        if let Some(shape) = self.cursor_shape.if_unusual() {
            lines.push(Line::new(LineKind::CursorShape, &shape.to_string()));
        }
        for frame in &self.snapshot.frames {
            let (number, display, buffer) = (frame.number, &frame.display, quoted(&frame.buffer));
            let mark = if frame.focused { ", focused" } else { "" };
            lines.push(Line::new(
                LineKind::Frame,
                &format!("{number}, {display}, {buffer}{mark}"),
            ));
        }
        if let Some(keys) = &self.snapshot.pending_keys {
            lines.push(Line::new(LineKind::PendingKeys, keys));
        }
        Transcript(lines).limited_to(detail)
    }

    fn pane_title(&self, number: usize, selected: bool) -> Line {
        match self.snapshot.windows.get(number) {
            Some(window) => {
                let mark = if selected { ", selected" } else { "" };
                Line::new(LineKind::Window, &(quoted(&window.buffer) + mark))
            }
            None if self.snapshot.minibuffer.active => {
                Line::new(LineKind::Minibuffer { selected }, "")
            }
            None => Line::new(LineKind::EchoArea { selected }, ""),
        }
    }
}

/// The line of `kind` for `content`, and then a line for each of its runs that is not plain.
fn styled_line(kind: LineKind, content: &StyledText, plain: &Plain) -> Vec<Line> {
    let mut lines = vec![Line::new(kind, &content.text)];
    for (text, style) in content.trimmed().described_runs(plain) {
        lines.push(Line::new(LineKind::Style { style }, &text));
    }
    lines
}

impl Pane {
    fn transcript(&self, selected: bool, plain: &Plain) -> Vec<Line> {
        let mut lines = Vec::new();
        if let Some(Offset { row, column }) = self.area.floating {
            lines.push(Line::new(LineKind::Floating { row, column }, ""));
        }
        if let Some(bar) = &self.tab_line {
            lines.extend(styled_line(LineKind::TabLine, bar, plain));
        }
        if let Some(bar) = &self.header_line {
            lines.extend(styled_line(LineKind::HeaderLine, bar, plain));
        }
        for line in self.used_lines() {
            lines.extend(styled_line(LineKind::Body, &line.content, plain));
            if line.rows.len() > 1 {
                lines.push(Line::new(
                    LineKind::Wrap {
                        rows: line.rows.len(),
                    },
                    "",
                ));
            }
        }
        if let Some(bar) = &self.mode_line {
            for line in styled_line(LineKind::ModeLine, bar, plain) {
                // The start of the standard mode line is known by the space after it.
                let text = portable_mode_line(&format!("{} ", line.text)).into();
                lines.push(Line { text, ..line });
            }
        }
        for mark in self.fringe_marks() {
            lines.push(Line::new(LineKind::FringeMark, &mark));
        }
        for run in &self.highlights {
            let style = run.style.clone();
            lines.push(Line::new(LineKind::Highlight { style }, &run.text));
        }
        if let Some(cursor) = self.cursor.filter(|_| selected) {
            let (row, column) = (cursor.row, cursor.column);
            lines.push(Line::new(LineKind::Cursor { row, column }, ""));
        }
        lines
    }
}
