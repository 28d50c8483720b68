//! OpenAI's Responses API.

use super::dialect::{
    Dialect, Header, ParsedResponse, bearer, count, items, mend_arguments, string, tool_call,
};
use super::{Answer, Brief, ModelReply, ReplyEnding};
use crate::step::Usage;
use serde_json::{Value, json};

/// The dialects of the Responses API.
pub enum Responses {
    Plain,
    Azure,
}

impl Dialect for Responses {
    fn path(&self, _model: &str) -> String {
        match self {
            Self::Plain => "/responses".into(),
            Self::Azure => "/openai/v1/responses".into(),
        }
    }

    fn key_header(&self, key: &str) -> Header {
        match self {
            Self::Plain => bearer(key),
            Self::Azure => ("api-key", key.to_owned()),
        }
    }

    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        let tools = brief.tools.iter().map(|tool| {
            json!({
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                // Without this, optional arguments may turn mandatory.
                "strict": false,
            })
        });
        let mut body = json!({
            "model": model,
            "instructions": brief.system,
            "input": history,
            "tools": Value::from_iter(tools),
            "store": false,
        });
        // Azure omits the reasoning unless it is asked, and then cannot find it in the next turn.
        if matches!(self, Self::Azure) {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        body
    }

    fn tool_results(&self, answers: Vec<Answer>) -> Vec<Value> {
        let item = |answer: Answer| {
            let output = match answer.image {
                None => json!(answer.text),
                Some(png) => json!([
                    {"type": "input_text", "text": answer.text},
                    {"type": "input_image", "image_url": png.data_url()},
                ]),
            };
            json!({
                "type": "function_call_output",
                "call_id": answer.call.id,
                "output": output,
            })
        };
        answers.into_iter().map(item).collect()
    }

    fn read(&self, body: &Value) -> Option<ParsedResponse> {
        let output = body["output"].as_array()?;
        let of_type = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
        let parts: Vec<&Value> = of_type("message")
            .flat_map(|message| items(&message["content"]))
            .collect();
        let calls = of_type("function_call")
            .map(|call| tool_call(&call["call_id"], &call["name"], &call["arguments"]))
            .collect();
        let reply = ModelReply {
            text: parts.iter().map(|part| string(&part["text"])).collect(),
            calls,
            usage: usage(&body["usage"]),
            ending: ending(body, &parts),
        };
        let mut history = output.clone();
        history.iter_mut().for_each(mend_arguments);
        Some(ParsedResponse { reply, history })
    }
}

/// Reads how the reply in `body` ended. `parts` holds the content of all its messages.
fn ending(body: &Value, parts: &[&Value]) -> ReplyEnding {
    let refusal = parts.iter().find(|part| part["type"] == "refusal");
    let reason = string(&body["incomplete_details"]["reason"]);
    match refusal {
        Some(part) => ReplyEnding::Refused(string(&part["refusal"])),
        None if reason == "content_filter" => ReplyEnding::Refused(reason),
        None if body["status"] == "incomplete" => ReplyEnding::Cut(reason),
        None => ReplyEnding::Whole,
    }
}

fn usage(counts: &Value) -> Usage {
    Usage {
        input: count(&counts["input_tokens"]),
        cached: count(&counts["input_tokens_details"]["cached_tokens"]),
        output: count(&counts["output_tokens"]),
    }
}
