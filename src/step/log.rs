//! What was done in a child, and what came of it.

use super::{Action, BacktraceFrame, Check, LispError, MachineNames, Version, VersionRange};
use screen::{Point, Screen, StyleLetters};
use serde::Deserialize;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// How a step ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Done,
    /// The call could not be carried out.
    Error,
    Holds,
    Fails,
}

/// What a step tried to do.
#[derive(Debug, Clone)]
pub enum Attempt {
    Action(Action),
    /// An action for other versions of Emacs. The child was not touched.
    LeftOut(Action),
    /// A model's call that made no action. The child was not touched.
    BadCall {
        tool: String,
    },
    /// A look at the whole screen, which changes nothing.
    Look,
    /// The wait for pending work at the end of a test.
    LastLook,
}

/// One attempt, its result, and the screen after it.
#[derive(Debug, Clone)]
pub struct Step {
    pub attempt: Attempt,
    /// The versions of Emacs that the step is for.
    pub versions: VersionRange,
    pub status: Status,
    /// The tool's own result, without the word for its status.
    pub detail: String,
    /// The screen that the action met, if that had changed since the step before.
    pub before: Option<Arc<Screen>>,
    pub screen: Arc<Screen>,
    /// The file on which a check has failed, as that check has searched it.
    pub file: Option<Arc<Screen>>,
    /// The errors since the step before.
    pub errors: Vec<LispError>,
    /// Whether Emacs had to be interrupted, other than in the step's own Lisp.
    pub hung: bool,
    /// The calls in which Emacs was interrupted, if it was.
    pub interrupted_calls: Vec<BacktraceFrame>,
    /// Whether Emacs was interrupted because it had used up its CPU time.
    pub was_busy: bool,
    pub duration: Duration,
    /// The command that `M-x` has read last.
    pub extended_command: Option<String>,
    /// Where the mouse went, if the step moved it.
    pub pointer: Option<Point>,
}

impl Step {
    /// The action, if this step was one.
    pub fn action(&self) -> Option<&Action> {
        match &self.attempt {
            Attempt::Action(action) => Some(action),
            _ => None,
        }
    }

    /// The action, be it one that was left out.
    pub fn intended_action(&self) -> Option<&Action> {
        match &self.attempt {
            Attempt::Action(action) | Attempt::LeftOut(action) => Some(action),
            Attempt::BadCall { .. } | Attempt::Look | Attempt::LastLook => None,
        }
    }

    /// The calls in which Emacs was interrupted, if that was because it had used up its CPU time.
    pub fn busy_calls(&self) -> Option<&[BacktraceFrame]> {
        self.was_busy.then_some(&self.interrupted_calls)
    }

    /// The check, if this step took one that held or failed.
    pub fn check(&self) -> Option<&Check> {
        match (self.action()?, self.status) {
            (Action::Check(check), Status::Holds | Status::Fails) => Some(check),
            _ => None,
        }
    }

    /// The attempt on one line.
    pub fn title(&self) -> String {
        match &self.attempt {
            Attempt::Action(action) | Attempt::LeftOut(action) => {
                action.title() + &self.versions.suffix()
            }
            Attempt::BadCall { tool } => tool.clone(),
            Attempt::Look => "look".to_owned(),
            Attempt::LastLook => "the last look".to_owned(),
        }
    }

    /// The tool's own result, as a model gets it.
    pub fn result(&self) -> String {
        match self.status {
            Status::Done if self.detail.is_empty() => "Done.".to_owned(),
            Status::Done => self.detail.clone(),
            Status::Error => format!("ERROR: {}", self.detail),
            Status::Holds if self.detail.is_empty() => "HOLDS".to_owned(),
            Status::Holds => format!("HOLDS. {}", self.detail),
            Status::Fails => format!("FAILS: {}", self.detail),
        }
    }
}

/// What a child's screens depend on besides the test and the package.
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default)]
pub struct Environment {
    /// As in `30.2`.
    pub emacs: String,
    /// Its name and offset in January 2020, as in `CET +0100`.
    pub zone: String,
    pub locale: String,
}

impl Environment {
    /// What `versions` asks of this Emacs, if it is not among them.
    pub fn unmet(&self, versions: &VersionRange) -> Option<String> {
        versions.unmet_by(&Version::parse(&self.emacs)?)
    }
}

/// Everything that happened in one child. Recordings, the review and reports are views of it.
#[derive(Debug, Default, Clone)]
pub struct Log {
    pub environment: Environment,
    /// The folder that held the child's home and temporary files.
    pub root: PathBuf,
    /// The screen after set-up.
    pub start: Arc<Screen>,
    pub start_errors: Vec<LispError>,
    pub steps: Vec<Step>,
    /// The steps that were dropped, for each time that the test was started over.
    pub abandoned: Vec<Vec<Step>>,
    /// The screen after a last look that found nothing wrong.
    pub after_last_look: Option<Arc<Screen>>,
    /// The letters that styles have in the pins of these steps.
    pub letters: StyleLetters,
    /// The end of the child's `*Messages*`, as it was last seen.
    pub messages: String,
    /// The lines in which Emacs or a program has told of being refused something.
    pub refusals: BTreeSet<String>,
    /// A sentence for each of the project's `Package-Requires` that the set-up has not met.
    pub unmet_requirements: Vec<String>,
    /// The files from which the project's libraries have been loaded.
    pub library_files: BTreeSet<PathBuf>,
    pub machine_names: MachineNames,
    /// From the start of set-up until the driver was closed.
    pub duration: Duration,
}

impl Log {
    /// The screen after the last step, or else after set-up.
    pub fn last_screen(&self) -> &Arc<Screen> {
        self.steps.last().map_or(&self.start, |step| &step.screen)
    }

    /// The screen that the step with `index` met.
    pub fn screen_before(&self, index: usize) -> &Arc<Screen> {
        let previous = self.steps[..index]
            .last()
            .map_or(&self.start, |step| &step.screen);
        self.steps[index].before.as_ref().unwrap_or(previous)
    }

    /// Drops all but the facts that a summary needs.
    pub fn forget_screens(&mut self) {
        *self = Self {
            duration: self.duration,
            ..Self::default()
        };
    }

    /// The messages of the errors in every snapshot.
    pub fn error_messages(&self) -> impl Iterator<Item = &String> {
        let later = self.steps.iter().map(|step| &step.screen);
        let screens = std::iter::once(&self.start).chain(later);
        screens.flat_map(|screen| &screen.snapshot.errors)
    }

    /// The indexes of the steps that a script keeps. It leaves out looks, bad calls, and checks
    /// that were refused, or that failed and were taken again.
    pub fn kept_steps(&self) -> Vec<usize> {
        let latest_checks = self.latest_checks();
        let is_kept = |index: &usize| match (
            self.steps[*index].intended_action(),
            self.steps[*index].status,
        ) {
            (None, _) | (Some(Action::Check(_)), Status::Error) => false,
            (_, Status::Fails) => latest_checks.contains(index),
            (Some(_), _) => true,
        };
        (0..self.steps.len()).filter(is_kept).collect()
    }

    /// The number that the last step will have in a passing script, if it is to be a step there.
    pub fn last_step_number(&self) -> Option<usize> {
        let mut kept = self.kept_steps();
        kept.retain(|index| self.steps[*index].status != Status::Fails);
        (kept.last()? + 1 == self.steps.len()).then_some(kept.len())
    }

    /// The indexes of the steps that are the latest check of their expectation, in order.
    pub fn latest_checks(&self) -> Vec<usize> {
        let mut expectations = HashSet::new();
        let mut latest = Vec::new();
        for (index, step) in self.steps.iter().enumerate().rev() {
            if step
                .check()
                .is_some_and(|check| expectations.insert(check.identity()))
            {
                latest.push(index);
            }
        }
        latest.reverse();
        latest
    }
}
