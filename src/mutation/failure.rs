//! The ways in which a run of mutation comes to no result.

use crate::git::GitFailure;
use crate::step::Stop;
use thiserror::Error;

/// Why no mutant was tried.
#[derive(Debug, Error)]
pub enum MutationFailure {
    /// Holds the accounts of the red tests.
    #[error("{0}\nThe suite is red to begin with, so no mutant was tried.")]
    Red(String),
    #[error(
        "{0} is green, but went red when its libraries were loaded from source, with 1 GiB of \
         memory, as mutants are.\n{1}"
    )]
    RedFromSource(String, String),
    #[error("{0} has gone red without any mutant, so no result can be trusted.\n{1}")]
    RedWithoutMutant(String, String),
    #[error("{0} loads {1} without `file-name-handler-alist`, by which mutants are loaded.")]
    NotSubstituted(String, String),
    #[error("There is no recorded test to replay.")]
    NoTests,
    #[error("The tests load none of the project's libraries. Name files in LLM_TEST_MUTATE.")]
    NothingLoaded,
    #[error("{0} cannot be mutated (LLM_TEST_MUTATE): it must be an .el file of at most 4 MiB.")]
    NoLibrary(String),
    #[error("{0} cannot be read for mutation. {1}")]
    Unreadable(String, String),
    #[error("{0:?} cannot be used as a revision (LLM_TEST_SINCE). {1}")]
    Revision(String, GitFailure),
    #[error(transparent)]
    Stopped(#[from] Stop),
}
