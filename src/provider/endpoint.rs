//! Which model to ask, where it is, and where its key may come from.

use super::anthropic::Anthropic;
use super::chat::Chat;
use super::dialect::{Dialect, Header};
use super::gemini::Gemini;
use super::ollama::Ollama;
use super::responses::Responses;
use serde::Deserialize;
use std::net::IpAddr;
use thiserror::Error;
use ureq::http::Uri;

/// A provider as Lisp hands it over.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub api: String,
    pub model: String,
    pub url: Option<String>,
    pub key: Option<String>,
}

/// Why a [`Choice`] cannot be used. Each message continues a sentence that names the setting.
#[derive(Debug, PartialEq, Error)]
pub enum ChoiceError {
    #[error(
        "{0:?} is not an API; write api/model with one of \
         anthropic, openai, openai-chat, gemini and ollama, or stdio"
    )]
    UnknownApi(String),
    #[error("no model is named; write {api}/MODEL")]
    NoModel { api: String },
    /// The URL is not quoted, since it may hold a password.
    #[error("its :url or LLM_TEST_BASE_URL must be a URL that starts with http:// or https://")]
    BadUrl,
    #[error("its API key holds a line break or a character that is not ASCII; copy it again")]
    BadKey,
}

/// Who plays the model.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Choice")]
pub enum Provider {
    /// Whoever writes to standard input.
    Stdio,
    Remote(Endpoint),
}

/// A model at a server, with the key to use there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    api: Api,
    pub model: String,
    pub(super) base: Uri,
    pub key: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Api {
    Anthropic,
    Responses,
    Chat,
    Azure,
    Gemini,
    Ollama,
}

/// A company's own service, and the environment variables that hold its key.
struct Vendor {
    host: &'static str,
    key_variables: &'static [&'static str],
}

const ANTHROPIC: Vendor = Vendor {
    host: "api.anthropic.com",
    key_variables: &["ANTHROPIC_API_KEY"],
};
const OPENAI: Vendor = Vendor {
    host: "api.openai.com",
    key_variables: &["OPENAI_API_KEY"],
};
const GOOGLE: Vendor = Vendor {
    host: "generativelanguage.googleapis.com",
    key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
};
const OLLAMA: Vendor = Vendor {
    host: "ollama.com",
    key_variables: &["OLLAMA_API_KEY"],
};
const OPENROUTER: Vendor = Vendor {
    host: "openrouter.ai",
    key_variables: &["OPENROUTER_API_KEY"],
};
const DEEPSEEK: Vendor = Vendor {
    host: "api.deepseek.com",
    key_variables: &["DEEPSEEK_API_KEY"],
};
const VENDORS: [Vendor; 6] = [ANTHROPIC, OPENAI, GOOGLE, OLLAMA, OPENROUTER, DEEPSEEK];

impl Api {
    fn parse(name: &str) -> Result<Self, ChoiceError> {
        match name {
            "anthropic" => Ok(Self::Anthropic),
            "openai" => Ok(Self::Responses),
            "openai-chat" => Ok(Self::Chat),
            "azure" => Ok(Self::Azure),
            "gemini" => Ok(Self::Gemini),
            "ollama" => Ok(Self::Ollama),
            other => Err(ChoiceError::UnknownApi(other.to_owned())),
        }
    }

    fn default_url(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::Responses | Self::Chat => Some("https://api.openai.com/v1"),
            Self::Azure => None,
            Self::Gemini => Some("https://generativelanguage.googleapis.com"),
            Self::Ollama => Some("http://localhost:11434"),
        }
    }

    /// The vendor whose own API this is. Chat Completions has none: every local server speaks it.
    fn vendor(self) -> Option<Vendor> {
        match self {
            Self::Anthropic => Some(ANTHROPIC),
            Self::Responses => Some(OPENAI),
            Self::Gemini => Some(GOOGLE),
            Self::Ollama => Some(OLLAMA),
            Self::Chat | Self::Azure => None,
        }
    }
}

impl TryFrom<Choice> for Provider {
    type Error = ChoiceError;

    fn try_from(choice: Choice) -> Result<Self, ChoiceError> {
        if choice.api == "stdio" {
            return Ok(Self::Stdio);
        }
        let api = Api::parse(&choice.api)?;
        let model = choice.model.trim();
        if model.is_empty() {
            return Err(ChoiceError::NoModel { api: choice.api });
        }
        let url = choice.url.as_deref().or(api.default_url());
        let base = url.and_then(parse_http_url).ok_or(ChoiceError::BadUrl)?;
        let key = match choice.key.as_deref().map(str::trim) {
            None | Some("") => None,
            Some(key) if is_printable_ascii(key) => Some(key.to_owned()),
            Some(_) => return Err(ChoiceError::BadKey),
        };
        Ok(Self::Remote(Endpoint {
            api,
            model: model.to_owned(),
            base,
            key,
        }))
    }
}

fn parse_http_url(text: &str) -> Option<Uri> {
    let url: Uri = text.trim().parse().ok()?;
    let is_http = matches!(url.scheme_str(), Some("http" | "https"));
    (is_http && url.host().is_some()).then_some(url)
}

fn is_printable_ascii(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_graphic() || c == ' ')
}

impl Provider {
    /// Every variable that may hold a vendor's key.
    pub fn key_variables() -> Vec<&'static str> {
        let variables = VENDORS.iter().flat_map(|vendor| vendor.key_variables);
        variables.copied().collect()
    }
}

impl Endpoint {
    pub fn host(&self) -> &str {
        self.base.host().unwrap_or_default()
    }

    /// Whether this is a vendor's own service, which never works without a key.
    pub fn needs_key(&self) -> bool {
        self.vendor_at_host().is_some()
    }

    /// The variables whose key may be sent here: a vendor's, if this is that vendor's host, or its
    /// own API behind a gateway on this machine.
    pub fn key_variables(&self) -> &'static [&'static str] {
        let vendor = if self.is_loopback() {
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
            Api::Responses => &Responses,
            Api::Chat if self.host() == OPENROUTER.host => &Chat::OpenRouter,
            Api::Chat => &Chat::Plain,
            Api::Azure => &Chat::Azure,
            Api::Gemini => &Gemini,
            Api::Ollama => &Ollama,
        }
    }

    /// Where requests go: the base URL, with the dialect's path before any query.
    pub(super) fn url(&self) -> String {
        let base = self.base.to_string();
        let query_start = base.find('?').unwrap_or(base.len());
        let (prefix, query) = base.split_at(query_start);
        let prefix = prefix.trim_end_matches('/');
        let path = self.dialect().path(&self.model);
        format!("{prefix}{path}{query}")
    }

    /// The headers that the API wants with each request.
    pub(super) fn headers(&self) -> impl Iterator<Item = Header> {
        let dialect = self.dialect();
        let key = self.key.as_deref().map(|key| dialect.key_header(key));
        key.into_iter().chain(dialect.version_header())
    }

    /// The host and port, for messages.
    pub(super) fn address(&self) -> String {
        match self.base.port() {
            Some(port) => format!("{}:{port}", self.host()),
            None => self.host().to_owned(),
        }
    }
}
