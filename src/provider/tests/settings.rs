//! Addresses, headers and parameters, and the traps of real services.

use super::*;

const CHAT_REPLY: &str = r#"{"choices": [{"message": {"content": "Hm."}}]}"#;

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs
        .iter()
        .map(|&(name, value)| (name.into(), value.into()))
        .collect()
}

/// The requests for `count` messages, when the server of `choice` always gives `reply`.
fn requests(choice: ProviderChoice, reply: &str, count: usize) -> Vec<Request> {
    let server = Server::start(&vec![("200 OK", reply); count]);
    let url = Some(server.url.clone());
    let mut conversation = open_at(
        endpoint_of(ProviderChoice { url, ..choice }),
        &Connections::default(),
    );
    let ask = |_| {
        conversation
            .say(Message::Text("TASK".into()), &deadline())
            .unwrap();
        server.next_request()
    };
    (0..count).map(ask).collect()
}

fn body(request: &Request) -> Value {
    serde_json::from_str(&request.body).unwrap()
}

fn behind(api: &str, vendor_url: &str) -> Endpoint {
    endpoint_of(ProviderChoice {
        url: None,
        vendor_url: Some(vendor_url.into()),
        ..choice(api, "")
    })
}

#[test]
fn a_vendors_variable_names_the_address_and_takes_its_key_along() {
    let gateway = behind("anthropic", "https://gate.example/a/");
    assert_eq!(gateway.url(), "https://gate.example/a/v1/messages");
    assert_eq!(gateway.key_variables(), ["ANTHROPIC_API_KEY"]);
    let own_url = ProviderChoice {
        vendor_url: Some("https://gate.example".into()),
        ..choice("openai", "https://own.example")
    };
    let own = endpoint_of(own_url);
    assert_eq!((own.host(), own.key_variables().len()), ("own.example", 0));
}

#[test]
fn ollamas_variable_may_lack_a_scheme_and_a_port() {
    for (host, url) in [
        ("box", "http://box:11434"),
        ("0.0.0.0:99", "http://0.0.0.0:99"),
        (":99", "http://localhost:99"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box/a", "https://box/a"),
    ] {
        assert_eq!(behind("ollama", host).url(), format!("{url}/api/chat"));
    }
}

#[test]
fn azure_speaks_responses_unless_its_url_has_a_dated_version() {
    let dated = "/openai/deployments/m/chat/completions?api-version=2025-01-01";
    for (given, wanted) in [
        ("/", "/openai/v1/responses"),
        ("/openai/v1/", "/openai/v1/responses"),
        ("?api-version=2025-01-01", dated),
        (dated, dated),
    ] {
        let endpoint = endpoint("azure", &format!("https://openai.example{given}"));
        assert_eq!(endpoint.url(), format!("https://openai.example{wanted}"));
    }
}

#[test]
fn a_header_is_added_or_replaces_the_usual_one() {
    let headers = pairs(&[
        ("X-Team", "old"),
        ("x-team", " tea "),
        ("Authorization", "Basic 12"),
    ]);
    let sent = requests(
        ProviderChoice {
            headers,
            ..choice("openai-chat", "")
        },
        CHAT_REPLY,
        1,
    );
    assert_contains(&sent[0].head, "\nx-team: tea\nauthorization: Basic 12");
    assert!(!sent[0].head.contains(KEY) && !sent[0].head.contains("old"));
}

#[test]
fn a_header_that_is_not_one_line_is_refused_without_its_text() {
    for header in [
        ("a", "secret\r\nb: c"),
        ("", "secret"),
        ("a secret", "b"),
        ("a", "sécret"),
    ] {
        let choice = ProviderChoice {
            headers: pairs(&[header]),
            ..choice("openai", "http://a")
        };
        let problem = Provider::try_from(choice).err().unwrap().to_string();
        assert!(problem.starts_with("header 1 of") && !problem.contains("cret"));
    }
}

#[test]
fn parameters_are_merged_object_by_object() {
    let parameters = pairs(&[
        (
            "first",
            r#"{"options": {"seed": 1, "top_k": 2}, "shift": null}"#,
        ),
        ("second", r#"{"options": {"seed": 7}}"#),
    ]);
    let sent = requests(
        ProviderChoice {
            parameters,
            ..choice("ollama", "")
        },
        r#"{"message": {}}"#,
        1,
    );
    let options = json!({"num_ctx": 64000, "num_predict": 16000, "seed": 7, "top_k": 2});
    assert_eq!(
        (&body(&sent[0])["options"], body(&sent[0]).get("shift")),
        (&options, None)
    );
}

#[test]
fn a_models_name_that_holds_the_key_is_sent_as_it_is() {
    let model = format!("{KEY}-large");
    let sent = requests(
        ProviderChoice {
            model: model.clone(),
            ..choice("openai-chat", "")
        },
        CHAT_REPLY,
        1,
    );
    assert_eq!(body(&sent[0])["model"], model);
}

#[test]
fn an_empty_or_malformed_reply_is_followed_by_a_message_that_says_so() {
    let malformed = r#"{"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}"#;
    for (api, reply, place, words) in [
        (
            "anthropic",
            r#"{"content": []}"#,
            "/messages/2/content",
            "was empty",
        ),
        (
            "gemini",
            malformed,
            "/contents/2/parts/0/text",
            "MALFORMED_FUNCTION_CALL",
        ),
    ] {
        let second = body(&requests(choice(api, ""), reply, 2)[1]);
        assert_contains(second.pointer(place).unwrap().as_str().unwrap(), words);
    }
}

#[test]
fn broken_arguments_go_back_empty() {
    let chat = r#"{"choices": [{"message": {"tool_calls": [{"function": {"arguments": "{a"}}]}}]}"#;
    let responses = r#"{"output": [{"type": "function_call", "arguments": "{a"}]}"#;
    for (api, reply) in [("openai-chat", chat), ("openai", responses)] {
        assert_contains(
            &requests(choice(api, ""), reply, 2)[1].body,
            r#""arguments":"{}""#,
        );
    }
}

#[test]
fn chat_tools_are_not_strict_and_only_openrouter_gets_a_limit() {
    let brief = Brief {
        test: String::new(),
        system: String::new(),
        tools: Vec::new(),
    };
    let limit = |url| {
        endpoint("openai-chat", url)
            .dialect()
            .body("m", &brief, &[])
            .get("max_tokens")
            .cloned()
    };
    assert_eq!(
        (limit("https://openrouter.ai/api/v1"), limit("http://a")),
        (Some(16000.into()), None)
    );
    let sent = requests(choice("openai-chat", ""), CHAT_REPLY, 1);
    assert_eq!(body(&sent[0])["tools"][0]["function"]["strict"], false);
}

#[test]
fn a_gateways_cause_is_shown_and_a_request_that_cannot_fit_is_sent_once() {
    let passed_on = r#"{"error": {"message": "Provider error", "metadata": {"raw": "odd names"}}}"#;
    let too_large = r#"{"error": {"message": "Request too large for m on tokens per min"}}"#;
    for (response, words) in [
        (("400 X", passed_on), "odd names"),
        (("429 X", too_large), "larger than the rate"),
    ] {
        let server = Server::start(&[response]);
        let mut conversation = open("openai-chat", &server.url, &Connections::default());
        let stop = conversation
            .say(Message::Text("TASK".into()), &deadline())
            .unwrap_err();
        assert_contains(&stop.to_string(), words);
    }
}
