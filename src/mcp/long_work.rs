//! Work that may outlast a client's patience with one call, and so goes on between calls.

use super::call::{McpCall, ToolError, ToolResult};
use crate::deadline::{Cancellation, SLICE};
use crate::task::{Task, TaskContext};
use serde_json::Value;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The work that a call has left unfinished, if any. Dropping this stops that work.
pub struct LongWork {
    /// For how long a call waits.
    patience: Duration,
    unfinished: Mutex<Option<Work>>,
}

struct Work {
    tool: &'static str,
    arguments: Value,
    task: Task<Result<ToolResult, ToolError>>,
    /// The latest line on how far it is.
    progress: Arc<Mutex<String>>,
    start: Instant,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LongWork {
    pub fn new(patience: Duration) -> Self {
        let unfinished = Mutex::default();
        Self {
            patience,
            unfinished,
        }
    }

    /// The result of `work` for `call`, or else words that ask for the same call again. That call
    /// goes on waiting, and any other call of long work stops this one.
    pub fn await_result(
        &self,
        context: &TaskContext,
        call: &McpCall,
        work: impl FnOnce(&TaskContext) -> Result<ToolResult, ToolError> + Send + 'static,
    ) -> Result<ToolResult, ToolError> {
        let is_same = |own: &Work| own.tool == call.tool.name && own.arguments == call.arguments;
        let earlier = lock(&self.unfinished).take().filter(is_same);
        let is_resumed = earlier.is_some();
        let mut work = earlier.map_or_else(|| Work::start(context, call, work), Ok)?;
        let waiting_since = Instant::now();
        while !work.task.has_ended() {
            let line = lock(&work.progress).clone();
            if waiting_since.elapsed() >= self.patience {
                let tool = work.tool;
                *lock(&self.unfinished) = Some(work);
                return Ok(format!(
                    "Still at work: {line}. Call {tool} again with the same arguments for its \
                     result."
                )
                .into());
            }
            (context.progress)(line);
            context.until_cancelled().sleep(SLICE)?;
        }
        let mut result = work.task.finish()??;
        if is_resumed {
            let seconds = work.start.elapsed().as_secs();
            result.text +=
                &format!("\nThis run began {seconds} s ago, and knows of no later edit.");
        }
        Ok(result)
    }
}

impl Work {
    fn start(
        context: &TaskContext,
        call: &McpCall,
        work: impl FnOnce(&TaskContext) -> Result<ToolResult, ToolError> + Send + 'static,
    ) -> Result<Self, ToolError> {
        let progress = Arc::new(Mutex::new("starting".to_owned()));
        let noted = progress.clone();
        let own_context = TaskContext {
            cancellation: Cancellation::default(),
            progress: Arc::new(move |line| *lock(&noted) = line),
            ..context.clone()
        };
        Ok(Self {
            tool: call.tool.name,
            arguments: call.arguments.clone(),
            task: Task::start(own_context.cancellation.clone(), move || work(&own_context))?,
            progress,
            start: Instant::now(),
        })
    }
}
