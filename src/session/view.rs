//! What the maintainer sees of a session.

use crate::step::{Status, Step};
use crate::text::{cut, printable};
use screen::{Picture, Png, Screen};
use serde::Serialize;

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
    pub note: String,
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
    pub(super) fn show(&mut self, screen: &Screen) {
        self.picture = screen.picture.clone();
        self.png = screen.png.as_ref().map(Png::base64);
    }
}

impl StepLine {
    pub(super) fn new(title: &str) -> Self {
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
            ..Self::new(&step.title())
        }
    }
}
