//! What holds for a whole run, and what its jobs share.

use super::monitor::Monitor;
use crate::provider::Connections;
use crate::recording::Finder;
use crate::report::Reporter;
use crate::task::TaskContext;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// What Lisp says of every run.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct RunOptions {
    /// Messages name files from here.
    pub directory: PathBuf,
    pub report_folder: Option<PathBuf>,
    /// What tells this run from others in a merged report.
    pub label: Option<String>,
    /// The controller's proxy variables, by their names in lower case.
    pub proxies: HashMap<String, String>,
    /// Whether standard input and output are MCP's, so that `stdio` is no model.
    pub serves_mcp: bool,
    /// The folder of the checkout, if the run is a job on GitHub.
    pub github_workspace: Option<PathBuf>,
}

impl RunOptions {
    pub fn reporter(&self) -> Reporter {
        Reporter::new(self.directory.clone(), self.report_folder.clone())
            .labelled(self.label.clone())
            .annotating(self.github_workspace.clone())
    }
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
