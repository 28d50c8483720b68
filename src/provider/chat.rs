//! OpenAI's Chat Completions, which most other servers speak too.

use super::dialect::{
    Dialect, Header, MAX_REPLY_TOKENS, ParsedResponse, bearer, count, items, mend_arguments,
    string, tool_call,
};
use super::{Answer, Brief, ModelReply, ReplyEnding, ToolCall};
use crate::step::Usage;
use screen::Png;
use serde_json::{Value, json};

/// The dialects of Chat Completions.
pub enum Chat {
    Plain,
    /// OpenRouter, which also serves Anthropic's models. Those models cache only on request.
    OpenRouter,
    /// Azure, when the URL names a dated version of its API. The request's path names the model.
    Azure,
    /// GitHub's service, which takes the key in an `api-key` header, as Azure does.
    Github,
}

impl Dialect for Chat {
    fn path(&self, model: &str) -> String {
        match self {
            Self::Azure => format!("/openai/deployments/{model}/chat/completions"),
            Self::Plain | Self::OpenRouter | Self::Github => "/chat/completions".into(),
        }
    }

    fn key_header(&self, key: &str) -> Header {
        match self {
            Self::Azure | Self::Github => ("api-key", key.to_owned()),
            Self::Plain | Self::OpenRouter => bearer(key),
        }
    }

    // Only OpenRouter gets a limit on the reply: other servers disagree on its name, and some
    // refuse one above their own.
    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        let mut tools = tools(brief);
        for tool in &mut tools {
            // A gateway that turns this into Responses would make optional arguments mandatory.
            tool["function"]["strict"] = false.into();
        }
        let mut body = json!({
            "model": model,
            "messages": messages(brief, history),
            "tools": tools,
        });
        if matches!(self, Self::OpenRouter) {
            // Without `max_tokens`, the account's balance must cover the model's whole limit.
            body["max_tokens"] = MAX_REPLY_TOKENS.into();
            if model.starts_with("anthropic/") {
                body["cache_control"] = json!({"type": "ephemeral"});
            }
        }
        body
    }

    fn tool_results(&self, answers: Vec<Answer>) -> Vec<Value> {
        // A tool's message can hold no image, so a user's follows.
        let images = answers.iter().filter_map(|answer| answer.image.as_ref());
        let part = |png: &Png| json!({"type": "image_url", "image_url": {"url": png.data_url()}});
        let parts: Vec<Value> = images.map(part).collect();
        let pictures = (!parts.is_empty()).then(|| json!({"role": "user", "content": parts}));
        let message = |answer: Answer| {
            json!({
                "role": "tool",
                "tool_call_id": answer.call.id.unwrap_or_default(),
                "content": answer.text,
            })
        };
        answers.into_iter().map(message).chain(pictures).collect()
    }

    fn read(&self, body: &Value) -> Option<ParsedResponse> {
        let choice = &body["choices"][0];
        let message = &choice["message"];
        if !message.is_object() {
            return None;
        }
        let reply = ModelReply {
            text: string(&message["content"]),
            calls: calls(message),
            usage: usage(&body["usage"]),
            ending: ending(choice),
        };
        let history = vec![for_history(message)];
        Some(ParsedResponse { reply, history })
    }
}

/// The system prompt, and then the history.
pub fn messages(brief: &Brief, history: &[Value]) -> Vec<Value> {
    let mut messages = vec![json!({"role": "system", "content": brief.system})];
    messages.extend_from_slice(history);
    messages
}

/// The tools of `brief`, as a request declares them.
pub fn tools(brief: &Brief) -> Vec<Value> {
    let declarations = brief.tools.iter().map(|tool| {
        json!({
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
            },
        })
    });
    declarations.collect()
}

/// A copy of the model's `message` with broken arguments emptied, so that servers accept it in the
/// history.
fn for_history(message: &Value) -> Value {
    let mut message = message.clone();
    let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
    for function in calls
        .into_iter()
        .flatten()
        .filter_map(|call| call.get_mut("function"))
    {
        mend_arguments(function);
    }
    message
}

/// The calls in a message from the model.
pub fn calls(message: &Value) -> Vec<ToolCall> {
    let read = |call: &Value| {
        let function = &call["function"];
        tool_call(&call["id"], &function["name"], &function["arguments"])
    };
    items(&message["tool_calls"]).iter().map(read).collect()
}

fn ending(choice: &Value) -> ReplyEnding {
    if let Some(refusal) = choice["message"]["refusal"].as_str()
        && !refusal.is_empty()
    {
        return ReplyEnding::Refused(refusal.into());
    }
    match choice["finish_reason"].as_str() {
        Some(reason @ "content_filter") => ReplyEnding::Refused(reason.into()),
        Some(reason @ "length") => ReplyEnding::Cut(reason.into()),
        _ => ReplyEnding::Whole,
    }
}

fn usage(counts: &Value) -> Usage {
    let cached_at_openai = count(&counts["prompt_tokens_details"]["cached_tokens"]);
    let cached_at_deepseek = count(&counts["prompt_cache_hit_tokens"]);
    Usage {
        input: count(&counts["prompt_tokens"]),
        cached: cached_at_openai.max(cached_at_deepseek),
        output: count(&counts["completion_tokens"]),
    }
}
