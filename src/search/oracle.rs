//! What a search needs of whoever judges its steps.

use super::repertoire::Repertoire;
use super::watched_child::{NextStep, WatchedChild};
use crate::starts::Start;
use crate::step::{Log, Stop};
use std::time::Duration;

/// Something that a step has shown, and that a maintainer wants to hear of.
pub trait Symptom: Clone + Send + Sync + 'static {
    /// A search keeps only a few sightings of each cause.
    type Cause: Ord + Clone;

    fn cause(&self) -> Self::Cause;

    /// Whether `later`, which other steps have shown, is this symptom again.
    fn recurs_in(&self, later: &Self) -> bool;

    /// Takes `later`, in which this symptom recurs, in its place.
    fn renew(&mut self, later: Self);

    fn is_hang(&self) -> bool;

    /// Whether the library with `name` has a part in this symptom.
    fn involves(&self, library: &str) -> bool;
}

/// A child whose every step is judged.
pub trait Trial<S> {
    fn child(&mut self) -> &mut WatchedChild;

    /// From now on, counts an action as a hang once Emacs has worked on it for `limit`.
    fn limit_busy_time(&mut self, limit: Duration) {
        self.child().driver.limit_busy_time(Some(limit));
    }

    /// Takes the step `next`, and returns what it shows.
    fn take(&mut self, next: NextStep) -> Result<Vec<S>, Stop>;

    fn close(self: Box<Self>) -> Log;
}

/// Opens the trials of one package.
pub trait Oracle: Send + Sync + 'static {
    type Symptom: Symptom;

    fn repertoire(&self) -> &Repertoire;

    /// Opens a trial from `start`. Only a child that `tells_situation` can be given moves.
    fn open(
        &self,
        start: &Start,
        tells_situation: bool,
    ) -> Result<Box<dyn Trial<Self::Symptom>>, Stop>;
}
