//! Reads the options that shape a child's world: its size, variables, clock and version.

use super::reader::Reader;
use super::schema::excerpt;
use super::yaml::Node;
use crate::step::DisplayKind;
use once_cell::sync::Lazy;
use regex::Regex;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

/// llm-test finds a child's files and processes by these.
const FIXED_VARIABLES: [&str; 3] = ["HOME", "TMPDIR", "TERM"];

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
    /// A date alone means its noon, which is far from either midnight.
    fn parse(text: &str) -> Option<Self> {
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

/// A version of Emacs, such as 29.1. They compare as their numbers do.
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

impl Reader<'_> {
    /// What `parse` makes of the text of `key`, which `needs` describes.
    fn parsed<T>(
        &mut self,
        key: &str,
        node: &Node,
        needs: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(key, node)?;
        parse(&text).or_else(|| {
            self.error(
                node.place,
                format!("`{key}` needs {needs}, not {}", excerpt(&text)),
            )
        })
    }

    /// `width` or `height`.
    pub fn cells(&mut self, key: &str, node: &Node, range: RangeInclusive<u16>) -> Option<u16> {
        let needs = format!("a whole number from {} to {}", range.start(), range.end());
        self.parsed(key, node, &needs, |text| {
            text.trim()
                .parse()
                .ok()
                .filter(|cells| range.contains(cells))
        })
    }

    pub fn now(&mut self, node: &Node) -> Option<LocalTime> {
        self.parsed(
            "now",
            node,
            "a local date after 1970 and a time, as in 2031-03-04 09:00",
            LocalTime::parse,
        )
    }

    pub fn display(&mut self, node: &Node) -> Option<DisplayKind> {
        self.parsed("display", node, "terminal or graphical", |text| match text
            .trim()
            .to_lowercase()
            .as_str()
        {
            "terminal" => Some(DisplayKind::Terminal),
            "graphical" => Some(DisplayKind::Graphical),
            _ => None,
        })
    }

    pub fn min_emacs(&mut self, node: &Node) -> Option<Version> {
        self.parsed("min-emacs", node, "a version, as in 29.1", Version::parse)
    }

    pub fn env(&mut self, node: &Node) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        for (key, value) in self.pairs("env", node, "each variable's name to its value") {
            let (Some(name), Some(text)) = (self.literal("env", key), self.literal("env", value))
            else {
                continue;
            };
            let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let problem = if !is_name {
                "is no name for a variable; use letters, digits and `_`"
            } else if FIXED_VARIABLES.contains(&name.as_str()) {
                "is set by llm-test, and cannot be changed"
            } else if text.contains('\0') {
                "cannot hold a null character"
            } else if variables.insert(name.clone(), text).is_some() {
                "is given twice"
            } else {
                continue;
            };
            self.report(key.place, format!("{} {problem}", excerpt(&name)));
        }
        variables
    }
}
