//! How a test ended.

use super::Stop;

/// A test's verdict with its reason, or why there is none.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Passed(String),
    /// The package is not as described.
    Failed(String),
    /// No judgement was reached.
    Error(Stop),
    Skipped(String),
}

impl Outcome {
    /// The word for this outcome in reports and in Lisp.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed(_) => "passed",
            Self::Failed(_) => "failed",
            Self::Error(_) => "error",
            Self::Skipped(_) => "skipped",
        }
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Passed(reason) | Self::Failed(reason) | Self::Skipped(reason) => reason.clone(),
            Self::Error(stop) => stop.to_string(),
        }
    }

    /// Whether this is green, for a test that has `expected-failure` or not.
    pub fn is_expected(&self, expected_failure: bool) -> bool {
        match self {
            Self::Passed(_) => !expected_failure,
            Self::Failed(_) => expected_failure,
            Self::Error(_) => false,
            Self::Skipped(_) => true,
        }
    }
}
