//! The ways in which comparing comes to no result.

use crate::git::GitFailure;
use crate::starts::ExploreFailure;
use crate::step::Stop;
use thiserror::Error;

/// Why nothing could be compared.
#[derive(Debug, Error)]
pub enum CompareFailure {
    #[error("There is nothing to compare with. {0}")]
    Git(#[from] GitFailure),
    #[error("{0} cannot be read: {1}.")]
    Unreadable(String, std::io::Error),
    #[error(
        "The revision {revision} has no library {library}, so there is nothing to compare with."
    )]
    NoPackage { revision: String, library: String },
    #[error("In {side}, the library {library} does not load: {problem}")]
    DoesNotLoad {
        side: String,
        library: String,
        problem: String,
    },
    #[error(transparent)]
    Package(#[from] ExploreFailure),
    #[error(transparent)]
    Stopped(#[from] Stop),
}
