//! A time, as a spec writes it.

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Serialize;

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
