//! What each API is sent, and how its replies are read.

use super::*;
use screen::Png;

const APIS: [&str; 7] = [
    "github",
    "openai-chat",
    "azure",
    "openai",
    "anthropic",
    "gemini",
    "ollama",
];

/// A reply of `api` with the reasoning `OPAQUE`, the call `c1` of `sleep`, and its usage.
fn reply_with_call(api: &str) -> Value {
    let arguments = json!({"seconds": 1});
    let encoded = arguments.to_string();
    match api {
        "openai-chat" | "github" => json!({
            "choices": [{"message": {
                "role": "assistant",
                "reasoning_content": "OPAQUE",
                "tool_calls": [{"id": "c1", "function": {"name": "sleep", "arguments": encoded}}],
            }}],
            "usage": {
                "prompt_tokens": 10,
                "prompt_tokens_details": {"cached_tokens": 4},
                "completion_tokens": 3,
            },
        }),
        "openai" | "azure" => json!({
            "output": [
                {"type": "reasoning", "encrypted_content": "OPAQUE"},
                {"type": "function_call", "call_id": "c1", "name": "sleep", "arguments": encoded},
            ],
            "usage": {
                "input_tokens": 10,
                "input_tokens_details": {"cached_tokens": 4},
                "output_tokens": 3,
            },
        }),
        "anthropic" => json!({
            "content": [
                {"type": "thinking", "thinking": "", "signature": "OPAQUE"},
                {"type": "tool_use", "id": "c1", "name": "sleep", "input": arguments},
            ],
            "usage": {
                "input_tokens": 1,
                "cache_creation_input_tokens": 5,
                "cache_read_input_tokens": 4,
                "output_tokens": 3,
            },
        }),
        "gemini" => json!({
            "candidates": [{"content": {"parts": [{
                "functionCall": {"id": "c1", "name": "sleep", "args": arguments},
                "thoughtSignature": "OPAQUE",
            }]}}],
            "usageMetadata": {
                "promptTokenCount": 10,
                "cachedContentTokenCount": 4,
                "candidatesTokenCount": 1,
                "thoughtsTokenCount": 2,
            },
        }),
        "ollama" => json!({
            "message": {
                "role": "assistant",
                "thinking": "OPAQUE",
                "tool_calls": [{"id": "c1", "function": {"name": "sleep", "arguments": arguments}}],
            },
            "prompt_eval_count": 10,
            "eval_count": 3,
        }),
        _ => panic!("no reply for {api}"),
    }
}

/// A reply of `api` that holds nothing, and ends for `reason`.
fn reply_with_ending(api: &str, reason: &str) -> Value {
    match api {
        "openai-chat" => json!({"choices": [{"message": {}, "finish_reason": reason}]}),
        "openai" => json!({
            "output": [],
            "status": "incomplete",
            "incomplete_details": {"reason": reason},
        }),
        "anthropic" => json!({"content": [], "stop_reason": reason}),
        "gemini" => json!({"candidates": [{"finishReason": reason}]}),
        "ollama" => json!({"message": {}, "done_reason": reason}),
        _ => panic!("no reply for {api}"),
    }
}

fn read(api: &str, body: &Value) -> ModelReply {
    let dialect = endpoint(api, "http://localhost").dialect();
    dialect.read(body).unwrap().reply
}

/// The request that answers the model's call with `RESULT`, after a task that holds the key.
fn second_request(api: &str) -> Request {
    second_request_with(api, None)
}

fn second_request_with(api: &str, image: Option<Png>) -> Request {
    let body = reply_with_call(api).to_string();
    let server = Server::start(&[("200 OK", &body), ("200 OK", &body)]);
    let mut conversation = open(api, &format!("{}/", server.url), &Connections::default());
    let task = Message::Text(format!("TASK {KEY}"));
    let mut reply = conversation.say(task, &deadline()).unwrap();
    let answers = Message::Answers(vec![Answer {
        call: reply.calls.remove(0),
        text: "RESULT".into(),
        is_error: false,
        image,
    }]);
    conversation.say(answers, &deadline()).unwrap();
    server.next_request();
    server.next_request()
}

#[test]
fn each_apis_call_is_read() {
    let calls = [ToolCall {
        id: Some("c1".into()),
        name: "sleep".into(),
        arguments: json!({"seconds": 1}),
    }];
    for api in APIS {
        assert_eq!(read(api, &reply_with_call(api)).calls, calls, "{api}");
    }
}

#[test]
fn each_apis_tokens_are_counted_alike() {
    for api in APIS {
        let usage = Usage {
            input: 10,
            cached: if api == "ollama" { 0 } else { 4 },
            output: 3,
        };
        assert_eq!(read(api, &reply_with_call(api)).usage, usage, "{api}");
    }
}

#[test]
fn each_api_is_asked_at_its_path() {
    for (api, path) in [
        ("openai-chat", "/chat/completions"),
        ("azure", "/openai/v1/responses"),
        ("github", "/chat/completions"),
        ("openai", "/responses"),
        ("anthropic", "/v1/messages"),
        ("gemini", "/v1beta/models/m:generateContent"),
        ("ollama", "/api/chat"),
    ] {
        assert_contains(&second_request(api).head, &format!("POST {path}"));
    }
}

#[test]
fn azure_is_asked_for_the_reasoning_that_it_does_not_store() {
    let body: Value = serde_json::from_str(&second_request("azure").body).unwrap();
    assert_eq!(body["store"], false);
    assert_eq!(body["include"], json!(["reasoning.encrypted_content"]));
}

#[test]
fn each_api_gets_the_key_in_its_header() {
    for (api, header) in [
        ("openai-chat", "authorization: Bearer"),
        ("azure", "api-key:"),
        ("github", "api-key:"),
        ("openai", "authorization: Bearer"),
        ("anthropic", "x-api-key:"),
        ("gemini", "x-goog-api-key:"),
        ("ollama", "authorization: Bearer"),
    ] {
        assert_contains(&second_request(api).head, &format!("\n{header} {KEY}"));
    }
}

#[test]
fn no_api_gets_the_key_in_a_message() {
    for api in APIS {
        assert!(!second_request(api).body.contains(KEY), "{api}");
    }
}

#[test]
fn each_api_gets_the_history_back_with_its_reasoning() {
    for api in APIS {
        let request = second_request(api);
        for part in ["SYSTEM", "TASK", "OPAQUE"] {
            assert_contains(&request.body, part);
        }
    }
}

#[test]
fn each_api_gets_an_answer_to_its_call() {
    for (api, answer) in [
        ("openai-chat", r#""tool_call_id":"c1","content":"RESULT""#),
        ("azure", r#""call_id":"c1""#),
        ("openai", r#""call_id":"c1","output":"RESULT""#),
        ("anthropic", r#""tool_use_id":"c1","content":"RESULT""#),
        ("gemini", r#"{"output":"RESULT"},"id":"c1""#),
        ("ollama", r#""tool_name":"sleep","content":"RESULT""#),
    ] {
        assert_contains(&second_request(api).body, answer);
    }
}

#[test]
fn a_reply_at_the_token_limit_is_cut() {
    for (api, reason) in [
        ("openai-chat", "length"),
        ("openai", "max_output_tokens"),
        ("anthropic", "max_tokens"),
        ("gemini", "MAX_TOKENS"),
        ("ollama", "length"),
    ] {
        let reply = read(api, &reply_with_ending(api, reason));
        assert_eq!(reply.ending, ReplyEnding::Cut(reason.into()), "{api}");
    }
}

#[test]
fn a_filtered_reply_is_a_refusal() {
    for (api, reason) in [
        ("openai-chat", "content_filter"),
        ("openai", "content_filter"),
        ("anthropic", "refusal"),
        ("gemini", "SAFETY"),
    ] {
        let reply = read(api, &reply_with_ending(api, reason));
        assert_eq!(reply.ending, ReplyEnding::Refused(reason.into()), "{api}");
    }
}

#[test]
fn each_api_gets_a_screenshot_in_its_own_shape() {
    let url = "data:image/png;base64,UE5H";
    let places = [
        (
            "anthropic",
            "/messages/2/content/0/content/1/source/data",
            "UE5H",
        ),
        ("openai", "/input/3/output/1/image_url", url),
        ("openai-chat", "/messages/4/content/0/image_url/url", url),
        (
            "gemini",
            "/contents/2/parts/0/functionResponse/parts/0/inlineData/data",
            "UE5H",
        ),
        ("ollama", "/messages/3/images/0", "UE5H"),
    ];
    for (api, place, image) in places {
        let request = second_request_with(api, Some(Png::new(b"PNG".to_vec())));
        let body: Value = serde_json::from_str(&request.body).unwrap();
        assert_eq!(body.pointer(place), Some(&json!(image)), "{api}: {body}");
    }
}
