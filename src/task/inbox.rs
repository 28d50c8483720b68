//! Carries what a task needs from Lisp to the controller's main thread, which alone can run Lisp.

use super::context::{Controller, NoticeKind, SpecList, TaskContext};
use crate::child::{Courier, EmacsLauncher, ProbeRequest};
use crate::deadline::{Cancellation, Deadline};
use crate::provider::Provider;
use crate::settings::Settings;
use crate::step::Stop;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

/// What the main thread has to act on.
pub enum Event {
    /// A request for a probe. Dropping the receipt tells the worker that it is on its way.
    Deliver {
        socket: PathBuf,
        request: ProbeRequest,
        receipt: Sender<()>,
    },
    /// A question for Lisp. `test` names the test that it is about, or is empty.
    Ask {
        test: String,
        question: Question,
    },
    Notice(NoticeKind, Value),
}

/// Something that only Lisp knows, with where to send the answer.
pub enum Question {
    Settings(Sender<Result<Settings, Stop>>),
    Provider(Sender<Result<Provider, Stop>>),
    Specs(Sender<Result<SpecList, Stop>>),
}

/// The main thread's end of a task's channel, which collects that task's events.
pub struct Inbox(Receiver<Event>);

impl Inbox {
    /// An inbox, and the context of a task whose events go to it.
    pub fn with_context() -> (Self, TaskContext) {
        let (sender, events) = channel();
        let outbox = Arc::new(Outbox(sender));
        let context = TaskContext {
            builds: Arc::default(),
            controller: outbox.clone(),
            launcher: Arc::new(EmacsLauncher::new(outbox.clone())),
            cancellation: Cancellation::default(),
            progress: Arc::new(move |line| outbox.notify(NoticeKind::Progress, line.into())),
        };
        (Self(events), context)
    }

    /// Waits up to `limit` for an event, and returns all that there are.
    pub fn poll(&self, limit: Duration) -> Vec<Event> {
        let first = self.0.recv_timeout(limit).ok();
        first.into_iter().chain(self.0.try_iter()).collect()
    }
}

/// The workers' end of a task's channel. An event is dropped if the [`Inbox`] has gone.
struct Outbox(Sender<Event>);

impl Outbox {
    fn ask<T>(
        &self,
        test: &str,
        question: fn(Sender<Result<T, Stop>>) -> Question,
        deadline: &Deadline,
    ) -> Result<T, Stop> {
        let (sender, answers) = channel();
        let (test, question) = (test.to_owned(), question(sender));
        let _ = self.0.send(Event::Ask { test, question });
        let answer = deadline.receive(&answers, Duration::MAX)?;
        answer.unwrap_or(Err(Stop::Cancelled))
    }
}

impl Controller for Outbox {
    fn settings(&self, test: &str, deadline: &Deadline) -> Result<Settings, Stop> {
        self.ask(test, Question::Settings, deadline)
    }

    fn provider(&self, test: &str, deadline: &Deadline) -> Result<Provider, Stop> {
        self.ask(test, Question::Provider, deadline)
    }

    fn specs(&self, deadline: &Deadline) -> Result<SpecList, Stop> {
        self.ask("", Question::Specs, deadline)
    }

    fn notify(&self, kind: NoticeKind, value: Value) {
        let _ = self.0.send(Event::Notice(kind, value));
    }
}

impl Courier for Outbox {
    // A request's time starts when the main thread takes it, which is late if that is busy.
    fn deliver(
        &self,
        socket: PathBuf,
        request: ProbeRequest,
        deadline: &Deadline,
    ) -> Result<(), Stop> {
        let (receipt, taken) = channel();
        let _ = self.0.send(Event::Deliver {
            socket,
            request,
            receipt,
        });
        deadline.receive(&taken, Duration::MAX)?;
        Ok(())
    }
}
