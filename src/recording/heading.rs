//! What a recording says of itself, before its first screen.

use super::identity::without_trailing_space;
use crate::spec::Test;
use crate::step::Environment;
use crate::text::printable;
use screen::Detail;

/// Of these, a file of format 1 has only the description.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Heading {
    /// How much its screens tell. [`Detail::Text`] is format 1.
    pub detail: Detail,
    /// The test's name when it was recorded.
    pub test: String,
    pub environment: Environment,
    pub setup: String,
    /// As [`plain_prose`] gives it.
    pub description: String,
}

impl Heading {
    pub fn new(test: &Test, environment: &Environment, detail: Detail) -> Self {
        Self {
            detail,
            test: test.name.clone(),
            environment: environment.clone(),
            setup: plain_prose(&test.group.setup),
            description: plain_prose(&test.description),
        }
    }

    /// The version of Emacs that it was made with, if its major version is not `today`'s.
    pub fn other_emacs(&self, today: &Environment) -> Option<String> {
        let recorded = &self.environment.emacs;
        let is_other = recorded.split('.').next() != today.emacs.split('.').next();
        (is_other && !recorded.is_empty()).then(|| recorded.clone())
    }

    /// A sentence for each of the zone and the locale that is not `today`'s.
    pub fn differences(&self, today: &Environment) -> Vec<String> {
        let recorded = &self.environment;
        let pairs = [
            ("time zone", "TZ", &recorded.zone, &today.zone),
            ("locale", "LANG", &recorded.locale, &today.locale),
        ];
        let mut sentences = Vec::new();
        for (what, variable, then, now) in pairs {
            if self.detail > Detail::Text && !now.is_empty() && then != now {
                sentences.push(format!(
                    "It was recorded with the {what} {then}, and ran with {now}. To pin that, \
                     set {variable} under `env` in the spec."
                ));
            }
        }
        sentences
    }
}

/// `text` without control characters, and without white space at its ends or at those of its lines.
pub fn plain_prose(text: &str) -> String {
    without_trailing_space(&printable(text.trim()))
}
