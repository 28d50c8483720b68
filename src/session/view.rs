//! What the maintainer sees of a session.

use crate::recording::Recording;
use crate::step::{Action, Status, Step};
use crate::text::{cut, printable};
use screen::{Picture, Png, Screen};
use serde::Serialize;
use std::path::PathBuf;

/// Everything that Lisp draws in a session's buffers.
#[derive(Debug, Default, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct SessionView {
    picture: Picture,
    /// A PNG of a graphical frame, in Base64.
    png: Option<String>,
    pub steps: Vec<StepLine>,
    /// How many of `steps` have been taken.
    pub taken: usize,
    /// Whether the maintainer's keys become steps.
    is_by_hand: bool,
    /// The script's file, and the line of the present step in it.
    pub script: Option<(PathBuf, usize)>,
    pub note: String,
    /// Whether Emacs has ended, so that a check can only be of that, or of files.
    pub has_exited: bool,
    /// The recorded screen against today's, as the lines of a diff.
    pub differences: Vec<String>,
    /// The texts that the last action brought to the screen, and those that it took away.
    pub appeared: Vec<String>,
    pub vanished: Vec<String>,
}

/// One step of the list.
#[derive(Debug, Clone, Serialize)]
pub struct StepLine {
    title: String,
    /// What went wrong in the step, if anything.
    pub problem: Option<String>,
}

impl SessionView {
    pub(super) fn new(is_by_hand: bool) -> Self {
        Self {
            is_by_hand,
            ..Self::default()
        }
    }

    pub(super) fn show(&mut self, screen: &Screen) {
        self.picture = screen.picture.clone();
        self.png = screen.png.as_ref().map(Png::base64);
    }
}

impl StepLine {
    /// The lines for the steps of `recording` after its first `skipped`.
    pub(super) fn of_recording(recording: &Recording, skipped: usize) -> Vec<Self> {
        let later = recording.steps.iter().skip(skipped);
        later
            .map(|step| Self::new(&(step.action.short_title() + &step.versions.suffix())))
            .collect()
    }

    fn new(title: &str) -> Self {
        Self {
            title: printable(&cut(title, 300)),
            problem: None,
        }
    }

    pub(super) fn of(step: &Step) -> Self {
        let result = matches!(step.status, Status::Fails | Status::Error).then(|| step.result());
        let errors = step
            .errors
            .iter()
            .map(|error| format!("Lisp error: {}", error.message));
        let problems: Vec<String> = result.into_iter().chain(errors).collect();
        let problem = (!problems.is_empty()).then(|| printable(&problems.join("\n")));
        Self {
            problem,
            ..Self::new(
                &step
                    .action()
                    .map_or_else(|| step.title(), Action::short_title),
            )
        }
    }
}
