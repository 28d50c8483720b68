//! Keeps API keys out of everything that is shown, stored or sent to a model.

use serde_json::Value;

/// Shorter keys are placeholders such as `none`, and hiding them would garble ordinary text.
const SHORTEST: usize = 8;

/// The keys to hide.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        let mut hidden = Vec::new();
        for key in keys {
            // A header's value may be a scheme and a token, and a server may echo the token alone.
            let token = ["Bearer ", "Basic "]
                .iter()
                .find_map(|scheme| key.trim().strip_prefix(scheme));
            hidden.push(token.unwrap_or(&key).trim().to_owned());
        }
        hidden.retain(|key| key.len() >= SHORTEST);
        Self(hidden)
    }

    pub fn keys(&self) -> &[String] {
        &self.0
    }

    /// `text` with stars in place of each key.
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, key| {
            text.replace(key, &"*".repeat(key.len()))
        })
    }

    /// Hides the keys in every string of `value`, the names of members included.
    pub fn hide_in_json(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => *text = self.hide(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_json(item)),
            Value::Object(members) => {
                let named = std::mem::take(members).into_iter();
                *members = named
                    .map(|(name, member)| (self.hide(&name), member))
                    .collect();
                members
                    .values_mut()
                    .for_each(|member| self.hide_in_json(member));
            }
            _ => {}
        }
    }
}
