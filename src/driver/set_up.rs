//! Opens a driver: starts a child and prepares it.

use super::config::DriverConfig;
use super::mouse_state::Mouse;
use super::steps::{Driver, StepEnding};
use crate::child::{Child, ProbeReply, ProbeRequest};
use crate::step::{Log, Status, Stop};
use crate::text::relative;
use screen::StyleLetters;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LOAD_PATH_ADVICE: &str = "If that library is a dependency, install it, or add its folder \
    with -L FOLDER. Under batch ERT, -f package-initialize makes installed packages available.";

/// Why a driver did not open.
#[derive(Debug)]
pub struct OpenError {
    pub stop: Stop,
    /// The log with the screen that set-up left, if set-up came that far.
    pub log: Option<Box<Log>>,
}

impl From<Stop> for OpenError {
    fn from(stop: Stop) -> Self {
        Self { stop, log: None }
    }
}

impl Driver {
    /// Sets a fresh `child` up.
    pub fn open(child: Box<dyn Child>, config: &DriverConfig) -> Result<Self, OpenError> {
        let mut driver = Self {
            config: config.clone(),
            folders: config.folders.with_child(child.root()),
            log: Log {
                root: child.root().to_owned(),
                ..Log::default()
            },
            child,
            deadline: config.deadline.renewed(),
            screen: Arc::default(),
            errors: Vec::new(),
            interruption: None,
            has_subprocesses: false,
            face: None,
            faces: Vec::new(),
            extended_command: None,
            allows_exit: false,
            exit: None,
            was_quit: false,
            mouse: Mouse::default(),
            busy_limit: None,
            busy_seconds: 0.0,
            last_action_seconds: None,
            given_letters: StyleLetters::default(),
        };
        let reply = driver.run_set_up()?;
        match driver.set_up_problem(reply) {
            None => Ok(driver),
            Some(problem) => Err(OpenError {
                stop: Stop::SetUp(problem),
                log: Some(Box::new(driver.close())),
            }),
        }
    }

    /// Abandons the steps so far, and goes on in the child of `fresh`. The test's time runs on.
    pub fn replace_child(&mut self, fresh: Self) {
        let old = std::mem::replace(self, fresh);
        self.deadline = old.deadline;
        self.log.abandoned = old.log.abandoned;
        self.log.abandoned.push(old.log.steps);
    }

    fn run_set_up(&mut self) -> Result<ProbeReply, Stop> {
        self.child.write_files(&self.config.set_up.files)?;
        let reply = self.run_set_up_lisp()?;
        self.log.start = self.screen.clone();
        self.log.start_errors = std::mem::take(&mut self.errors);
        Ok(reply)
    }

    /// Runs the set-up but for its files. In a daemon, a client then opens the first frame.
    fn run_set_up_lisp(&mut self) -> Result<ProbeReply, Stop> {
        let reply = self.ask(self.config.set_up.request())?;
        let has_ended_well =
            matches!(reply, ProbeReply::Value { .. }) && self.interruption.is_none();
        if !(self.config.is_daemon && has_ended_well) {
            return Ok(reply);
        }
        let request = self.child.prepare_frame(self.config.display);
        self.ask(
            request
                .map_err(|error| Stop::SetUp(format!("Cannot open the first frame: {error}.")))?,
        )
    }

    /// Quits as `kill-emacs` does, starts again, and repeats the set-up but for its files.
    pub(super) fn restart(&mut self) -> Result<StepEnding, Stop> {
        let reply = (self.exit.take().is_none())
            .then(|| self.ask(ProbeRequest::Quit))
            .transpose()?;
        if reply == Some(ProbeReply::Waiting) || self.interruption.is_some() {
            return Ok(StepEnding::new(
                Status::Error,
                "Emacs did not quit: kill-emacs-hook waits for input.",
            ));
        }
        self.child.restart(&self.deadline)?;
        self.mouse = Mouse::default();
        // The limit on busy time is for actions, and a set-up may load much.
        let busy_limit = self.busy_limit.take();
        let reply = self.run_set_up_lisp();
        self.busy_limit = busy_limit;
        match self.set_up_problem(reply?) {
            None => Ok(StepEnding::new(Status::Done, "Restarted.")),
            Some(problem) => Err(Stop::SetUp(format!("After the restart: {problem}"))),
        }
    }

    /// Stops the test if the child has `loaded` a library that differs from the project's own.
    pub(super) fn refuse_other_copy(&self, loaded: &Path) -> Result<(), Stop> {
        let Some(own) = self.config.set_up.project.source_passed_over(loaded) else {
            return Ok(());
        };
        Err(Stop::SetUp(format!(
            "{} was loaded in place of the project's {}, from which it differs. Have the set-up \
             load that library by its name alone.",
            loaded.display(),
            own.display()
        )))
    }

    fn set_up_problem(&mut self, reply: ProbeReply) -> Option<String> {
        if let Some(interruption) = self.take_interruption() {
            return Some(format!("Set-up did not end. {interruption}"));
        }
        let snapshot = &self.screen.snapshot;
        match reply {
            ProbeReply::Error { text, loading, .. } => {
                let mut lines = vec![format!("Set-up signalled an error in {text}")];
                let place = |(file, line): (PathBuf, usize)| {
                    format!("  at {}:{line}", relative(&file, &self.config.base))
                };
                lines.extend(loading.map(place));
                let lacks_library = text.contains("Cannot open load file");
                if lacks_library && self.log.unmet_requirements.is_empty() {
                    lines.push(LOAD_PATH_ADVICE.into());
                }
                Some(lines.join("\n"))
            }
            ProbeReply::Waiting => {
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
