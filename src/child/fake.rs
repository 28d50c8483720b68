//! A child for unit tests, which needs no Emacs.

use super::protocol::Observation;
use super::{Child, ChildRecipe, Interruption, Key, Launcher, ProbeReply, ProbeRequest, SetUpPart};
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::{DisplayKind, Environment, Fixtures, LispError, Origin, Stop};
use screen::Size;
use screen::samples::screen;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// What a fake set-up draws, and the news that it has for the driver's listener.
pub type FakeSetUp = fn(&ChildRecipe, &[SetUpPart]) -> (String, Option<Value>);

/// Starts fake children, which add typed text to the screen once `package` has changed it.
///
/// A command signals its name as an error, but for these: `hang` is interrupted, `exit` kills the
/// child, `exit STATUS` has it end by itself, `busy SECONDS` claims to take that long, `draw TEXT|`
/// draws TEXT, `later TEXT` draws TEXT by itself once it has been looked at a few times, and
/// `pending TEXT` signals TEXT in the last look. Lisp that is evaluated never returns, and a set-up
/// that requires the feature `broken` signals. A child's version is the name of its program.
#[derive(Clone)]
pub struct FakeLauncher {
    pub package: fn(&str) -> String,
    pub set_up: FakeSetUp,
    pub has_subprocesses: bool,
    /// How many children are alive.
    pub alive: Arc<AtomicUsize>,
}

impl Default for FakeLauncher {
    fn default() -> Self {
        Self {
            package: str::to_owned,
            set_up: |_, _| (String::new(), None),
            has_subprocesses: false,
            alive: Arc::default(),
        }
    }
}

impl FakeLauncher {
    pub fn with_package(package: fn(&str) -> String) -> Self {
        Self {
            package,
            ..Self::default()
        }
    }
}

impl Launcher for FakeLauncher {
    fn launch(&self, recipe: &ChildRecipe, _: &Deadline) -> Result<Box<dyn Child>, Stop> {
        self.alive.fetch_add(1, Ordering::SeqCst);
        Ok(Box::new(FakeChild {
            launcher: self.clone(),
            recipe: recipe.clone(),
            text: String::new(),
            later: None,
            pending_error: None,
            exit_status: None,
        }))
    }
}

struct FakeChild {
    launcher: FakeLauncher,
    recipe: ChildRecipe,
    text: String,
    /// Text that is yet to be drawn, and after how many more observations.
    later: Option<(String, usize)>,
    pending_error: Option<String>,
    exit_status: Option<i32>,
}

impl FakeChild {
    fn run_command(&mut self, command: &str, observation: &mut Observation) -> Result<(), Stop> {
        let command = (self.launcher.package)(command);
        match command.split_once(' ').unwrap_or((&command, "")) {
            ("hang", _) => {
                observation.interruption = Some(Interruption {
                    was_busy: true,
                    ..Interruption::default()
                })
            }
            ("busy", seconds) => observation.busy_seconds = seconds.parse().unwrap(),
            ("pending", message) => self.pending_error = Some(message.to_owned()),
            ("exit", status) => {
                self.exit_status = status.parse().ok();
                return Err(Stop::DeadChild("The child exited.".into()));
            }
            ("draw", text) => self.text += text.trim_end_matches('|'),
            ("later", text) => self.later = Some((text.to_owned(), 3)),
            _ => observation.errors.push(error(command, Origin::Command)),
        }
        Ok(())
    }
}

fn is_broken(part: &SetUpPart) -> bool {
    matches!(part, SetUpPart::Require { feature } if feature == "broken")
}

fn error(message: String, origin: Origin) -> LispError {
    let conditions = message.split(": ").take(1).map(str::to_owned).collect();
    LispError {
        loading: None,
        message,
        origin,
        conditions,
        backtrace: Vec::new(),
    }
}

impl Child for FakeChild {
    fn ask(
        &mut self,
        request: ProbeRequest,
        _: Option<Duration>,
        _: &Deadline,
    ) -> Result<Observation, Stop> {
        let mut observation = Observation::default();
        match self.later.take() {
            Some((text, 0)) => self.text += &text,
            Some((text, left)) => self.later = Some((text, left - 1)),
            None => {}
        }
        match request {
            ProbeRequest::Keys { keys, .. } => {
                for Key::Text(text) | Key::Name(text) in keys {
                    self.text += &(self.launcher.package)(&text);
                }
            }
            ProbeRequest::Command { command } => self.run_command(&command, &mut observation)?,
            ProbeRequest::SetUp { parts, .. } if parts.iter().any(is_broken) => {
                self.text += "half set up";
                observation.reply = ProbeReply::Error {
                    text: "init: Broken".into(),
                    backtrace: Vec::new(),
                    loading: None,
                };
            }
            ProbeRequest::SetUp { parts, .. } => {
                (self.text, observation.news) = (self.launcher.set_up)(&self.recipe, &parts);
            }
            ProbeRequest::LastLook => {
                let message = self.pending_error.take();
                observation
                    .errors
                    .extend(message.map(|message| error(message, Origin::Background)));
            }
            ProbeRequest::Eval { .. } => {
                observation.interruption = Some(Interruption {
                    in_request: true,
                    ..Interruption::default()
                })
            }
            _ => {}
        }
        observation.environment = Some(Environment {
            emacs: self.recipe.program.emacs.clone(),
            ..Environment::default()
        });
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

    fn prepare_frame(&mut self, _: DisplayKind) -> std::io::Result<ProbeRequest> {
        Ok(ProbeRequest::LOOK)
    }

    fn resize(&mut self, _: Size) -> std::io::Result<()> {
        Ok(())
    }

    fn write_files(&self, _: &Fixtures) -> Result<(), Stop> {
        Ok(())
    }

    fn restart(&mut self, _: &Deadline) -> Result<(), Stop> {
        self.text.clear();
        self.exit_status = None;
        Ok(())
    }

    fn root(&self) -> &Path {
        Path::new("/tmp/fake/child")
    }

    fn secrets(&self) -> &Secrets {
        &self.recipe.secrets
    }

    fn exit_status(&self) -> Option<i32> {
        self.exit_status
    }
}

impl Drop for FakeChild {
    fn drop(&mut self) {
        self.launcher.alive.fetch_sub(1, Ordering::SeqCst);
    }
}
