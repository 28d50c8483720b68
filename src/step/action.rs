//! What a model, a recording or a person does to the child.

use super::Check;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use thiserror::Error;

/// One thing to do in the child. Its fields are named as the arguments of its tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "tool", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Action {
    SendKeys {
        keys: String,
    },
    TypeText {
        text: String,
    },
    RunCommand {
        command: String,
    },
    EvalElisp {
        code: String,
    },
    Sleep {
        seconds: f64,
    },
    Click {
        text: Option<String>,
        row: Option<usize>,
        column: Option<usize>,
        window: Option<usize>,
    },
    Resize {
        width: u64,
        height: u64,
    },
    Check(Check),
}

/// Why a tool's name and arguments make no action.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum InvalidAction {
    /// An unknown name, or an argument that is unknown, missing or of the wrong type.
    #[error("{0}.")]
    Malformed(String),
    #[error("`keys` is empty. The space bar is SPC.")]
    NoKeys,
    #[error("click needs `text`, or `row` and `column`.")]
    NoPlace,
    #[error("A wait must be from 0 to {LONGEST_WAIT} seconds.")]
    ImpossibleWait,
    #[error("`expectation` is empty.")]
    NoExpectation,
    #[error("`in_order` needs two or more texts.")]
    NothingToOrder,
    #[error("`style` goes with `highlighted`.")]
    StrayStyle,
    #[error("A check needs evidence, such as `shows`.")]
    NoEvidence,
    #[error("Empty evidence proves nothing. Leave out the arguments that you do not use.")]
    EmptyEvidence,
}

/// No test may last longer. Models have a lower limit of their own.
const LONGEST_WAIT: f64 = 86_400.0;

impl Action {
    /// The action that `tool` stands for with exactly these arguments. Nothing is converted.
    pub fn from_parts(
        tool: &str,
        mut arguments: Map<String, Value>,
    ) -> Result<Self, InvalidAction> {
        arguments.insert("tool".into(), tool.into());
        let action: Self = serde_json::from_value(arguments.into())
            .map_err(|error| InvalidAction::Malformed(error.to_string()))?;
        action.validate()?;
        Ok(action)
    }

    fn validate(&self) -> Result<(), InvalidAction> {
        match self {
            Self::Sleep { seconds }
            | Self::Check(Check {
                timeout: Some(seconds),
                ..
            }) if !(0.0..=LONGEST_WAIT).contains(seconds) => Err(InvalidAction::ImpossibleWait),
            Self::Check(check) => check.validate(),
            Self::SendKeys { keys } if keys.trim().is_empty() => Err(InvalidAction::NoKeys),
            Self::Click {
                text: None,
                row,
                column,
                ..
            } if row.is_none() || column.is_none() => Err(InvalidAction::NoPlace),
            _ => Ok(()),
        }
    }

    /// Whether this evaluates Lisp of its own.
    pub fn runs_lisp(&self) -> bool {
        match self {
            Self::EvalElisp { .. } => true,
            Self::Check(check) => check.elisp.is_some(),
            _ => false,
        }
    }

    /// The tool's name and the arguments that were given.
    pub fn parts(&self) -> (String, Map<String, Value>) {
        let Value::Object(mut arguments) = json!(self) else {
            unreachable!("a tagged enum is a JSON object")
        };
        let Some(Value::String(tool)) = arguments.shift_remove("tool") else {
            unreachable!("the tag is a string")
        };
        arguments.retain(|_, value| !value.is_null());
        (tool, arguments)
    }

    /// The action on one line.
    pub fn title(&self) -> String {
        let (tool, arguments) = self.parts();
        let mut words = vec![tool];
        for (name, value) in &arguments {
            let needs_name = arguments.len() > 1 && name != "expectation";
            words.push(if needs_name {
                format!("{name}={value}")
            } else {
                value.to_string()
            });
        }
        words.join(" ")
    }
}
