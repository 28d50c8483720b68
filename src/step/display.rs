//! The kinds of display that a child can have.

use serde::{Deserialize, Serialize};

/// The value of `display`, in a spec or for `open-frame`.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DisplayKind {
    #[default]
    Terminal,
    /// An X frame on a private server.
    Graphical,
}
