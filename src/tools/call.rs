//! Reads a model's tool call leniently: numbers and strings stand in for each other, and a mistake
//! is answered with advice.

use super::schema::{Argument, ArgumentKind, LONGEST_TEXT, Tool};
use super::table::VERSION_ARGUMENTS;
use crate::step::{Action, InvalidAction, Version, VersionRange};
use crate::text::{cut, did_you_mean, quoted};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use thiserror::Error;

/// The most seconds that a model may ask to wait.
const LONGEST_WAIT: f64 = 60.0;
/// The most characters that are kept of a reason or a suggestion.
const LONGEST_PROSE: usize = 4000;
/// The most characters that are repeated of a name that does not exist.
const LONGEST_NAME: usize = 40;

/// The tools that end a test. These tools ignore unknown arguments.
const VERDICTS: [&str; 3] = ["pass-test", "fail-test", "give-up"];

/// What a model asks for.
#[derive(Debug, PartialEq)]
pub enum ParsedCall {
    Act(Action, VersionRange),
    Look,
    Screenshot,
    StartOver,
    Suggest(String),
    Pass(String),
    Fail(String),
    GiveUp(String),
}

/// A call that cannot be carried out.
#[derive(Debug, PartialEq, Error)]
#[error("{slip}{}", self.advice())]
pub struct BadCall {
    /// The name that the model called, cut short.
    pub tool: String,
    slip: ArgumentProblem,
}

/// What is wrong with the name or the arguments of a call, or of a script's step.
#[derive(Debug, PartialEq, Error)]
pub enum ArgumentProblem {
    #[error("There is no tool {name} here.{guess} The tools are {offered}.")]
    UnknownTool {
        name: String,
        guess: String,
        offered: String,
    },
    #[error("The arguments are not a valid JSON object.")]
    NoObject,
    #[error("{tool} has no argument {name} here.")]
    UnknownArgument { tool: &'static str, name: String },
    #[error("{tool} needs the argument `{name}`.")]
    MissingArgument {
        tool: &'static str,
        name: &'static str,
    },
    #[error("`{name}` must be {wanted}.")]
    WrongType {
        name: &'static str,
        wanted: &'static str,
    },
    #[error("`{name}` can hold at most {longest} characters.")]
    TooLong { name: &'static str, longest: usize },
    #[error("`{name}` can be at most {LONGEST_WAIT}.")]
    WaitTooLong { name: &'static str },
    #[error("`keys` can hold at most {LONGEST_TEXT} characters, with its repeats written out.")]
    TooManyKeys,
    #[error(transparent)]
    Invalid(#[from] InvalidAction),
}

impl BadCall {
    /// An example to add to the error of a `check` call. A check has so many arguments that a weak
    /// model, told of one mistake, makes the next.
    fn advice(&self) -> &'static str {
        match self.tool.as_str() {
            "check" => {
                r#" The simplest check is {"expectation": "WHAT IT PROVES", "shows": "TEXT"}."#
            }
            _ => "",
        }
    }
}

/// Reads a call of one of the tools `offered`.
pub fn parse_call(offered: &[Tool], name: &str, arguments: &Value) -> Result<ParsedCall, BadCall> {
    let parsed = match offered.iter().find(|tool| tool.name == name) {
        Some(tool) => tool.read_call(arguments),
        None => Err(unknown_tool(offered, name)),
    };
    parsed.map_err(|slip| BadCall {
        tool: cut(name, LONGEST_NAME),
        slip,
    })
}

fn unknown_tool(offered: &[Tool], name: &str) -> ArgumentProblem {
    let names: Vec<&str> = offered.iter().map(|tool| tool.name).collect();
    let guess = did_you_mean(name, names.iter().copied());
    ArgumentProblem::UnknownTool {
        name: quoted(&cut(name, LONGEST_NAME)),
        guess,
        offered: names.join(", "),
    }
}

impl Tool {
    /// The arguments of a call as `T`, whose fields are this tool's arguments.
    pub fn read_arguments<T: DeserializeOwned>(&self, given: &Value) -> Result<T, BadCall> {
        let arguments = self.conform(given).map_err(|slip| BadCall {
            tool: self.name.to_owned(),
            slip,
        })?;
        Ok(serde_json::from_value(arguments.into()).expect("the fields are the tool's arguments"))
    }

    /// The action of a script's step, whose `arguments` have the right types. It has the limits of
    /// a call, but that a check may also have been given the `longest_wait` before its step.
    pub fn read_step(
        &self,
        arguments: Map<String, Value>,
        longest_wait: f64,
    ) -> Result<Action, ArgumentProblem> {
        for (argument, value) in
            (self.arguments.iter()).filter_map(|own| Some((own, arguments.get(own.name)?)))
        {
            let is_timeout = argument.name == "timeout";
            argument.admit(value, if is_timeout { longest_wait } else { 0.0 })?;
        }
        self.action(arguments)
    }

    fn action(&self, arguments: Map<String, Value>) -> Result<Action, ArgumentProblem> {
        refuse_many_keys(Action::from_parts(self.name, arguments)?)
    }

    fn read_call(&self, given: &Value) -> Result<ParsedCall, ArgumentProblem> {
        // These end the test whatever is wrong with their arguments.
        let reason = || prose(&self.conform(given).unwrap_or_default(), "reason");
        match self.name {
            "fail-test" => return Ok(ParsedCall::Fail(reason())),
            "give-up" => return Ok(ParsedCall::GiveUp(reason())),
            _ => {}
        }
        let mut arguments = self.conform(given)?;
        Ok(match self.name {
            "suggest-improvement" => ParsedCall::Suggest(prose(&arguments, "suggestion")),
            "look" => ParsedCall::Look,
            "start-over" => ParsedCall::StartOver,
            "screenshot" => ParsedCall::Screenshot,
            "pass-test" => ParsedCall::Pass(prose(&arguments, "reason")),
            _ => {
                let [min, max] = VERSION_ARGUMENTS.map(|name| take_version(&mut arguments, name));
                ParsedCall::Act(
                    self.action(arguments)?,
                    VersionRange {
                        min: min?,
                        max: max?,
                    },
                )
            }
        })
    }

    /// The arguments with the types that the schema gives them.
    fn conform(&self, given: &Value) -> Result<Map<String, Value>, ArgumentProblem> {
        let tool = self.name;
        let given = given.as_object().ok_or(ArgumentProblem::NoObject)?;
        let mut arguments = Map::new();
        for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            let usual_name = name.replace('-', "_");
            match self
                .arguments
                .iter()
                .find(|argument| argument.name == usual_name)
            {
                // Some gateways make a model fill in every argument.
                Some(argument) if !argument.required && is_empty(value) => {}
                Some(argument) => {
                    let converted = argument.convert(value)?;
                    argument.admit(&converted, 0.0)?;
                    arguments.insert(usual_name, converted);
                }
                None if VERDICTS.contains(&tool) => {}
                // Ignoring it would drop something that the model counts on.
                None => {
                    let name = quoted(&cut(name, LONGEST_NAME));
                    return Err(ArgumentProblem::UnknownArgument { tool, name });
                }
            }
        }
        let mut required = self.arguments.iter().filter(|argument| argument.required);
        match required.find(|argument| !arguments.contains_key(argument.name)) {
            Some(missing) => Err(ArgumentProblem::MissingArgument {
                tool,
                name: missing.name,
            }),
            None => Ok(arguments),
        }
    }
}

/// Refuses a `send-keys` action that is too long once its repeats are expanded, as `kbd` expands
/// `1000*a`.
fn refuse_many_keys(action: Action) -> Result<Action, ArgumentProblem> {
    let Action::SendKeys { keys, .. } = &action else {
        return Ok(action);
    };
    let written_out = |word: &str| match word.split_once('*') {
        Some((times, key))
            if !times.is_empty() && times.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            let times: usize = times.parse().unwrap_or(usize::MAX);
            times.saturating_mul(key.chars().count())
        }
        _ => word.chars().count(),
    };
    let length = keys
        .split_ascii_whitespace()
        .map(written_out)
        .fold(0, usize::saturating_add);
    if length > LONGEST_TEXT {
        return Err(ArgumentProblem::TooManyKeys);
    }
    Ok(action)
}

fn take_version(
    arguments: &mut Map<String, Value>,
    name: &'static str,
) -> Result<Option<Version>, ArgumentProblem> {
    let wanted = "a version, as in 29";
    let parse = |text: Value| text.as_str().and_then(Version::parse);
    let given = arguments.shift_remove(name).map(parse);
    (given.map(|version| version.ok_or(ArgumentProblem::WrongType { name, wanted }))).transpose()
}

fn is_empty(value: &Value) -> bool {
    value.as_str() == Some("") || value.as_array().is_some_and(Vec::is_empty)
}

fn prose(arguments: &Map<String, Value>, name: &str) -> String {
    let text = arguments.get(name).and_then(Value::as_str);
    cut(text.unwrap_or("No reason was given."), LONGEST_PROSE)
}

impl Argument {
    fn convert(&self, value: &Value) -> Result<Value, ArgumentProblem> {
        match self.kind {
            ArgumentKind::Text => self.convert_text(value),
            ArgumentKind::Texts => {
                let items = value.as_array().ok_or(self.must_be("a list of strings"))?;
                items.iter().map(|item| self.convert_text(item)).collect()
            }
            ArgumentKind::Wait | ArgumentKind::Seconds => match count(value) {
                Some(seconds) => Ok(seconds.into()),
                None => Err(self.must_be("a number, 0 or more")),
            },
            ArgumentKind::Integer => match count(value) {
                Some(number) if number.fract() == 0.0 => Ok((number as u64).into()),
                _ => Err(self.must_be("a whole number, 0 or more")),
            },
            ArgumentKind::Boolean => {
                let written = || value.as_str()?.trim().parse().ok();
                let truth = value.as_bool().or_else(written);
                truth.map(Value::from).ok_or(self.must_be("true or false"))
            }
        }
    }

    fn convert_text(&self, value: &Value) -> Result<Value, ArgumentProblem> {
        match value {
            Value::String(_) => Ok(value.clone()),
            Value::Number(number) => Ok(number.to_string().into()),
            _ => Err(self.must_be("a string")),
        }
    }

    /// Refuses a `value` of the right type that is past this argument's limit. A wait may last for
    /// `extra_seconds` more.
    fn admit(&self, value: &Value, extra_seconds: f64) -> Result<(), ArgumentProblem> {
        let (name, longest) = (self.name, self.longest);
        match value {
            Value::String(text) if text.chars().count() > longest => {
                Err(ArgumentProblem::TooLong { name, longest })
            }
            Value::Array(items) => items
                .iter()
                .try_for_each(|item| self.admit(item, extra_seconds)),
            _ if self.kind == ArgumentKind::Wait
                && count(value) > Some(LONGEST_WAIT + extra_seconds) =>
            {
                Err(ArgumentProblem::WaitTooLong { name })
            }
            _ => Ok(()),
        }
    }

    fn must_be(&self, wanted: &'static str) -> ArgumentProblem {
        ArgumentProblem::WrongType {
            name: self.name,
            wanted,
        }
    }
}

/// A finite number from 0 up, which may be written as a string.
fn count(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => text.trim().parse().ok()?,
        _ => value.as_f64()?,
    };
    (number.is_finite() && number >= 0.0).then_some(number)
}
