//! The display as it is shown to people: as runs of coloured text, or as a PNG.

use super::style::Style;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use std::sync::Arc;

/// A run of text in one style.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    pub text: String,
    #[serde(flatten)]
    pub style: Style,
}

/// The whole display, as runs of one style.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Picture {
    pub rows: Vec<Arc<[Span]>>,
    pub cursor: (usize, usize),
}

impl Picture {
    /// The text, with each stretch of blank rows shown as one.
    pub fn plain(&self) -> String {
        let line = |row: &Arc<[Span]>| {
            let text: String = row.iter().map(|span| span.text.as_str()).collect();
            text.trim_end().to_owned()
        };
        let mut lines: Vec<String> = self.rows.iter().map(line).collect();
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines.join("\n")
    }
}

/// A picture of a graphical display.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Png(Arc<[u8]>);

impl Png {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.0)
    }

    pub fn data_url(&self) -> String {
        format!("data:image/png;base64,{}", self.base64())
    }
}
