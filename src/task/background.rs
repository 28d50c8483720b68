//! A thread whose work can be cancelled, and whose result can be taken.

use crate::deadline::Cancellation;
use crate::step::Stop;
use crate::text::printable;
use serde::Serialize;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::JoinHandle;

/// What a task that Lisp has started leaves for the user.
#[derive(Debug, Default, Serialize)]
pub struct TaskEnding {
    pub text: String,
    /// The status with which a batch Emacs should exit.
    pub status: u8,
}

impl TaskEnding {
    /// The exit status of a task that ended without a result, as when it failed or was cancelled.
    pub const UNFINISHED: u8 = 2;

    /// The status that a shell gives a program which `C-c` has ended.
    pub const INTERRUPTED: u8 = 130;

    pub fn unfinished(reason: &dyn Display) -> Self {
        Self {
            text: printable(&reason.to_string()),
            status: Self::UNFINISHED,
        }
    }
}

/// Work on a thread of its own. Dropping the task cancels the work, and waits for it to end.
pub struct Task<T> {
    /// The task's thread. `None` once [`Task::finish`] has joined it.
    thread: Option<JoinHandle<T>>,
    cancellation: Cancellation,
}

impl<T> Task<T> {
    /// Starts `work`, which must end soon after `cancellation` takes effect.
    pub fn start(
        cancellation: Cancellation,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Self, Stop>
    where
        T: Send + 'static,
    {
        let thread = std::thread::Builder::new().name("llm-test".into());
        Ok(Self {
            thread: Some(thread.spawn(work).map_err(Stop::no_thread)?),
            cancellation,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Cancels the work unless it has ended, and returns its result once its children are gone.
    pub fn finish(&mut self) -> Result<T, Stop> {
        self.cancellation.cancel();
        let thread = self.thread.take().ok_or(Stop::Cancelled)?;
        thread.join().map_err(|panic| Stop::of_panic(&*panic))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

/// The value of `work`, or a stop with its message if it panics.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| Stop::of_panic(&*panic))
}
