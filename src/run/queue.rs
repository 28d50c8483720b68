//! Runs jobs side by side, in the order in which they came.
//!
//! Up to `limit` jobs have their turn at once. One more is started ahead of its turn, so that its
//! child is warm when the turn comes.

use crate::deadline::{Deadline, SLICE};
use crate::step::Stop;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

/// A job's number. Later jobs have higher ones.
pub type Ticket = u64;

type Work = Box<dyn FnOnce(&Arc<Turn>) + Send>;

/// Whether other jobs may have their turn while this one has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sharing {
    SideBySide,
    /// It talks on standard input and output, so its turn comes only when its result is awaited.
    Alone,
}

/// Jobs that wait or run. Dropping it cancels them, and returns when their threads have ended.
pub struct Queue(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    cancelled: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    limit: usize,
    last_ticket: Ticket,
    /// The latest job whose result the client has waited for.
    awaited: Ticket,
    /// Whether the next job follows a pause.
    pause_is_next: bool,
    waiting: VecDeque<Waiting>,
    /// In order. The sharing is absent until the job has declared it.
    started: Vec<(Ticket, Option<Sharing>)>,
    threads: Vec<JoinHandle<()>>,
}

struct Waiting {
    ticket: Ticket,
    follows_pause: bool,
    work: Work,
}

impl Queue {
    pub fn new(limit: usize) -> Self {
        let state = Mutex::new(State {
            limit,
            ..State::default()
        });
        Self(Arc::new(Shared {
            state,
            changed: Condvar::new(),
            cancelled: Arc::default(),
        }))
    }

    /// Adds a job. If the system refuses it a thread, `work` is dropped without being called.
    pub fn submit(&self, work: impl FnOnce(&Arc<Turn>) + Send + 'static) -> Ticket {
        let mut state = self.0.lock();
        state.last_ticket += 1;
        let ticket = state.last_ticket;
        let follows_pause = std::mem::take(&mut state.pause_is_next);
        state.waiting.push_back(Waiting {
            ticket,
            follows_pause,
            work: Box::new(work),
        });
        self.0.start_more(&mut state);
        ticket
    }

    /// Says that the client does other work before it awaits the next job, and so cannot serve it.
    /// Neither that job nor a later one starts until it is awaited.
    pub fn pause(&self) {
        self.0.lock().pause_is_next = true;
    }

    /// Says that the client now waits for the result of `ticket`.
    pub fn note_awaited(&self, ticket: Ticket) {
        let mut state = self.0.lock();
        state.awaited = state.awaited.max(ticket);
        self.0.start_more(&mut state);
    }

    /// Drops the jobs that wait, stops those that run, and returns when they have ended.
    pub fn cancel(&self) {
        let threads = {
            let mut state = self.0.lock();
            self.0.cancelled.store(true, Ordering::Relaxed);
            state.waiting.clear();
            std::mem::take(&mut state.threads)
        };
        self.0.changed.notify_all();
        for thread in threads {
            let _ = thread.join();
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_more(self: &Arc<Self>, state: &mut State) {
        state.threads.retain(|thread| !thread.is_finished());
        while let Some(Waiting { ticket, work, .. }) = state.next_to_start() {
            let turn = Arc::new(Turn {
                queue: self.clone(),
                ticket,
            });
            let run = move || {
                let _end = EndOfJob(&turn);
                work(&turn);
            };
            if let Ok(thread) = std::thread::Builder::new()
                .name("llm-test".into())
                .spawn(run)
            {
                state.started.push((ticket, None));
                state.threads.push(thread);
            }
        }
        self.changed.notify_all();
    }
}

impl State {
    fn next_to_start(&mut self) -> Option<Waiting> {
        let next = self.waiting.front()?;
        let is_paused = next.follows_pause && self.awaited < next.ticket;
        if is_paused || self.started.len() > self.limit {
            return None;
        }
        self.waiting.pop_front()
    }

    fn has_turn(&self, ticket: Ticket) -> bool {
        for &(other, sharing) in self.started.iter().take(self.limit) {
            match sharing {
                Some(Sharing::Alone) if other == ticket => return self.awaited >= ticket,
                _ if other == ticket => return true,
                Some(Sharing::SideBySide) => {}
                Some(Sharing::Alone) | None => return false,
            }
        }
        false
    }
}

/// A started job's place in its queue.
pub struct Turn {
    queue: Arc<Shared>,
    ticket: Ticket,
}

impl Turn {
    pub fn ticket(&self) -> Ticket {
        self.ticket
    }

    /// A deadline of `allowed` from now, which cancelling the queue ends too.
    pub fn deadline(&self, allowed: Duration) -> Deadline {
        Deadline::new(allowed, self.queue.cancelled.clone())
    }

    /// Until a job has said this or has ended, no later one gets its turn.
    pub fn declare(&self, sharing: Sharing) {
        let mut state = self.queue.lock();
        if let Some(own) = state
            .started
            .iter_mut()
            .find(|(ticket, _)| *ticket == self.ticket)
        {
            own.1 = Some(sharing);
        }
        self.queue.changed.notify_all();
    }

    /// Returns when it is this job's turn, which then lasts until the job ends.
    pub fn wait(&self) -> Result<(), Stop> {
        let cancellation = self.deadline(Duration::MAX);
        let mut state = self.queue.lock();
        while !state.has_turn(self.ticket) {
            cancellation.check()?;
            let woken = self.queue.changed.wait_timeout(state, SLICE);
            (state, _) = woken.unwrap_or_else(PoisonError::into_inner);
        }
        cancellation.check()
    }
}

/// Gives a job's place to the next one, even if the job panics.
struct EndOfJob<'t>(&'t Turn);

impl Drop for EndOfJob<'_> {
    fn drop(&mut self) {
        let Turn { queue, ticket } = self.0;
        let mut state = queue.lock();
        state.started.retain(|(other, _)| other != ticket);
        queue.start_more(&mut state);
    }
}

#[cfg(test)]
impl Queue {
    /// The jobs that have started and not ended, and those of them that have their turn.
    pub fn started_and_running(&self) -> (Vec<Ticket>, Vec<Ticket>) {
        let state = self.0.lock();
        let started: Vec<Ticket> = state.started.iter().map(|(ticket, _)| *ticket).collect();
        let running = started
            .iter()
            .copied()
            .filter(|ticket| state.has_turn(*ticket))
            .collect();
        (started, running)
    }
}
