//! Conversations with a model, over one of five APIs or over standard input and output.

mod anthropic;
mod api;
mod chat;
mod choice;
mod connections;
mod dialect;
mod endpoint;
mod failure;
mod gemini;
mod http;
mod ollama;
mod responses;
mod stdio;
mod stdio_brief;

pub use choice::Choice;
pub use connections::Connections;
pub use endpoint::{Endpoint, Provider};
pub use stdio::print_ending;

use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::{Stop, Usage};
use dialect::Dialect;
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
    /// What ties the answer to this call, in the APIs that have such a thing.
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
pub enum Ending {
    /// The model finished.
    #[default]
    Whole,
    /// It reached a limit on tokens. Holds the API's own reason.
    Cut(String),
    /// The model or a filter declined. Holds the API's own reason.
    Refused(String),
    /// The server could not read the model's call, and gives none. Holds the API's own reason.
    Malformed(String),
}

/// One turn of the model.
#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: Usage,
    pub ending: Ending,
}

/// An exchange with a model that remembers its earlier turns.
pub trait Conversation {
    /// Sends `message`, and waits for the reply.
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop>;
}

/// What stays the same through a conversation.
#[derive(Clone)]
pub struct Brief {
    /// The name of the test.
    pub test: String,
    /// The system prompt.
    pub system: String,
    pub tools: Vec<ToolSchema>,
}

impl Provider {
    /// Opens a conversation. Nothing is sent before its first message.
    pub fn converse(
        &self,
        brief: Brief,
        connections: &Connections,
        secrets: &Secrets,
    ) -> Result<Box<dyn Conversation>, Stop> {
        match self {
            Self::Stdio => {
                let printed = &connections.stdio_brief;
                let stdio = stdio::Stdio::new(&brief, printed.get(), secrets.clone());
                printed.get_or_init(|| brief);
                Ok(Box::new(stdio))
            }
            Self::Remote(endpoint) => Ok(Box::new(HttpConversation {
                client: connections.client(endpoint, secrets)?,
                dialect: endpoint.dialect(),
                model: endpoint.model.clone(),
                brief: Brief {
                    system: secrets.hide(&brief.system),
                    ..brief
                },
                secrets: secrets.clone(),
                history: Vec::new(),
                complaint: String::new(),
            })),
        }
    }
}

/// A conversation with a server, which gets the whole history in each request.
struct HttpConversation {
    client: http::Client,
    dialect: &'static dyn Dialect,
    model: String,
    brief: Brief,
    history: Vec<Value>,
    secrets: Secrets,
    /// What was wrong with the last reply, to begin the next message with.
    complaint: String,
}

impl Conversation for HttpConversation {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop> {
        match message {
            Message::Text(text) => {
                let text = std::mem::take(&mut self.complaint) + &self.secrets.hide(&text);
                self.history.push(self.dialect.user_message(text));
            }
            Message::Answers(mut answers) => {
                for answer in &mut answers {
                    answer.text = self.secrets.hide(&answer.text);
                }
                self.history.extend(self.dialect.tool_results(answers));
            }
        }
        let request = self.dialect.body(&self.model, &self.brief, &self.history);
        let response = self.client.post(request, deadline)?;
        let Some(turn) = self.dialect.read(&response) else {
            return Err(self.client.unrecognized_reply(&response));
        };
        let reply = turn.reply;
        if !reply.calls.is_empty() || !reply.text.trim().is_empty() {
            self.history.extend(turn.history);
            return Ok(reply);
        }
        // APIs refuse to get an empty reply back, and the same request would get the same again.
        self.history.push(self.dialect.model_message("(no reply)"));
        self.complaint = match &reply.ending {
            Ending::Malformed(reason) => format!("Your last call was malformed ({reason}). "),
            _ => "Your last reply was empty. ".to_owned(),
        };
        Ok(reply)
    }
}

#[cfg(test)]
mod tests;
