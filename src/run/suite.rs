//! The tests of one run: a client submits them, and takes their results.

use super::TestResult;
use super::controller::Controller;
use super::job::{self, Context};
use super::queue::{Queue, Ticket, Turn};
use super::selection::Selection;
use super::settings::Mode;
use crate::deadline::{Deadline, SLICE};
use crate::spec::Test;
use crate::step::{Outcome, Stop};
use screen::Picture;
use serde::Deserialize;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// What holds for a whole run.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SuiteOptions {
    /// `llm-test-jobs`.
    pub jobs: usize,
    #[serde(flatten)]
    pub selection: Selection,
    /// The controller's proxy variables, by their names in lower case.
    #[serde(default)]
    pub proxies: HashMap<String, String>,
    /// Whether a green test keeps its screens, which only a report needs.
    #[serde(default)]
    pub keeps_logs: bool,
    /// Overrides `llm-test-mode`.
    #[serde(skip)]
    pub mode: Option<Mode>,
    /// Whether standard input and output are MCP's, so that `stdio` is no model.
    #[serde(default)]
    pub serves_mcp: bool,
    /// Whether the logs get a study, as mutation needs.
    #[serde(skip)]
    pub studies: bool,
}

/// A run of tests. Dropping it stops them, and returns when their children are gone.
pub struct Suite {
    queue: Queue,
    context: Arc<Context>,
    selection: Selection,
    /// Counts the tests that were left out too.
    offered: usize,
    accepted: usize,
    /// The tests whose results have yet to be taken.
    pending: HashMap<Ticket, (Test, Receiver<TestResult>)>,
}

impl Suite {
    pub fn new(controller: Controller, options: SuiteOptions) -> Self {
        Self {
            queue: Queue::new(options.jobs),
            context: Arc::new(Context::new(controller, &options)),
            selection: options.selection,
            offered: 0,
            accepted: 0,
            pending: HashMap::new(),
        }
    }

    /// Queues `test`. It gets no ticket if the selection leaves it out.
    pub fn submit(&mut self, test: &Test) -> Option<Ticket> {
        let is_included = self.selection.includes(self.offered, &test.name);
        self.offered += 1;
        if !is_included {
            return None;
        }
        self.accepted += 1;
        let (sender, receiver) = channel();
        let (own_test, context) = (test.clone(), self.context.clone());
        let ticket = self.queue.submit(move |turn: &Arc<Turn>| {
            let mut result = without_panic(&own_test, || job::run(&own_test, &context, turn, None));
            if result.is_expected() && !context.options.keeps_logs {
                result.log = None;
            }
            context.monitor.end(turn.ticket(), result.usage);
            let _ = sender.send(result);
            context.controller.wake();
        });
        self.pending.insert(ticket, (test.clone(), receiver));
        Some(ticket)
    }

    /// See [`Queue::pause`].
    pub fn pause(&self) {
        self.queue.pause();
    }

    /// The result of `ticket`, if it is there. The first call says that the client waits for it.
    pub fn take(&mut self, ticket: Ticket) -> Option<TestResult> {
        self.queue.note_awaited(ticket);
        let (test, receiver) = self.pending.get(&ticket)?;
        let result = match receiver.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => {
                let stop = Stop::never_started();
                TestResult::new(test.clone(), Outcome::Error(stop))
            }
        };
        self.pending.remove(&ticket);
        Some(result)
    }

    /// Waits for the result of `ticket`, on a thread other than the one that serves the controller.
    /// `while_waiting` is called every few milliseconds.
    pub fn await_result(
        &mut self,
        ticket: Ticket,
        deadline: &Deadline,
        mut while_waiting: impl FnMut(),
    ) -> Result<TestResult, Stop> {
        loop {
            while_waiting();
            match self.take(ticket) {
                Some(result) => return Ok(result),
                None => deadline.sleep(SLICE / 10)?,
            }
        }
    }

    /// A line on how far the run is, if a model is at work in it.
    pub fn progress(&self) -> Option<String> {
        self.context.monitor.progress(self.accepted)
    }

    /// The name and the screen of the first test that is running.
    pub fn picture(&self) -> Option<(String, Picture)> {
        self.context.monitor.picture()
    }
}

/// The result of `run`, or an error of `test` if that panics.
pub(super) fn without_panic(test: &Test, run: impl FnOnce() -> TestResult) -> TestResult {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        TestResult::new(test.clone(), Outcome::Error(Stop::of_panic(&*panic)))
    })
}
