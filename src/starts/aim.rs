//! What leads to the changed code of a package.

use super::scenes::Scene;
use super::usage::TestText;
use serde::Deserialize;

/// What a comparison should try before all else.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Aim {
    /// The definitions that lead to a change, each with how many others lie between.
    pub distances: Vec<(String, usize)>,
    /// Lisp that gives another value to an option which the changed code reads, the nearest first.
    pub settings: Vec<String>,
    /// The source of the tests that the revision has.
    #[serde(skip)]
    pub old_tests: String,
    /// The scenes in which a change has been seen to matter.
    #[serde(skip)]
    pub scenes: Vec<Scene>,
}

impl Aim {
    pub fn distance_of(&self, name: &str) -> Option<usize> {
        let own = self.distances.iter().filter(|(other, _)| other == name);
        own.map(|(_, distance)| *distance).min()
    }

    /// Whether the change has added `text` to the tests.
    pub(super) fn is_new(&self, text: &TestText) -> bool {
        // Between these characters, a string's source reads as its text does.
        let mut plain_parts = text.text.split(['\n', '\t', '"', '\\']);
        plain_parts.any(|part| !self.old_tests.contains(part))
            || text
                .test
                .as_ref()
                .is_some_and(|name| !self.old_tests.contains(name))
    }

    /// Whether the test of `text` names a change, or something that leads straight to one.
    pub(super) fn is_near(&self, text: &TestText) -> bool {
        let mut distances = text.calls.iter().filter_map(|name| self.distance_of(name));
        distances.any(|distance| distance <= 2)
    }
}
