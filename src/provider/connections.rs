//! What the tests of one run share for each endpoint: connections, a proxy and a rate limit.

use super::http::{EndpointState, HttpClient};
use super::{Brief, Endpoint};
use crate::secrets::Secrets;
use crate::step::Stop;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};

/// The connections of one run, to however many endpoints.
#[derive(Default)]
pub struct Connections {
    pools: Mutex<HashMap<Endpoint, Arc<EndpointState>>>,
    /// The controller's proxy variables, by their names in lower case.
    proxy_variables: HashMap<String, String>,
    /// The instructions that `stdio` has printed.
    pub(super) stdio_brief: OnceLock<Brief>,
}

impl Connections {
    /// `proxy_variables` holds `https_proxy`, `no_proxy` and the like, by their lower-case names.
    pub fn new(proxy_variables: HashMap<String, String>) -> Self {
        Self {
            proxy_variables,
            ..Self::default()
        }
    }

    /// A client of `endpoint` that hides `secrets` in all that it sends and receives.
    pub(super) fn client(
        &self,
        endpoint: &Endpoint,
        secrets: &Secrets,
    ) -> Result<HttpClient, Stop> {
        let proxy = self.proxy(endpoint)?;
        let mut pools = self.pools.lock().unwrap_or_else(PoisonError::into_inner);
        let pool = pools.entry(endpoint.clone()).or_insert_with(|| {
            Arc::new(EndpointState {
                agent: agent(proxy),
                throttle: Mutex::default(),
            })
        });
        Ok(HttpClient::new(
            endpoint.clone(),
            pool.clone(),
            secrets.clone(),
        ))
    }

    /// The proxy through which `endpoint` is reached, if any.
    pub(super) fn proxy(&self, endpoint: &Endpoint) -> Result<Option<Proxy>, Stop> {
        if endpoint.is_loopback() || self.is_exempt(endpoint) {
            return Ok(None);
        }
        let names = if endpoint.is_https() {
            ["https_proxy", "all_proxy"]
        } else {
            ["http_proxy", "all_proxy"]
        };
        let variable = |name| self.proxy_variables.get_key_value(name);
        let Some((name, url)) = names.into_iter().find_map(variable) else {
            return Ok(None);
        };
        let proxy = Proxy::new(url).map_err(|_| {
            Stop::Provider(format!("{} is not a proxy's URL.", name.to_uppercase()))
        })?;
        Ok(Some(proxy))
    }

    /// Whether `no_proxy` covers `endpoint`.
    fn is_exempt(&self, endpoint: &Endpoint) -> bool {
        let Some(list) = self.proxy_variables.get("no_proxy") else {
            return false;
        };
        // Only a proxy from the builder takes exemptions, and the builder takes no URL. So this one
        // is there only to be asked.
        let mut matcher = Proxy::builder(ProxyProtocol::Http);
        for entry in list.split([',', ' ']).filter(|entry| !entry.is_empty()) {
            // To ureq, `a.example` is only that host, and `.a.example` only its subdomains.
            let domain = entry.trim_start_matches(['*', '.']);
            matcher = match entry {
                "*" => matcher.no_proxy(entry),
                _ => matcher.no_proxy(domain).no_proxy(&format!(".{domain}")),
            };
        }
        let matcher = matcher.build();
        matcher.is_ok_and(|matcher| matcher.is_no_proxy(&endpoint.base))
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
        // The body and the headers of an error tell its cause, and when to try again.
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
