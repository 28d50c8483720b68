//! Conversations with a model, over one of five APIs or over standard input and output.

mod anthropic;
mod api;
mod chat;
mod choice;
mod connections;
mod converse;
mod dialect;
mod endpoint;
mod exchange;
mod failure;
mod gemini;
mod http;
mod ollama;
mod responses;
mod stdio;
mod stdio_brief;

pub use choice::ProviderChoice;
pub use connections::Connections;
pub use endpoint::{Endpoint, Provider};
pub use exchange::{
    Answer, Brief, Conversation, Message, ModelReply, ReplyEnding, ToolCall, ToolSchema,
};
pub use stdio::print_ending;

#[cfg(test)]
mod tests;
