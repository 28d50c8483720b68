//! A provider as Lisp hands it over, and the checks that make an endpoint of it.

use super::api::Api;
use super::{Endpoint, Provider};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use thiserror::Error;
use ureq::http::{HeaderName, HeaderValue, Uri};

const OLLAMA_PORT: u16 = 11434;

/// A provider as Lisp hands it over.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct ProviderChoice {
    pub api: String,
    pub model: String,
    pub url: Option<String>,
    /// The address from the vendor's own variable, such as `OPENAI_BASE_URL`. `url` overrides it.
    pub vendor_url: Option<String>,
    pub key: Option<String>,
    /// The user's HTTP headers, as names and values. The last header of each name wins.
    pub headers: Vec<(String, String)>,
    /// JSON objects to merge into each request. Each pair is a setting's name and its JSON text.
    pub parameters: Vec<(String, String)>,
}

/// Why a [`ProviderChoice`] cannot be used.
///
/// Each message continues a sentence that names the setting.
#[derive(Debug, PartialEq, Error)]
pub enum ChoiceError {
    #[error(
        "{0:?} is not an API; write api/model with one of \
         anthropic, openai, openai-chat, azure, gemini and ollama, or stdio"
    )]
    UnknownApi(String),
    #[error("no model is named; write {api}/MODEL")]
    NoModel { api: String },
    /// Holds the setting's name. The URL is not quoted, since it may hold a password.
    #[error("{0} must be a URL that starts with http:// or https://")]
    BadUrl(&'static str),
    #[error("its API key holds a line break or a character that is not ASCII; copy it again")]
    BadKey,
    /// Holds the header's position, from 1. The header is not quoted, since it may hold a key.
    #[error(
        "header {0} of LLM_TEST_HEADERS and its :headers must be `Name: value`, in ASCII and on \
         one line"
    )]
    BadHeader(usize),
    #[error("{setting} must be a JSON object: {cause}")]
    BadParameters { setting: String, cause: String },
}

impl<'de> Deserialize<'de> for Provider {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::try_from(ProviderChoice::deserialize(source)?).map_err(D::Error::custom)
    }
}

impl TryFrom<ProviderChoice> for Provider {
    type Error = ChoiceError;

    fn try_from(choice: ProviderChoice) -> Result<Self, ChoiceError> {
        if choice.api == "stdio" {
            return Ok(Self::Stdio);
        }
        let api =
            Api::parse(&choice.api).ok_or_else(|| ChoiceError::UnknownApi(choice.api.clone()))?;
        let model = choice.model.trim();
        if model.is_empty() {
            return Err(ChoiceError::NoModel { api: choice.api });
        }
        let key = match choice.key.as_deref().map(str::trim) {
            None | Some("") => None,
            Some(key) if is_printable_ascii(key) => Some(key.to_owned()),
            Some(_) => return Err(ChoiceError::BadKey),
        };
        Ok(Self::Remote(Endpoint {
            api,
            model: model.to_owned(),
            base: choice.base(api)?,
            is_vendors_gateway: choice.url.is_none() && choice.vendor_url.is_some(),
            key,
            own_headers: choice.checked_headers()?,
            parameters: choice.parsed_parameters()?,
        }))
    }
}

impl ProviderChoice {
    fn base(&self, api: Api) -> Result<Uri, ChoiceError> {
        let (text, setting) = match (
            &self.url,
            self.vendor_url.as_deref().zip(api.url_variable()),
        ) {
            (None, Some((host, variable))) if api == Api::Ollama => {
                (Some(ollama_url(host)), variable)
            }
            (None, Some((url, variable))) => (Some(url.to_owned()), variable),
            (url, _) => (
                url.clone().or(api.default_url().map(str::to_owned)),
                "its :url or LLM_TEST_BASE_URL",
            ),
        };
        text.as_deref()
            .and_then(parse_http_url)
            .ok_or(ChoiceError::BadUrl(setting))
    }

    fn checked_headers(&self) -> Result<Vec<(HeaderName, HeaderValue)>, ChoiceError> {
        let mut headers: Vec<(HeaderName, HeaderValue)> = Vec::new();
        for (place, (name, value)) in (1..).zip(&self.headers) {
            let value = Some(value.trim()).filter(|value| is_printable_ascii(value));
            let parsed = name
                .trim()
                .parse()
                .ok()
                .zip(value.and_then(|value| value.parse().ok()));
            let (name, value) = parsed.ok_or(ChoiceError::BadHeader(place))?;
            headers.retain(|(earlier, _)| *earlier != name);
            headers.push((name, value));
        }
        Ok(headers)
    }

    fn parsed_parameters(&self) -> Result<Vec<Map<String, Value>>, ChoiceError> {
        let parse = |(setting, text): &(String, String)| {
            serde_json::from_str(text).map_err(|error| ChoiceError::BadParameters {
                setting: setting.clone(),
                cause: error.to_string(),
            })
        };
        self.parameters.iter().map(parse).collect()
    }
}

/// Makes a URL of the value of `OLLAMA_HOST`, which may lack the scheme or the port.
fn ollama_url(host: &str) -> String {
    let (authority, path) = host.split_at(host.find('/').unwrap_or(host.len()));
    let has_port = authority
        .rsplit(']')
        .next()
        .is_some_and(|end| end.contains(':'));
    let default_host = if host.starts_with(':') {
        "localhost"
    } else {
        ""
    };
    match (host.contains("://"), has_port) {
        (true, _) => host.to_owned(),
        (false, true) => format!("http://{default_host}{host}"),
        (false, false) => format!("http://{authority}:{OLLAMA_PORT}{path}"),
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
