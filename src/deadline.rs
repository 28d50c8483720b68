//! The time that a test has left.

use crate::step::Stop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a blocked worker may go without noticing that its run was cancelled.
pub const SLICE: Duration = Duration::from_millis(50);

/// How long a child waits for the next call of an agent that llm-test does not run itself.
pub const LONGEST_IDLE: Duration = Duration::from_secs(30 * 60);

/// The time that a test is allowed, and the flag that cancels it. Every wait goes through one.
#[derive(Clone)]
pub struct Deadline {
    cancelled: Arc<AtomicBool>,
    allowed: Duration,
    start: Instant,
    /// The time since then that does not count. Clones share it.
    uncounted: Arc<Mutex<Duration>>,
}

impl Deadline {
    pub fn new(allowed: Duration, cancelled: Arc<AtomicBool>) -> Self {
        Self {
            cancelled,
            allowed,
            start: Instant::now(),
            uncounted: Arc::default(),
        }
    }

    /// The same allowance, counted from now.
    pub fn renewed(&self) -> Self {
        self.with_allowance(self.allowed)
    }

    /// A deadline of `allowed` from now, which is cancelled when this one is.
    pub fn with_allowance(&self, allowed: Duration) -> Self {
        Self::new(allowed, self.cancelled.clone())
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed().saturating_sub(*self.uncounted())
    }

    fn uncounted(&self) -> MutexGuard<'_, Duration> {
        self.uncounted
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops the clock while an agent thinks. `wait` gets a deadline of [`LONGEST_IDLE`].
    pub fn while_idle<T>(&self, wait: impl FnOnce(&Self) -> Result<T, Stop>) -> Result<T, Stop> {
        self.check()?;
        let idle = self.with_allowance(LONGEST_IDLE);
        let waited = wait(&idle);
        *self.uncounted() += idle.elapsed();
        waited.map_err(|stop| match stop {
            Stop::OutOfTime(_) => Stop::Idle,
            other => other,
        })
    }

    pub fn left(&self) -> Duration {
        self.allowed.saturating_sub(self.elapsed())
    }

    /// Fails once the run is cancelled or the time is up.
    pub fn check(&self) -> Result<(), Stop> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Stop::Cancelled)
        } else if self.left().is_zero() {
            Err(Stop::OutOfTime(self.allowed))
        } else {
            Ok(())
        }
    }

    pub fn sleep(&self, duration: Duration) -> Result<(), Stop> {
        let start = Instant::now();
        loop {
            self.check()?;
            match duration.checked_sub(start.elapsed()) {
                Some(left) => std::thread::sleep(left.min(SLICE)),
                None => return Ok(()),
            }
        }
    }

    /// Waits up to `limit` for a value. There is none after that, or once the sender has gone.
    pub fn receive<T>(&self, from: &Receiver<T>, limit: Duration) -> Result<Option<T>, Stop> {
        let start = Instant::now();
        loop {
            self.check()?;
            let left = limit.saturating_sub(start.elapsed());
            match from.recv_timeout(left.min(SLICE)) {
                Ok(value) => return Ok(Some(value)),
                Err(RecvTimeoutError::Timeout) if !left.is_zero() => {}
                Err(_) => return Ok(None),
            }
        }
    }
}
