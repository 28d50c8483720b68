//! The kinds of display that a child can have.

use serde::Serialize;

/// The value of a spec's `display`.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DisplayKind {
    #[default]
    Terminal,
    /// An X frame on a private server.
    Graphical,
}
