//! The evidence `rows`, with or without a pin.

use super::InvalidAction;
use crate::text::{cut, quoted};
use screen::{MarkedRow, StyleLetters, View, WILDCARD, reads_as};
use serde_json::{Value, json};
use similar::DiffTag;
use std::ops::Range;

/// The most rows in one check. No window is higher.
const MOST_ROWS: usize = *screen::Size::HEIGHTS.end() as usize;
/// The value of `pin` for rows that have their marks.
const STYLED: &str = "styled";
/// The same for rows whose marks say nothing of backgrounds.
const MARKED: &str = "marked";

/// Consecutive rows of one window.
#[derive(Debug, Clone, PartialEq)]
pub enum WantedRows {
    Texts(Vec<String>),
    /// The rows are to get the marks of how they look when their check holds.
    ToPin(Vec<String>),
    Pinned {
        rows: Vec<MarkedRow>,
        tells_backgrounds: bool,
    },
}

impl WantedRows {
    /// Reads the arguments `rows` and `pin`.
    pub(super) fn from_arguments(texts: Vec<String>, pin: &Value) -> Result<Self, InvalidAction> {
        // A model may give several rows in one text, as it does for `shows`.
        let rows = Vec::from_iter(
            texts
                .iter()
                .flat_map(|text| text.split('\n'))
                .map(str::to_owned),
        );
        if rows.len() > MOST_ROWS {
            return Err(InvalidAction::TooManyRows(MOST_ROWS));
        } else if rows.iter().all(|row| row.trim().is_empty()) {
            return Err(InvalidAction::EmptyEvidence);
        }
        let wanted = Self::with_pin(rows, pin)?;
        match wanted.texts().iter().any(|text| has_own_text(text)) || !wanted.has_wildcard() {
            true => Ok(wanted),
            false => Err(InvalidAction::OnlyWildcards),
        }
    }

    fn has_wildcard(&self) -> bool {
        self.texts().iter().any(|text| text.contains(WILDCARD))
    }

    fn with_pin(rows: Vec<String>, pin: &Value) -> Result<Self, InvalidAction> {
        match pin {
            Value::Null | Value::Bool(false) => Ok(Self::Texts(rows)),
            Value::Bool(true) => Ok(Self::ToPin(rows)),
            _ if pin == STYLED || pin == MARKED => {
                let rows: Vec<MarkedRow> = Result::from_iter(rows.iter().map(|row| row.parse()))?;
                let has_background = |row: &MarkedRow| row.clone().without_backgrounds() != *row;
                let tells_backgrounds = pin == STYLED || rows.iter().any(has_background);
                Ok(Self::Pinned {
                    rows,
                    tells_backgrounds,
                })
            }
            _ => Err(InvalidAction::BadPin),
        }
    }

    pub(super) fn arguments(&self) -> Vec<(&'static str, Value)> {
        let pin = match self {
            Self::Texts(_) => Value::Null,
            Self::ToPin(_) => json!(true),
            Self::Pinned {
                tells_backgrounds, ..
            } => json!(if *tells_backgrounds { STYLED } else { MARKED }),
        };
        vec![("rows", json!(self.as_written())), ("pin", pin)]
    }

    /// The rows as a script has them, with any marks.
    pub fn as_written(&self) -> Vec<String> {
        match self {
            Self::Texts(texts) | Self::ToPin(texts) => texts.clone(),
            Self::Pinned { rows, .. } => rows.iter().map(MarkedRow::to_string).collect(),
        }
    }

    /// The rows without marks.
    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Texts(texts) | Self::ToPin(texts) => texts.clone(),
            Self::Pinned { rows, .. } => rows.iter().map(MarkedRow::text).collect(),
        }
    }

    /// The first place in `view` at which these rows stand, with the `letters` bound so far.
    pub fn find(&self, view: &View, letters: &StyleLetters) -> Option<Vec<MarkedRow>> {
        let has_the_pattern = |drawn: &Vec<MarkedRow>| match self {
            Self::Texts(_) | Self::ToPin(_) => true,
            Self::Pinned { rows, .. } => self.as_this_tells(drawn, letters) == *rows,
        };
        view.find_rows(&self.texts())
            .into_iter()
            .find(has_the_pattern)
    }

    /// The bytes at which these rows stand in `drawn`, which has each row between two newlines.
    pub(super) fn places_in(&self, drawn: &str) -> Vec<Range<usize>> {
        let breaks = Vec::from_iter(drawn.match_indices('\n').map(|(at, _)| at));
        let texts = self.texts();
        let has_the_rows = |around: &&[usize]| {
            let rows = around.windows(2).map(|pair| &drawn[pair[0] + 1..pair[1]]);
            rows.zip(&texts).all(|(row, text)| reads_as(row, text))
        };
        let places = breaks.windows(texts.len() + 1).filter(has_the_rows);
        places
            .map(|around| around[0]..around[texts.len()])
            .collect()
    }

    /// Evidence for the `drawn` rows, with a whole pin if this has any. New styles get their
    /// `letters`.
    pub fn fitted_to(&self, drawn: &[MarkedRow], letters: &mut StyleLetters) -> Self {
        let given = match self {
            Self::Texts(_) => return Self::Texts(drawn.iter().map(MarkedRow::text).collect()),
            Self::ToPin(_) => &[][..],
            Self::Pinned { rows, .. } => rows,
        };
        Self::Pinned {
            rows: letters.letter(drawn, given),
            tells_backgrounds: true,
        }
    }

    /// Whether this is a pin that a replay can tell more of than the script does.
    pub fn lacks_marks(&self) -> bool {
        matches!(
            self,
            Self::ToPin(_)
                | Self::Pinned {
                    tells_backgrounds: false,
                    ..
                }
        )
    }

    /// The `drawn` rows with `letters`, and with no more marks than this pin has.
    fn as_this_tells(&self, drawn: &[MarkedRow], letters: &StyleLetters) -> Vec<MarkedRow> {
        let Self::Pinned {
            rows,
            tells_backgrounds,
        } = self
        else {
            return drawn.to_vec();
        };
        let lettered = letters.clone().letter(drawn, rows);
        match tells_backgrounds {
            true => lettered,
            false => Vec::from_iter(lettered.into_iter().map(MarkedRow::without_backgrounds)),
        }
    }

    /// Why `view` does not have these rows, with the nearest ones as a diff.
    pub(super) fn objection(&self, view: &View, letters: &StyleLetters) -> Option<String> {
        if self.find(view, letters).is_some() {
            return None;
        }
        let nearest = view.nearest_rows(&self.texts());
        let today: Vec<String> = match self {
            Self::Pinned { .. } => self
                .as_this_tells(&nearest, letters)
                .iter()
                .map(MarkedRow::to_string)
                .collect(),
            Self::Texts(_) | Self::ToPin(_) => nearest.iter().map(MarkedRow::text).collect(),
        };
        let diff = row_diff(&self.as_written(), &today);
        Some(format!(
            "The rows are not there. These (-) against the nearest (+):{diff}"
        ))
    }
}

/// The rows `old` against the rows `new`, each in quotes after a newline and its sign.
pub fn row_diff(old: &[String], new: &[String]) -> String {
    let old = Vec::from_iter(old.iter().map(|row| row.trim_end_matches(' ').to_owned()));
    let mut text = String::new();
    let mut list = |sign: char, rows: &[String]| {
        for row in rows {
            text += &format!("\n{sign} {}", quoted(&cut(row, 400)));
        }
    };
    for operation in screen::edits(&old, new) {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, same, _) => list(' ', &old[same]),
            (_, removed, added) => {
                list('-', &old[removed]);
                list('+', &new[added]);
            }
        }
    }
    text
}

/// Whether the `row` of a check has anything but blanks and wildcards.
fn has_own_text(row: &str) -> bool {
    !row.replace(WILDCARD, "").trim().is_empty()
}
