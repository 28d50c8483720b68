//! Waits for the child: for a time, or for something to come.

use super::{Driver, Ending};
use crate::child::Request;
use crate::deadline::SLICE;
use crate::step::{Status, Stop};
use screen::Screen;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// How often a wait looks whether the child has drawn.
const POLL: Duration = Duration::from_millis(10);

/// A wait for something that may not come.
pub(super) struct Wait {
    start: Instant,
    limit: Duration,
    /// Whether it has gone on although the child knew of no work that could end it.
    has_outlasted_work: bool,
}

impl Wait {
    pub fn new(limit: Duration) -> Self {
        Self {
            start: Instant::now(),
            limit,
            has_outlasted_work: false,
        }
    }

    pub fn left(&self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }
}

impl Driver {
    /// Waits up to `limit`, stretched, for a screen that satisfies `wanted`. Returns the last one.
    pub fn wait_for(
        &mut self,
        limit: Duration,
        wanted: impl Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, Stop> {
        let mut wait = Wait::new(self.config.stretched(limit));
        let mut satisfied = wanted(&self.screen);
        while !satisfied && !wait.left().is_zero() && self.is_worth_going_on(&mut wait) {
            self.deadline.sleep(POLL)?;
            let mut has_looked = self.catch_up()?;
            // Work can end without drawing.
            if !has_looked && self.config.idle_wait.is_some() {
                self.ask(Request::LOOK)?;
                has_looked = true;
            }
            satisfied = has_looked && wanted(&self.screen);
        }
        if satisfied {
            self.note_success(&wait);
        }
        Ok(self.screen.clone())
    }

    /// Whether what `wait` is for may yet come, by the last observation.
    pub(super) fn is_worth_going_on(&self, wait: &mut Wait) -> bool {
        let is_idle = self.log.study.is_idle_for(wait.left());
        wait.has_outlasted_work |= is_idle;
        let is_early = |idle_wait| wait.start.elapsed() < idle_wait;
        !is_idle || self.config.idle_wait.is_none_or(is_early)
    }

    /// Notes that what `wait` was for has come.
    pub(super) fn note_success(&mut self, wait: &Wait) {
        let study = &mut self.log.study;
        if wait.has_outlasted_work {
            study.unexplained_wait = study.unexplained_wait.max(wait.start.elapsed());
            study.depends_on_time = true;
        }
    }

    /// Sleeps for `duration`. Gives the step's ending if its call is cancelled before that.
    pub(super) fn pause(&self, duration: Duration) -> Result<Option<Ending>, Stop> {
        let end = Instant::now() + duration;
        while !self.config.call_is_cancelled.load(Ordering::Relaxed) {
            let left = end.saturating_duration_since(Instant::now());
            self.deadline.sleep(left.min(SLICE))?;
            if left <= SLICE {
                return Ok(None);
            }
        }
        Ok(Some(Ending::new(Status::Error, "The call was cancelled.")))
    }
}
