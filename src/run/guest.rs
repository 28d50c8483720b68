//! A test whose calls come from a guest: an agent that llm-test does not run, as under MCP.
//!
//! To the job, a guest is a model in a conversation, so its verdicts follow the same rules.

use super::controller::Controller;
use super::job::{self, Context};
use super::queue::Queue;
use super::settings::Mode;
use super::suite::without_panic;
use super::{SuiteOptions, TestResult};
use crate::deadline::Deadline;
use crate::provider::{Answer, Brief, Conversation, Message, Reply, ToolCall};
use crate::recording::Recording;
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::Stop;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// Where a guest takes over.
#[derive(Debug, Clone)]
pub enum Start {
    Fresh,
    /// After the steps that still hold, of `unsaved` or else of the test's recording.
    Resume {
        most_steps: Option<usize>,
        unsaved: Option<Box<Recording>>,
    },
}

/// What a guest is told: one for the start, and one for each call.
pub enum Response {
    /// The task ends with the first frame.
    Task {
        instructions: String,
        task: String,
    },
    Answer(Answer),
    Ended(Box<TestResult>),
}

/// A test that waits for a guest's calls. Dropping it ends the child.
pub struct OpenTest {
    pub test: Test,
    calls: Sender<ToolCall>,
    responses: Receiver<Response>,
    call_is_cancelled: Arc<AtomicBool>,
    _thread: Queue,
}

impl OpenTest {
    /// Starts to open `test`, which is recorded if it comes to the verdict that it expects.
    pub fn start(controller: Controller, options: &SuiteOptions, test: Test, start: Start) -> Self {
        let options = SuiteOptions {
            mode: Some(Mode::Record),
            ..options.clone()
        };
        let (calls, received_calls) = channel();
        let (responder, responses) = channel();
        let call_is_cancelled: Arc<AtomicBool> = Arc::default();
        let (own_test, flag) = (test.clone(), call_is_cancelled.clone());
        let thread = Queue::new(1);
        thread.submit(move |turn| {
            let guest = Guest {
                start,
                call_is_cancelled: flag,
                calls: Rc::new(received_calls),
                responder: responder.clone(),
            };
            let context = Context::new(controller, &options);
            let run = || job::run(&own_test, &context, turn, Some(guest));
            let _ = responder.send(Response::Ended(Box::new(without_panic(&own_test, run))));
        });
        Self {
            test,
            calls,
            responses,
            call_is_cancelled,
            _thread: thread,
        }
    }

    /// Has `call` carried out. The one before must have had its response.
    pub fn call(&self, call: ToolCall) {
        self.call_is_cancelled.store(false, Ordering::Relaxed);
        let _ = self.calls.send(call);
    }

    /// Ends the call in progress if it is a sleep, or a check that waits.
    pub fn cancel_call(&self) {
        self.call_is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Waits up to `limit` for the next response.
    pub fn response(&self, limit: Duration) -> Result<Option<Response>, Stop> {
        match self.responses.recv_timeout(limit) {
            Ok(response) => Ok(Some(response)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Stop::never_started()),
        }
    }
}

/// The job's side of an [`OpenTest`].
#[derive(Clone)]
pub struct Guest {
    pub start: Start,
    pub call_is_cancelled: Arc<AtomicBool>,
    calls: Rc<Receiver<ToolCall>>,
    responder: Sender<Response>,
}

impl Guest {
    pub fn converse(&self, brief: Brief, secrets: &Secrets) -> Box<dyn Conversation> {
        Box::new(GuestConversation {
            guest: self.clone(),
            instructions: brief.system,
            secrets: secrets.clone(),
        })
    }
}

struct GuestConversation {
    guest: Guest,
    instructions: String,
    secrets: Secrets,
}

impl Conversation for GuestConversation {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop> {
        let responses = match message {
            Message::Text(task) => {
                let instructions = self.secrets.hide(&self.instructions);
                vec![Response::Task {
                    instructions,
                    task: self.secrets.hide(&task),
                }]
            }
            Message::Answers(answers) => answers.into_iter().map(Response::Answer).collect(),
        };
        for response in responses {
            let _ = self.guest.responder.send(response);
        }
        let received = deadline.while_idle(|idle| idle.receive(&self.guest.calls, Duration::MAX));
        let mut call = received?.ok_or(Stop::Cancelled)?;
        self.secrets.hide_in_json(&mut call.arguments);
        Ok(Reply {
            calls: vec![call],
            ..Reply::default()
        })
    }
}
