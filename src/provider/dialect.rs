//! What differs between the HTTP APIs, and lenient readers for their JSON.

use super::{Answer, Brief, ModelReply, ToolCall};
use serde_json::{Map, Value, json};

/// The most that one reply may take, reasoning included, where an API needs to be told.
pub const MAX_REPLY_TOKENS: u64 = 16_000;

/// The name and the value of an HTTP header.
pub type Header = (&'static str, String);

/// How one HTTP API writes a conversation.
pub trait Dialect: Sync {
    /// The part of a request's URL that follows the base URL.
    fn path(&self, model: &str) -> String;

    /// The header that carries the API key.
    fn key_header(&self, key: &str) -> Header {
        bearer(key)
    }

    /// The header that names the API's version, if it needs one.
    fn version_header(&self) -> Option<Header> {
        None
    }

    /// The body of a request for the next reply.
    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value;

    /// The item of the history that says `text` to the model.
    fn user_message(&self, text: String) -> Value {
        json!({"role": "user", "content": text})
    }

    /// The item of the history in which the model says `text`.
    fn model_message(&self, text: &str) -> Value {
        json!({"role": "assistant", "content": text})
    }

    /// The items of the history that answer the model's calls.
    fn tool_results(&self, answers: Vec<Answer>) -> Vec<Value>;

    /// Reads the model's reply from a response. Returns `None` if `body` is not in this API's
    /// format.
    fn read(&self, body: &Value) -> Option<ParsedResponse>;
}

/// A model's reply, both parsed and in the API's own format.
pub struct ParsedResponse {
    pub reply: ModelReply,
    /// The reply's items for the history. They keep the API's format, since they may hold signed or
    /// encrypted reasoning.
    pub history: Vec<Value>,
}

/// The header that carries a key in most APIs.
pub fn bearer(key: &str) -> Header {
    ("authorization", format!("Bearer {key}"))
}

/// `value` as a count, or 0 if it is none.
pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// `value` as text, which is empty if it is no string.
pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The items of `value`, of which there are none if it is no array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Replaces the `arguments` of `call` with `{}` if they are a string that is not a JSON object.
/// Servers refuse a history with such arguments.
pub fn mend_arguments(call: &mut Value) {
    let is_broken = |text: &str| serde_json::from_str::<Map<String, Value>>(text).is_err();
    if call["arguments"].as_str().is_some_and(is_broken) {
        call["arguments"] = "{}".into();
    }
}

/// A call from its three fields.
///
/// `arguments` may be an object, a string of JSON or missing, whatever an API's documentation says.
pub fn tool_call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    let arguments = match arguments {
        Value::String(text) if !text.trim().is_empty() => {
            serde_json::from_str(text).unwrap_or(Value::Null)
        }
        Value::String(_) | Value::Null => json!({}),
        other => other.clone(),
    };
    ToolCall {
        id: id.as_str().map(str::to_owned),
        name: string(name),
        arguments,
    }
}
