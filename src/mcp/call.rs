//! One call of a tool, from its request to its reply.

use super::protocol::Era;
use super::wire::ClientOutput;
use crate::deadline::Cancellation;
use crate::provider::Answer;
use crate::step::Stop;
use crate::task::TaskContext;
use crate::tools::{BadCall, Tool};
use screen::Png;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use thiserror::Error;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// Why a tool did nothing, or did not finish.
#[derive(Debug, Error)]
pub enum ToolError {
    #[error(transparent)]
    BadCall(#[from] BadCall),
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("There are no specs yet. Write one in the folder that list-tests names.")]
    NoSpecs,
    #[error("{0}")]
    Unfinished(String),
    #[error("There is no test {name}.{guess} list-tests gives the names.")]
    UnknownTest { name: String, guess: String },
    #[error("{0} needs the argument `test`: a name that list-tests gives and start-test opens.")]
    NoTestNamed(&'static str),
    #[error(
        "{0} is not open; call start-test. A test closes with its verdict, after half an hour \
         without a call, and when an action has to be cancelled."
    )]
    NotOpen(String),
    #[error("{0} tests are open, which is the most. End one with a verdict or give-up.")]
    TooManyOpen(usize),
    #[error(
        "The spec of {0} has changed since start-test. Call start-test; resume keeps your steps."
    )]
    SpecChanged(String),
    #[error("Read what the cancelled call gave, and then give your verdict again.")]
    UnreadAnswer,
}

/// The result of a tool call, as the client gets it.
#[derive(Debug, Default)]
pub struct ToolResult {
    pub text: String,
    pub image: Option<Png>,
    pub is_error: bool,
}

impl From<String> for ToolResult {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

impl From<Answer> for ToolResult {
    fn from(answer: Answer) -> Self {
        Self {
            text: answer.text,
            image: answer.image,
            is_error: answer.is_error,
        }
    }
}

impl From<ToolError> for ToolResult {
    fn from(error: ToolError) -> Self {
        Self {
            is_error: true,
            ..format!("ERROR: {error}").into()
        }
    }
}

/// A tool call that awaits its reply. Dropping the call ends its progress reports.
pub struct McpCall {
    pub tool: Tool,
    pub arguments: Value,
    era: Era,
    pub progress: Arc<CallProgress>,
}

/// What the server knows of a call while a task works on it.
pub struct CallProgress {
    pub id: Value,
    pub cancellation: Cancellation,
    output: ClientOutput,
    /// The client's `progressToken`, if it has asked for progress reports.
    token: Option<Value>,
    /// The progress so far. `None` once the call has ended.
    state: Mutex<Option<ProgressState>>,
}

struct ProgressState {
    line: String,
    reports_sent: u64,
    last_report: Instant,
}

impl McpCall {
    pub fn new(tool: Tool, id: Value, era: Era, params: &Value, output: ClientOutput) -> Self {
        let given = |value: &Value| Some(value.clone()).filter(|value| !value.is_null());
        let state = ProgressState {
            line: "starting".to_owned(),
            reports_sent: 0,
            last_report: Instant::now(),
        };
        let progress = CallProgress {
            id,
            cancellation: Cancellation::default(),
            output,
            token: given(&params["_meta"]["progressToken"]),
            state: Mutex::new(Some(state)),
        };
        Self {
            tool,
            arguments: given(&params["arguments"]).unwrap_or(json!({})),
            era,
            progress: Arc::new(progress),
        }
    }

    /// See [`Tool::read_arguments`].
    pub fn read_arguments<T: DeserializeOwned>(&self) -> Result<T, BadCall> {
        self.tool.read_arguments(&self.arguments)
    }

    pub fn is_cancelled(&self) -> bool {
        self.progress.cancellation.is_requested()
    }

    /// The context of a task that works on this call for the `server`.
    pub fn context(&self, server: &TaskContext) -> TaskContext {
        let progress = self.progress.clone();
        TaskContext {
            cancellation: progress.cancellation.clone(),
            progress: Arc::new(move |line| progress.set_line(line)),
            ..server.clone()
        }
    }

    /// Sends `result`. A call that was cancelled gets no reply, so its result is given back.
    pub fn reply(self, result: Result<ToolResult, ToolError>) -> Option<ToolResult> {
        let result = result.unwrap_or_else(ToolResult::from);
        if self.is_cancelled() {
            return Some(result);
        }
        let mut content = vec![json!({"type": "text", "text": result.text})];
        if let Some(png) = &result.image {
            content.push(json!({"type": "image", "data": png.base64(), "mimeType": "image/png"}));
        }
        let reply = self
            .era
            .complete(json!({"content": content, "isError": result.is_error}));
        // The protocol allows no progress after the reply, so both are sent under this lock.
        let mut state = self.progress.state();
        self.progress.output.answer(&self.progress.id, Ok(reply));
        *state = None;
        None
    }
}

impl Drop for McpCall {
    fn drop(&mut self) {
        *self.progress.state() = None;
    }
}

impl CallProgress {
    fn state(&self) -> MutexGuard<'_, Option<ProgressState>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes what is going on, for the next report.
    pub fn set_line(&self, line: String) {
        if let Some(state) = self.state().as_mut() {
            state.line = line;
        }
    }

    /// Sends a progress report if one is wanted and due. Returns `false` if the call has ended.
    pub fn report_unless_ended(&self) -> bool {
        let mut state = self.state();
        let Some(state) = state.as_mut() else {
            return false;
        };
        let is_due = state.last_report.elapsed() >= PROGRESS_INTERVAL;
        if let Some(token) = self
            .token
            .as_ref()
            .filter(|_| is_due && !self.cancellation.is_requested())
        {
            (state.reports_sent, state.last_report) = (state.reports_sent + 1, Instant::now());
            let (count, line) = (state.reports_sent, &state.line);
            let params = json!({"progressToken": token, "progress": count, "message": line});
            self.output.notify("notifications/progress", params);
        }
        true
    }
}
