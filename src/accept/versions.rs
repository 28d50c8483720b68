//! Divides the versions of a check between the old check and a new one.

use crate::step::{Version, VersionRange};

/// The oldest Emacs that llm-test runs on.
const OLDEST: u32 = 28;

/// Ranges that together are the range of one check.
#[derive(Debug, PartialEq)]
pub struct Division {
    /// Where the old check stays.
    pub older: Option<VersionRange>,
    pub newer: Option<VersionRange>,
    /// Where the new check is taken.
    pub own: VersionRange,
}

/// Divides `range`, for a check that fails on the version `own` and holds on the `holders`.
///
/// The new check gets as much as it can. With no holder, Emacs is taken to have been upgraded.
pub fn divide(range: &VersionRange, own: &Version, holders: &[Version]) -> Option<Division> {
    let count = if holders.iter().any(|other| other.major() == own.major()) {
        2
    } else {
        1
    };
    let (below, above) = (own.shifted(count, -1), own.shifted(count, 1));
    let guesses = [if own.major() > OLDEST {
        below.clone()
    } else {
        above.clone()
    }];
    let known = if holders.is_empty() {
        &guesses[..]
    } else {
        holders
    };
    let where_it_holds = |part: VersionRange| {
        let has =
            |other: &Version| range.unmet_by(other).is_none() && part.unmet_by(other).is_none();
        known.iter().any(has).then_some(part)
    };
    let older = where_it_holds(VersionRange {
        max: Some(below),
        ..range.clone()
    });
    let newer = where_it_holds(VersionRange {
        min: Some(above),
        ..range.clone()
    });
    let bound = |part: &Option<VersionRange>| part.as_ref().map(|_| own.shifted(count, 0));
    let own = VersionRange {
        min: bound(&older).or(range.min.clone()),
        max: bound(&newer).or(range.max.clone()),
    };
    (older.is_some() || newer.is_some()).then_some(Division { older, newer, own })
}
