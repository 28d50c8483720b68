//! Ollama's own chat API.

use super::{Answer, Brief, Dialect, Ending, REPLY_TOKENS, Reply, Usage, chat, count, string};
use serde_json::{Value, json};

const CONTEXT_TOKENS: u64 = 64_000;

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
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": CONTEXT_TOKENS, "num_predict": REPLY_TOKENS},
        })
    }

    fn answers(&self, answers: Vec<Answer>) -> Vec<Value> {
        let message = |answer: Answer| {
            let mut message =
                json!({"role": "tool", "tool_name": answer.call.name, "content": answer.text});
            if let Some(id) = answer.call.id {
                message["tool_call_id"] = id.into();
            }
            message
        };
        answers.into_iter().map(message).collect()
    }

    fn read(&self, body: &Value) -> Option<(Reply, Vec<Value>)> {
        let message = Some(&body["message"]).filter(|message| message.is_object())?;
        let reply = Reply {
            text: string(&message["content"]),
            calls: chat::calls(message),
            usage: Usage {
                input: count(&body["prompt_eval_count"]),
                cached: 0,
                output: count(&body["eval_count"]),
            },
            ending: if body["done_reason"] == "length" {
                Ending::Cut("length".into())
            } else {
                Ending::Whole
            },
        };
        Some((reply, vec![message.clone()]))
    }
}
