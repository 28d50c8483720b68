//! Which model to ask, where it is, and where its key may come from.

use super::Dialect;
use super::anthropic::Anthropic;
use super::chat::Chat;
use super::gemini::Gemini;
use super::ollama::Ollama;
use super::responses::Responses;
use serde::Deserialize;
use std::net::IpAddr;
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

#[derive(Clone, Deserialize)]
#[serde(try_from = "Choice")]
pub enum Provider {
    Stdio,
    Remote(Endpoint),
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

/// The hosts of the vendors, and the variables that hold their keys.
const VENDORS: [(&str, &[&str]); 6] = [
    ("api.anthropic.com", &["ANTHROPIC_API_KEY"]),
    ("api.openai.com", &["OPENAI_API_KEY"]),
    (
        "generativelanguage.googleapis.com",
        &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    ),
    ("ollama.com", &["OLLAMA_API_KEY"]),
    ("openrouter.ai", &["OPENROUTER_API_KEY"]),
    ("api.deepseek.com", &["DEEPSEEK_API_KEY"]),
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    api: Api,
    pub model: String,
    base: Uri,
    pub key: Option<String>,
}

impl TryFrom<Choice> for Provider {
    type Error = String;

    fn try_from(choice: Choice) -> Result<Self, String> {
        let (api, usual) = match choice.api.as_str() {
            "stdio" => return Ok(Self::Stdio),
            "anthropic" => (Api::Anthropic, "https://api.anthropic.com"),
            "openai" => (Api::Responses, "https://api.openai.com/v1"),
            "openai-chat" => (Api::Chat, "https://api.openai.com/v1"),
            "azure" => (Api::Azure, ""),
            "gemini" => (Api::Gemini, "https://generativelanguage.googleapis.com"),
            "ollama" => (Api::Ollama, "http://localhost:11434"),
            other => {
                return Err(format!(
                    "{other:?} is not an API; write api/model with one of anthropic, openai, openai-chat, gemini and ollama, or stdio"
                ));
            }
        };
        if choice.model.trim().is_empty() {
            return Err(format!("no model is named; write {}/MODEL", choice.api));
        }
        let base = choice
            .url
            .as_deref()
            .unwrap_or(usual)
            .trim()
            .parse::<Uri>()
            .ok();
        // The URL is not quoted, since it may hold a password.
        let base = base
            .filter(|base| {
                matches!(base.scheme_str(), Some("http" | "https")) && base.host().is_some()
            })
            .ok_or(
                "its :url or LLM_TEST_BASE_URL must be a URL that starts with http:// or https://",
            )?;
        let key = choice
            .key
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| {
            !key.bytes()
                .all(|byte| byte.is_ascii_graphic() || byte == b' ')
        }) {
            return Err(
                "its API key holds a line break or a character that is not ASCII; copy it again"
                    .into(),
            );
        }
        Ok(Self::Remote(Endpoint {
            api,
            model: choice.model.trim().to_owned(),
            base,
            key,
        }))
    }
}

impl Provider {
    /// Every variable that may hold a vendor's key.
    pub fn key_variables() -> Vec<&'static str> {
        VENDORS
            .iter()
            .flat_map(|(_, variables)| variables.iter().copied())
            .collect()
    }
}

impl Endpoint {
    pub fn host(&self) -> &str {
        self.base.host().unwrap_or_default()
    }

    pub(super) fn is_loopback(&self) -> bool {
        let host = self.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback())
    }

    /// Whether this is a vendor's own service, which never works without a key.
    pub fn needs_key(&self) -> bool {
        VENDORS.iter().any(|(host, _)| *host == self.host())
    }

    /// The vendor's variables, if this is that vendor's host, or its own API behind a gateway on this machine.
    /// Chat Completions on this machine is not OpenAI's: every local server speaks it.
    pub fn key_variables(&self) -> &'static [&'static str] {
        let host = match (self.is_loopback(), self.api) {
            (true, Api::Anthropic) => VENDORS[0].0,
            (true, Api::Responses) => VENDORS[1].0,
            (true, Api::Gemini) => VENDORS[2].0,
            (true, Api::Ollama) => VENDORS[3].0,
            _ => self.host(),
        };
        VENDORS
            .iter()
            .find(|vendor| vendor.0 == host)
            .map_or(&[], |vendor| vendor.1)
    }

    pub(super) fn dialect(&self) -> &'static dyn Dialect {
        match self.api {
            Api::Anthropic => &Anthropic,
            Api::Responses => &Responses,
            Api::Chat if self.host() == "openrouter.ai" => &Chat::OpenRouter,
            Api::Chat => &Chat::Plain,
            Api::Azure => &Chat::Azure,
            Api::Gemini => &Gemini,
            Api::Ollama => &Ollama,
        }
    }

    pub(super) fn is_secure(&self) -> bool {
        self.base.scheme_str() == Some("https")
    }

    pub(super) fn url(&self) -> String {
        let base = self.base.to_string();
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        format!(
            "{}{}{query}",
            base.trim_end_matches('/'),
            self.dialect().path(&self.model)
        )
    }

    /// The host and port, for messages.
    pub(super) fn address(&self) -> String {
        self.base.port().map_or_else(
            || self.host().to_owned(),
            |port| format!("{}:{port}", self.host()),
        )
    }
}
