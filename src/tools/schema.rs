//! What a tool is made of, and its JSON Schema.

use serde_json::{Map, Value, json};

/// The most characters of an argument, unless it has a limit of its own.
pub(super) const LONGEST_TEXT: usize = 20_000;

/// A tool as a model is told of it.
#[derive(Debug, Clone)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub(super) arguments: Vec<Argument>,
}

/// One argument of a [`Tool`].
#[derive(Debug, Clone)]
pub(super) struct Argument {
    pub name: &'static str,
    pub kind: ArgumentKind,
    pub meaning: Option<&'static str>,
    pub required: bool,
    /// The most characters of a text.
    pub longest: usize,
}

/// The type of an [`Argument`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ArgumentKind {
    Text,
    Texts,
    /// Seconds that really pass, so a model may ask only for few.
    Wait,
    Seconds,
    Integer,
    Boolean,
}

impl Argument {
    pub fn optional(name: &'static str, kind: ArgumentKind) -> Self {
        Self {
            name,
            kind,
            meaning: None,
            required: false,
            longest: LONGEST_TEXT,
        }
    }

    pub fn required(name: &'static str, kind: ArgumentKind) -> Self {
        Self {
            required: true,
            ..Self::optional(name, kind)
        }
    }

    pub fn meaning(self, meaning: &'static str) -> Self {
        Self {
            meaning: Some(meaning),
            ..self
        }
    }

    pub fn longest(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            ArgumentKind::Text => json!({"type": "string"}),
            ArgumentKind::Texts => json!({"type": "array", "items": {"type": "string"}}),
            ArgumentKind::Wait | ArgumentKind::Seconds => json!({"type": "number"}),
            ArgumentKind::Integer => json!({"type": "integer"}),
            ArgumentKind::Boolean => json!({"type": "boolean"}),
        };
        if let Some(meaning) = self.meaning {
            schema["description"] = meaning.into();
        }
        schema
    }
}

impl Tool {
    /// The name and the type of each argument.
    pub fn argument_kinds(&self) -> impl Iterator<Item = (&'static str, ArgumentKind)> {
        self.arguments
            .iter()
            .map(|argument| (argument.name, argument.kind))
    }

    /// The argument that a script gives as the value of the tool's name: the one that is required,
    /// or else the first, but none of several that are required.
    pub fn main_argument(&self) -> Option<&'static str> {
        let mut required = self.arguments.iter().filter(|argument| argument.required);
        match (required.next(), required.next()) {
            (Some(_), Some(_)) => None,
            (only, _) => Some(only.or(self.arguments.first())?.name),
        }
    }

    /// The JSON Schema of the arguments. The required ones come first, since mcp.el takes the first
    /// properties for those.
    pub fn schema(&self) -> Value {
        let (required, optional): (Vec<_>, Vec<_>) =
            (self.arguments.iter()).partition(|argument| argument.required);
        let property = |argument: &&Argument| (argument.name.to_owned(), argument.schema());
        let properties = Map::from_iter(required.iter().chain(&optional).map(property));
        let required = Vec::from_iter(required.iter().map(|argument| argument.name));
        json!({"type": "object", "properties": properties, "required": required})
    }
}
