//! Runs jobs side by side, in the order in which they came.
//!
//! Up to `limit` jobs have their turn at once. One more is started ahead of its turn, so that its
//! child is warm when the turn comes.

use super::background::without_panic;
use crate::deadline::{Deadline, SLICE};
use crate::step::Stop;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

/// A job's number. Later jobs have higher ones.
type Ticket = u64;

type Work = Box<dyn FnOnce(Arc<Turn>) + Send>;

/// Whether other jobs may run at the same time as this job.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sharing {
    SideBySide,
    /// The job talks on standard input and output, so its turn comes only when it is waited for.
    Alone,
}

/// A pool of waiting and running jobs. Dropping the pool drops the jobs that wait for their turn,
/// and blocks until the running jobs have ended.
pub struct WorkerPool(Arc<SharedPool>);

/// A handle to a job's future result, for [`WorkerPool::wait_for`].
pub struct Pending<T> {
    ticket: Ticket,
    result: Receiver<Result<T, Stop>>,
}

struct SharedPool {
    state: Mutex<PoolState>,
    changed: Condvar,
}

#[derive(Default)]
struct PoolState {
    limit: usize,
    last_ticket: Ticket,
    /// The latest job whose result has been waited for.
    awaited: Ticket,
    is_closed: bool,
    waiting: VecDeque<(Ticket, Sharing, Work)>,
    /// The jobs that have a thread, in order.
    started: Vec<(Ticket, Sharing)>,
    threads: Vec<JoinHandle<()>>,
}

impl WorkerPool {
    pub fn new(limit: usize) -> Self {
        let state = Mutex::new(PoolState {
            limit,
            ..PoolState::default()
        });
        let changed = Condvar::new();
        Self(Arc::new(SharedPool { state, changed }))
    }

    /// Adds a job. `work` may prepare at once, and must then wait for its [`Turn`].
    pub fn submit<T: Send + 'static>(
        &self,
        sharing: Sharing,
        work: impl FnOnce(Arc<Turn>) -> T + Send + 'static,
    ) -> Pending<T> {
        let (sender, result) = channel();
        let work = move |turn| drop(sender.send(without_panic(|| work(turn))));
        let mut state = self.0.lock();
        state.last_ticket += 1;
        let ticket = state.last_ticket;
        state.waiting.push_back((ticket, sharing, Box::new(work)));
        self.0.start_more(&mut state);
        Pending { ticket, result }
    }

    /// The result of `job`, or the stop for its panic. `while_waiting` is called now and then.
    pub fn wait_for<T>(
        &self,
        job: Pending<T>,
        deadline: &Deadline,
        mut while_waiting: impl FnMut(),
    ) -> Result<T, Stop> {
        self.0.lock().awaited = job.ticket;
        self.0.changed.notify_all();
        loop {
            deadline.check()?;
            match job.result.recv_timeout(SLICE) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => while_waiting(),
                Err(RecvTimeoutError::Disconnected) => return Err(Stop::never_started()),
            }
        }
    }
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        state.waiting.clear();
        let threads = std::mem::take(&mut state.threads);
        drop(state);
        self.0.changed.notify_all();
        for thread in threads {
            let _ = thread.join();
        }
    }
}

impl SharedPool {
    fn lock(&self) -> MutexGuard<'_, PoolState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_more(self: &Arc<Self>, state: &mut PoolState) {
        state.threads.retain(|thread| !thread.is_finished());
        while state.started.len() <= state.limit
            && let Some((ticket, sharing, work)) = state.waiting.pop_front()
        {
            let pool = self.clone();
            let run = move || {
                let turn = Turn {
                    pool: pool.clone(),
                    ticket,
                };
                work(Arc::new(turn));
                let mut state = pool.lock();
                state.started.retain(|(other, _)| *other != ticket);
                pool.start_more(&mut state);
            };
            // If the system refuses a thread, the work is dropped, and whoever waits hears of that.
            if let Ok(thread) = std::thread::Builder::new()
                .name("llm-test".into())
                .spawn(run)
            {
                state.started.push((ticket, sharing));
                state.threads.push(thread);
            }
        }
        self.changed.notify_all();
    }
}

impl PoolState {
    fn has_turn(&self, ticket: Ticket) -> bool {
        for &(other, sharing) in self.started.iter().take(self.limit) {
            match sharing {
                Sharing::Alone => return other == ticket && self.awaited >= ticket,
                Sharing::SideBySide if other == ticket => return true,
                Sharing::SideBySide => {}
            }
        }
        false
    }
}

/// A started job's place in its pool.
pub struct Turn {
    pool: Arc<SharedPool>,
    ticket: Ticket,
}

impl Turn {
    /// Returns when it is this job's turn, which then lasts until the job ends.
    pub fn wait(&self) -> Result<(), Stop> {
        let is_early = |state: &mut PoolState| !state.is_closed && !state.has_turn(self.ticket);
        let woken = self.pool.changed.wait_while(self.pool.lock(), is_early);
        match woken.unwrap_or_else(PoisonError::into_inner).is_closed {
            true => Err(Stop::Cancelled),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
impl WorkerPool {
    /// The jobs that have started and not ended, and those of them that have their turn.
    pub fn started_and_running(&self) -> (Vec<Ticket>, Vec<Ticket>) {
        let state = self.0.lock();
        let started: Vec<Ticket> = state.started.iter().map(|(ticket, _)| *ticket).collect();
        let running = started
            .iter()
            .copied()
            .filter(|ticket| state.has_turn(*ticket));
        (started.clone(), running.collect())
    }
}
