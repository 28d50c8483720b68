//! Posts JSON, with the retries and the limits that all APIs share.

use super::Endpoint;
use super::failure::{self, Cause, Failure};
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::Stop;
use crate::text::cut;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

const LARGEST_REPLY: u64 = 16 << 20;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(8);
const ATTEMPTS: u32 = 6;
/// When the server says how long to wait, it is likely to answer in the end.
const INVITED_ATTEMPTS: u32 = 20;

/// What the tests of one run know about each provider.
#[derive(Default)]
pub struct Connections {
    shared: Mutex<HashMap<Endpoint, Arc<Shared>>>,
    /// The controller's proxy variables, by their names in lower case.
    proxies: HashMap<String, String>,
}

struct Shared {
    agent: Agent,
    gate: Mutex<Gate>,
}

#[derive(Default)]
pub(super) struct Gate {
    pub closed_until: Option<Instant>,
    /// Why no request can succeed.
    refusal: Option<Stop>,
}

pub struct Client {
    endpoint: Endpoint,
    shared: Arc<Shared>,
    secrets: Secrets,
}

impl Connections {
    pub fn new(proxies: HashMap<String, String>) -> Self {
        Self {
            proxies,
            ..Self::default()
        }
    }

    pub(super) fn client(&self, endpoint: &Endpoint, secrets: &Secrets) -> Result<Client, Stop> {
        let proxy = self.proxy(endpoint)?;
        let mut all = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = all.entry(endpoint.clone()).or_insert_with(|| {
            Arc::new(Shared {
                agent: agent(proxy),
                gate: Mutex::default(),
            })
        });
        Ok(Client {
            endpoint: endpoint.clone(),
            shared: shared.clone(),
            secrets: secrets.clone(),
        })
    }

    pub(super) fn proxy(&self, endpoint: &Endpoint) -> Result<Option<Proxy>, Stop> {
        let host = format!(".{}", endpoint.host().to_lowercase());
        let exempt = self.proxies.get("no_proxy").is_some_and(|list| {
            let mut entries = list.split([',', ' ']).filter(|entry| !entry.is_empty());
            entries.any(|entry| {
                entry == "*"
                    || host.ends_with(&format!(
                        ".{}",
                        entry.trim_start_matches(['*', '.']).to_lowercase()
                    ))
            })
        });
        let own = if endpoint.is_secure() {
            "https_proxy"
        } else {
            "http_proxy"
        };
        let chosen = [own, "all_proxy"]
            .into_iter()
            .find_map(|name| self.proxies.get_key_value(name));
        let parse = |(name, url): (&String, &String)| {
            Proxy::new(url).map_err(|_| {
                Stop::Provider(format!("{} is not a proxy's URL.", name.to_uppercase()))
            })
        };
        chosen
            .filter(|_| !exempt && !endpoint.is_loopback())
            .map(parse)
            .transpose()
    }
}

fn agent(proxy: Option<Proxy>) -> Agent {
    #[allow(
        deprecated,
        reason = "the default, aws-lc, would make the compile on first use much longer"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(crypto);
    Agent::config_builder()
        .http_status_as_error(false)
        // A redirect would take `x-api-key` along to another host.
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(20)))
        .max_idle_connections(64)
        .max_idle_connections_per_host(64)
        .user_agent(concat!("llm-test/", env!("CARGO_PKG_VERSION")))
        .proxy(proxy)
        .tls_config(tls.build())
        .build()
        .into()
}

impl Client {
    pub(super) fn gate(&self) -> MutexGuard<'_, Gate> {
        self.shared
            .gate
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, mut body: Value, deadline: &Deadline) -> Result<Value, Stop> {
        self.secrets.hide_in_json(&mut body);
        let body: Arc<str> = body.to_string().into();
        let mut attempts = 0;
        loop {
            self.wait_at_gate(deadline)?;
            let failure = match self.attempt(body.clone(), deadline)? {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            attempts += 1;
            let stop = Stop::Provider(failure.message(&self.endpoint.address()));
            let backoff = (FIRST_DELAY * (1 << (attempts - 1)))
                .min(LONGEST_DELAY)
                .mul_f64(1.0 - fastrand::f64() / 4.0);
            let delay = failure.delay.map_or(backoff, |asked| {
                asked.saturating_add(FIRST_DELAY.mul_f64(fastrand::f64() / 2.0))
            });
            match failure.cause {
                Cause::BadKey | Cause::NoCredit => {
                    return Err(self.gate().refusal.insert(stop).clone());
                }
                Cause::Overflow | Cause::Redirect | Cause::Other => return Err(stop),
                _ if attempts
                    >= if failure.delay.is_some() {
                        INVITED_ATTEMPTS
                    } else {
                        ATTEMPTS
                    } =>
                {
                    return Err(Stop::Provider(format!(
                        "{}\nIt was tried {attempts} times.",
                        stop
                    )));
                }
                _ if delay >= deadline.left() => {
                    return Err(Stop::Provider(format!(
                        "{}\nThe next try would come after the test's `timeout`.",
                        stop
                    )));
                }
                Cause::RateLimit => {
                    let mut gate = self.gate();
                    gate.closed_until = gate.closed_until.max(Some(Instant::now() + delay));
                }
                Cause::Passing => deadline.sleep(delay)?,
            }
        }
    }

    fn wait_at_gate(&self, deadline: &Deadline) -> Result<(), Stop> {
        loop {
            let gate = self.gate();
            gate.refusal.clone().map_or(Ok(()), Err)?;
            let Some(left) = gate
                .closed_until
                .and_then(|until| until.checked_duration_since(Instant::now()))
            else {
                return Ok(());
            };
            drop(gate);
            // The jitter keeps the tests that waited from asking all at once.
            deadline.sleep(left + FIRST_DELAY.mul_f64(fastrand::f64() / 4.0))?;
        }
    }

    /// The request runs on a thread of its own, since it cannot be cancelled and the test can.
    fn attempt(&self, body: Arc<str>, deadline: &Deadline) -> Result<Result<Value, Failure>, Stop> {
        let limit = deadline.left() + Duration::from_millis(200);
        let mut request = self
            .shared
            .agent
            .post(self.endpoint.url())
            .config()
            .timeout_global(Some(limit))
            .build();
        for (name, value) in self
            .endpoint
            .dialect()
            .headers(self.endpoint.key.as_deref())
        {
            request = request.header(name, value);
        }
        let (sender, receiver) = channel();
        let exchange = move || {
            let (head, mut body) = request
                .content_type("application/json")
                .send(body.as_bytes())?
                .into_parts();
            Ok((head, body.with_config().limit(LARGEST_REPLY).read_to_vec()?))
        };
        let thread = std::thread::Builder::new()
            .name("llm-test-http".into())
            .spawn(move || drop(sender.send(exchange())));
        thread.map_err(Stop::no_thread)?;
        let answer = deadline
            .receive(&receiver, Duration::MAX)?
            .ok_or_else(|| Stop::Provider("The request broke off.".into()))?;
        let (head, bytes) = match answer {
            Ok(answer) => answer,
            Err(error) => return Ok(Err(self.transport_failure(&error))),
        };
        let mut body = serde_json::from_slice(&bytes)
            .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        self.secrets.hide_in_json(&mut body);
        Ok(failure::find(head.status.as_u16(), &head.headers, &body).map_or(Ok(body), Err))
    }

    fn transport_failure(&self, error: &ureq::Error) -> Failure {
        use ureq::Error;
        let words = self.secrets.hide(&error.to_string());
        match error {
            Error::BodyExceedsLimit(_) => {
                Failure::new(Cause::Other, "the reply is larger than 16 MiB".into())
            }
            // A certificate that is not trusted arrives as invalid data.
            Error::Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                Failure::new(Cause::Other, words)
            }
            Error::Io(_)
            | Error::Timeout(_)
            | Error::HostNotFound
            | Error::ConnectionFailed
            | Error::Protocol(_) => Failure::new(Cause::Passing, words),
            _ => Failure::new(Cause::Other, words),
        }
    }

    pub fn strange_reply(&self, body: &str) -> Stop {
        let address = self.endpoint.address();
        Stop::Provider(format!(
            "{address} sent no reply of this API: {}\nCheck LLM_TEST_MODEL and LLM_TEST_BASE_URL.",
            cut(body, 300)
        ))
    }
}
