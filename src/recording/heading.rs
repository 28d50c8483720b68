//! What a recording says of itself, besides its steps and its screens.

use crate::spec::Test;
use crate::step::Environment;
use crate::text::printable;
use screen::Detail;

/// The newest format, in which a recording is a script and a file of screens.
pub const FORMAT: u64 = 3;

/// The words that a recording was made for, and what drew its screens.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Heading {
    /// How much the screens tell.
    pub detail: Detail,
    pub environment: Environment,
    /// As [`plain_prose`] gives it. A recording that lacks it fits any `setup`.
    pub setup: Option<String>,
    /// As [`plain_prose`] gives it. A script with none belongs to the test that its path names.
    pub description: Option<String>,
}

impl Heading {
    pub fn new(test: &Test, environment: &Environment, detail: Detail) -> Self {
        Self {
            detail,
            environment: environment.clone(),
            setup: Some(plain_prose(&test.group.setup)),
            description: Some(plain_prose(&test.description)),
        }
    }

    /// Whether the description is that of `test`, or is left to the test.
    pub fn has_description_of(&self, test: &Test) -> bool {
        let is_same = |own: &String| *own == plain_prose(&test.description);
        self.description.as_ref().is_none_or(is_same)
    }

    /// Whether nothing in the heading differs from the `setup` and the description of `test`.
    pub fn has_prose_of(&self, test: &Test) -> bool {
        let is_same = |own: &String| *own == plain_prose(&test.group.setup);
        self.has_description_of(test) && self.setup.as_ref().is_none_or(is_same)
    }

    /// The version of Emacs that drew the screens, if its major version is not `today`'s.
    pub fn other_emacs(&self, today: &Environment) -> Option<String> {
        let recorded = &self.environment.emacs;
        let is_other = recorded.split('.').next() != today.emacs.split('.').next();
        (is_other && !recorded.is_empty()).then(|| recorded.clone())
    }

    /// A sentence for each of the major version, the zone and the locale that is not `today`'s.
    pub fn differences(&self, today: &Environment) -> Vec<String> {
        let recorded = &self.environment;
        let pairs = [
            ("time zone", "TZ", &recorded.zone, &today.zone),
            ("locale", "LANG", &recorded.locale, &today.locale),
        ];
        let of_version = |version| {
            format!(
                "Its screens were recorded on Emacs {version}, and this is {}.",
                today.emacs
            )
        };
        let mut sentences = Vec::from_iter(self.other_emacs(today).map(of_version));
        for (what, variable, then, now) in pairs {
            if !then.is_empty() && !now.is_empty() && then != now {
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

/// `text` without white space at its ends, or at those of its lines.
pub fn without_trailing_space(text: &str) -> String {
    let lines: Vec<&str> = text.trim().lines().map(str::trim_end).collect();
    lines.join("\n")
}
