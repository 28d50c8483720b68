//! What holds for a whole run, and what its jobs share.

use super::monitor::Monitor;
use crate::provider::Connections;
use crate::recording::Finder;
use crate::report::ReportOptions;
use crate::task::TaskContext;
use serde::Deserialize;
use std::collections::HashMap;
use std::sync::Arc;

/// What Lisp says of every run.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct RunOptions {
    #[serde(flatten)]
    pub report: ReportOptions,
    /// The controller's proxy variables, by their names in lower case.
    pub proxies: HashMap<String, String>,
    /// Whether standard input and output are MCP's, so that `stdio` is no model.
    pub serves_mcp: bool,
    /// Whether `SIGINT` stops the run in place of Emacs, so that what was found is told.
    pub stops_on_sigint: bool,
}

/// What the jobs of one run share.
pub struct SharedByJobs {
    pub context: TaskContext,
    pub options: RunOptions,
    pub connections: Connections,
    pub monitor: Monitor,
    pub finder: Finder,
}

impl SharedByJobs {
    pub fn new(context: &TaskContext, options: &RunOptions) -> Arc<Self> {
        Arc::new(Self {
            context: context.clone(),
            options: options.clone(),
            connections: Connections::new(options.proxies.clone()),
            monitor: Monitor::default(),
            finder: Finder::default(),
        })
    }
}
