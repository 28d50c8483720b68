//! Tells from a server's answer what went wrong, and whether to try again.

use super::items;
use crate::text::cut;
use serde_json::Value;
use std::time::{Duration, SystemTime};
use ureq::http::HeaderMap;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    /// It may work a moment later.
    Passing,
    RateLimit,
    BadKey,
    NoCredit,
    Overflow,
    Redirect,
    Other,
}

#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    /// The status and the server's words, or why there were none.
    pub words: String,
    /// How long the server asks to be left alone.
    pub delay: Option<Duration>,
}

impl Failure {
    pub fn new(cause: Cause, words: String) -> Self {
        Self {
            cause,
            words,
            delay: None,
        }
    }

    pub fn message(&self, address: &str) -> String {
        let (what, advice) = match self.cause {
            Cause::Passing | Cause::Other => ("The request failed", ""),
            Cause::RateLimit => (
                "The rate limit did not lift",
                " Lower LLM_TEST_JOBS, or try later.",
            ),
            Cause::BadKey => (
                "The API key was rejected",
                " Check LLM_TEST_API_KEY or the provider's own key.",
            ),
            Cause::NoCredit => (
                "The account is out of credit or quota",
                " Top it up, or choose another model.",
            ),
            Cause::Overflow => (
                "The conversation overflowed the model's context",
                " Split the test, or choose a model with a larger context.",
            ),
            Cause::Redirect => (
                "The request was redirected",
                " Redirects are not followed; correct LLM_TEST_BASE_URL.",
            ),
        };
        format!(
            "{what} at {address}: {}\n{}",
            self.words,
            advice.trim_start()
        )
        .trim_end()
        .to_owned()
    }
}

/// The failure in an answer, if there is one. `body` is a string if it was not JSON.
pub fn find(status: u16, headers: &HeaderMap, body: &Value) -> Option<Failure> {
    // Some gateways answer with a list of one error.
    let body = body.get(0).unwrap_or(body);
    let choice = &body["choices"][0];
    let error = [&body["error"], &choice["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .unwrap_or(&Value::Null);
    let broke_off = choice["finish_reason"]
        .as_str()
        .filter(|reason| ["error", "insufficient_system_resource", "aborted"].contains(reason));
    let succeeded = (200..300).contains(&status);
    if succeeded && error.is_null() && broke_off.is_none() && body["status"] != "failed" {
        return None;
    }
    let said = [
        &error["message"],
        error,
        &body["message"],
        &body["detail"],
        body,
    ]
    .into_iter()
    .find_map(Value::as_str);
    let said = said
        .or(broke_off)
        .map_or_else(|| body.to_string(), str::to_owned);
    let said = cut(&said.split_whitespace().collect::<Vec<_>>().join(" "), 600);
    // Inside a 200, the error's own code stands for the status.
    let code = match (&error["code"], error["code"].as_u64()) {
        _ if !succeeded => status,
        (_, Some(code)) => u16::try_from(code).unwrap_or(400),
        (code, _) if code == "rate_limit_exceeded" => 429,
        (code, _) if code == "server_error" || broke_off.is_some() => 500,
        _ => 400,
    };
    let delay = delay(headers, error);
    let cause = match (
        cause(code, error, &said, delay.is_some()),
        header(headers, "x-should-retry"),
    ) {
        (Cause::Passing | Cause::RateLimit, Some("false")) => Cause::Other,
        (Cause::Other, Some("true")) => Cause::Passing,
        (cause, _) => cause,
    };
    Some(Failure {
        cause,
        words: format!("HTTP {status}: {said}"),
        delay,
    })
}

fn cause(code: u16, error: &Value, said: &str, delayed: bool) -> Cause {
    let text = format!("{error} {said}").to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let spent = [
        "insufficient_quota",
        "credit_balance_exhausted",
        "spend_limit_exceeded",
        "spend_limit_reached",
        "organization_usage_limit_exceeded",
        "perday",
        "prepayment credits",
        "credit balance is too low",
        "api usage limits",
    ];
    let overflow = [
        "context_length_exceeded",
        "context length",
        "context window",
        "context size",
        "prompt is too long",
        "exceeds the maximum number of tokens",
    ];
    match code {
        300..400 => Cause::Redirect,
        402 if delayed => Cause::RateLimit,
        402 => Cause::NoCredit,
        400 | 403 | 429 if mentions(&spent) => Cause::NoCredit,
        401 => Cause::BadKey,
        400 | 403
            if mentions(&[
                "api_key_invalid",
                "api key",
                "permission_error",
                "permission_denied",
            ]) =>
        {
            Cause::BadKey
        }
        413 => Cause::Overflow,
        400 | 422 | 500 if mentions(&overflow) => Cause::Overflow,
        429 => Cause::RateLimit,
        408 | 409 | 500.. => Cause::Passing,
        _ => Cause::Other,
    }
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn delay(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let date = |text: &str| {
        Some(
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    let in_body = || {
        items(&error["details"])
            .iter()
            .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    };
    (header(headers, "retry-after-ms")
        .and_then(seconds)
        .map(|thousandfold| thousandfold / 1000))
    .or_else(|| {
        header(headers, "retry-after").and_then(|text| seconds(text).or_else(|| date(text)))
    })
    .or_else(in_body)
}
