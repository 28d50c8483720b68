//! OpenAI's Chat Completions, which most other servers speak too.

use super::{Answer, Brief, Dialect, Ending, Reply, ToolCall, Usage, count, items, string};
use serde_json::{Value, json};

pub enum Chat {
    Plain,
    /// Passes Anthropic's models on, and they cache only on request.
    OpenRouter,
    Azure,
}

pub fn messages(brief: &Brief, history: &[Value]) -> Vec<Value> {
    [json!({"role": "system", "content": brief.system})]
        .into_iter()
        .chain(history.iter().cloned())
        .collect()
}

pub fn tools(brief: &Brief) -> Vec<Value> {
    let functions = brief
        .tools
        .iter()
        .map(|tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters}));
    functions
        .map(|function| json!({"type": "function", "function": function}))
        .collect()
}

pub fn calls(message: &Value) -> Vec<ToolCall> {
    let call = |call: &Value| {
        ToolCall::new(
            &call["id"],
            &call["function"]["name"],
            &call["function"]["arguments"],
        )
    };
    items(&message["tool_calls"]).iter().map(call).collect()
}

impl Dialect for Chat {
    fn path(&self, model: &str) -> String {
        match self {
            Self::Azure => format!(
                "/openai/deployments/{model}/chat/completions?api-version=2024-08-01-preview"
            ),
            _ => "/chat/completions".into(),
        }
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let header = |key: &str| match self {
            Self::Azure => ("api-key", key.to_owned()),
            _ => ("authorization", format!("Bearer {key}")),
        };
        key.map(header).into_iter().collect()
    }

    // No limit on the reply is sent: servers disagree on its name, and some refuse one above their own.
    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        let mut body =
            json!({"model": model, "messages": messages(brief, history), "tools": tools(brief)});
        if matches!(self, Self::OpenRouter) && model.starts_with("anthropic/") {
            body["cache_control"] = json!({"type": "ephemeral"});
        }
        body
    }

    fn answers(&self, answers: Vec<Answer>) -> Vec<Value> {
        let message = |answer: Answer| json!({"role": "tool", "tool_call_id": answer.call.id.unwrap_or_default(), "content": answer.text});
        answers.into_iter().map(message).collect()
    }

    fn read(&self, body: &Value) -> Option<(Reply, Vec<Value>)> {
        let choice = &body["choices"][0];
        let message = Some(&choice["message"]).filter(|message| message.is_object())?;
        let ending = match (
            choice["finish_reason"].as_str(),
            message["refusal"].as_str(),
        ) {
            (_, Some(refusal)) if !refusal.is_empty() => Ending::Refused(refusal.into()),
            (Some(reason @ "content_filter"), _) => Ending::Refused(reason.into()),
            (Some(reason @ "length"), _) => Ending::Cut(reason.into()),
            _ => Ending::Whole,
        };
        let usage = &body["usage"];
        let usage = Usage {
            input: count(&usage["prompt_tokens"]),
            cached: count(&usage["prompt_tokens_details"]["cached_tokens"])
                .max(count(&usage["prompt_cache_hit_tokens"])),
            output: count(&usage["completion_tokens"]),
        };
        Some((
            Reply {
                text: string(&message["content"]),
                calls: calls(message),
                usage,
                ending,
            },
            vec![message.clone()],
        ))
    }
}
