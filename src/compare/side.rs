//! A child of one revision, whose timers are let run after each step.

use crate::child::SetUpPart;
use crate::driver::OpenError;
use crate::explore::{CrashTrial, Mishap};
use crate::search::{NextStep, Repertoire, Trial, WatchedChild};
use crate::starts::{Start, StudiedPackage};
use crate::step::{Action, Log, Origin, Status, Step, Stop};
use crate::test_env::{Build, Overrides};
use screen::{Screen, Transcript};
use serde_json::json;
use std::sync::Arc;

/// Lets the idle timers run that draw something, such as that of `show-paren-mode`.
pub const SETTLING: Action = Action::SkipTime { seconds: 2.0 };

/// What the children of both revisions have in common.
#[derive(Clone)]
pub struct Stage {
    pub package: Arc<StudiedPackage>,
    pub repertoire: Arc<Repertoire>,
    /// The time that every child shows, in seconds since the epoch.
    pub shown_time: u64,
}

/// One side of a comparison.
pub struct Side {
    trial: CrashTrial,
    /// The indexes of the steps in its log that only let the screen settle.
    settlings: Vec<usize>,
    /// Whether a step has asked for a command that this side does not have.
    pub has_lacked_command: bool,
}

impl Stage {
    /// Opens a child of `start` that loads `build`.
    pub fn open(&self, start: &Start, build: &Arc<Build>) -> Result<Side, OpenError> {
        let env = start.env.with(Overrides {
            build: Some(build.clone()),
            first_part: Some(SetUpPart::Call {
                library: "probe/llm-test-probe-steady",
                function: "llm-test-probe--begin-comparing",
                argument: json!(self.shown_time),
            }),
            ..Overrides::default()
        });
        let mut child = WatchedChild::open(&env, &self.package, &self.repertoire, true)?;
        child.masks = child.masks.with_styles(true);
        let package = self.package.clone();
        Ok(Side {
            trial: CrashTrial { child, package },
            settlings: Vec::new(),
            has_lacked_command: false,
        })
    }
}

impl Side {
    pub fn child(&mut self) -> &mut WatchedChild {
        &mut self.trial.child
    }

    /// Takes the step `next`, and returns the bugs that it shows.
    pub fn take(&mut self, next: NextStep) -> Result<Vec<Mishap>, Stop> {
        let index = self.step_count();
        let mishaps = self.trial.take(next)?;
        let step = self.trial.child.driver.log().steps.get(index);
        if step.is_some_and(lacks_its_command) {
            // Any command takes a prefix argument and clears the echo area, which is no difference.
            let command = "ignore".to_owned();
            self.has_lacked_command = true;
            self.take_aside(&Action::RunCommand { command })?;
        }
        Ok(mishaps)
    }

    /// Lets the timers run, and returns the bugs that they show.
    pub fn settle(&mut self) -> Result<Vec<Mishap>, Stop> {
        if self.child().is_spent {
            return Ok(Vec::new());
        }
        self.take_aside(&SETTLING)
    }

    /// Takes `action`, which the log will show as a part of the step before.
    fn take_aside(&mut self, action: &Action) -> Result<Vec<Mishap>, Stop> {
        self.settlings.push(self.step_count());
        self.trial.take(NextStep::Generated(action))
    }

    fn step_count(&self) -> usize {
        self.trial.child.driver.log().steps.len()
    }

    pub fn screen(&self) -> &Arc<Screen> {
        self.trial.child.driver.log().last_screen()
    }

    pub fn transcript(&self) -> Transcript {
        self.trial.child.masks.transcript(self.screen())
    }

    /// Ends the child. In its log, each step has the screen that it has settled to.
    pub fn close(self) -> Log {
        let mut log = self.trial.child.driver.close();
        for index in self.settlings.into_iter().rev() {
            if index >= log.steps.len() {
                continue;
            }
            let settling = log.steps.remove(index);
            let (screen, errors) = match index.checked_sub(1) {
                Some(before) => {
                    let step = &mut log.steps[before];
                    (&mut step.screen, &mut step.errors)
                }
                None => (&mut log.start, &mut log.start_errors),
            };
            *screen = settling.screen;
            errors.extend(settling.errors);
        }
        log
    }
}

fn lacks_its_command(step: &Step) -> bool {
    matches!(step.action(), Some(Action::RunCommand { .. }))
        && step.status == Status::Error
        && !step.hung
        && (step.errors.iter()).all(|error| error.origin == Origin::Request)
}
