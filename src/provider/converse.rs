//! Opens a conversation with a provider, and keeps the history of one over HTTP.

use super::connections::Connections;
use super::dialect::Dialect;
use super::endpoint::Provider;
use super::exchange::{Brief, Conversation, Message, ModelReply, ReplyEnding};
use super::{http, stdio};
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::Stop;
use serde_json::Value;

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
    client: http::HttpClient,
    dialect: &'static dyn Dialect,
    model: String,
    brief: Brief,
    history: Vec<Value>,
    secrets: Secrets,
    /// What was wrong with the last reply, to begin the next message with.
    complaint: String,
}

impl Conversation for HttpConversation {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<ModelReply, Stop> {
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
            ReplyEnding::Malformed(reason) => format!("Your last call was malformed ({reason}). "),
            _ => "Your last reply was empty. ".to_owned(),
        };
        Ok(reply)
    }
}
