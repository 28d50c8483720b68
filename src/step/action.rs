//! What a model, a recording or a person does to the child.

use super::invalid::{InvalidAction, LONGEST_SKIP, LONGEST_WAIT};
use super::{Check, DisplayKind, Evidence};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// One thing to do in the child. Its fields are named as the arguments of its tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "tool", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Action {
    SendKeys {
        keys: String,
        /// The seconds after which `C-g` is pressed, if Emacs is still busy.
        quit_after: Option<f64>,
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
        #[serde(flatten)]
        place: MouseTarget,
        button: Option<u64>,
        count: Option<u64>,
    },
    Mouse {
        action: Gesture,
        #[serde(flatten)]
        place: MouseTarget,
        button: Option<u64>,
    },
    Resize {
        width: u64,
        height: u64,
    },
    RestartEmacs {},
    Paste {
        text: String,
    },
    /// Gives the focus to `frame`, or with `away` to another application.
    Focus {
        frame: Option<usize>,
        away: Option<bool>,
    },
    /// Runs `emacsclient`. Without `display`, the frame is of the kind that the spec names.
    OpenFrame {
        display: Option<DisplayKind>,
    },
    SkipTime {
        seconds: f64,
    },
    #[serde(skip)]
    Check(Check),
}

/// Where the mouse is to go: to `text`, or else to a row and a column of a window's body.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct MouseTarget {
    pub text: Option<String>,
    pub row: Option<usize>,
    pub column: Option<usize>,
    pub window: Option<usize>,
}

/// One part of what a person does with the mouse.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gesture {
    Press,
    Move,
    Release,
    WheelUp,
    WheelDown,
}

impl MouseTarget {
    /// Whether it names a place, which a window alone does not.
    pub fn is_given(&self) -> bool {
        self.text.is_some() || (self.row.is_some() && self.column.is_some())
    }
}

impl Action {
    /// Pressing `keys`, which are in `kbd` notation.
    pub fn keys(keys: impl Into<String>) -> Self {
        Self::SendKeys {
            keys: keys.into(),
            quit_after: None,
        }
    }

    /// The action that `tool` stands for with exactly these arguments. Nothing is converted.
    pub fn from_parts(
        tool: &str,
        mut arguments: Map<String, Value>,
    ) -> Result<Self, InvalidAction> {
        let action = if tool == "check" {
            Self::Check(Check::from_arguments(arguments)?)
        } else {
            arguments.insert("tool".into(), tool.into());
            serde_json::from_value(arguments.into())
                .map_err(|error| InvalidAction::Malformed(error.to_string()))?
        };
        action.validate()?;
        Ok(action)
    }

    fn validate(&self) -> Result<(), InvalidAction> {
        let is_beyond_three =
            |number: &Option<u64>| number.is_some_and(|number| !(1..=3).contains(&number));
        match self {
            Self::Sleep { seconds }
            | Self::Check(Check {
                timeout: Some(seconds),
                ..
            }) if !(0.0..=LONGEST_WAIT).contains(seconds) => Err(InvalidAction::ImpossibleWait),
            Self::SendKeys { keys, .. } if keys.trim().is_empty() => Err(InvalidAction::NoKeys),
            Self::SendKeys {
                quit_after: Some(seconds),
                ..
            } if !(*seconds > 0.0 && *seconds <= LONGEST_WAIT) => {
                Err(InvalidAction::ImpossibleLimit("quit_after"))
            }
            Self::SkipTime { seconds } if !(*seconds > 0.0 && *seconds <= LONGEST_SKIP) => {
                Err(InvalidAction::ImpossibleSkip)
            }
            Self::Paste { text } if text.is_empty() => Err(InvalidAction::NothingToPaste),
            Self::Focus { frame, away } if frame.is_some() == (*away == Some(true)) => {
                Err(InvalidAction::NoFocus)
            }
            Self::Click { place, .. }
            | Self::Mouse {
                action: Gesture::Press | Gesture::Move,
                place,
                ..
            } if !place.is_given() => Err(InvalidAction::NoPlace),
            Self::Click { button, .. } | Self::Mouse { button, .. } if is_beyond_three(button) => {
                Err(InvalidAction::NoSuchButton)
            }
            Self::Click { count, .. } if is_beyond_three(count) => Err(InvalidAction::NoSuchButton),
            _ => Ok(()),
        }
    }

    /// Whether this does something in Emacs, as a check or a wait does not.
    pub fn is_input(&self) -> bool {
        !matches!(self, Self::Check(_) | Self::Sleep { .. })
    }

    /// Whether this is a check with the evidence `survives`.
    pub fn asks_survival(&self) -> bool {
        matches!(self, Self::Check(check) if check.evidence.contains(&Evidence::Survives))
    }

    /// Whether this is a check with the evidence `exits`.
    pub fn asks_exit(&self) -> bool {
        matches!(self, Self::Check(check) if check.evidence.contains(&Evidence::Exits))
    }

    /// Whether this evaluates Lisp of its own.
    pub fn runs_lisp(&self) -> bool {
        match self {
            Self::EvalElisp { .. } => true,
            Self::Check(check) => check.elisp().is_some(),
            _ => false,
        }
    }

    /// This and `next` as one, if both type text, or if this `is_prefix` of the keys of `next`.
    pub fn joined(&self, next: &Self, is_prefix: bool) -> Option<Self> {
        match (self, next) {
            (Self::TypeText { text }, Self::TypeText { text: more }) => Some(Self::TypeText {
                text: format!("{text}{more}"),
            }),
            (
                Self::SendKeys {
                    keys,
                    quit_after: None,
                },
                Self::SendKeys {
                    keys: more,
                    quit_after,
                },
            ) if is_prefix => Some(Self::SendKeys {
                quit_after: *quit_after,
                keys: format!("{keys} {more}"),
            }),
            _ => None,
        }
    }

    /// The tool's name and the arguments that were given.
    pub fn parts(&self) -> (String, Map<String, Value>) {
        if let Self::Check(check) = self {
            return ("check".to_owned(), check.arguments());
        }
        let Value::Object(mut arguments) = json!(self) else {
            unreachable!("a tagged enum is a JSON object")
        };
        let Some(Value::String(tool)) = arguments.shift_remove("tool") else {
            unreachable!("the tag is a string")
        };
        arguments.retain(|_, value| !value.is_null());
        (tool, arguments)
    }

    /// The action on one line, without the rows of a check.
    pub fn short_title(&self) -> String {
        match self {
            Self::Check(check) if check.rows().is_some() => {
                format!("check {}", json!(check.expectation))
            }
            _ => self.title(),
        }
    }

    /// The action on one line.
    pub fn title(&self) -> String {
        let (tool, arguments) = self.parts();
        let mut words = vec![tool];
        for (name, value) in &arguments {
            let is_plain = name == "expectation" || name == "action";
            let needs_name = (arguments.len() > 1 || value.is_boolean()) && !is_plain;
            words.push(if needs_name {
                format!("{name}={value}")
            } else {
                value.to_string()
            });
        }
        words.join(" ")
    }
}
