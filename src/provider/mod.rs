//! Conversations with a model, over one of five APIs or over standard input and output.

mod anthropic;
mod chat;
mod endpoint;
mod failure;
mod gemini;
mod http;
mod ollama;
mod responses;
mod stdio;

pub use endpoint::{Choice, Endpoint, Provider};
pub use http::Connections;

use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::Stop;
use crate::step::Usage;
use serde_json::Value;

/// The most that one reply may take, reasoning included, where an API needs to be told.
const REPLY_TOKENS: u64 = 16_000;

#[derive(Debug, Clone)]
pub struct ToolSchema {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    pub id: Option<String>,
    pub name: String,
    /// Anything but an object means that the model's JSON was broken.
    pub arguments: Value,
}

/// What came of a call.
#[derive(Debug, Clone)]
pub struct Answer {
    pub call: ToolCall,
    pub text: String,
    pub is_error: bool,
}

/// What is said to the model next.
pub enum Message {
    Text(String),
    Answers(Vec<Answer>),
}

#[derive(Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Whole,
    /// With the API's own word for it.
    Cut(String),
    Refused(String),
}

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: Usage,
    pub ending: Ending,
}

pub trait Conversation {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop>;
}

/// What stays the same through a conversation.
pub struct Brief {
    pub system: String,
    pub tools: Vec<ToolSchema>,
}

/// How one HTTP API writes a conversation.
trait Dialect: Sync {
    /// What follows the base URL.
    fn path(&self, model: &str) -> String;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}")))
            .into_iter()
            .collect()
    }

    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value;

    fn text(&self, text: String) -> Value {
        serde_json::json!({"role": "user", "content": text})
    }

    fn answers(&self, answers: Vec<Answer>) -> Vec<Value>;

    /// The reply, and its items as they came, to go back in the history. `None` if `body` is no reply of this API.
    fn read(&self, body: &Value) -> Option<(Reply, Vec<Value>)>;
}

struct Remote {
    client: http::Client,
    dialect: &'static dyn Dialect,
    model: String,
    brief: Brief,
    history: Vec<Value>,
    /// Whether the last reply had nothing in it, which APIs refuse to get back.
    unanswered: bool,
}

impl Conversation for Remote {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop> {
        match message {
            Message::Text(_) if self.unanswered => {}
            Message::Text(text) => self.history.push(self.dialect.text(text)),
            Message::Answers(answers) => self.history.extend(self.dialect.answers(answers)),
        }
        let body = self.client.post(
            self.dialect.body(&self.model, &self.brief, &self.history),
            deadline,
        )?;
        let (reply, items) = self
            .dialect
            .read(&body)
            .ok_or_else(|| self.client.strange_reply(&body.to_string()))?;
        self.unanswered = reply.calls.is_empty() && reply.text.trim().is_empty();
        if !self.unanswered {
            self.history.extend(items);
        }
        Ok(reply)
    }
}

impl Provider {
    pub fn converse(
        &self,
        brief: Brief,
        connections: &Connections,
        secrets: &Secrets,
    ) -> Result<Box<dyn Conversation>, Stop> {
        let Self::Remote(endpoint) = self else {
            return Ok(Box::new(stdio::Stdio::new(brief, secrets.clone())));
        };
        let client = connections.client(endpoint, secrets)?;
        let (dialect, model) = (endpoint.dialect(), endpoint.model.clone());
        Ok(Box::new(Remote {
            client,
            dialect,
            model,
            brief,
            history: Vec::new(),
            unanswered: false,
        }))
    }
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl ToolCall {
    /// `arguments` may be an object, a string of JSON or missing, whatever the API's documentation says.
    fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::String(text) if !text.trim().is_empty() => {
                serde_json::from_str(text).unwrap_or(Value::Null)
            }
            Value::String(_) | Value::Null => Value::Object(Default::default()),
            other => other.clone(),
        };
        Self {
            id: id.as_str().map(str::to_owned),
            name: string(name),
            arguments,
        }
    }
}

#[cfg(test)]
mod tests;
