//! Lets `SIGINT` cancel a task. A batch Emacs would exit at once, and lose what the task has found.

use super::background::Task;
use crate::deadline::{Cancellation, SLICE};
use std::sync::atomic::{AtomicBool, Ordering};

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Has `SIGINT` do no more than set the flag, and returns the action that it had.
fn catch() -> libc::sigaction {
    extern "C" fn note(_: libc::c_int) {
        HAS_COME.store(true, Ordering::SeqCst);
    }
    // SAFETY: all zeros are a valid `sigaction`, and the handler only stores to an atomic.
    unsafe {
        let (mut own, mut earlier): (libc::sigaction, _) = std::mem::zeroed();
        own.sa_sigaction = note as extern "C" fn(libc::c_int) as usize;
        own.sa_flags = libc::SA_RESTART;
        libc::sigaction(libc::SIGINT, &own, &mut earlier);
        earlier
    }
}

/// Whether `SIGINT` has come. From the first call on, Emacs never gets that signal. It would exit
/// from inside its handler, and hang there if the signal had found it holding a lock.
pub fn poll_sigint() -> bool {
    catch();
    HAS_COME.load(Ordering::SeqCst)
}

/// Catches `SIGINT` until it is dropped.
pub struct SigintGuard {
    emacs_action: libc::sigaction,
    /// A signal handler may do no more than set a flag, so a thread watches that.
    _watcher: Option<Task<()>>,
}

impl SigintGuard {
    pub fn cancelling(cancellation: &Cancellation) -> Self {
        let emacs_action = catch();
        let (cancellation, watching) = (cancellation.clone(), Cancellation::default());
        let watcher = Task::start(watching.clone(), move || {
            while !watching.is_requested() {
                if HAS_COME.load(Ordering::SeqCst) {
                    cancellation.cancel();
                }
                std::thread::sleep(SLICE);
            }
        });
        Self {
            emacs_action,
            _watcher: watcher.ok(),
        }
    }

    /// Gives the signal back to Emacs, and says whether it has come, be it too late to cancel.
    pub fn release(self) -> bool {
        drop(self);
        HAS_COME.load(Ordering::SeqCst)
    }
}

impl Drop for SigintGuard {
    fn drop(&mut self) {
        // SAFETY: this is the action that Emacs had set.
        unsafe { libc::sigaction(libc::SIGINT, &self.emacs_action, std::ptr::null_mut()) };
    }
}
