//! The reasons for which a test stops without a judgement.

use std::any::Any;
use std::time::Duration;
use thiserror::Error;

/// Why a test cannot go on. It is shown to the maintainer as the reason of an error.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum Stop {
    #[error("The run was cancelled.")]
    Cancelled,
    /// Holds the time that the test was allowed.
    #[error(
        "The test ran out of time after {} s. \
         Give it a longer `timeout` in its spec if it needs more.",
        .0.as_secs_f64()
    )]
    OutOfTime(Duration),
    #[error("No call came for half an hour, so the test was closed.")]
    Idle,
    /// The child did not start, or has died.
    #[error("{0}")]
    DeadChild(String),
    /// The child no longer answers, and cannot be interrupted.
    #[error("{0}")]
    NoAnswer(String),
    /// The model could not be asked.
    #[error("{0}")]
    Provider(String),
    /// The child's files or the Lisp of its set-up went wrong.
    #[error("{0}")]
    SetUp(String),
    /// A setting has a value that cannot be used.
    #[error("{0}")]
    Setting(String),
    /// The recording is missing or damaged, or the replay of an expected failure left it.
    #[error("{0}")]
    Recording(String),
    /// The model answered, but came to no verdict.
    #[error("{0}")]
    NoVerdict(String),
    /// Holds the model's reason.
    #[error("The model gave up: {0}")]
    GaveUp(String),
    /// The system refused a thread.
    #[error("Cannot start a thread: {0}.")]
    NoThread(String),
    /// Holds the message of a panic.
    #[error("A bug in llm-test stopped this test: {0}")]
    Bug(String),
}

impl Stop {
    /// The stop for the payload of a panic.
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let literal = panic.downcast_ref::<&str>().copied();
        Self::Bug(formatted.or(literal).unwrap_or("no reason").to_owned())
    }

    /// The stop for queued work that was dropped, as it is when the system refuses its thread.
    pub fn never_started() -> Self {
        Self::NoThread("the system refused one".into())
    }

    /// The stop for a thread that could not be spawned.
    pub fn no_thread(error: std::io::Error) -> Self {
        Self::NoThread(error.to_string())
    }
}
