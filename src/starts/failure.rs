//! The ways in which exploring or coverage comes to no result.

use crate::step::Stop;
use thiserror::Error;

/// Why nothing could be explored or measured.
#[derive(Debug, Error)]
pub enum ExploreFailure {
    #[error(
        "There is no Lisp library in {0}, nor in its lisp/, src/ or extensions/. \
         Name files or features in LLM_TEST_EXPLORE."
    )]
    NoLibraries(String),
    #[error("{0} is no file (LLM_TEST_EXPLORE).")]
    NoFile(String),
    #[error(
        "The library {0} does not load: {1}\nTo leave it out, name the others in LLM_TEST_EXPLORE."
    )]
    DoesNotLoad(String, String),
    #[error("There is nothing to use: no command and no key is defined in {0}.")]
    NoCommands(String),
    #[error("LLM_TEST_AVOID is no regular expression: {0}.")]
    BadAvoid(String),
    #[error("{0} cannot be set up. {1}")]
    BadStart(String, Stop),
    #[error(
        "None of the package's commands could be used. \
         Have the specs' `requires` load it, or avoid fewer."
    )]
    NothingUsed,
    /// Holds the accounts of the red tests.
    #[error("{0}\nThe suite is red, so its coverage is unknown.")]
    Red(String),
    #[error(transparent)]
    Stopped(#[from] Stop),
}
