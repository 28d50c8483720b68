//! Writes a script afresh.

use super::scalar::{in_quotes, on_one_line, value};
use crate::recording::heading::FORMAT;
use crate::recording::steps::{Recording, ScriptStep};
use crate::step::{Action, Status};
use crate::tools::step_tools;
use serde_json::Value;

/// What stands before the keys of a step, but for its first.
const KEY_INDENTATION: &str = "    ";

/// The lines that `action` takes in a script.
pub fn step_text(action: &Action) -> String {
    ScriptStep::of(action.clone()).text()
}

impl Recording {
    /// The lines of the script up to its first step.
    pub(super) fn heading_text(&self) -> String {
        let mut text = format!("format: {FORMAT}\n");
        let prose = [
            ("setup", &self.heading.setup),
            ("description", &self.heading.description),
        ];
        for (key, words) in prose {
            if let Some(words) = words.as_ref().filter(|words| !words.is_empty()) {
                text += &format!("{key}{}", value(words, ""));
            }
        }
        text + &texts("lisp_errors", &self.start_errors, "") + "steps:\n"
    }

    pub(super) fn verdict_text(&self) -> String {
        format!(
            "verdict: {}\n",
            if self.passed { "passed" } else { "failed" }
        )
    }

    /// The whole script.
    pub fn script_text(&self) -> String {
        let steps: String = self.steps.iter().map(ScriptStep::text).collect();
        self.heading_text() + &steps + &self.verdict_text()
    }
}

impl ScriptStep {
    pub(super) fn text(&self) -> String {
        let (name, mut arguments) = self.action.parts();
        let tool = step_tools().into_iter().find(|tool| tool.name == name);
        let main = tool.and_then(|tool| arguments.shift_remove(tool.main_argument()?));
        let mut text = format!("  - {name}{}", argument(&main.unwrap_or_default()));
        for (name, given) in &arguments {
            text += &format!("{KEY_INDENTATION}{name}{}", argument(given));
        }
        for (key, version) in self.versions.bounds() {
            text += &format!("{KEY_INDENTATION}{key}: {version}\n");
        }
        text += &texts("wait_for", &self.wait.shown, KEY_INDENTATION);
        text += &texts("wait_until_gone", &self.wait.gone, KEY_INDENTATION);
        text += &match self.status {
            Status::Error => format!("{KEY_INDENTATION}result: error\n"),
            Status::Fails => format!("{KEY_INDENTATION}result: fails\n"),
            Status::Done | Status::Holds => String::new(),
        };
        text + &texts("lisp_errors", &self.errors, KEY_INDENTATION)
    }
}

/// The value of an argument, from the colon on.
fn argument(given: &Value) -> String {
    match given {
        Value::Null => ":\n".to_owned(),
        Value::String(text) => value(text, KEY_INDENTATION),
        Value::Array(items) => list(items.iter().filter_map(Value::as_str), KEY_INDENTATION),
        number_or_truth => format!(": {}\n", number_or_truth.to_string().trim_end_matches(".0")),
    }
}

/// The line or the lines of a key with any number of texts.
fn texts(key: &str, texts: &[String], indentation: &str) -> String {
    match texts {
        [] => String::new(),
        [only] => format!("{indentation}{key}: {}\n", on_one_line(only)),
        _ => format!(
            "{indentation}{key}{}",
            list(texts.iter().map(String::as_str), indentation)
        ),
    }
}

/// A list from the colon on. Every item has quotes, so that the columns of rows line up.
fn list<'t>(items: impl Iterator<Item = &'t str>, indentation: &str) -> String {
    let lines = items.map(|item| format!("{indentation}  - {}\n", in_quotes(item)));
    format!(":\n{}", lines.collect::<String>())
}
