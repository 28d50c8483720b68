//! The APIs, and the vendors whose own services speak them.

/// A way of talking to a model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Api {
    Anthropic,
    Responses,
    Chat,
    Azure,
    Github,
    Gemini,
    Ollama,
}

/// A company's own service, and the environment variables that hold its key.
pub struct Vendor {
    pub host: &'static str,
    pub key_variables: &'static [&'static str],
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
pub const OPENROUTER: Vendor = Vendor {
    host: "openrouter.ai",
    key_variables: &["OPENROUTER_API_KEY"],
};
const DEEPSEEK: Vendor = Vendor {
    host: "api.deepseek.com",
    key_variables: &["DEEPSEEK_API_KEY"],
};
pub const VENDORS: [Vendor; 6] = [ANTHROPIC, OPENAI, GOOGLE, OLLAMA, OPENROUTER, DEEPSEEK];

impl Api {
    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "anthropic" => Some(Self::Anthropic),
            "openai" => Some(Self::Responses),
            "openai-chat" => Some(Self::Chat),
            "azure" => Some(Self::Azure),
            "gemini" => Some(Self::Gemini),
            "ollama" => Some(Self::Ollama),
            "github" => Some(Self::Github),
            _ => None,
        }
    }

    pub fn default_url(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::Responses | Self::Chat => Some("https://api.openai.com/v1"),
            Self::Azure | Self::Github => None,
            Self::Gemini => Some("https://generativelanguage.googleapis.com"),
            Self::Ollama => Some("http://localhost:11434"),
        }
    }

    /// The environment variable from which the vendor's own programs take another address.
    pub fn url_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_BASE_URL"),
            Self::Responses | Self::Chat => Some("OPENAI_BASE_URL"),
            Self::Ollama => Some("OLLAMA_HOST"),
            Self::Azure | Self::Github | Self::Gemini => None,
        }
    }

    /// The vendor whose programs send their key to the address in [`Api::url_variable`].
    pub fn vendor_of_gateway(self) -> Option<Vendor> {
        if self == Self::Chat {
            Some(OPENAI)
        } else {
            self.vendor()
        }
    }

    /// The vendor whose own API this is. Chat Completions has none: every local server speaks it.
    pub fn vendor(self) -> Option<Vendor> {
        match self {
            Self::Anthropic => Some(ANTHROPIC),
            Self::Responses => Some(OPENAI),
            Self::Gemini => Some(GOOGLE),
            Self::Ollama => Some(OLLAMA),
            Self::Chat | Self::Azure | Self::Github => None,
        }
    }
}
