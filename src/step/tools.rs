//! The tools: their names, descriptions and arguments, and how a call becomes an action.

use super::Check;
use crate::text::{cut, nearest, quoted};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const LONGEST_TEXT: usize = 20_000;
const LONGEST_LISP: usize = 200_000;
const LONGEST_WAIT: f64 = 60.0;

/// What a model or a recording does to the child.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "tool", rename_all = "kebab-case")]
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

#[derive(Debug, PartialEq)]
pub enum Call {
    Act(Action),
    Suggest(String),
    Pass(String),
    Fail(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Texts,
    Number,
    Integer,
}

#[derive(Clone)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// Each with its kind and what it means. The first `required` of them must be given.
    arguments: Vec<(&'static str, Kind, &'static str)>,
    required: usize,
}

fn tool(
    name: &'static str,
    description: &'static str,
    required: usize,
    arguments: &[(&'static str, Kind, &'static str)],
) -> Tool {
    Tool {
        name,
        description,
        arguments: arguments.to_vec(),
        required,
    }
}

/// The agent's tools.
pub fn tools(allow_eval: bool) -> Vec<Tool> {
    use Kind::{Integer, Number, Text, Texts};
    let mut tools = vec![
        tool(
            "send-keys",
            "Press keys, in kbd notation: C-x C-f, M-x, RET, TAB, SPC, <down>.",
            1,
            &[("keys", Text, "")],
        ),
        tool(
            "type-text",
            "Type text, key by key. A newline is RET.",
            1,
            &[("text", Text, "")],
        ),
        tool(
            "run-command",
            "Run an interactive command by name.",
            1,
            &[("command", Text, "")],
        ),
        tool(
            "eval-elisp",
            "Evaluate Lisp in the selected window's buffer and print the last value.",
            1,
            &[("code", Text, "")],
        ),
        tool(
            "sleep",
            "Wait, at most 60 seconds. A check waits better.",
            1,
            &[("seconds", Number, "")],
        ),
        tool(
            "click",
            "Click on text, or on a row and column of a window (the selected one by default). Follows links.",
            0,
            &[
                ("text", Text, ""),
                ("row", Integer, ""),
                ("column", Integer, ""),
                ("window", Integer, ""),
            ],
        ),
        tool(
            "resize",
            "Resize the terminal.",
            2,
            &[("width", Integer, ""), ("height", Integer, "")],
        ),
        tool(
            "check",
            "Prove one expectation. Waits until all the evidence that you give is true at once, and answers HOLDS or \
             FAILS. Texts are literal and case-sensitive, with no added quotes; rows that a \\ continues are joined. \
             Most checks are like {\"expectation\": \"a total is shown\", \"shows\": \"Total: 2\"}.",
            1,
            &[
                ("expectation", Text, "What this proves, in a few words"),
                (
                    "shows",
                    Text,
                    "Text on the screen; a newline in it matches a line's start or end",
                ),
                ("hides", Text, "Text that is nowhere on the screen"),
                (
                    "in_order",
                    Texts,
                    "Two or more texts that one window's body shows in this order",
                ),
                (
                    "highlighted",
                    Text,
                    "Text inside a highlight, such as the chosen candidate",
                ),
                (
                    "style",
                    Text,
                    "That highlight's style, where only colour tells the chosen row from the rest",
                ),
                ("cursor_line", Text, "Text on the cursor's line"),
                (
                    "window",
                    Integer,
                    "Look only in this window; the minibuffer's number follows the last",
                ),
                (
                    "elisp",
                    Text,
                    "A form without side effects that returns non-nil",
                ),
                ("timeout", Number, "Seconds to wait; 2 by default"),
            ],
        ),
        tool(
            "suggest-improvement",
            "Note something that would confuse the package's users.",
            1,
            &[("suggestion", Text, "")],
        ),
    ];
    tools.extend(review_tools());
    if !allow_eval {
        tools.retain(|tool| tool.name != "eval-elisp");
        tools
            .iter_mut()
            .for_each(|tool| tool.arguments.retain(|argument| argument.0 != "elisp"));
    }
    tools
}

pub fn review_tools() -> Vec<Tool> {
    vec![
        tool(
            "pass-test",
            "End the test: checks have shown every expectation to hold.",
            1,
            &[("reason", Kind::Text, "")],
        ),
        tool(
            "fail-test",
            "End the test: say what was expected and what was seen.",
            1,
            &[("reason", Kind::Text, "")],
        ),
    ]
}

impl Tool {
    /// The JSON Schema of the arguments.
    pub fn schema(&self) -> Value {
        let property = |&(name, kind, meaning): &(&str, Kind, &str)| {
            let mut schema = match kind {
                Kind::Text => json!({"type": "string"}),
                Kind::Texts => json!({"type": "array", "items": {"type": "string"}}),
                Kind::Number => json!({"type": "number"}),
                Kind::Integer => json!({"type": "integer"}),
            };
            if !meaning.is_empty() {
                schema["description"] = meaning.into();
            }
            (name.to_owned(), schema)
        };
        let required: Vec<&str> = self.arguments[..self.required]
            .iter()
            .map(|argument| argument.0)
            .collect();
        json!({"type": "object", "properties": Map::from_iter(self.arguments.iter().map(property)), "required": required})
    }

    /// The arguments with the types that the schema gives them.
    fn conform(&self, given: &Map<String, Value>) -> Result<Map<String, Value>, String> {
        let mut arguments = Map::new();
        for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            match self
                .arguments
                .iter()
                .find(|argument| argument.0 == name.replace('-', "_"))
            {
                Some(&(name, kind, _)) => {
                    drop(arguments.insert(name.to_owned(), convert(name, kind, value)?))
                }
                None if self.name == "check" => {
                    return Err(format!(
                        "check has no argument {} here.",
                        quoted(&cut(name, 40))
                    ));
                }
                None => {}
            }
        }
        // A failure counts even without a reason.
        let needed = if self.name == "fail-test" {
            &[]
        } else {
            &self.arguments[..self.required]
        };
        match needed
            .iter()
            .find(|argument| !arguments.contains_key(argument.0))
        {
            Some(argument) => Err(format!(
                "{} needs the argument `{}`.",
                self.name, argument.0
            )),
            None => Ok(arguments),
        }
    }
}

fn convert(name: &str, kind: Kind, value: &Value) -> Result<Value, String> {
    let number = || {
        value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
            .filter(|n: &f64| n.is_finite() && *n >= 0.0)
    };
    let longest = match name {
        "code" | "elisp" => LONGEST_LISP,
        "reason" | "suggestion" => usize::MAX,
        _ => LONGEST_TEXT,
    };
    let converted = match (kind, value) {
        (Kind::Text, Value::String(text)) if text.chars().count() > longest => {
            return Err(format!("`{name}` can hold at most {longest} characters."));
        }
        (Kind::Text, Value::String(_)) => Some(value.clone()),
        (Kind::Text, Value::Number(number)) => Some(number.to_string().into()),
        (Kind::Texts, Value::Array(items)) => {
            return items
                .iter()
                .map(|item| convert(name, Kind::Text, item))
                .collect();
        }
        (Kind::Number, _) if number().is_some_and(|seconds| seconds > LONGEST_WAIT) => {
            return Err(format!("`{name}` can be at most {LONGEST_WAIT}."));
        }
        (Kind::Number, _) => number().map(Value::from),
        (Kind::Integer, _) => number()
            .filter(|number| number.fract() == 0.0)
            .map(|number| (number as u64).into()),
        _ => None,
    };
    converted.ok_or_else(|| match kind {
        Kind::Text => format!("`{name}` must be a string."),
        Kind::Texts => format!("`{name}` must be a list of strings."),
        Kind::Number => format!("`{name}` must be a number, 0 or more."),
        Kind::Integer => format!("`{name}` must be a whole number, 0 or more."),
    })
}

/// Reads a call of one of `offered`, or says what is wrong with it.
pub fn parse_call(offered: &[Tool], name: &str, arguments: &Value) -> Result<Call, String> {
    let names = || offered.iter().map(|tool| tool.name);
    let Some(tool) = offered.iter().find(|tool| tool.name == name) else {
        let guess = nearest(name, names())
            .map(|near| format!(" Did you mean {near}?"))
            .unwrap_or_default();
        let all = names().collect::<Vec<_>>().join(", ");
        return Err(format!(
            "There is no tool {} here.{guess} The tools are {all}.",
            quoted(&cut(name, 40))
        ));
    };
    // A check has so many arguments that a weak model, told of one slip, makes the next.
    let advised = |problem: String| match name {
        "check" => {
            problem
                + r#" The simplest check is {"expectation": "WHAT IT PROVES", "shows": "TEXT"}."#
        }
        _ => problem,
    };
    let mut arguments = match arguments {
        Value::Object(given) => tool.conform(given).map_err(advised)?,
        _ if name == "fail-test" => Map::new(),
        _ => return Err("The arguments are not a valid JSON object.".into()),
    };
    let text = |name: &str| {
        cut(
            arguments
                .get(name)
                .and_then(Value::as_str)
                .unwrap_or("No reason was given."),
            4000,
        )
    };
    match name {
        "suggest-improvement" => Ok(Call::Suggest(text("suggestion"))),
        "pass-test" => Ok(Call::Pass(text("reason"))),
        "fail-test" => Ok(Call::Fail(text("reason"))),
        _ => {
            arguments.insert("tool".into(), name.into());
            let action: Action =
                serde_json::from_value(arguments.into()).map_err(|error| format!("{error}."))?;
            action
                .validate()
                .map(|()| Call::Act(action))
                .map_err(advised)
        }
    }
}

impl Action {
    fn validate(&self) -> Result<(), String> {
        match self {
            Self::Check(check) => check.validate(),
            Self::SendKeys { keys } if keys.trim().is_empty() => {
                Err("`keys` is empty. The space bar is SPC.".into())
            }
            Self::Click {
                text, row, column, ..
            } if text.is_none() && (row.is_none() || column.is_none()) => {
                Err("click needs `text`, or `row` and `column`.".into())
            }
            _ => Ok(()),
        }
    }

    /// The tool's name and the arguments that were given.
    pub fn parts(&self) -> (String, Map<String, Value>) {
        let Value::Object(mut arguments) = json!(self) else {
            unreachable!("a tagged enum is a JSON object")
        };
        let name = arguments
            .shift_remove("tool")
            .and_then(|name| name.as_str().map(str::to_owned));
        arguments.retain(|_, value| !value.is_null());
        (name.unwrap_or_default(), arguments)
    }

    /// The action on one line.
    pub fn title(&self) -> String {
        let (name, arguments) = self.parts();
        let bare = |key: &str| arguments.len() == 1 || key == "expectation";
        let words = arguments.iter().map(|(key, value)| {
            if bare(key) {
                value.to_string()
            } else {
                format!("{key}={value}")
            }
        });
        format!("{name} {}", words.collect::<Vec<_>>().join(" "))
    }
}
