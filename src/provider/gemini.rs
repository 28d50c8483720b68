//! Google's generateContent API.

use super::{Answer, Brief, Dialect, Ending, Reply, ToolCall, Usage, count, items, string};
use serde_json::{Value, json};

pub struct Gemini;

impl Dialect for Gemini {
    fn path(&self, model: &str) -> String {
        format!(
            "/v1beta/models/{}:generateContent",
            model.trim_start_matches("models/")
        )
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("x-goog-api-key", key.to_owned()))
            .into_iter()
            .collect()
    }

    fn body(&self, _model: &str, brief: &Brief, history: &[Value]) -> Value {
        let functions = brief.tools.iter().map(
            |tool| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}),
        );
        json!({
            "systemInstruction": {"parts": [{"text": brief.system}]},
            "tools": [{"functionDeclarations": Value::from_iter(functions)}],
            "contents": history,
        })
    }

    fn text(&self, text: String) -> Value {
        json!({"role": "user", "parts": [{"text": text}]})
    }

    fn answers(&self, answers: Vec<Answer>) -> Vec<Value> {
        let parts = answers.into_iter().map(|answer| {
            let field = if answer.is_error { "error" } else { "output" };
            let mut response = json!({"name": answer.call.name, "response": {field: answer.text}});
            if let Some(id) = answer.call.id {
                response["id"] = id.into();
            }
            json!({"functionResponse": response})
        });
        vec![json!({"role": "user", "parts": Value::from_iter(parts)})]
    }

    fn read(&self, body: &Value) -> Option<(Reply, Vec<Value>)> {
        let usage = &body["usageMetadata"];
        let sum =
            |first: &str, second: &str| count(&usage[first]).saturating_add(count(&usage[second]));
        let usage = Usage {
            input: sum("promptTokenCount", "toolUsePromptTokenCount"),
            cached: count(&usage["cachedContentTokenCount"]),
            output: sum("candidatesTokenCount", "thoughtsTokenCount"),
        };
        let mut reply = Reply {
            usage,
            ..Reply::default()
        };
        if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
            return Some((
                Reply {
                    ending: Ending::Refused(reason.into()),
                    ..reply
                },
                Vec::new(),
            ));
        }
        let candidate = body["candidates"].get(0)?;
        let parts = items(&candidate["content"]["parts"]);
        match candidate["finishReason"].as_str().unwrap_or("STOP") {
            reason @ ("MAX_TOKENS" | "CONTINUATION") => reply.ending = Ending::Cut(reason.into()),
            "MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" | "UNEXPECTED_TOOL_CALL" => {}
            "STOP" => {
                let calls = parts.iter().filter_map(|part| part.get("functionCall"));
                reply.calls = calls
                    .map(|call| ToolCall::new(&call["id"], &call["name"], &call["args"]))
                    .collect();
                reply.text = parts
                    .iter()
                    .filter(|part| part["thought"] != true)
                    .map(|part| string(&part["text"]))
                    .collect();
            }
            reason => reply.ending = Ending::Refused(reason.into()),
        }
        Some((reply, vec![json!({"role": "model", "parts": parts})]))
    }
}
