//! Versions of Emacs, and ranges of those.

use std::fmt;

/// A version of Emacs, such as 29.1. Versions are compared number by number.
#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub struct Version(Vec<u32>);

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = text.trim().split('.').map(|number| number.parse().ok());
        numbers.collect::<Option<_>>().map(Self)
    }

    /// The first `count` numbers of this version, with `step` added to the last of those.
    pub fn shifted(&self, count: usize, step: i32) -> Self {
        let mut numbers = Vec::from_iter(self.0.iter().copied().take(count));
        if let Some(last) = numbers.last_mut() {
            *last = last.saturating_add_signed(step);
        }
        Self(numbers)
    }

    pub fn major(&self) -> u32 {
        self.0[0]
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let numbers: Vec<String> = self.0.iter().map(u32::to_string).collect();
        formatter.write_str(&numbers.join("."))
    }
}

/// The versions of Emacs from `min` to `max`. A `max` of 29 includes 29.4.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct VersionRange {
    pub min: Option<Version>,
    pub max: Option<Version>,
}

impl VersionRange {
    /// What the range asks of `version`, as in `Emacs 29 or older`, if `version` is outside it.
    pub fn unmet_by(&self, version: &Version) -> Option<String> {
        let is_above = |max: &&Version| version.0.iter().take(max.0.len()).gt(&max.0);
        match (
            self.min.as_ref().filter(|min| version < min),
            self.max.as_ref().filter(is_above),
        ) {
            (Some(min), _) => Some(format!("Emacs {min}")),
            (_, Some(max)) => Some(format!("Emacs {max} or older")),
            (None, None) => None,
        }
    }

    /// The bounds that there are, each by its key in a spec or a script.
    pub fn bounds(&self) -> impl Iterator<Item = (&'static str, &Version)> {
        let bounds = [("min-emacs", &self.min), ("max-emacs", &self.max)];
        (bounds.into_iter()).filter_map(|(key, bound)| Some((key, bound.as_ref()?)))
    }

    /// The bounds as they follow a step's title, each after a space.
    pub fn suffix(&self) -> String {
        let words = |(key, version)| format!(" {key}={version}");
        self.bounds().map(words).collect()
    }
}
