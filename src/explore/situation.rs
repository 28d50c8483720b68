//! What the child tells after each action, as its driver's listener hears it.

use crate::child::SetUpPart;
use crate::driver::Listener;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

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

/// Keeps what one of the probe's libraries has told, until it is taken.
#[derive(Default)]
pub struct NewsBox(Mutex<Vec<Value>>);

impl NewsBox {
    /// The news since the last call. A package that is wrong may garble some, which is dropped.
    pub fn take<T: DeserializeOwned>(&self) -> Vec<T> {
        let news = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        news.into_iter()
            .filter_map(|item| serde_json::from_value(item).ok())
            .collect()
    }
}

impl Listener for NewsBox {
    fn observed(&self, news: Value, _: Duration) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(news);
    }

    fn should_keep_waiting(&self, _: Duration, _: Duration) -> bool {
        true
    }

    fn wait_ended(&self, _: Duration, _: bool) {}
}

/// The part of a set-up that calls `function` of the probe's library for exploring.
pub fn probe_call(function: &'static str, argument: Value) -> Option<SetUpPart> {
    let library = "probe/llm-test-probe-explore";
    Some(SetUpPart::Call {
        library,
        function,
        argument,
    })
}
