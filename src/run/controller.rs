//! What worker threads need from the controller's main thread, which alone can run Lisp.

use super::settings::Settings;
use crate::child::{Courier, Request};
use crate::deadline::Deadline;
use crate::provider::Provider;
use crate::spec::Test;
use crate::step::Stop;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

/// What the main thread has to act on.
pub enum Event {
    /// A request for a probe. Dropping the receipt tells the worker that it is on its way.
    Deliver {
        socket: PathBuf,
        request: Request,
        receipt: Sender<()>,
    },
    /// A question on behalf of the test with this name, if it is about a test.
    Ask { test: String, question: Question },
    /// A line for the debug log in `*Messages*`.
    Log { text: String },
    /// A result is ready.
    Wake,
}

/// Something that only Lisp knows, with where to send the answer.
pub enum Question {
    Settings(Sender<Result<Settings, Stop>>),
    Provider(Sender<Result<Provider, Stop>>),
    Specs(Sender<Result<Specs, Stop>>),
}

/// The registered specs, as their files are now.
pub struct Specs {
    pub tests: Vec<Test>,
    pub warnings: Vec<String>,
}

/// The main thread's end: it collects the events of all its [`Controller`]s.
pub struct Inbox {
    sender: Sender<Event>,
    events: Receiver<Event>,
}

impl Inbox {
    pub fn new() -> Self {
        let (sender, events) = channel();
        Self { sender, events }
    }

    pub fn controller(&self) -> Controller {
        Controller(self.sender.clone())
    }

    /// Waits up to `limit` for an event, and returns all that there are.
    pub fn poll(&self, limit: Duration) -> Vec<Event> {
        let first = self.events.recv_timeout(limit).ok();
        first.into_iter().chain(self.events.try_iter()).collect()
    }
}

/// A worker's end. What it sends to an inbox that has gone is dropped.
#[derive(Clone)]
pub struct Controller(Sender<Event>);

impl Controller {
    pub fn log(&self, text: String) {
        self.send(Event::Log { text });
    }

    /// Ends the main thread's wait in [`Inbox::poll`].
    pub fn wake(&self) {
        self.send(Event::Wake);
    }

    /// The settings as they are now, for the test with the name `test`.
    pub fn settings(&self, test: &str, deadline: &Deadline) -> Result<Settings, Stop> {
        self.ask(test, Question::Settings, deadline)
    }

    /// The model for the test with the name `test`. Finding its key may prompt the user.
    pub fn provider(&self, test: &str, deadline: &Deadline) -> Result<Provider, Stop> {
        self.ask(test, Question::Provider, deadline)
    }

    /// Has the specs read and registered again.
    pub fn specs(&self, deadline: &Deadline) -> Result<Specs, Stop> {
        self.ask("", Question::Specs, deadline)
    }

    fn ask<T>(
        &self,
        test: &str,
        question: fn(Sender<Result<T, Stop>>) -> Question,
        deadline: &Deadline,
    ) -> Result<T, Stop> {
        let (sender, answers) = channel();
        self.send(Event::Ask {
            test: test.to_owned(),
            question: question(sender),
        });
        match deadline.receive(&answers, Duration::MAX)? {
            Some(answer) => answer,
            None => Err(Stop::Cancelled),
        }
    }

    fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }
}

impl Courier for Controller {
    // A request's time starts when the main thread takes it, which is late if that is busy.
    fn deliver(&self, socket: PathBuf, request: Request, deadline: &Deadline) -> Result<(), Stop> {
        let (receipt, taken) = channel();
        self.send(Event::Deliver {
            socket,
            request,
            receipt,
        });
        deadline.receive(&taken, Duration::MAX)?;
        Ok(())
    }
}
