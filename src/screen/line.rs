//! One line of a transcript, and its spelling in a recording.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use thiserror::Error;

/// A line of a [`super::Transcript`]. Masks change its text, and never its kind.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub kind: LineKind,
    /// What came from the screen. It is empty for the kinds that have no text.
    pub text: Arc<str>,
}

/// The part of the screen that a [`Line`] tells of.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LineKind {
    TabBar,
    /// The text is the buffer's name in quotes, and then `, selected` if the window is.
    Window,
    Minibuffer {
        selected: bool,
    },
    EchoArea {
        selected: bool,
    },
    TabLine,
    HeaderLine,
    /// A line of a window's body.
    Body,
    /// The preceding line wraps over this many rows.
    Wrap {
        rows: usize,
    },
    /// A run of text in the preceding line or bar that is not plain.
    Style {
        style: String,
    },
    /// The text describes how a theme has changed the face `default`.
    PlainStyle,
    FringeMark,
    /// The window whose title precedes this line is in a child frame or a tooltip.
    Floating {
        row: i32,
        column: i32,
    },
    ModeLine,
    Highlight {
        style: String,
    },
    Cursor {
        row: usize,
        column: usize,
    },
    /// The text is the cursor's shape, which is not a box.
    CursorShape,
    PendingKeys,
    /// The text tells of one of several frames.
    Frame,
}

/// The kinds that are always spelled the same.
const FIXED_KINDS: [LineKind; 15] = [
    LineKind::TabBar,
    LineKind::Window,
    LineKind::Minibuffer { selected: true },
    LineKind::Minibuffer { selected: false },
    LineKind::EchoArea { selected: true },
    LineKind::EchoArea { selected: false },
    LineKind::TabLine,
    LineKind::HeaderLine,
    LineKind::Body,
    LineKind::FringeMark,
    LineKind::PlainStyle,
    LineKind::ModeLine,
    LineKind::CursorShape,
    LineKind::PendingKeys,
    LineKind::Frame,
];

/// Text that is no line of a transcript.
#[derive(Debug, PartialEq, Error)]
#[error("this is no line of a screen")]
pub struct UnknownLine;

impl LineKind {
    /// The words that a line of this kind starts with.
    fn label(&self) -> String {
        match self {
            Self::TabBar => "tab bar:".into(),
            Self::Window => "window".into(),
            Self::Minibuffer { selected: true } => "minibuffer, selected".into(),
            Self::Minibuffer { selected: false } => "minibuffer".into(),
            Self::EchoArea { selected: true } => "echo area, selected".into(),
            Self::EchoArea { selected: false } => "echo area".into(),
            Self::TabLine => "tab line:".into(),
            Self::HeaderLine => "header line:".into(),
            Self::Body => "|".into(),
            Self::Wrap { rows } => format!("wraps over {rows} rows"),
            Self::Style { style } => format!("style, {style}:"),
            Self::PlainStyle => "plain style:".into(),
            Self::FringeMark => "mark:".into(),
            Self::Floating { row, column } => format!("floating: row {row}, column {column}"),
            Self::ModeLine => "mode line:".into(),
            Self::Highlight { style } => format!("highlight, {style}:"),
            Self::Cursor { row, column } => format!("cursor: row {row}, column {column}"),
            Self::CursorShape => "cursor shape:".into(),
            Self::Frame => "frame".into(),
            Self::PendingKeys => "pending keys:".into(),
        }
    }

    /// The kind of `line`, if its label holds values.
    fn with_values(line: &str) -> Option<Self> {
        if let Some(rest) = line.strip_prefix("highlight, ") {
            let (style, _) = rest.split_once(':')?;
            return Some(Self::Highlight {
                style: style.into(),
            });
        }
        if let Some(rest) = line.strip_prefix("style, ") {
            let (style, _) = rest.split_once(':')?;
            return Some(Self::Style {
                style: style.into(),
            });
        }
        if let Some(rest) = line.strip_prefix("wraps over ") {
            let rows = rest.strip_suffix(" rows")?.parse().ok()?;
            return Some(Self::Wrap { rows });
        }
        if let Some(rest) = line.strip_prefix("floating: row ") {
            let (row, column) = rest.split_once(", column ")?;
            return Some(Self::Floating {
                row: row.parse().ok()?,
                column: column.parse().ok()?,
            });
        }
        let (row, column) = line.strip_prefix("cursor: row ")?.split_once(", column ")?;
        Some(Self::Cursor {
            row: row.parse().ok()?,
            column: column.parse().ok()?,
        })
    }
}

impl Line {
    /// Whether this is text that a user reads, rather than a fact about the screen.
    pub fn is_text(&self) -> bool {
        use LineKind::{Body, HeaderLine, ModeLine, TabBar, TabLine};
        matches!(self.kind, Body | HeaderLine | ModeLine | TabBar | TabLine)
    }

    /// A line whose text has no control characters and no spaces at its end.
    pub fn new(kind: LineKind, text: &str) -> Self {
        let text = crate::text::printable(text).trim_end().to_owned();
        Self {
            kind,
            text: text.into(),
        }
    }

    /// Whether this line and `other` both hold numbers, and are the same apart from those numbers.
    pub fn is_alike(&self, other: &Self) -> bool {
        let words = |line: &Self| -> Vec<String> {
            let parts = line.text.split(|c: char| c.is_ascii_digit() || c == ' ');
            parts
                .filter(|part| !part.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let has_digit = |line: &Self| line.text.contains(|c: char| c.is_ascii_digit());
        self.kind == other.kind
            && has_digit(self)
            && has_digit(other)
            && words(self) == words(other)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let space = if self.text.is_empty() { "" } else { " " };
        write!(formatter, "{}{space}{}", self.kind.label(), self.text)
    }
}

impl FromStr for Line {
    type Err = UnknownLine;

    fn from_str(line: &str) -> Result<Self, UnknownLine> {
        let read_as = |kind: LineKind| {
            let text = match line.strip_prefix(&kind.label())? {
                "" => "",
                rest => rest.strip_prefix(' ')?,
            };
            Some(Self {
                kind,
                text: text.into(),
            })
        };
        let mut kinds = FIXED_KINDS.into_iter().chain(LineKind::with_values(line));
        kinds.find_map(read_as).ok_or(UnknownLine)
    }
}
