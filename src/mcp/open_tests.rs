//! The tests that an agent has open. Each takes its calls in order, on a thread of its own.

use super::call::{Call, ToolError, ToolResult};
use super::project::{Project, find, full_name, verdict};
use crate::deadline::{LONGEST_IDLE, SLICE};
use crate::provider::ToolCall;
use crate::report;
use crate::run::{OpenTest, Response, Start, TestResult};
use crate::step::{Outcome, Stop};
use crate::text::{cut, printable};
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::Scope;
use std::time::{Duration, Instant};

const RESUME_HINT: &str = "start-test with resume takes these steps again, also after an edit of \
    the spec. To keep a bug as a test, give it `expected-failure: true`, resume, and call \
    fail-test.";
const MOST_OPEN: usize = 16;
/// How long a cancelled call may go on before its test is closed.
const CANCELLING_TIME: Duration = Duration::from_secs(1);

/// The way to each test's thread, by the test's name.
#[derive(Default)]
pub struct OpenTests(Mutex<HashMap<String, Sender<Call>>>);

impl OpenTests {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Sender<Call>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues `call` for the test that it names.
    pub fn route<'s>(&'s self, call: Call, project: &'s Project, scope: &'s Scope<'s, '_>) {
        let Some(name) = call.arguments["test"].as_str().map(full_name) else {
            let tool = call.tool.name;
            call.reply(Err(ToolError::NoTestNamed(tool)));
            return;
        };
        let mut threads = self.lock();
        if !threads.contains_key(&name) {
            let refusal = match call.tool.name {
                "start-test" if threads.len() < MOST_OPEN => None,
                "start-test" => Some(ToolError::TooManyOpen(MOST_OPEN)),
                _ => Some(ToolError::NotOpen(cut(&name, 500))),
            };
            if let Some(refusal) = refusal {
                call.reply(Err(refusal));
                return;
            }
            let (sender, calls) = channel();
            threads.insert(name.clone(), sender);
            let attendant = Attendant {
                name: name.clone(),
                project,
                open: None,
                unread: None,
                omits_instructions: false,
            };
            scope.spawn(move || self.serve(attendant, &calls));
        }
        let _ = threads[&name].send(call);
    }

    /// Closes each test once the calls that are queued for it have ended.
    pub fn close_all(&self) {
        self.lock().clear();
    }

    fn serve(&self, mut attendant: Attendant, calls: &Receiver<Call>) {
        loop {
            let waited_for = attendant
                .open
                .as_ref()
                .map(|_| calls.recv_timeout(LONGEST_IDLE));
            let call = match waited_for {
                Some(Ok(call)) => call,
                _ => {
                    attendant.open = None;
                    // Under the lock, no call can be queued for a thread that is ending.
                    let mut threads = self.lock();
                    let Ok(call) = calls.try_recv() else {
                        threads.remove(&attendant.name);
                        return;
                    };
                    call
                }
            };
            attendant.answer(call);
        }
    }
}

/// The arguments of `start-test`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StartArguments {
    resume: bool,
    steps: Option<usize>,
    brief: bool,
}

/// Answers the calls for one test.
struct Attendant<'p> {
    name: String,
    project: &'p Project,
    open: Option<OpenTest>,
    /// What cancelled calls gave. The next frame builds on theirs, and they may tell of errors.
    unread: Option<String>,
    omits_instructions: bool,
}

impl Attendant<'_> {
    fn answer(&mut self, mut call: Call) {
        if call.is_cancelled() {
            return;
        }
        let result = match call.tool.name {
            "start-test" => self.start(&mut call),
            _ => self.act(&mut call),
        };
        let mut result = result.unwrap_or_else(ToolResult::from);
        if let Some(unread) = self.unread.take() {
            result.text += &format!("\n\nBefore that, the cancelled call gave:\n{unread}");
        }
        let undelivered = call.reply(Ok(result));
        self.unread = undelivered
            .filter(|_| self.open.is_some())
            .map(|result| result.text);
    }

    fn start(&mut self, call: &mut Call) -> Result<ToolResult, ToolError> {
        let StartArguments {
            resume,
            steps,
            brief,
        } = call.read_arguments()?;
        let test = find(&self.project.specs(call)?, &self.name)?.clone();
        self.close(call)?;
        let start = match resume || steps.is_some() {
            true => Start::Resume {
                most_steps: steps,
                unsaved: self
                    .project
                    .unsaved()
                    .get(&self.name)
                    .cloned()
                    .map(Box::new),
            },
            false => Start::Fresh,
        };
        self.omits_instructions = brief;
        let Project {
            controller,
            options,
            ..
        } = self.project;
        let open = OpenTest::start(controller.clone(), &options.run.suite, test, start);
        self.await_response(open, call)
    }

    /// Ends the test if it is open, in the way that keeps its steps.
    fn close(&mut self, call: &mut Call) -> Result<(), ToolError> {
        self.unread = None;
        let Some(open) = self.open.take() else {
            return Ok(());
        };
        open.call(ToolCall {
            id: None,
            name: "give-up".to_owned(),
            arguments: Value::Null,
        });
        self.await_response(open, call).map(drop)
    }

    fn act(&mut self, call: &mut Call) -> Result<ToolResult, ToolError> {
        if ["pass-test", "fail-test"].contains(&call.tool.name) {
            self.admit_verdict(call)?;
        }
        let open = self
            .open
            .take()
            .ok_or_else(|| ToolError::NotOpen(self.name.clone()))?;
        let mut arguments = call.arguments.as_object().cloned().unwrap_or_default();
        arguments.shift_remove("test");
        open.call(ToolCall {
            id: None,
            name: call.tool.name.to_owned(),
            arguments: arguments.into(),
        });
        self.await_response(open, call)
    }

    /// Refuses a verdict that rests on what the agent has not read, or on a spec that is gone.
    fn admit_verdict(&self, call: &Call) -> Result<(), ToolError> {
        let Some(open) = &self.open else {
            return Ok(());
        };
        if self.unread.is_some() {
            return Err(ToolError::UnreadAnswer);
        }
        let specs = self.project.specs(call)?;
        let recording = self.project.recording(&open.test);
        match find(&specs, &self.name) {
            Ok(test) if self.project.recording(test) == recording => Ok(()),
            _ => Err(ToolError::SpecChanged(self.name.clone())),
        }
    }

    /// Keeps `open` unless its test ends, or a cancelled `call` does not.
    fn await_response(&mut self, open: OpenTest, call: &mut Call) -> Result<ToolResult, ToolError> {
        let (tool, mut cancelled_at) = (call.tool.name, None);
        let result = loop {
            match open.response(SLICE)? {
                Some(Response::Task { task, .. }) if self.omits_instructions => break task.into(),
                Some(Response::Task { instructions, task }) => {
                    break format!("{instructions}\n\n{task}").into();
                }
                Some(Response::Answer(answer)) => {
                    break ToolResult {
                        text: answer.text,
                        image: answer.image,
                        is_error: answer.is_error,
                    };
                }
                Some(Response::Ended(result)) => return Ok(self.ending(*result)),
                None => call.report_progress(|| format!("{tool} in {}", self.name)),
            }
            if call.is_cancelled() {
                open.cancel_call();
                if cancelled_at.get_or_insert_with(Instant::now).elapsed() > CANCELLING_TIME {
                    return Err(Stop::Cancelled.into());
                }
            }
        };
        if tool == "start-test" && call.is_cancelled() {
            return Err(Stop::Cancelled.into());
        }
        self.open = Some(open);
        Ok(result)
    }

    /// The agent has seen the steps and the screens, so it gets less than a maintainer does.
    fn ending(&self, result: TestResult) -> ToolResult {
        let mut paragraphs = vec![format!("{}\n{}", verdict(&result), result.outcome.reason())];
        if let Some(log) = result.log.as_ref().filter(|_| !result.is_expected()) {
            paragraphs.extend(report::backtraces(log, &self.project.options.run.directory));
        }
        paragraphs.extend(result.notes.iter().cloned());
        if let Some(steps) = result.unsaved {
            self.project.unsaved().insert(self.name.clone(), steps);
            paragraphs.push(RESUME_HINT.to_owned());
        } else if result.is_expected() {
            self.project.unsaved().remove(&self.name);
        }
        let is_error = matches!(result.outcome, Outcome::Error(_));
        let prefix = if is_error { "ERROR: " } else { "" };
        ToolResult {
            text: printable(&format!("{prefix}{}", paragraphs.join("\n\n"))),
            image: None,
            is_error,
        }
    }
}
