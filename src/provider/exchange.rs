//! What is said to a model, and what it replies, whatever the API.

use crate::deadline::Deadline;
use crate::step::{Stop, Usage};
use screen::Png;
use serde_json::Value;

/// A tool as it is described to the model.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolSchema {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

/// The model's request to use a tool.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    /// The id that ties an answer to this call. Some APIs give none.
    pub id: Option<String>,
    pub name: String,
    /// The call's arguments. Anything but an object means that the model's JSON was broken.
    pub arguments: Value,
}

/// The result of a tool call, to be sent back to the model.
#[derive(Debug, Clone)]
pub struct Answer {
    pub call: ToolCall,
    pub text: String,
    pub is_error: bool,
    /// A screenshot.
    pub image: Option<Png>,
}

impl Answer {
    /// The answer to a call that was carried out.
    pub fn new(call: ToolCall, text: String) -> Self {
        Self {
            call,
            text,
            is_error: false,
            image: None,
        }
    }

    /// The answer to a call that was refused.
    pub fn error(call: ToolCall, reason: &str) -> Self {
        Self {
            is_error: true,
            ..Self::new(call, format!("ERROR: {reason}"))
        }
    }
}

/// What is said to the model next.
pub enum Message {
    Text(String),
    Answers(Vec<Answer>),
}

/// How a reply ended.
#[derive(Debug, Default, PartialEq)]
pub enum ReplyEnding {
    /// The model finished.
    #[default]
    Whole,
    /// The reply reached a limit on tokens. Holds the API's own reason.
    Cut(String),
    /// The model or a filter declined. Holds the API's own reason.
    Refused(String),
    /// The server could not parse the model's tool call, and dropped it. Holds the API's own
    /// reason.
    Malformed(String),
}

/// One turn of the model.
#[derive(Debug, Default)]
pub struct ModelReply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: Usage,
    pub ending: ReplyEnding,
}

/// An exchange with a model that remembers its earlier turns.
pub trait Conversation {
    /// Sends `message`, and waits for the reply.
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<ModelReply, Stop>;
}

/// The parts of a conversation that never change: the test's name, system prompt and tools.
#[derive(Clone)]
pub struct Brief {
    /// The name of the test.
    pub test: String,
    /// The system prompt.
    pub system: String,
    pub tools: Vec<ToolSchema>,
}
