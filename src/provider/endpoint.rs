//! Which model to ask, where it is, and where its key may come from.

use super::anthropic::Anthropic;
use super::api::{Api, OPENROUTER, VENDORS, Vendor};
use super::chat::Chat;
use super::dialect::Dialect;
use super::gemini::Gemini;
use super::ollama::Ollama;
use super::responses::Responses;
use serde_json::{Map, Value};
use std::net::IpAddr;
use ureq::http::{HeaderName, HeaderValue, Uri};

/// The headers in which the APIs take a key.
const KEY_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

/// The source of the model's replies.
#[derive(Clone)]
pub enum Provider {
    /// A person or a program that plays the model over standard input and output.
    Stdio,
    Remote(Endpoint),
}

/// A model at a server, with the key to use there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub(super) api: Api,
    pub model: String,
    pub(super) base: Uri,
    /// Whether `base` came from the vendor's own variable, such as `OPENAI_BASE_URL`.
    pub(super) is_vendors_gateway: bool,
    pub(super) key: Option<String>,
    pub(super) own_headers: Vec<(HeaderName, HeaderValue)>,
    /// The user's JSON objects, which are merged into each request's body in order.
    pub(super) parameters: Vec<Map<String, Value>>,
}

impl Provider {
    /// Every variable that may hold a vendor's key.
    pub fn key_variables() -> Vec<&'static str> {
        let variables = VENDORS.iter().flat_map(|vendor| vendor.key_variables);
        variables.copied().collect()
    }

    /// The vendor's own variable for the address of the API with the name `api`.
    pub fn url_variable(api: &str) -> Option<&'static str> {
        Api::parse(api)?.url_variable()
    }
}

impl Endpoint {
    pub fn host(&self) -> &str {
        self.base.host().unwrap_or_default()
    }

    /// Whether an API key is required: the host is a vendor's, and none of the user's headers
    /// carries a key.
    pub fn needs_key(&self) -> bool {
        let holds_key = |(name, _): &(HeaderName, _)| KEY_HEADERS.contains(&name.as_str());
        self.vendor_at_host().is_some() && !self.own_headers.iter().any(holds_key)
    }

    /// The key and the values of the user's headers.
    pub fn secrets(&self) -> impl Iterator<Item = String> {
        let values = self
            .own_headers
            .iter()
            .flat_map(|(_, value)| value.to_str());
        self.key
            .as_deref()
            .into_iter()
            .chain(values)
            .map(str::to_owned)
    }

    /// The environment variables whose key may be sent to this endpoint. A vendor's key goes only
    /// to the vendor's host, to the gateway that the vendor's URL variable names, or to a loopback
    /// server that speaks the vendor's API.
    pub fn key_variables(&self) -> &'static [&'static str] {
        let vendor = if self.is_vendors_gateway {
            self.api.vendor_of_gateway()
        } else if self.is_loopback() {
            self.api.vendor()
        } else {
            self.vendor_at_host()
        };
        vendor.map_or(&[], |vendor| vendor.key_variables)
    }

    fn vendor_at_host(&self) -> Option<Vendor> {
        let host = self.host();
        VENDORS.into_iter().find(|vendor| vendor.host == host)
    }

    pub(super) fn is_loopback(&self) -> bool {
        let host = self.host().trim_matches(['[', ']']);
        match host.parse::<IpAddr>() {
            Ok(address) => address.is_loopback(),
            Err(_) => host.eq_ignore_ascii_case("localhost"),
        }
    }

    pub(super) fn is_https(&self) -> bool {
        self.base.scheme_str() == Some("https")
    }

    pub(super) fn dialect(&self) -> &'static dyn Dialect {
        match self.api {
            Api::Anthropic => &Anthropic,
            Api::Responses => &Responses::Plain,
            Api::Chat if self.host() == OPENROUTER.host => &Chat::OpenRouter,
            Api::Chat => &Chat::Plain,
            Api::Azure
                if self
                    .base
                    .query()
                    .is_some_and(|query| query.contains("api-version=20")) =>
            {
                &Chat::Azure
            }
            Api::Azure => &Responses::Azure,
            Api::Github => &Chat::Github,
            Api::Gemini => &Gemini,
            Api::Ollama => &Ollama,
        }
    }

    /// Where requests go: the base URL, with the dialect's path before any query.
    pub(super) fn url(&self) -> String {
        let base = self.base.to_string();
        let query_start = base.find('?').unwrap_or(base.len());
        let (prefix, query) = base.split_at(query_start);
        let root = match prefix.rsplit_once("/openai") {
            // Azure's portal gives the URL of a whole request, whose path the dialect has too.
            Some((root, rest))
                if self.api == Api::Azure
                    && (rest.is_empty() || rest.starts_with('/'))
                    && !root.ends_with('/') =>
            {
                root
            }
            _ => prefix.trim_end_matches('/'),
        };
        let path = self.dialect().path(&self.model);
        format!("{root}{path}{query}")
    }

    /// The headers that the API wants with each request, and the user's, which replace them.
    pub(super) fn headers(&self) -> Vec<(String, String)> {
        let dialect = self.dialect();
        let key = self.key.as_deref().map(|key| dialect.key_header(key));
        let usual = key
            .into_iter()
            .chain(dialect.version_header())
            .chain([("content-type", "application/json".into())]);
        let is_kept =
            |(name, _): &(&str, String)| self.own_headers.iter().all(|(own, _)| own != name);
        let own = self
            .own_headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default().to_owned()));
        usual
            .filter(is_kept)
            .chain(own)
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    /// `body` with the user's parameters.
    pub(super) fn with_parameters(&self, mut body: Value) -> Value {
        for parameters in &self.parameters {
            merge(&mut body, parameters);
        }
        body
    }

    /// The host and port, for messages.
    pub(super) fn address(&self) -> String {
        match self.base.port() {
            Some(port) => format!("{}:{port}", self.host()),
            None => self.host().to_owned(),
        }
    }
}

/// Merges `patch` into `target`, object by object. A null removes its member.
fn merge(target: &mut Value, patch: &Map<String, Value>) {
    let Value::Object(members) = target else {
        *target = patch.clone().into();
        return;
    };
    for (name, value) in patch {
        match value {
            Value::Null => drop(members.shift_remove(name)),
            Value::Object(inner) => merge(members.entry(name).or_insert(Value::Null), inner),
            other => drop(members.insert(name.clone(), other.clone())),
        }
    }
}
