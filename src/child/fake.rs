//! A child for unit tests, which needs no Emacs.

use super::{Child, Interruption, Key, Launcher, Observation, Reply, Request};
use crate::deadline::Deadline;
use crate::step::{Fixtures, LispError, Origin, Stop};
use screen::Size;
use screen::samples::screen;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Typed text is added to the screen, after the package has had its way with it.
///
/// A command signals its name as an error, but for these: `hang` is interrupted, `exit` ends the
/// child, `later TEXT` draws TEXT by itself once it has been looked at a few times, and
/// `pending TEXT` signals TEXT in the last look. Lisp that is evaluated never returns.
#[derive(Clone)]
pub struct FakeLauncher {
    pub package: fn(&str) -> String,
    pub has_subprocesses: bool,
    /// How many children are alive.
    pub alive: Arc<AtomicUsize>,
}

impl Default for FakeLauncher {
    fn default() -> Self {
        Self {
            package: str::to_owned,
            has_subprocesses: false,
            alive: Arc::default(),
        }
    }
}

impl Launcher for FakeLauncher {
    fn launch(&self, _: &Deadline) -> Result<Box<dyn Child>, Stop> {
        self.alive.fetch_add(1, Ordering::SeqCst);
        Ok(Box::new(FakeChild {
            launcher: self.clone(),
            text: String::new(),
            later: None,
            pending_error: None,
        }))
    }
}

struct FakeChild {
    launcher: FakeLauncher,
    text: String,
    /// Text that is yet to be drawn, and after how many more observations.
    later: Option<(String, usize)>,
    pending_error: Option<String>,
}

impl FakeChild {
    fn run_command(&mut self, command: &str, observation: &mut Observation) -> Result<(), Stop> {
        let command = (self.launcher.package)(command);
        match command.split_once(' ').unwrap_or((&command, "")) {
            ("hang", _) => observation.interruption = Some(Interruption::default()),
            ("pending", message) => self.pending_error = Some(message.to_owned()),
            ("exit", _) => return Err(Stop::DeadChild("The child exited.".into())),
            ("later", text) => self.later = Some((text.to_owned(), 3)),
            _ => observation.errors.push(error(command, Origin::Command)),
        }
        Ok(())
    }
}

fn error(message: String, origin: Origin) -> LispError {
    LispError {
        message,
        origin,
        backtrace: Vec::new(),
    }
}

impl Child for FakeChild {
    fn ask(&mut self, request: Request, _: &Deadline) -> Result<Observation, Stop> {
        let mut observation = Observation::default();
        match self.later.take() {
            Some((text, 0)) => self.text += &text,
            Some((text, left)) => self.later = Some((text, left - 1)),
            None => {}
        }
        match request {
            Request::Keys { keys } => {
                for Key::Text(text) | Key::Name(text) in keys {
                    self.text += &(self.launcher.package)(&text);
                }
            }
            Request::Command { command } => self.run_command(&command, &mut observation)?,
            Request::SetUp { parts, .. } if !parts.is_empty() => {
                self.text += "half set up";
                observation.reply = Reply::Error {
                    text: "init: Broken".into(),
                    backtrace: Vec::new(),
                };
            }
            Request::LastLook => {
                let message = self.pending_error.take();
                observation
                    .errors
                    .extend(message.map(|message| error(message, Origin::Background)));
            }
            Request::Eval { .. } => {
                observation.interruption = Some(Interruption {
                    in_request: true,
                    ..Interruption::default()
                })
            }
            _ => {}
        }
        observation.screen = screen(&self.text);
        observation.has_subprocesses = self.launcher.has_subprocesses;
        Ok(observation)
    }

    fn has_drawn(&self) -> bool {
        self.later.is_some()
    }

    fn check_alive(&self) -> Result<(), Stop> {
        Ok(())
    }

    fn resize(&mut self, _: Size) -> std::io::Result<()> {
        Ok(())
    }

    fn write_files(&self, _: &Fixtures) -> Result<(), Stop> {
        Ok(())
    }

    fn restart(&mut self, _: &Deadline) -> Result<(), Stop> {
        self.text.clear();
        Ok(())
    }

    fn root(&self) -> &Path {
        Path::new("/tmp/fake/child")
    }
}

impl Drop for FakeChild {
    fn drop(&mut self) {
        self.launcher.alive.fetch_sub(1, Ordering::SeqCst);
    }
}
