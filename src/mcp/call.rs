//! One call of a tool, from its request to its reply.

use super::protocol::Era;
use super::wire::Output;
use crate::deadline::Deadline;
use crate::step::Stop;
use crate::tools::{BadCall, Tool};
use screen::Png;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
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
    NoMutation(String),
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

/// What a call gives.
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

impl From<ToolError> for ToolResult {
    fn from(error: ToolError) -> Self {
        Self {
            is_error: true,
            ..format!("ERROR: {error}").into()
        }
    }
}

/// A call that has yet to be replied to.
pub struct Call {
    pub tool: Tool,
    pub arguments: Value,
    id: Value,
    era: Era,
    output: Output,
    /// The server holds it weakly, and so knows when the call has ended.
    pub cancelled: Arc<AtomicBool>,
    progress_token: Option<Value>,
    progress_count: u64,
    last_progress: Instant,
}

impl Call {
    pub fn new(tool: Tool, id: Value, era: Era, params: &Value, output: Output) -> Self {
        let given = |value: &Value| Some(value.clone()).filter(|value| !value.is_null());
        Self {
            tool,
            arguments: given(&params["arguments"]).unwrap_or(json!({})),
            id,
            era,
            output,
            cancelled: Arc::default(),
            progress_token: given(&params["_meta"]["progressToken"]),
            progress_count: 0,
            last_progress: Instant::now(),
        }
    }

    /// See [`Tool::read_arguments`].
    pub fn read_arguments<T: DeserializeOwned>(&self) -> Result<T, BadCall> {
        self.tool.read_arguments(&self.arguments)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// A deadline that only cancelling ends.
    pub fn until_cancelled(&self) -> Deadline {
        Deadline::new(Duration::MAX, self.cancelled.clone())
    }

    /// Tells a client that has asked for progress what is going on, unless that was just done.
    pub fn report_progress(&mut self, doing: impl FnOnce() -> String) {
        let is_due = self.last_progress.elapsed() >= PROGRESS_INTERVAL && !self.is_cancelled();
        let Some(token) = self.progress_token.as_ref().filter(|_| is_due) else {
            return;
        };
        self.progress_count += 1;
        self.last_progress = Instant::now();
        let progress = self.progress_count;
        let params = json!({"progressToken": token, "progress": progress, "message": doing()});
        self.output.notify("notifications/progress", params);
    }

    /// Sends `result`. A call that was cancelled gets no reply, so that one's comes back.
    pub fn reply(self, result: Result<ToolResult, ToolError>) -> Option<ToolResult> {
        let result = result.unwrap_or_else(ToolResult::from);
        if self.is_cancelled() {
            return Some(result);
        }
        let mut content = vec![json!({"type": "text", "text": result.text})];
        if let Some(png) = &result.image {
            content.push(json!({"type": "image", "data": png.base64(), "mimeType": "image/png"}));
        }
        let reply = json!({"content": content, "isError": result.is_error});
        self.output.answer(&self.id, Ok(self.era.complete(reply)));
        None
    }
}
