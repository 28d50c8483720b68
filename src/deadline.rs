//! The time that a test has left.

use crate::step::Stop;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// How long a blocked worker may go without noticing that its run was cancelled.
pub const SLICE: Duration = Duration::from_millis(50);

/// How long a child waits for the next call of an agent that llm-test does not run itself.
pub const LONGEST_IDLE: Duration = Duration::from_secs(30 * 60);

/// The moment from which some work is cancelled, once that has been asked for. Clones share it.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<Mutex<Arc<OnceLock<Instant>>>>);

impl Cancellation {
    pub fn cancel(&self) {
        self.cancel_after(Duration::ZERO);
    }

    /// Asks the work to end. What can end cleanly does so at once, and the rest is stopped once
    /// `grace` has passed.
    pub fn cancel_after(&self, grace: Duration) {
        let _ = self.moment().set(Instant::now() + grace);
    }

    pub fn is_requested(&self) -> bool {
        self.moment().get().is_some()
    }

    fn has_taken_effect(&self) -> bool {
        self.moment()
            .get()
            .is_some_and(|moment| *moment <= Instant::now())
    }

    /// From now on, cancels whenever `other` does, and forgets any earlier request. An open test
    /// outlives each call that is made in it, and follows one after the other.
    pub fn follow(&self, other: &Self) {
        let moment = other.moment().clone();
        *self.moment() = moment;
    }

    fn moment(&self) -> MutexGuard<'_, Arc<OnceLock<Instant>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The time that a test is allowed, and what cancels it. Every wait goes through one.
#[derive(Clone)]
pub struct Deadline {
    pub cancellation: Cancellation,
    allowed: Duration,
    start: Instant,
    /// The time since then that does not count. Clones share it.
    uncounted: Arc<Mutex<Duration>>,
}

impl Deadline {
    pub fn new(allowed: Duration, cancellation: Cancellation) -> Self {
        Self {
            cancellation,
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
        Self::new(allowed, self.cancellation.clone())
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed().saturating_sub(*self.uncounted())
    }

    fn uncounted(&self) -> MutexGuard<'_, Duration> {
        self.uncounted
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes `time`, in which an agent has been thinking, off the clock.
    pub fn discount(&self, time: Duration) {
        *self.uncounted() += time;
    }

    /// Stops the clock while an agent thinks. `wait` gets a deadline of [`LONGEST_IDLE`].
    pub fn while_idle<T>(&self, wait: impl FnOnce(&Self) -> Result<T, Stop>) -> Result<T, Stop> {
        self.check()?;
        let idle = self.with_allowance(LONGEST_IDLE);
        let waited = wait(&idle);
        self.discount(idle.elapsed());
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
        if self.cancellation.has_taken_effect() {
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
