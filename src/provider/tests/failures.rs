//! What a failed request is taken for, and what follows from it.

use super::*;
use crate::provider::failure::{FailureCause, RequestFailure};
use std::sync::Arc;
use ureq::http::HeaderMap;

const HELLO: &str = r#"{"choices": [{"message": {"role": "assistant", "content": "Hello"}}]}"#;

fn ask(server: &Server, connections: &Connections) -> Result<ModelReply, Stop> {
    let mut conversation = open("openai-chat", &server.url, connections);
    conversation.say(Message::Text("TASK".into()), &deadline())
}

/// Why a test stops when its server responds with `status` and `body`.
fn stop_message(status: &str, body: &str) -> String {
    let server = Server::start(&[(status, body)]);
    let stop = ask(&server, &Connections::default()).unwrap_err();
    stop.to_string()
}

fn failure(status: u16, error: Value) -> RequestFailure {
    RequestFailure::in_response(status, &HeaderMap::new(), &json!({"error": error})).unwrap()
}

#[test]
fn an_empty_account_is_no_rate_limit() {
    for error in [
        json!({"type": "insufficient_quota"}),
        json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
        json!({"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}),
    ] {
        let failure = failure(429, error);
        assert_eq!(failure.cause, FailureCause::NoCredit, "{failure:?}");
    }
}

#[test]
fn a_quota_for_each_minute_is_a_rate_limit() {
    let error = json!({
        "message": "Check your quota and billing",
        "details": [{"violations": [{"quotaId": "PerMinute"}]}],
    });
    assert_eq!(failure(429, error).cause, FailureCause::RateLimit);
}

#[test]
fn the_status_tells_the_cause() {
    for (status, cause) in [
        (307, FailureCause::Redirect),
        (402, FailureCause::NoCredit),
        (404, FailureCause::Other),
        (529, FailureCause::Transient),
    ] {
        assert_eq!(failure(status, json!("No")).cause, cause, "{status}");
    }
}

#[test]
fn the_message_tells_the_cause_of_a_bad_request() {
    let cause = |message: &str| failure(400, json!({"message": message})).cause;
    assert_eq!(cause("API key not valid"), FailureCause::BadKey);
    assert_eq!(cause("prompt is too long"), FailureCause::ContextOverflow);
}

#[test]
fn the_code_tells_the_cause_of_an_error_inside_a_success() {
    let cause = |code: Value| failure(200, json!({"code": code})).cause;
    assert_eq!(cause(json!(429)), FailureCause::RateLimit);
    assert_eq!(cause(json!("server_error")), FailureCause::Transient);
}

#[test]
fn the_time_to_wait_may_stand_in_the_error() {
    let failure = failure(429, json!({"details": [{"retryDelay": "13s"}]}));
    assert_eq!(failure.retry_after, Some(Duration::from_secs(13)));
}

#[test]
fn a_rate_limit_holds_back_the_other_tests_too() {
    let limit = ("429 Slow\r\nretry-after: 1", "{}");
    let server = Server::start(&[limit, ("200 OK", HELLO), ("200 OK", HELLO)]);
    let connections = Arc::new(Connections::default());
    let first_test = std::thread::spawn({
        let (url, connections) = (server.url.clone(), connections.clone());
        move || open("openai-chat", &url, &connections).say(Message::Text("A".into()), &deadline())
    });
    let limited_at = server.next_request().at;
    let endpoint = endpoint("openai-chat", &server.url);
    let observer = connections.client(&endpoint, &Secrets::default()).unwrap();
    while observer.throttle().paused_until.is_none() {
        assert!(limited_at.elapsed() < TIME_LIMIT, "no pause was shared");
        std::thread::sleep(Duration::from_millis(1));
    }

    ask(&server, &connections).unwrap();

    assert_eq!(first_test.join().unwrap().unwrap().text, "Hello");
    for _ in 0..2 {
        let waited = server.next_request().at - limited_at;
        assert!(waited >= Duration::from_secs(1), "asked after {waited:?}");
    }
}

#[test]
fn a_wait_beyond_the_tests_time_is_not_begun() {
    let message = stop_message("503 Busy\r\nretry-after: 9999", "<html>Come back</html>");
    assert_contains(&message, "HTTP 503: <html>Come back</html>");
    assert_contains(&message, "`timeout`");
}

#[test]
fn a_rejected_key_is_not_shown() {
    let escaped = KEY.replace('-', "\\u002d");
    let echo = format!(r#"{{"error": {{"message": "Bad key {escaped}"}}}}"#);
    let message = stop_message("401 No", &echo);
    assert_contains(&message, "HTTP 401: Bad key ****");
    assert!(!message.contains(KEY), "{message}");
}

#[test]
fn a_rejected_key_is_not_tried_again_by_any_test() {
    let server = Server::start(&[("401 No", "{}"), ("200 OK", HELLO)]);
    let connections = Connections::default();
    for _ in 0..2 {
        let stop = ask(&server, &connections).unwrap_err();
        assert_contains(&stop.to_string(), "HTTP 401");
    }
    assert_eq!(server.requests.try_iter().count(), 1);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(&[("200 OK", HELLO)]);
    // With 307 this could not fail: ureq never sends a body a second time.
    let redirect = format!("302 Found\r\nlocation: {}", elsewhere.url);
    let server = Server::start(&[(&redirect, "")]);
    let outcome = ask(&server, &Connections::default());
    assert_eq!(elsewhere.requests.try_iter().count(), 0);
    assert_contains(&outcome.unwrap_err().to_string(), "redirected");
}

#[test]
fn a_huge_reply_ends_the_test() {
    assert_contains(&stop_message("200 OK", &" ".repeat(17 << 20)), "16 MiB");
}

#[test]
fn a_reply_of_no_api_ends_the_test() {
    assert_contains(&stop_message("200 OK", "<html>"), "no reply of this API");
}
