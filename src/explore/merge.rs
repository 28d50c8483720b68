//! Tells which mishaps are one finding, since one change of the package is likely to mend them all.

use super::mishap::{FindingKind, Mishap};
use crate::search::Sighting;
use crate::step::Action;

/// The words in which the names of twin functions differ.
const DIRECTIONS: &[&str] = &[
    "above",
    "after",
    "back",
    "backward",
    "backwards",
    "before",
    "beginning",
    "below",
    "bottom",
    "decrease",
    "demote",
    "down",
    "end",
    "first",
    "forward",
    "increase",
    "last",
    "left",
    "next",
    "prev",
    "previous",
    "promote",
    "right",
    "top",
    "up",
];

/// Whether two functions have the same name but for their directions.
fn are_twins(one: &str, other: &str) -> bool {
    let stem = |name| {
        let words = str::split(name, ['-', '/']);
        Vec::from_iter(words.filter(|word| !DIRECTIONS.contains(word)))
    };
    stem(one) == stem(other)
}

impl Mishap {
    /// Whether `other` is in the same function, in its twin, or in its caller or callee.
    pub fn is_like(&self, other: &Self) -> bool {
        let (own, its) = (&self.cause, &other.cause);
        let is_related = are_twins(&own.culprit, &its.culprit)
            || self.calls(&its.culprit)
            || other.calls(&own.culprit);
        match own.kind {
            kind if kind != its.kind => false,
            FindingKind::Undefined => own == its,
            _ => own.culprit == its.culprit || (is_related && own.detail == its.detail),
        }
    }
}

/// Whether both are the same error after `C-g`. Many commands read their keys through one helper,
/// and each then fails in its own body.
fn are_one_quit(one: &Sighting<Mishap>, other: &Sighting<Mishap>) -> bool {
    let ends_in_quit = |sighting: &Sighting<Mishap>| {
        let last = sighting.steps.last().map(|step| &step.action);
        matches!(last, Some(Action::SendKeys { keys, .. }) if keys == "C-g")
    };
    one.symptom.message == other.symptom.message && ends_in_quit(one) && ends_in_quit(other)
}

/// Joins the `sightings` of like causes. In each group the best is first.
pub fn merged(
    sightings: impl IntoIterator<Item = Vec<Sighting<Mishap>>>,
) -> Vec<Vec<Sighting<Mishap>>> {
    let mut groups: Vec<Vec<Sighting<Mishap>>> = Vec::new();
    for mut group in sightings {
        let first = group[0].clone();
        let is_like = |seen: &Sighting<Mishap>| {
            seen.symptom.is_like(&first.symptom) || are_one_quit(seen, &first)
        };
        group.extend(
            groups
                .extract_if(.., |other| other.iter().any(is_like))
                .flatten(),
        );
        group.sort_by_key(Sighting::rank);
        groups.push(group);
    }
    groups
}
