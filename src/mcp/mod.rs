//! Serves the Model Context Protocol, so that a coding agent can record and run tests.

mod call;
mod open_tests;
mod project;
mod protocol;
mod wire;

pub use project::Options;

use crate::deadline::SLICE;
use crate::run::Controller;
use crate::text::cut;
use crate::tools::mcp_tools;
use call::{Call, ToolError, ToolResult};
use open_tests::OpenTests;
use project::Project;
use protocol::Era;
use serde_json::Value;
use std::io;
use std::sync::Arc;
use std::sync::Weak;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{JoinHandle, Scope};
use std::time::{Duration, Instant};
use wire::{Message, Output, RpcError};

/// How long the calls in progress may go on after the input has ended.
const CLOSING_TIME: Duration = Duration::from_secs(1);

/// A server on standard input and output. Lisp must serve its controller until it has ended.
pub struct Server(JoinHandle<()>);

impl Server {
    pub fn start(controller: Controller, options: Options) -> io::Result<Self> {
        let (mut input, output) = wire::take_standard_streams()?;
        let serve = move || {
            let project = Project::new(controller, options);
            let open_tests = OpenTests::default();
            std::thread::scope(|scope| {
                let mut dispatcher = Dispatcher {
                    project: &project,
                    open_tests: &open_tests,
                    scope,
                    output: output.clone(),
                    in_progress: Vec::new(),
                };
                while let Some(message) = input.next_message(&output) {
                    dispatcher.take(message);
                }
            });
        };
        std::thread::Builder::new()
            .name("llm-test-mcp".into())
            .spawn(serve)
            .map(Self)
    }

    /// Whether the input has ended, and every child is gone.
    pub fn has_ended(&self) -> bool {
        self.0.is_finished()
    }
}

/// Answers what needs no waiting, and gives each call of a tool to a thread. Dropping it ends them.
struct Dispatcher<'s, 'e> {
    project: &'s Project,
    open_tests: &'s OpenTests,
    scope: &'s Scope<'s, 'e>,
    output: Output,
    /// The ids of calls, each with the flag that cancels it.
    in_progress: Vec<(Value, Weak<AtomicBool>)>,
}

impl Dispatcher<'_, '_> {
    fn take(&mut self, Message { id, method, params }: Message) {
        let Some(id) = id else {
            if method == "notifications/cancelled" {
                self.cancel(|id| *id == params["requestId"]);
            }
            return;
        };
        let answer = Era::of(&params).and_then(|era| match method.as_str() {
            "tools/call" => self.begin_call(&id, era, &params).map(|()| None),
            _ => protocol::answer(era, &method, &params).map(Some),
        });
        if let Some(answer) = answer.transpose() {
            self.output.answer(&id, answer);
        }
    }

    fn begin_call(&mut self, id: &Value, era: Era, params: &Value) -> Result<(), RpcError> {
        let name = &params["name"];
        let tool = mcp_tools()
            .into_iter()
            .find(|tool| name == tool.name)
            .ok_or_else(|| {
                RpcError::BadParameters(format!(
                    "There is no tool {}.",
                    cut(&name.to_string(), 100)
                ))
            })?;
        let call = Call::new(tool, id.clone(), era, params, self.output.clone());
        self.forget_ended_calls();
        self.in_progress
            .push((id.clone(), Arc::downgrade(&call.cancelled)));
        match call.tool.name {
            "list-tests" => self.spawn(call, Project::list_tests),
            "run-tests" => self.spawn(call, Project::run_tests),
            "mutate" => self.spawn(call, Project::mutate),
            _ => self.open_tests.route(call, self.project, self.scope),
        }
        Ok(())
    }

    fn spawn(
        &self,
        mut call: Call,
        tool: fn(&Project, &mut Call) -> Result<ToolResult, ToolError>,
    ) {
        let project = self.project;
        self.scope.spawn(move || {
            let result = tool(project, &mut call);
            call.reply(result);
        });
    }

    fn forget_ended_calls(&mut self) {
        self.in_progress.retain(|(_, flag)| flag.strong_count() > 0);
    }

    fn cancel(&self, is_meant: impl Fn(&Value) -> bool) {
        let meant = self.in_progress.iter().filter(|(id, _)| is_meant(id));
        for flag in meant.filter_map(|(_, flag)| flag.upgrade()) {
            flag.store(true, Ordering::Relaxed);
        }
    }
}

impl Drop for Dispatcher<'_, '_> {
    fn drop(&mut self) {
        let end = Instant::now() + CLOSING_TIME;
        self.forget_ended_calls();
        while !self.in_progress.is_empty() && Instant::now() < end {
            std::thread::sleep(SLICE);
            self.forget_ended_calls();
        }
        self.cancel(|_| true);
        self.open_tests.close_all();
    }
}
