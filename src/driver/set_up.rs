//! Opens a driver: starts a child and prepares it.

use super::{Driver, DriverConfig};
use crate::child::{Reply, Request, SetUpPart};
use crate::step::{Log, Stop};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

/// What is done in a fresh child before its first step.
#[derive(Debug, Default, Clone)]
pub struct SetUp {
    /// Names in the home folder, each with its text.
    pub files: BTreeMap<String, String>,
    /// The load path, before and after the built-in part.
    pub load_path_front: Vec<String>,
    pub load_path_back: Vec<String>,
    /// The folders whose own source must be what the required libraries load.
    pub projects: Vec<String>,
    pub parts: Vec<SetUpPart>,
}

/// Why a driver did not open.
#[derive(Debug)]
pub struct OpenError {
    pub stop: Stop,
    /// With the screen that set-up left, if it came that far.
    pub log: Option<Box<Log>>,
}

impl Driver {
    /// Starts a child and sets it up.
    pub fn open(config: &DriverConfig) -> Result<Self, OpenError> {
        let launched = config.launcher.launch(&config.deadline.renewed());
        let child = launched.map_err(|stop| OpenError { stop, log: None })?;
        let mut driver = Self {
            config: config.clone(),
            child,
            deadline: config.deadline.renewed(),
            log: Log::default(),
            screen: Arc::default(),
            errors: Vec::new(),
            seen_errors: HashSet::new(),
            interruption: None,
            has_subprocesses: false,
        };
        let reply = driver
            .run_set_up()
            .map_err(|stop| OpenError { stop, log: None })?;
        match driver.set_up_problem(reply) {
            None => Ok(driver),
            Some(problem) => Err(OpenError {
                stop: Stop::SetUp(problem),
                log: Some(Box::new(driver.close())),
            }),
        }
    }

    fn run_set_up(&mut self) -> Result<Reply, Stop> {
        let SetUp {
            files,
            load_path_front,
            load_path_back,
            projects,
            parts,
        } = self.config.set_up.clone();
        self.child.write_files(&files)?;
        let reply = self.ask(Request::SetUp {
            load_path_front,
            load_path_back,
            projects,
            parts,
        })?;
        self.log.start = self.screen.clone();
        self.log.start_errors = std::mem::take(&mut self.errors);
        Ok(reply)
    }

    fn set_up_problem(&mut self, reply: Reply) -> Option<String> {
        if let Some(interruption) = self.take_interruption() {
            return Some(format!("Set-up did not end. {interruption}"));
        }
        let snapshot = &self.screen.snapshot;
        match reply {
            Reply::Error { text, .. } => Some(format!("Set-up signalled an error in {text}")),
            Reply::Waiting => Some(format!(
                "Set-up waits for input: {}{}",
                snapshot.minibuffer.prompt, snapshot.message
            )),
            _ => None,
        }
    }
}
