//! Anthropic's Messages API.

use super::dialect::{Dialect, Header, MAX_REPLY_TOKENS, ParsedResponse, count, string, tool_call};
use super::{Answer, Brief, ModelReply, ReplyEnding};
use crate::step::Usage;
use serde_json::{Value, json};

/// The dialect of the Messages API.
pub struct Anthropic;

impl Dialect for Anthropic {
    fn path(&self, _model: &str) -> String {
        "/v1/messages".into()
    }

    fn key_header(&self, key: &str) -> Header {
        ("x-api-key", key.to_owned())
    }

    fn version_header(&self) -> Option<Header> {
        Some(("anthropic-version", "2026-10-21".to_owned()))
    }

    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        let tools = brief.tools.iter().map(|tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "input_schema": tool.parameters,
            })
        });
        json!({
            "model": model,
            // The Messages API refuses a request without this limit.
            "max_tokens": MAX_REPLY_TOKENS,
            // Anthropic caches a prompt only on request.
            "cache_control": {"type": "ephemeral"},
            "system": brief.system,
            "tools": Value::from_iter(tools),
            "messages": history,
        })
    }

    fn tool_results(&self, answers: Vec<Answer>) -> Vec<Value> {
        let blocks = answers.into_iter().map(|answer| {
            let content = match answer.image {
                None => json!(answer.text),
                Some(png) => {
                    let source =
                        json!({"type": "base64", "media_type": "image/png", "data": png.base64()});
                    let text = json!({"type": "text", "text": answer.text});
                    json!([text, {"type": "image", "source": source}])
                }
            };
            json!({
                "type": "tool_result",
                "tool_use_id": answer.call.id,
                "content": content,
                "is_error": answer.is_error,
            })
        });
        vec![json!({"role": "user", "content": Value::from_iter(blocks)})]
    }

    fn read(&self, body: &Value) -> Option<ParsedResponse> {
        let blocks = body["content"].as_array()?;
        let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let mut reply = ModelReply {
            usage: usage(&body["usage"]),
            ..ModelReply::default()
        };
        match body["stop_reason"].as_str() {
            Some(reason @ ("max_tokens" | "model_context_window_exceeded")) => {
                reply.ending = ReplyEnding::Cut(reason.into());
            }
            Some(reason @ "refusal") => reply.ending = ReplyEnding::Refused(reason.into()),
            Some(reason @ "schema_enforcement_failed") => {
                reply.ending = ReplyEnding::Malformed(reason.into())
            }
            _ => {
                reply.text = of_type("text")
                    .map(|block| string(&block["text"]))
                    .collect();
                reply.calls = of_type("tool_use")
                    .map(|call| tool_call(&call["id"], &call["name"], &call["input"]))
                    .collect();
            }
        }
        let history = vec![json!({"role": "assistant", "content": blocks})];
        Some(ParsedResponse { reply, history })
    }
}

/// Reads the token counts. Anthropic's `input_tokens` leaves out the tokens that were read from the
/// cache or written to it, so they are added here.
fn usage(counts: &Value) -> Usage {
    let uncached = count(&counts["input_tokens"]);
    let written = count(&counts["cache_creation_input_tokens"]);
    let cached = count(&counts["cache_read_input_tokens"]);
    Usage {
        input: uncached.saturating_add(written).saturating_add(cached),
        cached,
        output: count(&counts["output_tokens"]),
    }
}
