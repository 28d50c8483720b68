//! Waits for the child: for a time, or for something to come.

use super::steps::{Driver, StepEnding};
use crate::child::ProbeRequest;
use crate::deadline::SLICE;
use crate::step::{Status, Stop};
use screen::Screen;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often a wait looks whether the child has drawn.
const POLL: Duration = Duration::from_millis(10);

/// A wait for something that may not come.
pub(super) struct Wait {
    start: Instant,
    limit: Duration,
}

impl Wait {
    pub fn new(limit: Duration) -> Self {
        Self {
            start: Instant::now(),
            limit,
        }
    }

    pub fn left(&self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }
}

impl Driver {
    /// Waits for a screen that satisfies `wanted`, and returns the last screen that it saw. `limit`
    /// is scaled up for a slow machine.
    pub fn wait_for(
        &mut self,
        limit: Duration,
        wanted: impl Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, Stop> {
        let wait = Wait::new(self.config.stretched(limit));
        let mut satisfied = wanted(&self.screen);
        while !satisfied
            && !wait.left().is_zero()
            && self.should_keep_waiting(&wait)
            && self.exit.is_none()
        {
            self.deadline.sleep(POLL)?;
            let mut has_looked = self.catch_up()?;
            // A listener must hear of work that ends without drawing.
            if !has_looked && self.config.listener.is_some() {
                has_looked = self.ask_unless_exited(ProbeRequest::LOOK)?.is_some();
            }
            satisfied = has_looked && wanted(&self.screen);
        }
        self.end_wait(&wait, satisfied);
        Ok(self.screen.clone())
    }

    /// Whether `wait` may still succeed, as far as the listener can tell.
    pub(super) fn should_keep_waiting(&self, wait: &Wait) -> bool {
        let (waited, left) = (wait.start.elapsed(), wait.left());
        let listener = self.config.listener.as_ref();
        listener.is_none_or(|listener| listener.should_keep_waiting(waited, left))
    }

    /// Tells the listener that `wait` is over, and whether what it was for has come.
    pub(super) fn end_wait(&self, wait: &Wait, was_rewarded: bool) {
        if let Some(listener) = &self.config.listener {
            listener.wait_ended(wait.start.elapsed(), was_rewarded);
        }
    }

    /// Sleeps for `duration`. If the tool call is cancelled meanwhile, returns the ending for its
    /// step.
    pub(super) fn pause(&self, duration: Duration) -> Result<Option<StepEnding>, Stop> {
        let end = Instant::now() + duration;
        while !self.deadline.cancellation.is_requested() {
            let left = end.saturating_duration_since(Instant::now());
            self.deadline.sleep(left.min(SLICE))?;
            if left <= SLICE {
                return Ok(None);
            }
        }
        self.deadline.check()?;
        Ok(Some(StepEnding::new(
            Status::Error,
            "The call was cancelled.",
        )))
    }
}
