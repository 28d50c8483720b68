//! Google's generateContent API.

use super::dialect::{Dialect, Header, ParsedResponse, count, items, string, tool_call};
use super::{Answer, Brief, ModelReply, ReplyEnding};
use crate::step::Usage;
use serde_json::{Value, json};

/// The dialect of the generateContent API.
pub struct Gemini;

impl Dialect for Gemini {
    fn path(&self, model: &str) -> String {
        let model = model.trim_start_matches("models/");
        format!("/v1beta/models/{model}:generateContent")
    }

    fn key_header(&self, key: &str) -> Header {
        ("x-goog-api-key", key.to_owned())
    }

    fn body(&self, _model: &str, brief: &Brief, history: &[Value]) -> Value {
        let functions = brief.tools.iter().map(|tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "parametersJsonSchema": tool.parameters,
            })
        });
        json!({
            "systemInstruction": {"parts": [{"text": brief.system}]},
            "tools": [{"functionDeclarations": Value::from_iter(functions)}],
            "contents": history,
        })
    }

    fn user_message(&self, text: String) -> Value {
        json!({"role": "user", "parts": [{"text": text}]})
    }

    fn model_message(&self, text: &str) -> Value {
        json!({"role": "model", "parts": [{"text": text}]})
    }

    fn tool_results(&self, answers: Vec<Answer>) -> Vec<Value> {
        let parts = answers.into_iter().map(|answer| {
            let field = if answer.is_error { "error" } else { "output" };
            let mut response = json!({"name": answer.call.name, "response": {field: answer.text}});
            if let Some(id) = answer.call.id {
                response["id"] = id.into();
            }
            if let Some(png) = answer.image {
                let data = json!({"mimeType": "image/png", "data": png.base64()});
                response["parts"] = json!([{"inlineData": data}]);
            }
            json!({"functionResponse": response})
        });
        vec![json!({"role": "user", "parts": Value::from_iter(parts)})]
    }

    fn read(&self, body: &Value) -> Option<ParsedResponse> {
        let mut reply = ModelReply {
            usage: usage(&body["usageMetadata"]),
            ..ModelReply::default()
        };
        if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
            reply.ending = ReplyEnding::Refused(reason.into());
            let history = Vec::new();
            return Some(ParsedResponse { reply, history });
        }
        let candidate = body["candidates"].get(0)?;
        let parts = items(&candidate["content"]["parts"]);
        match candidate["finishReason"].as_str().unwrap_or("STOP") {
            reason @ ("MAX_TOKENS" | "CONTINUATION") => {
                reply.ending = ReplyEnding::Cut(reason.into())
            }
            reason
            @ ("MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" | "UNEXPECTED_TOOL_CALL") => {
                reply.ending = ReplyEnding::Malformed(reason.into())
            }
            "STOP" => {
                let calls = parts.iter().filter_map(|part| part.get("functionCall"));
                reply.calls = calls
                    .map(|call| tool_call(&call["id"], &call["name"], &call["args"]))
                    .collect();
                // A part that is marked `thought` is the model's reasoning, and not its reply.
                let visible = parts.iter().filter(|part| part["thought"] != true);
                reply.text = visible.map(|part| string(&part["text"])).collect();
            }
            reason => reply.ending = ReplyEnding::Refused(reason.into()),
        }
        let history = vec![json!({"role": "model", "parts": parts})];
        Some(ParsedResponse { reply, history })
    }
}

fn usage(counts: &Value) -> Usage {
    // Gemini counts the tokens of thinking and of tool use apart from the others.
    let sum = |one: &str, other: &str| count(&counts[one]).saturating_add(count(&counts[other]));
    Usage {
        input: sum("promptTokenCount", "toolUsePromptTokenCount"),
        cached: count(&counts["cachedContentTokenCount"]),
        output: sum("candidatesTokenCount", "thoughtsTokenCount"),
    }
}
