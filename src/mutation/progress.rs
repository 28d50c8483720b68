//! How far a run of mutation is, for another thread to show.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// The stage that a run is in.
#[derive(Default)]
pub struct Progress(Mutex<Option<Stage>>);

struct Stage {
    /// What is counted, as in `mutants tried`.
    what: &'static str,
    done: usize,
    total: usize,
    start: Instant,
}

impl Progress {
    fn stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, what: &'static str, total: usize) {
        *self.stage() = Some(Stage {
            what,
            done: 0,
            total,
            start: Instant::now(),
        });
    }

    pub fn advance(&self) {
        self.stage().iter_mut().for_each(|stage| stage.done += 1);
    }

    /// One line, with the time that the stage has left.
    pub fn line(&self) -> String {
        let Some(Stage {
            what,
            done,
            total,
            start,
        }) = *self.stage()
        else {
            return "starting".to_owned();
        };
        let seconds_each = start.elapsed().as_secs_f64() / done.max(1) as f64;
        let left = match (seconds_each * total.saturating_sub(done) as f64).ceil() {
            _ if done == 0 || done >= total => String::new(),
            seconds @ ..90.0 => format!(", about {seconds} s left"),
            seconds => format!(", about {:.0} min left", seconds / 60.0),
        };
        format!("{done} of {total} {what}{left}")
    }
}
