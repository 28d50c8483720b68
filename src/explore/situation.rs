//! What the child tells after each action, as its driver's listener hears it.

use serde::Deserialize;

/// What Emacs is reading.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputWanted {
    #[default]
    Command,
    /// One key, as for `y-or-n-p`.
    Key,
    YesOrNo,
    File,
    Text,
}

/// The package's keys and commands that apply in the current buffer.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Offers {
    /// Keys in `kbd` notation, each with the name of its command. An anonymous one's is empty.
    pub keys: Vec<(String, String)>,
    pub commands: Vec<String>,
    /// Whether one of the package's modes is on.
    pub is_in_mode: bool,
}

/// What a user could do now.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Situation {
    pub reader: InputWanted,
    /// How many prompts and recursive edits are open.
    pub depth: usize,
    pub buffer: String,
    /// Whether the buffer holds text that a user edits freely.
    pub is_text: bool,
    pub is_narrowed: bool,
    /// A count that grows with each change of the buffer's text.
    pub changes: u64,
    /// Some of the prompt's candidates.
    pub candidates: Vec<String>,
    /// Absent while they are the same as in the last situation.
    pub offers: Option<Offers>,
}
