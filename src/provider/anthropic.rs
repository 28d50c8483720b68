//! Anthropic's Messages API.

use super::{Answer, Brief, Dialect, Ending, REPLY_TOKENS, Reply, ToolCall, Usage, count, string};
use serde_json::{Value, json};

pub struct Anthropic;

impl Dialect for Anthropic {
    fn path(&self, _model: &str) -> String {
        "/v1/messages".into()
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter()
            .chain([("anthropic-version", "2026-10-21".to_owned())])
            .collect()
    }

    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        let tools = brief
            .tools
            .iter()
            .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}));
        json!({
            "model": model,
            "max_tokens": REPLY_TOKENS,
            "cache_control": {"type": "ephemeral"},
            "system": brief.system,
            "tools": Value::from_iter(tools),
            "messages": history,
        })
    }

    fn answers(&self, answers: Vec<Answer>) -> Vec<Value> {
        let blocks = answers.into_iter().map(|answer| {
            json!({"type": "tool_result", "tool_use_id": answer.call.id, "content": answer.text, "is_error": answer.is_error})
        });
        vec![json!({"role": "user", "content": Value::from_iter(blocks)})]
    }

    fn read(&self, body: &Value) -> Option<(Reply, Vec<Value>)> {
        let content = body["content"].as_array()?;
        let of_type =
            |kind: &'static str| content.iter().filter(move |block| block["type"] == kind);
        let usage = &body["usage"];
        let cached = count(&usage["cache_read_input_tokens"]);
        let fresh = count(&usage["input_tokens"])
            .saturating_add(count(&usage["cache_creation_input_tokens"]));
        let mut reply = Reply {
            usage: Usage {
                input: fresh.saturating_add(cached),
                cached,
                output: count(&usage["output_tokens"]),
            },
            ..Reply::default()
        };
        match body["stop_reason"].as_str().unwrap_or_default() {
            reason @ ("max_tokens" | "model_context_window_exceeded") => {
                reply.ending = Ending::Cut(reason.into())
            }
            reason @ "refusal" => reply.ending = Ending::Refused(reason.into()),
            "schema_enforcement_failed" => {}
            _ => {
                reply.text = of_type("text")
                    .map(|block| string(&block["text"]))
                    .collect();
                reply.calls = of_type("tool_use")
                    .map(|call| ToolCall::new(&call["id"], &call["name"], &call["input"]))
                    .collect();
            }
        }
        Some((
            reply,
            vec![json!({"role": "assistant", "content": content})],
        ))
    }
}
