//! Opens a driver: starts a child and prepares it.

use super::mouse::Mouse;
use super::{Driver, DriverConfig, Ending};
use crate::child::{Reply, Request, SetUpPart, Substitute};
use crate::step::{Fixtures, Log, Status, Stop};
use std::collections::HashSet;
use std::sync::Arc;

/// What is done in a fresh child before its first step.
#[derive(Debug, Default, Clone)]
pub struct SetUp {
    pub files: Fixtures,
    /// The load path, before and after the built-in part.
    pub load_path_front: Vec<String>,
    pub load_path_back: Vec<String>,
    /// The folders whose own source must be what the required libraries load.
    pub projects: Vec<String>,
    /// The autoload files of the packages that the controller has activated.
    pub package_autoloads: Vec<String>,
    pub parts: Vec<SetUpPart>,
}

impl SetUp {
    /// Has the child tell what mutation needs, and load `substitutes`.
    pub fn study(&mut self, substitutes: Vec<Substitute>) {
        self.parts.insert(0, SetUpPart::Study { substitutes });
    }

    /// All of it but the files.
    fn request(&self) -> Request {
        Request::SetUp {
            load_path_front: self.load_path_front.clone(),
            load_path_back: self.load_path_back.clone(),
            projects: self.projects.clone(),
            package_autoloads: self.package_autoloads.clone(),
            parts: self.parts.clone(),
        }
    }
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
            folders: config.folders.with_child(child.root()),
            child,
            deadline: config.deadline.renewed(),
            log: Log::default(),
            screen: Arc::default(),
            errors: Vec::new(),
            seen_errors: HashSet::new(),
            owed_proof: None,
            interruption: None,
            has_subprocesses: false,
            face: None,
            mouse: Mouse::default(),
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

    /// Drops the steps so far, and goes on in a fresh child. The test's time runs on.
    pub fn start_over(&mut self) -> Result<(), Stop> {
        let fresh = Self::open(&self.config).map_err(|error| error.stop)?;
        let old = std::mem::replace(self, fresh);
        self.deadline = old.deadline;
        if let Some(owed) = old.owed_proof {
            self.require_proof_of(owed.check);
        }
        self.log.abandoned = old.log.abandoned;
        self.log.abandoned.push(old.log.steps);
        Ok(())
    }

    fn run_set_up(&mut self) -> Result<Reply, Stop> {
        self.child.write_files(&self.config.set_up.files)?;
        let reply = self.ask(self.config.set_up.request())?;
        self.log.start = self.screen.clone();
        self.log.start_errors = std::mem::take(&mut self.errors);
        Ok(reply)
    }

    /// Quits as `kill-emacs` does, starts again, and repeats the set-up but for its files.
    pub(super) fn restart(&mut self) -> Result<Ending, Stop> {
        let reply = self.ask(Request::Quit)?;
        if reply == Reply::Waiting || self.interruption.is_some() {
            return Ok(Ending::new(
                Status::Error,
                "Emacs did not quit: kill-emacs-hook waits for input.",
            ));
        }
        self.child.restart(&self.deadline)?;
        self.mouse = Mouse::default();
        let reply = self.ask(self.config.set_up.request())?;
        match self.set_up_problem(reply) {
            None => Ok(Ending::new(Status::Done, "Restarted.")),
            Some(problem) => Err(Stop::SetUp(format!("After the restart: {problem}"))),
        }
    }

    fn set_up_problem(&mut self, reply: Reply) -> Option<String> {
        if let Some(interruption) = self.take_interruption() {
            return Some(format!("Set-up did not end. {interruption}"));
        }
        let snapshot = &self.screen.snapshot;
        match reply {
            Reply::Error { text, .. } => Some(format!("Set-up signalled an error in {text}")),
            Reply::Waiting => {
                // A function that reads one key asks in the echo area.
                let question = match snapshot.minibuffer.active {
                    true => &snapshot.minibuffer.prompt,
                    false => &snapshot.message,
                };
                Some(format!("Set-up waits for input: {question}"))
            }
            _ => None,
        }
    }
}
