//! OpenAI's Responses API.

use super::{Answer, Brief, Dialect, Ending, Reply, ToolCall, Usage, count, items, string};
use serde_json::{Value, json};

pub struct Responses;

impl Dialect for Responses {
    fn path(&self, _model: &str) -> String {
        "/responses".into()
    }

    fn body(&self, model: &str, brief: &Brief, history: &[Value]) -> Value {
        // Without `strict: false`, optional arguments may turn mandatory.
        let tools = brief.tools.iter().map(|tool| {
            json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false})
        });
        json!({"model": model, "instructions": brief.system, "input": history, "tools": Value::from_iter(tools), "store": false})
    }

    fn answers(&self, answers: Vec<Answer>) -> Vec<Value> {
        let item = |answer: Answer| json!({"type": "function_call_output", "call_id": answer.call.id, "output": answer.text});
        answers.into_iter().map(item).collect()
    }

    fn read(&self, body: &Value) -> Option<(Reply, Vec<Value>)> {
        let output = body["output"].as_array()?;
        let of_type = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
        let parts = || of_type("message").flat_map(|message| items(&message["content"]));
        let reason = string(&body["incomplete_details"]["reason"]);
        let ending = match parts().find(|part| part["type"] == "refusal") {
            Some(part) => Ending::Refused(string(&part["refusal"])),
            None if reason == "content_filter" => Ending::Refused(reason),
            None if body["status"] == "incomplete" => Ending::Cut(reason),
            None => Ending::Whole,
        };
        let usage = &body["usage"];
        let reply = Reply {
            text: parts().map(|part| string(&part["text"])).collect(),
            calls: of_type("function_call")
                .map(|call| ToolCall::new(&call["call_id"], &call["name"], &call["arguments"]))
                .collect(),
            usage: Usage {
                input: count(&usage["input_tokens"]),
                cached: count(&usage["input_tokens_details"]["cached_tokens"]),
                output: count(&usage["output_tokens"]),
            },
            ending,
        };
        Some((reply, output.clone()))
    }
}
