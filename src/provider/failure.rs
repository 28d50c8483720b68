//! Tells from a server's response what went wrong, and whether to try again.

use super::dialect::items;
use crate::text::cut;
use serde_json::Value;
use std::time::{Duration, SystemTime};
use ureq::http::HeaderMap;

// Servers use one status for several causes, so these phrases in an error tell them apart.
const NO_CREDIT_PHRASES: &[&str] = &[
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
const BAD_KEY_PHRASES: &[&str] = &[
    "api_key_invalid",
    "api key",
    "permission_error",
    "permission_denied",
];
const OVERFLOW_PHRASES: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];

/// The values of `finish_reason` with which a server gives up in the middle of a reply.
const ABORT_REASONS: &[&str] = &["error", "insufficient_system_resource", "aborted"];

/// The kind of a failure, which decides whether the request is tried again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FailureCause {
    /// The same request may succeed a moment later.
    Transient,
    RateLimit,
    BadKey,
    NoCredit,
    ContextOverflow,
    /// One request is more than the account may send in a minute.
    TooLargeForRate,
    Redirect,
    Other,
}

/// A request that brought no reply from the model.
#[derive(Debug)]
pub struct RequestFailure {
    pub cause: FailureCause,
    /// The HTTP status and the server's message, or the reason why no response came.
    pub detail: String,
    /// How long the server asks its client to wait.
    pub retry_after: Option<Duration>,
}

impl RequestFailure {
    /// A failure for which no server named a time to wait.
    pub fn new(cause: FailureCause, detail: String) -> Self {
        Self {
            cause,
            detail,
            retry_after: None,
        }
    }

    /// The failure in a response, if there is one. `body` is a string if it was not JSON.
    pub fn in_response(status: u16, headers: &HeaderMap, body: &Value) -> Option<Self> {
        // Some gateways answer with a list of one error.
        let body = body.get(0).unwrap_or(body);
        let choice = &body["choices"][0];
        let error = match &body["error"] {
            Value::Null => &choice["error"],
            error => error,
        };
        let finish_reason = choice["finish_reason"].as_str();
        let abort_reason = finish_reason.filter(|reason| ABORT_REASONS.contains(reason));
        // Some servers report a failure in the body of a response whose status is 200.
        let body_failed = !error.is_null() || abort_reason.is_some() || body["status"] == "failed";
        let code = match status {
            200..300 if body_failed => implied_status(error, abort_reason.is_some()),
            200..300 => return None,
            _ => status,
        };
        let message = server_message(body, error, abort_reason);
        let retry_after = retry_after_in_headers(headers).or_else(|| retry_after_in_error(error));
        let cause = classify(code, error, &message, retry_after.is_some());
        let cause = match (cause, header(headers, "x-should-retry")) {
            (FailureCause::Transient | FailureCause::RateLimit, Some("false")) => {
                FailureCause::Other
            }
            (FailureCause::Other, Some("true")) => FailureCause::Transient,
            _ => cause,
        };
        Some(Self {
            cause,
            detail: format!("HTTP {status}: {message}"),
            retry_after,
        })
    }

    /// What the maintainer is told about this failure of the server at `address`.
    pub fn message(&self, address: &str) -> String {
        let mut message = format!("{} at {address}: {}", self.cause.summary(), self.detail);
        if let Some(advice) = self.cause.advice() {
            message.push('\n');
            message.push_str(advice);
        }
        message.trim_end().to_owned()
    }
}

impl FailureCause {
    fn summary(self) -> &'static str {
        match self {
            Self::Transient | Self::Other => "The request failed",
            Self::RateLimit => "The rate limit did not lift",
            Self::BadKey => "The API key was rejected",
            Self::NoCredit => "The account is out of credit or quota",
            Self::ContextOverflow => "The conversation overflowed the model's context",
            Self::TooLargeForRate => "The request is larger than the rate limit allows",
            Self::Redirect => "The request was redirected",
        }
    }

    fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::Transient | Self::Other => return None,
            Self::RateLimit => "Lower LLM_TEST_JOBS, or try later.",
            Self::BadKey => {
                "Check LLM_TEST_API_KEY or the provider's own key. If it needs a header, such \
                 as anthropic-workspace-id, set LLM_TEST_HEADERS."
            }
            Self::NoCredit => "Top it up, or choose another model.",
            Self::ContextOverflow => "Split the test, or choose a model with a larger context.",
            Self::TooLargeForRate => "Split the test, or choose a model with a higher limit.",
            Self::Redirect => "Redirects are not followed; correct LLM_TEST_BASE_URL.",
        })
    }
}

/// The status that an error inside a successful response stands for.
fn implied_status(error: &Value, aborted: bool) -> u16 {
    let code = &error["code"];
    match code.as_u64() {
        Some(number) => u16::try_from(number).unwrap_or(400),
        None if code == "rate_limit_exceeded" => 429,
        None if code == "server_error" || aborted => 500,
        None => 400,
    }
}

/// The server's own explanation, shortened and on one line.
fn server_message(body: &Value, error: &Value, abort_reason: Option<&str>) -> String {
    let places = [
        &error["message"],
        error,
        &body["message"],
        &body["detail"],
        body,
    ];
    let explanation = places.into_iter().find_map(Value::as_str).or(abort_reason);
    let mut text = explanation.map_or_else(|| body.to_string(), str::to_owned);
    // OpenRouter passes on here what the model's own vendor said.
    match &error["metadata"]["raw"] {
        Value::Null => {}
        Value::String(cause) => text += &format!(": {cause}"),
        cause => text += &format!(": {cause}"),
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    cut(&words.join(" "), 600)
}

fn classify(status: u16, error: &Value, message: &str, has_retry_after: bool) -> FailureCause {
    let text = format!("{error} {message}").to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match status {
        300..400 => FailureCause::Redirect,
        402 if has_retry_after => FailureCause::RateLimit,
        402 => FailureCause::NoCredit,
        400 | 403 | 429 if mentions(NO_CREDIT_PHRASES) => FailureCause::NoCredit,
        401 => FailureCause::BadKey,
        400 | 403 if mentions(BAD_KEY_PHRASES) => FailureCause::BadKey,
        413 => FailureCause::ContextOverflow,
        400 | 422 | 500 if mentions(OVERFLOW_PHRASES) => FailureCause::ContextOverflow,
        429 if mentions(&["request too large"]) => FailureCause::TooLargeForRate,
        429 => FailureCause::RateLimit,
        408 | 409 | 500.. => FailureCause::Transient,
        _ => FailureCause::Other,
    }
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn retry_after_in_headers(headers: &HeaderMap) -> Option<Duration> {
    let milliseconds = header(headers, "retry-after-ms");
    if let Some(as_seconds) = milliseconds.and_then(parse_seconds) {
        return Some(as_seconds / 1000);
    }
    let seconds_or_date = header(headers, "retry-after")?;
    parse_seconds(seconds_or_date).or_else(|| time_until(seconds_or_date))
}

/// Gemini names the time in the error's details, as in `"retryDelay": "13s"`.
fn retry_after_in_error(error: &Value) -> Option<Duration> {
    items(&error["details"]).iter().find_map(|detail| {
        let seconds = detail["retryDelay"].as_str()?.strip_suffix('s')?;
        parse_seconds(seconds)
    })
}

fn parse_seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// The time until an HTTP date, which is zero for one in the past.
fn time_until(date: &str) -> Option<Duration> {
    let time = httpdate::parse_http_date(date).ok()?;
    Some(time.duration_since(SystemTime::now()).unwrap_or_default())
}
