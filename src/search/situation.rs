//! What the child tells after each action, as its driver's listener hears it.

use serde::Deserialize;
use std::collections::HashSet;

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
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Offers {
    /// Keys in `kbd` notation, each with the name of its command. An anonymous one's is empty.
    pub keys: Vec<(String, String)>,
    pub commands: Vec<String>,
    /// Whether one of the package's modes is on.
    pub is_in_mode: bool,
    /// The buffer's major mode, and those that it is derived from.
    pub major_modes: Vec<String>,
}

impl Offers {
    /// Adds the keys and the commands of `other` that these lack.
    pub fn add_missing(&mut self, other: &Self) {
        if self.keys != other.keys {
            let is_missing =
                |(keys, _): &&(String, String)| self.keys.iter().all(|(own, _)| own != keys);
            self.keys.extend(Vec::from_iter(
                other.keys.iter().filter(is_missing).cloned(),
            ));
        }
        if self.commands != other.commands {
            let own = HashSet::<&String>::from_iter(&self.commands);
            let missing = other.commands.iter().filter(|name| !own.contains(name));
            self.commands.extend(Vec::from_iter(missing.cloned()));
        }
    }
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
    /// A count that grows with each change of the buffer's text.
    pub changes: u64,
    /// The text of a file's buffer. It is absent while it is the same as when it was last told.
    pub text: Option<String>,
    /// These count from 0. There is a mark only while the region is active.
    pub point: usize,
    pub mark: Option<usize>,
    pub narrowing: Option<(usize, usize)>,
    /// The counters that have run since the last situation, each with how often.
    pub reached: Vec<(usize, u64)>,
    /// Some of the prompt's candidates.
    pub candidates: Vec<String>,
    /// Absent while they are the same as in the last situation.
    pub offers: Option<Offers>,
}

impl Situation {
    pub fn has_changed_text_since(&self, earlier: &Self) -> bool {
        self.is_text && self.buffer == earlier.buffer && self.changes != earlier.changes
    }
}
