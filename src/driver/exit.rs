//! An Emacs that has ended by itself, as a test may expect it to.

use super::steps::{Driver, StepEnding};
use crate::step::{Action, Attempt, Status, Stop};

/// How Emacs has ended.
pub(super) struct Exit {
    status: i32,
    /// What becomes of the test unless a check says that it expects this.
    stop: Stop,
    is_expected: bool,
}

impl Exit {
    pub(super) fn stop(&self) -> Stop {
        self.stop.clone()
    }

    pub(super) fn expect(&mut self) {
        self.is_expected = true;
    }

    /// The ending of the action in which Emacs has ended.
    pub(super) fn ending(&self) -> StepEnding {
        let words = format!(
            "Emacs has exited with status {}, which needs a check with `exits`.",
            self.status
        );
        StepEnding::new(Status::Done, words)
    }

    /// The ending of `attempt`, unless it can be carried out without this Emacs.
    pub(super) fn preempt(&self, attempt: &Attempt) -> Option<Result<StepEnding, Stop>> {
        match attempt {
            Attempt::Action(Action::Check(check)) if check.needs_no_emacs() => None,
            Attempt::Action(Action::Sleep { .. }) => Some(Ok(StepEnding::new(Status::Done, ""))),
            Attempt::LeftOut(_) | Attempt::BadCall { .. } => None,
            _ if !self.is_expected => Some(Err(self.stop())),
            Attempt::Action(Action::RestartEmacs {}) => None,
            Attempt::LastLook | Attempt::Look => Some(Ok(StepEnding::new(Status::Done, ""))),
            Attempt::Action(_) => Some(Ok(StepEnding::new(
                Status::Error,
                "Emacs has ended. Only restart-emacs and checks of files may follow.",
            ))),
        }
    }
}

impl Driver {
    /// From now on, lets the test go on or not if Emacs ends by itself. A check with `exits` must
    /// then follow, or the next step stops the test after all.
    pub fn allow_exit(&mut self, is_allowed: bool) {
        self.allows_exit = is_allowed;
    }

    pub fn has_exited(&self) -> bool {
        self.exit.is_some()
    }

    /// The value of `result`, or `None` if it tells of an exit that is allowed.
    pub(super) fn unless_exited<T>(&mut self, result: Result<T, Stop>) -> Result<Option<T>, Stop> {
        match (result, self.child.exit_status()) {
            (Err(stop @ Stop::DeadChild(_)), Some(status))
                if self.allows_exit && self.exit.is_none() =>
            {
                self.exit = Some(Exit {
                    status,
                    stop,
                    is_expected: false,
                });
                self.has_subprocesses = false;
                Ok(None)
            }
            (result, _) => result.map(Some),
        }
    }
}
