//! Times and versions, as a spec writes them.

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Serialize;
use std::fmt;

static DATE_AND_TIME: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?-u)^(\d{4})-(\d\d?)-(\d\d?)(?:(?: +|T)(\d\d?):(\d\d)(?::(\d\d))?)?$")
        .expect("the pattern is valid")
});

/// A date and a time on the child's wall clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct LocalTime {
    year: u16,
    month: u16,
    day: u16,
    hour: u16,
    minute: u16,
    second: u16,
}

impl LocalTime {
    /// Parses a date with an optional time. A date alone means noon, which is far from either
    /// midnight.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let parts = DATE_AND_TIME.captures(text.trim())?;
        let number = |index| {
            parts
                .get(index)
                .and_then(|digits| digits.as_str().parse().ok())
        };
        let time = Self {
            year: number(1)?,
            month: number(2)?,
            day: number(3)?,
            hour: number(4).unwrap_or(12),
            minute: number(5).unwrap_or(0),
            second: number(6).unwrap_or(0),
        };
        let date_exists =
            (1..=12).contains(&time.month) && (1..=time.days_in_month()).contains(&time.day);
        let time_exists = time.hour < 24 && time.minute < 60 && time.second < 60;
        (time.year > 1970 && date_exists && time_exists).then_some(time)
    }

    fn days_in_month(self) -> u16 {
        let divides = |divisor| self.year.is_multiple_of(divisor);
        match self.month {
            2 if divides(400) || (divides(4) && !divides(100)) => 29,
            2 => 28,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }
}

/// A version of Emacs, such as 29.1. Versions are compared number by number.
#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub struct Version(Vec<u32>);

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = text.trim().split('.').map(|number| number.parse().ok());
        numbers.collect::<Option<_>>().map(Self)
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
}
