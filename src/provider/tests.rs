use super::failure::{Cause, find};
use super::*;
use serde_json::json;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use ureq::http::HeaderMap;

const KEY: &str = "sk-test-0123456789";

struct Received {
    head: String,
    body: String,
    at: Instant,
}

/// Serves `answers`, each a status with any headers and a body, on loopback.
fn serve(answers: Vec<(&'static str, String)>) -> (String, Receiver<Received>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, received) = channel();
    std::thread::spawn(move || {
        for ((status, answer), stream) in answers.into_iter().zip(listener.incoming()) {
            let mut stream = BufReader::new(stream.unwrap());
            let head = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n");
            let length = head
                .lines()
                .find_map(|line| line.strip_prefix("content-length: "))
                .unwrap()
                .parse()
                .unwrap();
            let mut body = String::new();
            stream
                .by_ref()
                .take(length)
                .read_to_string(&mut body)
                .unwrap();
            let _ = sender.send(Received {
                head,
                body,
                at: Instant::now(),
            });
            let length = answer.len();
            let _ = write!(
                stream.get_mut(),
                "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{answer}"
            );
        }
    });
    (url, received)
}

fn provider(api: &str, url: &str) -> Provider {
    Choice {
        api: api.into(),
        model: "m".into(),
        url: Some(url.into()),
        key: Some(KEY.into()),
    }
    .try_into()
    .ok()
    .unwrap()
}

fn endpoint(api: &str, url: &str) -> Endpoint {
    let Provider::Remote(endpoint) = provider(api, url) else {
        panic!("not remote")
    };
    endpoint
}

fn open(api: &str, url: &str, connections: &Connections) -> Box<dyn Conversation> {
    let tools = vec![ToolSchema {
        name: "sleep",
        description: "Wait.",
        parameters: json!({"type": "object"}),
    }];
    provider(api, url)
        .converse(
            Brief {
                system: "SYSTEM".into(),
                tools,
            },
            connections,
            &Secrets::new([KEY.into()]),
        )
        .unwrap()
}

fn say(conversation: &mut dyn Conversation, message: Message) -> Result<Reply, Stop> {
    conversation.say(
        message,
        &Deadline::new(Duration::from_secs(60), Default::default()),
    )
}

fn ask(api: &str, url: &str, connections: &Connections) -> Result<Reply, Stop> {
    say(
        open(api, url, connections).as_mut(),
        Message::Text("TASK".into()),
    )
}

fn chat_reply() -> String {
    json!({"choices": [{"message": {"role": "assistant", "content": "Hello"}}]}).to_string()
}

#[test]
fn each_api_gets_its_reasoning_back_and_an_answer_to_its_call() {
    let chat = json!({"choices": [{"message": {"role": "assistant", "reasoning_content": "OPAQUE",
        "tool_calls": [{"id": "c1", "function": {"name": "sleep", "arguments": "{\"seconds\":1}"}}]}}],
        "usage": {"prompt_tokens": 10, "prompt_tokens_details": {"cached_tokens": 4}, "completion_tokens": 3}});
    let responses = json!({"output": [{"type": "reasoning", "encrypted_content": "OPAQUE"},
        {"type": "function_call", "call_id": "c1", "name": "sleep", "arguments": "{\"seconds\":1}"}],
        "usage": {"input_tokens": 10, "input_tokens_details": {"cached_tokens": 4}, "output_tokens": 3}});
    let anthropic = json!({"content": [{"type": "thinking", "thinking": "", "signature": "OPAQUE"},
        {"type": "tool_use", "id": "c1", "name": "sleep", "input": {"seconds": 1}}],
        "usage": {"input_tokens": 1, "cache_creation_input_tokens": 5, "cache_read_input_tokens": 4, "output_tokens": 3}});
    let gemini = json!({"candidates": [{"content": {"parts": [
        {"functionCall": {"id": "c1", "name": "sleep", "args": {"seconds": 1}}, "thoughtSignature": "OPAQUE"}]}}],
        "usageMetadata": {"promptTokenCount": 10, "cachedContentTokenCount": 4, "candidatesTokenCount": 1, "thoughtsTokenCount": 2}});
    let ollama = json!({"message": {"role": "assistant", "thinking": "OPAQUE",
        "tool_calls": [{"id": "c1", "function": {"name": "sleep", "arguments": {"seconds": 1}}}]},
        "prompt_eval_count": 10, "eval_count": 3});
    let cases = [
        (
            "openai-chat",
            &chat,
            "/chat/completions",
            "authorization: Bearer ",
            r#""tool_call_id":"c1","content":"RESULT""#,
        ),
        (
            "azure",
            &chat,
            "/openai/deployments/m/chat/completions?api-version=",
            "api-key: ",
            r#""role":"tool""#,
        ),
        (
            "openai",
            &responses,
            "/responses",
            "authorization: Bearer ",
            r#""call_id":"c1","output":"RESULT""#,
        ),
        (
            "anthropic",
            &anthropic,
            "/v1/messages",
            "x-api-key: ",
            r#""tool_use_id":"c1","content":"RESULT""#,
        ),
        (
            "gemini",
            &gemini,
            "/v1beta/models/m:generateContent",
            "x-goog-api-key: ",
            r#"{"output":"RESULT"},"id":"c1""#,
        ),
        (
            "ollama",
            &ollama,
            "/api/chat",
            "authorization: Bearer ",
            r#""tool_name":"sleep","content":"RESULT""#,
        ),
    ];
    for (api, body, path, header, answer) in cases {
        let (url, received) = serve(vec![("200 OK", body.to_string()); 2]);
        let mut conversation = open(api, &format!("{url}/"), &Connections::default());
        let reply = say(conversation.as_mut(), Message::Text(format!("TASK {KEY}"))).unwrap();
        let call = ToolCall {
            id: Some("c1".into()),
            name: "sleep".into(),
            arguments: json!({"seconds": 1}),
        };
        assert_eq!(reply.calls, std::slice::from_ref(&call), "{api}");
        assert_eq!(
            reply.usage,
            Usage {
                input: 10,
                cached: if api == "ollama" { 0 } else { 4 },
                output: 3
            },
            "{api}"
        );
        say(
            conversation.as_mut(),
            Message::Answers(vec![Answer {
                call,
                text: "RESULT".into(),
                is_error: false,
            }]),
        )
        .unwrap();
        let second = received.iter().nth(1).unwrap();
        assert!(
            second.head.starts_with(&format!("POST {path}"))
                && second.head.contains(&format!("{header}{KEY}")),
            "{api}"
        );
        assert!(
            ["SYSTEM", "TASK", "OPAQUE", answer]
                .iter()
                .all(|part| second.body.contains(part)),
            "{}",
            second.body
        );
        assert!(!second.body.contains(KEY));
    }
}

#[test]
fn each_api_tells_a_cut_reply_from_a_refusal() {
    let chat = |reason| json!({"choices": [{"message": {}, "finish_reason": reason}]});
    let responses = |reason| json!({"output": [], "status": "incomplete", "incomplete_details": {"reason": reason}});
    let anthropic = |reason| json!({"content": [], "stop_reason": reason});
    let gemini = |reason| json!({"candidates": [{"finishReason": reason}]});
    let ending = |api, body: Value| {
        endpoint(api, "http://localhost")
            .dialect()
            .read(&body)
            .unwrap()
            .0
            .ending
    };
    for (api, cut, refused) in [
        ("openai-chat", chat("length"), chat("content_filter")),
        (
            "openai",
            responses("max_output_tokens"),
            responses("content_filter"),
        ),
        ("anthropic", anthropic("max_tokens"), anthropic("refusal")),
        ("gemini", gemini("MAX_TOKENS"), gemini("SAFETY")),
    ] {
        assert!(
            matches!(
                (ending(api, cut), ending(api, refused)),
                (Ending::Cut(_), Ending::Refused(_))
            ),
            "{api}"
        );
    }
    assert_eq!(
        ending("ollama", json!({"message": {}, "done_reason": "length"})),
        Ending::Cut("length".into())
    );
}

#[test]
fn a_failure_is_told_from_the_status_and_the_servers_words() {
    let per_minute = json!({"message": "Check your quota and billing", "details": [{"violations": [{"quotaId": "PerMinute"}]}]});
    let cases = [
        (429, json!({"type": "insufficient_quota"}), Cause::NoCredit),
        (
            429,
            json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
            Cause::NoCredit,
        ),
        (
            429,
            json!({"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}),
            Cause::NoCredit,
        ),
        (402, json!("Pay"), Cause::NoCredit),
        (429, per_minute, Cause::RateLimit),
        (200, json!({"code": 429}), Cause::RateLimit),
        (529, json!("Overloaded"), Cause::Passing),
        (200, json!({"code": "server_error"}), Cause::Passing),
        (400, json!({"message": "API key not valid"}), Cause::BadKey),
        (
            400,
            json!({"message": "prompt is too long"}),
            Cause::Overflow,
        ),
        (404, json!("No such model"), Cause::Other),
        (307, json!(""), Cause::Redirect),
    ];
    for (status, error, cause) in cases {
        assert_eq!(
            find(status, &HeaderMap::new(), &json!({"error": error}))
                .unwrap()
                .cause,
            cause,
            "{error}"
        );
    }
    let delayed = json!({"error": {"details": [{"retryDelay": "13s"}]}});
    assert_eq!(
        find(429, &HeaderMap::new(), &delayed).unwrap().delay,
        Some(Duration::from_secs(13))
    );
}

#[test]
fn a_rate_limit_holds_back_the_other_tests_too() {
    let (url, received) = serve(vec![
        ("429 Slow\r\nretry-after: 1", "{}".into()),
        ("200 OK", chat_reply()),
        ("200 OK", chat_reply()),
    ]);
    let connections = Connections::default();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            assert_eq!(
                ask("openai-chat", &url, &connections).unwrap().text,
                "Hello"
            )
        });
        let limited = received.recv().unwrap().at;
        let client = connections
            .client(&endpoint("openai-chat", &url), &Secrets::default())
            .unwrap();
        while client.gate().closed_until.is_none() {
            std::thread::yield_now();
        }
        ask("openai-chat", &url, &connections).unwrap();
        assert!(
            received
                .iter()
                .take(2)
                .all(|request| request.at >= limited + Duration::from_secs(1))
        );
    });
}

#[test]
fn a_wait_beyond_the_tests_time_is_not_begun() {
    let (url, _) = serve(vec![(
        "503 Busy\r\nretry-after: 9999",
        "<html>Come back</html>".into(),
    )]);
    let problem = ask("openai-chat", &url, &Connections::default())
        .unwrap_err()
        .to_string();
    assert!(
        problem.contains("HTTP 503: <html>Come back</html>") && problem.contains("`timeout`"),
        "{problem}"
    );
}

#[test]
fn a_rejected_key_is_not_shown_and_not_tried_again() {
    let echo = format!(
        r#"{{"error": {{"message": "Bad key {}"}}}}"#,
        KEY.replace('-', "\\u002d")
    );
    let (url, received) = serve(vec![("401 No", echo), ("200 OK", chat_reply())]);
    let connections = Connections::default();
    for _ in 0..2 {
        let problem = ask("openai-chat", &url, &connections)
            .unwrap_err()
            .to_string();
        assert!(
            problem.contains("HTTP 401: Bad key ****") && !problem.contains(KEY),
            "{problem}"
        );
    }
    assert_eq!(received.try_iter().count(), 1);
}

#[test]
fn a_redirect_a_huge_reply_and_a_strange_one_end_the_test() {
    let (elsewhere, reached) = serve(vec![("200 OK", chat_reply())]);
    let redirect = format!("307 Moved\r\nlocation: {elsewhere}").leak();
    for (status, body, words) in [
        (&*redirect, String::new(), "redirected"),
        ("200 OK", " ".repeat(17 << 20), "16 MiB"),
        ("200 OK", "<html>".into(), "no reply of this API"),
    ] {
        let problem = ask(
            "anthropic",
            &serve(vec![(status, body)]).0,
            &Connections::default(),
        )
        .unwrap_err()
        .to_string();
        assert!(problem.contains(words), "{problem}");
    }
    assert!(reached.try_recv().is_err());
}

#[test]
fn a_vendors_variable_goes_only_to_that_vendor() {
    let variables = |api, url| endpoint(api, url).key_variables();
    assert_eq!(
        variables("openai-chat", "https://api.openai.com/v1"),
        ["OPENAI_API_KEY"]
    );
    assert_eq!(
        variables("openai-chat", "https://openrouter.ai/api/v1"),
        ["OPENROUTER_API_KEY"]
    );
    assert_eq!(
        variables("anthropic", "http://127.0.0.1:1"),
        ["ANTHROPIC_API_KEY"]
    );
    assert!(variables("openai-chat", "http://localhost:8080/v1").is_empty());
    assert!(variables("anthropic", "https://api.anthropic.com.example.org").is_empty());
}

#[test]
fn the_proxy_serves_its_scheme_but_not_loopback_or_exempt_hosts() {
    let variables = [
        ("https_proxy", "http://127.0.0.1:3128"),
        ("no_proxy", "a.example, .b.example"),
    ];
    let connections = Connections::new(
        variables
            .map(|(name, value)| (name.into(), value.into()))
            .into(),
    );
    let proxied = |url| {
        connections
            .proxy(&endpoint("openai", url))
            .unwrap()
            .is_some()
    };
    assert!(proxied("https://ba.example"));
    assert!(
        ![
            "http://c.example",
            "https://[::1]",
            "https://localhost",
            "https://x.a.example",
            "https://b.example"
        ]
        .into_iter()
        .any(proxied)
    );
}
