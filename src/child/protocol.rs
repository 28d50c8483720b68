//! What the module asks of the probe in the child, and what the probe reports.

use crate::screen::Layout;
use crate::secrets::Secrets;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Serialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    rename_all_fields = "kebab-case"
)]
pub enum Request {
    SetUp {
        load_path_front: Vec<String>,
        load_path_back: Vec<String>,
        parts: Vec<SetUpPart>,
    },
    Keys {
        keys: Vec<Key>,
    },
    Command {
        command: String,
    },
    Click {
        row: usize,
        column: usize,
    },
    /// `limit` is the most characters of the value to print.
    Eval {
        code: String,
        limit: usize,
    },
    /// Reports without sending an event, so that idle timers go on.
    Look {
        evidence: Option<String>,
        limit: usize,
    },
}

impl Request {
    pub const LOOK: Self = Self::Look {
        evidence: None,
        limit: 0,
    };
}

/// A feature to require, or else code to evaluate. `origin` names it in an error.
#[derive(Debug, Serialize)]
pub struct SetUpPart {
    pub origin: String,
    pub feature: Option<String>,
    pub code: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    /// Characters to type as they are.
    Text(String),
    /// One word of `kbd` notation.
    Name(String),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Report {
    pub layout: Layout,
    /// Lisp errors since the last report.
    pub errors: Vec<String>,
    /// Where the child was interrupted.
    pub backtrace: Option<String>,
    /// Whether the child has subprocesses.
    pub working: bool,
    /// Whether the Lisp of the request waits for input.
    pub waiting: bool,
    pub value: Option<String>,
    pub truthy: bool,
    /// Why the Lisp of a check is no evidence.
    pub refusal: Option<String>,
    /// Why the request could not be carried out.
    pub error: Option<String>,
}

impl Report {
    /// Reads base64 of JSON whose strings may hold control characters and bytes that are not UTF-8.
    pub fn decode(payload: &[u8], secrets: &Secrets) -> Result<Self, String> {
        let bytes = BASE64_STANDARD
            .decode(payload)
            .map_err(|error| error.to_string())?;
        let mut json = String::with_capacity(bytes.len());
        for c in String::from_utf8_lossy(&bytes).chars() {
            if c < ' ' {
                json += &format!("\\u{:04x}", u32::from(c))
            } else {
                json.push(c)
            }
        }
        let mut value: Value = serde_json::from_str(&json).map_err(|error| error.to_string())?;
        secrets.hide_in_json(&mut value);
        serde_json::from_value(value).map_err(|error| error.to_string())
    }
}
