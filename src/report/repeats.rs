//! Keeps a run from telling the same thing for each test, as when the package does not load.

use crate::results::TestResult;
use crate::step::Outcome;
use std::collections::HashMap;

/// The texts that a run has printed, each with the name of the test that it was printed for.
#[derive(Default)]
pub struct ToldTexts(HashMap<String, String>);

impl ToldTexts {
    /// The name of an earlier test for which `text` was told. If there is none, `text` now counts
    /// as told for `result`.
    pub fn told_before(&mut self, text: &str, result: &TestResult) -> Option<String> {
        let name = &result.test.name;
        let first = self.0.entry(text.to_owned()).or_insert(name.clone());
        (first != name).then(|| first.clone())
    }

    /// A short reason for `result`, if an earlier test has ended with the same error. A test that
    /// has taken steps has more of its own to tell, and gets `None`.
    pub fn repeated_reason(&mut self, result: &TestResult) -> Option<String> {
        let has_steps = result.log.as_ref().is_some_and(|log| !log.steps.is_empty());
        if has_steps || !matches!(result.outcome, Outcome::Error(_)) {
            return None;
        }
        let first = self.told_before(&result.outcome.reason(), result)?;
        Some(format!("The reason is the same as for {first}."))
    }
}
