//! Keeps a run from telling the same thing for each test, as when the package does not load.

use crate::results::TestResult;
use crate::step::Outcome;
use crate::text::{indent, printable};
use std::collections::HashSet;

/// The most tests that one message names.
const MOST_NAMED: usize = 10;

/// What a run has told so far, and what it holds back until it knows all the tests concerned.
#[derive(Default)]
pub struct Repeats {
    told: HashSet<String>,
    troubles: Vec<SharedTrouble>,
}

/// One trouble, and the tests that have it.
struct SharedTrouble {
    key: String,
    /// The message for the first test alone.
    of_first: String,
    /// The words for several tests, if those are not the first one's.
    of_many: Option<String>,
    /// The names of the tests, each with whether it is red.
    tests: Vec<(String, bool)>,
}

impl Repeats {
    /// Whether `text` has not been told yet. From now on it counts as told.
    pub fn is_news(&mut self, text: &str) -> bool {
        self.told.insert(text.to_owned())
    }

    /// What `result` may have in common with other tests: a lack, or an error before its first
    /// step.
    pub fn trouble_of(result: &TestResult) -> Option<String> {
        let has_steps = result.log.as_ref().is_some_and(|log| !log.steps.is_empty());
        match (&result.lack, &result.outcome) {
            (Some(lack), _) => Some(lack.of_many.clone()),
            (None, Outcome::Error(stop)) if !has_steps => Some(stop.to_string()),
            (None, _) if !has_steps => Some(result.mismatch()?.error.as_ref()?.message.clone()),
            _ => None,
        }
    }

    /// Holds back `message`, which tells that `result` has the trouble `key`.
    pub fn hold_back(&mut self, key: String, result: &TestResult, message: String) {
        let test = (result.test.name.clone(), !result.is_expected());
        match self.troubles.iter_mut().find(|trouble| trouble.key == key) {
            // One test may run on several Emacsen.
            Some(trouble) if trouble.tests.contains(&test) => {}
            Some(trouble) => trouble.tests.push(test),
            None => self.troubles.push(SharedTrouble {
                of_first: message,
                of_many: result.lack.as_ref().map(|lack| lack.of_many.clone()),
                tests: vec![test],
                key,
            }),
        }
    }

    /// One message for each trouble that was held back.
    pub fn take_messages(&mut self) -> Vec<String> {
        self.troubles
            .drain(..)
            .map(SharedTrouble::message)
            .collect()
    }
}

impl SharedTrouble {
    fn message(self) -> String {
        let count = self.tests.len();
        let names = |skipped: usize| {
            let red = self
                .tests
                .iter()
                .skip(skipped)
                .filter(|(_, is_red)| *is_red);
            let mut names =
                Vec::from_iter(red.map(|(name, _)| name.trim_start_matches("llm-test/")));
            if names.len() > MOST_NAMED {
                names.splice(MOST_NAMED.., ["…"]);
            }
            names.join(", ")
        };
        printable(&match &self.of_many {
            _ if count == 1 => self.of_first.clone(),
            None => format!(
                "{}\n  The same goes for {} more: {}",
                self.of_first,
                count - 1,
                names(1)
            ),
            Some(words) if names(0).is_empty() => format!("llm-test: {count} tests {words}"),
            Some(words) => {
                let (trouble, hint) = words.split_once(". ").unwrap_or((words, ""));
                format!(
                    "llm-test: {count} tests {trouble}: {}\n{}",
                    names(0),
                    indent(hint, "  ")
                )
            }
        })
    }
}
