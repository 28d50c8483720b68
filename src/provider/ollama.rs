//! Ollama's own chat API.

use super::dialect::{Dialect, MAX_REPLY_TOKENS, ParsedResponse, count, string};
use super::{Answer, Brief, ModelReply, ReplyEnding, chat};
use crate::step::Usage;
use serde_json::{Value, json};

const CONTEXT_TOKENS: u64 = 64_000;

/// The dialect of Ollama, whose messages and tools are those of Chat Completions.
pub struct Ollama;

impl Dialect for Ollama {
    fn path(&self, _model: &str) -> String {
        "/api/chat".into()
    }

    // By default the context is small, and on overflow the task is silently dropped from it.
    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        json!({
            "model": model,
            "messages": chat::messages(brief, history),
            "tools": chat::tools(brief),
            // Ollama streams its reply unless it is told not to.
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": CONTEXT_TOKENS, "num_predict": MAX_REPLY_TOKENS},
        })
    }

    fn tool_results(&self, answers: Vec<Answer>) -> Vec<Value> {
        let message = |answer: Answer| {
            let mut message = json!({
                "role": "tool",
                "tool_name": answer.call.name,
                "content": answer.text,
            });
            if let Some(id) = answer.call.id {
                message["tool_call_id"] = id.into();
            }
            if let Some(png) = answer.image {
                message["images"] = json!([png.base64()]);
            }
            message
        };
        answers.into_iter().map(message).collect()
    }

    fn read(&self, body: &Value) -> Option<ParsedResponse> {
        let message = &body["message"];
        if !message.is_object() {
            return None;
        }
        let usage = Usage {
            input: count(&body["prompt_eval_count"]),
            cached: 0,
            output: count(&body["eval_count"]),
        };
        let ending = match body["done_reason"].as_str() {
            Some(reason @ "length") => ReplyEnding::Cut(reason.into()),
            _ => ReplyEnding::Whole,
        };
        let reply = ModelReply {
            text: string(&message["content"]),
            calls: chat::calls(message),
            usage,
            ending,
        };
        let history = vec![message.clone()];
        Some(ParsedResponse { reply, history })
    }
}
