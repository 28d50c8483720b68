//! The shapes that a cursor can have.

use serde::{Deserialize, Serialize};
use std::fmt;

/// How the cursor is drawn.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CursorShape {
    #[default]
    Box,
    Bar,
    Underline,
    Hollow,
    Hidden,
}

impl CursorShape {
    /// This shape unless it is the usual box, which snapshots and transcripts leave unsaid.
    pub(crate) fn if_unusual(self) -> Option<Self> {
        (self != Self::Box).then_some(self)
    }
}

impl fmt::Display for CursorShape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
