//! Takes the client's messages, and hands each call of a tool to a task.

use super::call::{CallProgress, McpCall, ToolError, ToolResult};
use super::protocol::{self, Era};
use super::served::{ServedSpecs, ServerOptions, full_name};
use super::suite_tools;
use super::test_worker::TestWorker;
use super::wire::{self, ClientOutput, RpcError, RpcMessage};
use crate::deadline::SLICE;
use crate::task::{Task, TaskContext, TaskEnding, without_panic};
use crate::text::cut;
use crate::tools::mcp_tools;
use serde_json::Value;
use std::collections::HashMap;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

const MOST_OPEN: usize = 16;
/// How long the calls in progress may go on after the input has ended, and how long the client then
/// has to read the last replies.
const CLOSING_TIME: Duration = Duration::from_secs(1);
/// How long a cancelled action may go on before its test is closed.
const CANCELLING_TIME: Duration = Duration::from_secs(1);

/// A tool that works on all the specs.
type SuiteTool = fn(&ServedSpecs, &TaskContext, &McpCall) -> Result<ToolResult, ToolError>;

/// Serves on standard input and output, until the input ends.
pub fn serve(context: &TaskContext, options: ServerOptions) -> TaskEnding {
    let streams = wire::take_standard_streams();
    match streams.and_then(|(input, output)| serve_on(context, options, input, output)) {
        Ok(()) => TaskEnding::default(),
        Err(error) => TaskEnding::unfinished(&format!("Cannot serve MCP: {error}")),
    }
}

/// Serves the client that writes `input` and reads `output`.
pub(super) fn serve_on(
    context: &TaskContext,
    options: ServerOptions,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> std::io::Result<()> {
    let (output, all_written) = ClientOutput::start(output)?;
    let messages = wire::start_reading(input, output.clone())?;
    let mut server = Server {
        context,
        served: Arc::new(ServedSpecs::new(options)),
        output,
        calls: Vec::new(),
        suite_tasks: Vec::new(),
        workers: HashMap::new(),
    };
    while !context.cancellation.is_requested() {
        match messages.recv_timeout(SLICE) {
            Ok(message) => server.take(message),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        server.tend_calls();
    }
    server.close();
    // A client that has stopped reading must not keep the server alive.
    let _ = all_written.recv_timeout(CLOSING_TIME);
    Ok(())
}

/// The MCP server. It answers simple requests at once, and tracks the tool calls that tasks work
/// on.
struct Server<'c> {
    context: &'c TaskContext,
    served: Arc<ServedSpecs>,
    output: ClientOutput,
    /// The calls that have not ended, each with the name of the test that it is for, if any.
    calls: Vec<(Arc<CallProgress>, Option<String>)>,
    suite_tasks: Vec<Task<()>>,
    /// The worker of each open test, by the test's name.
    workers: HashMap<String, TestWorker>,
}

impl Server<'_> {
    fn take(&mut self, RpcMessage { id, method, params }: RpcMessage) {
        // A message without an id is a notification, which JSON-RPC forbids answering.
        let Some(id) = id else {
            if method == "notifications/cancelled" {
                self.cancel(&params["requestId"]);
            }
            return;
        };
        let confines = self.served.options.confines;
        let answer = Era::of(&params).and_then(|era| match method.as_str() {
            "tools/call" => self.begin_call(&id, era, &params).map(|()| None),
            _ => protocol::answer(era, &method, &params, confines).map(Some),
        });
        if let Some(answer) = answer.transpose() {
            self.output.answer(&id, answer);
        }
    }

    fn begin_call(&mut self, id: &Value, era: Era, params: &Value) -> Result<(), RpcError> {
        let name = &params["name"];
        let unknown = || format!("There is no tool {}.", cut(&name.to_string(), 100));
        let tool = mcp_tools().into_iter().find(|tool| name == tool.name);
        let tool = tool.ok_or_else(|| RpcError::BadParameters(unknown()))?;
        let call = McpCall::new(tool, id.clone(), era, params, self.output.clone());
        match call.tool.name {
            "list-tests" => self.start_task(call, suite_tools::list_tests),
            "run-tests" => self.start_task(call, suite_tools::run_tests),
            "mutate" => self.start_task(call, suite_tools::mutate),
            "compare" => self.start_task(call, suite_tools::compare),
            "explore" => self.start_task(call, suite_tools::explore),
            "accept" => self.start_task(call, suite_tools::accept),
            "coverage" => self.start_task(call, suite_tools::coverage),
            _ => self.pass_to_test(call),
        }
        Ok(())
    }

    fn start_task(&mut self, call: McpCall, tool: SuiteTool) {
        self.calls.push((call.progress.clone(), None));
        let (served, context) = (self.served.clone(), call.context(self.context));
        let task = Task::start(context.cancellation.clone(), move || {
            let result = without_panic(|| tool(&served, &context, &call));
            call.reply(result.unwrap_or_else(|stop| Err(stop.into())));
        });
        self.suite_tasks.extend(task);
    }

    /// Queues `call` for the worker of the test that it names.
    fn pass_to_test(&mut self, call: McpCall) {
        let name = call.arguments["test"].as_str().map(full_name);
        self.tend_calls();
        match self.worker(call.tool.name, name.clone()) {
            Ok(worker) => {
                let progress = call.progress.clone();
                worker.queue(call);
                self.calls.push((progress, name));
            }
            Err(refusal) => drop(call.reply(Err(refusal))),
        }
    }

    /// The worker of the test `name`. Only the tool `start-test` makes a new one.
    fn worker(
        &mut self,
        tool: &'static str,
        name: Option<String>,
    ) -> Result<&TestWorker, ToolError> {
        let name = name.ok_or(ToolError::NoTestNamed(tool))?;
        if !self.workers.contains_key(&name) {
            if tool != "start-test" {
                return Err(ToolError::NotOpen(cut(&name, 500)));
            } else if self.workers.len() >= MOST_OPEN {
                return Err(ToolError::TooManyOpen(MOST_OPEN));
            }
            let worker = TestWorker::start(self.context, self.served.clone(), name.clone())?;
            self.workers.insert(name.clone(), worker);
        }
        Ok(&self.workers[&name])
    }

    /// Reports the progress of the calls that go on, and forgets whatever has ended.
    fn tend_calls(&mut self) {
        self.calls.retain(|(call, _)| call.report_unless_ended());
        self.suite_tasks.retain(|task| !task.has_ended());
        let has_call = |name: &String| {
            self.calls
                .iter()
                .any(|(_, test)| test.as_ref() == Some(name))
        };
        self.workers
            .retain(|name, worker| has_call(name) || worker.has_open_test());
    }

    fn cancel(&self, id: &Value) {
        for (call, test) in self.calls.iter().filter(|(call, _)| call.id == *id) {
            let grace = if test.is_some() {
                CANCELLING_TIME
            } else {
                Duration::ZERO
            };
            call.cancellation.cancel_after(grace);
        }
    }

    /// Gives running calls `CLOSING_TIME` to end, cancels the rest, and returns when every child is
    /// gone.
    fn close(mut self) {
        let end = Instant::now() + CLOSING_TIME;
        while !self.calls.is_empty() && Instant::now() < end {
            std::thread::sleep(SLICE / 10);
            self.tend_calls();
        }
        for (call, _) in &self.calls {
            call.cancellation.cancel();
        }
    }
}
