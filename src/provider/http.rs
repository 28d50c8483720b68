//! Posts JSON, with the retries and the limits that all APIs share.

use super::Endpoint;
use super::failure::{FailureCause, RequestFailure};
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::Stop;
use crate::text::cut;
use serde_json::Value;
use std::io::ErrorKind;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use ureq::http::Response;
use ureq::typestate::WithBody;
use ureq::{Agent, RequestBuilder};

const MAX_REPLY_BYTES: u64 = 16 << 20;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const MAX_DELAY: Duration = Duration::from_secs(8);
const MAX_ATTEMPTS: u32 = 6;
/// The limit on attempts when the server says how long to wait. It is higher, since such a server
/// is likely to answer in the end.
const MAX_ATTEMPTS_WITH_RETRY_AFTER: u32 = 20;

/// What the clients of one endpoint share.
pub(super) struct EndpointState {
    pub agent: Agent,
    pub throttle: Mutex<Throttle>,
}

/// The rate limit or permanent failure that one test has met, which holds back every test at the
/// same endpoint.
#[derive(Default)]
pub(super) struct Throttle {
    /// When the latest rate limit ends.
    pub paused_until: Option<Instant>,
    /// A failure that no retry can cure: a bad key, or an account without credit.
    permanent_failure: Option<Stop>,
}

/// One conversation's access to an endpoint.
pub struct HttpClient {
    endpoint: Endpoint,
    pool: Arc<EndpointState>,
    secrets: Secrets,
}

/// Why one attempt brought no reply.
enum AttemptError {
    /// The test cannot go on.
    Stopped(Stop),
    /// The request failed, but a retry may succeed.
    Failed(RequestFailure),
}

impl From<Stop> for AttemptError {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl HttpClient {
    pub(super) fn new(endpoint: Endpoint, pool: Arc<EndpointState>, secrets: Secrets) -> Self {
        Self {
            endpoint,
            pool,
            secrets,
        }
    }

    /// Posts `body`, retries while that may help, and returns the response's body.
    pub fn post(&self, body: Value, deadline: &Deadline) -> Result<Value, Stop> {
        let body: Arc<str> = self.endpoint.with_parameters(body).to_string().into();
        let mut attempts = 0;
        loop {
            self.wait_for_throttle(deadline)?;
            let failure = match self.attempt(body.clone(), deadline) {
                Ok(reply) => return Ok(reply),
                Err(AttemptError::Stopped(stop)) => return Err(stop),
                Err(AttemptError::Failed(failure)) => failure,
            };
            attempts += 1;
            let delay = self.delay_or_give_up(&failure, attempts, deadline)?;
            if failure.cause == FailureCause::RateLimit {
                self.pause_endpoint(delay);
            } else {
                deadline.sleep(delay)?;
            }
        }
    }

    /// The error for a successful response whose `body` the dialect cannot read.
    pub fn unrecognized_reply(&self, body: &Value) -> Stop {
        let address = self.endpoint.address();
        let excerpt = cut(&body.to_string(), 300);
        Stop::Provider(format!(
            "{address} sent no reply of this API: {excerpt}\n\
             Check LLM_TEST_MODEL and LLM_TEST_BASE_URL."
        ))
    }

    /// How long to wait after `failure`, the last of `attempts`. Fails if no attempt should follow.
    fn delay_or_give_up(
        &self,
        failure: &RequestFailure,
        attempts: u32,
        deadline: &Deadline,
    ) -> Result<Duration, Stop> {
        let message = failure.message(&self.endpoint.address());
        match failure.cause {
            FailureCause::Transient | FailureCause::RateLimit => {}
            FailureCause::BadKey | FailureCause::NoCredit => {
                let stop = Stop::Provider(message);
                self.throttle().permanent_failure = Some(stop.clone());
                return Err(stop);
            }
            FailureCause::ContextOverflow
            | FailureCause::TooLargeForRate
            | FailureCause::Redirect
            | FailureCause::Other => {
                return Err(Stop::Provider(message));
            }
        }
        let (max_attempts, delay) = match failure.retry_after {
            Some(asked) => {
                let delay = asked.saturating_add(jitter(FIRST_DELAY / 2));
                (MAX_ATTEMPTS_WITH_RETRY_AFTER, delay)
            }
            None => (MAX_ATTEMPTS, backoff(attempts)),
        };
        let give_up = |reason: &str| Err(Stop::Provider(format!("{message}\n{reason}")));
        if attempts >= max_attempts {
            give_up(&format!("It was tried {attempts} times."))
        } else if delay >= deadline.left() {
            give_up("The next try would come after the test's `timeout`.")
        } else {
            Ok(delay)
        }
    }

    pub(super) fn throttle(&self) -> MutexGuard<'_, Throttle> {
        let locked = self.pool.throttle.lock();
        locked.unwrap_or_else(PoisonError::into_inner)
    }

    /// Holds back every test's requests to this endpoint for at least `delay`.
    fn pause_endpoint(&self, delay: Duration) {
        let end = Instant::now() + delay;
        let mut throttle = self.throttle();
        throttle.paused_until = throttle.paused_until.max(Some(end));
    }

    /// Waits out any rate limit. Fails once any test has met a permanent failure.
    fn wait_for_throttle(&self, deadline: &Deadline) -> Result<(), Stop> {
        while let Some(pause) = self.pause_left()? {
            deadline.sleep(pause + jitter(FIRST_DELAY / 4))?;
        }
        Ok(())
    }

    fn pause_left(&self) -> Result<Option<Duration>, Stop> {
        let throttle = self.throttle();
        match (&throttle.permanent_failure, throttle.paused_until) {
            (Some(stop), _) => Err(stop.clone()),
            (None, Some(end)) => Ok(end.checked_duration_since(Instant::now())),
            (None, None) => Ok(None),
        }
    }

    /// Sends `body` once, and returns the body of a response that reports no failure.
    fn attempt(&self, body: Arc<str>, deadline: &Deadline) -> Result<Value, AttemptError> {
        let response = self.send_on_thread(body, deadline)?;
        let bytes = response.body();
        let mut reply: Value = match serde_json::from_slice(bytes) {
            Ok(json) => json,
            Err(_) => String::from_utf8_lossy(bytes).into(),
        };
        self.secrets.hide_in_json(&mut reply);
        match RequestFailure::in_response(response.status().as_u16(), response.headers(), &reply) {
            Some(failure) => Err(AttemptError::Failed(failure)),
            None => Ok(reply),
        }
    }

    /// Sends `body` from a new thread, so that the test can be cancelled although a request cannot.
    fn send_on_thread(
        &self,
        body: Arc<str>,
        deadline: &Deadline,
    ) -> Result<Response<Vec<u8>>, AttemptError> {
        let request = self.request(deadline);
        let (sender, receiver) = channel();
        std::thread::Builder::new()
            .name("llm-test-http".into())
            .spawn(move || {
                // Nobody listens if the test has stopped in the meantime.
                let _ = sender.send(send(request, &body));
            })
            .map_err(Stop::no_thread)?;
        let Some(sent) = deadline.receive(&receiver, Duration::MAX)? else {
            return Err(Stop::Provider("The request broke off.".into()).into());
        };
        sent.map_err(|error| AttemptError::Failed(self.transport_failure(&error)))
    }

    fn request(&self, deadline: &Deadline) -> RequestBuilder<WithBody> {
        // The margin lets the test's own timeout be the one that is reported.
        let timeout = deadline.left() + Duration::from_millis(200);
        let request = self.pool.agent.post(self.endpoint.url());
        let mut request = request.config().timeout_global(Some(timeout)).build();
        for (name, value) in self.endpoint.headers() {
            request = request.header(name, value);
        }
        request
    }

    /// The failure of a request that got no whole response.
    fn transport_failure(&self, error: &ureq::Error) -> RequestFailure {
        use ureq::Error;
        let cause = match error {
            Error::BodyExceedsLimit(_) => {
                return RequestFailure::new(
                    FailureCause::Other,
                    "the reply is larger than 16 MiB".into(),
                );
            }
            // A certificate that is not trusted arrives as invalid data.
            Error::Io(error) if error.kind() == ErrorKind::InvalidData => FailureCause::Other,
            Error::Io(_)
            | Error::Timeout(_)
            | Error::HostNotFound
            | Error::ConnectionFailed
            | Error::Protocol(_) => FailureCause::Transient,
            _ => FailureCause::Other,
        };
        RequestFailure::new(cause, self.secrets.hide(&error.to_string()))
    }
}

/// Sends `request`, and reads its whole response.
fn send(request: RequestBuilder<WithBody>, body: &str) -> Result<Response<Vec<u8>>, ureq::Error> {
    let (head, mut content) = request.send(body.as_bytes())?.into_parts();
    let bytes = content.with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
    Ok(Response::from_parts(head, bytes))
}

/// A delay that doubles with each failed attempt, up to a limit.
fn backoff(attempts: u32) -> Duration {
    let doubled = FIRST_DELAY * 2_u32.pow(attempts - 1);
    let delay = doubled.min(MAX_DELAY);
    delay - jitter(delay / 4)
}

/// A random time up to `limit`, which keeps tests that waited together from asking all at once.
fn jitter(limit: Duration) -> Duration {
    limit.mul_f64(fastrand::f64())
}
