//! Uses a package with generated actions, has an oracle judge them, and shrinks what that finds.

mod case;
mod episode;
mod experience;
mod moves;
mod notation;
mod oracle;
mod repertoire;
mod rounds;
mod saving;
mod shown;
mod shrink;
mod situation;
mod vocabulary;
mod watched_child;

pub use case::Case;
pub use episode::{SUSPECT_TIME, Sighting, rerun};
pub use oracle::{Oracle, Symptom, Trial};
pub use repertoire::Repertoire;
pub use rounds::{Search, SearchResult};
pub use saving::NewTest;
pub use shown::ShownFinding;
pub use watched_child::{NextStep, WatchedChild};

#[cfg(test)]
mod tests;
