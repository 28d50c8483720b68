//! A run, kept so that it can be repeated without a model.

mod format;
mod mask;
mod reader;
mod replay;
mod store;

pub use mask::Masks;
pub use replay::replay;
pub use store::{load, path, save, unused};

use crate::screen::Transcript;
use crate::step::{Action, Log, Status, standing_checks};

/// A screen, and the Lisp errors that led up to it.
#[derive(Debug, Default, Clone, PartialEq)]
struct Moment {
    screen: Transcript,
    errors: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    /// What the screen had turned into by itself before the action.
    awaited: Option<Transcript>,
    action: Action,
    status: Status,
    after: Moment,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    start: Moment,
    entries: Vec<Entry>,
    /// Otherwise this is an expected failure.
    passed: bool,
}

impl Recording {
    /// Leaves out calls that were no actions, and checks that were refused or that failed and were taken again.
    pub fn new(log: &Log, passed: bool, masks: &Masks) -> Self {
        let standing = standing_checks(&log.steps);
        let start = Moment {
            screen: masks.transcript(&log.start),
            errors: masks.errors(&log.start),
        };
        let mut entries: Vec<Entry> = Vec::new();
        let (mut latest, mut errors) = (&log.start, Vec::new());
        for (index, step) in log.steps.iter().enumerate() {
            let met = step.before.as_ref().unwrap_or(latest);
            latest = &step.screen;
            errors.extend(masks.errors(&step.screen));
            let action = match (&step.action, step.status) {
                (Err(_), _) | (Ok(Action::Check(_)), Status::Error) => continue,
                (_, Status::Fails) if !standing.contains(&index) => continue,
                (Ok(action), _) => masks.hide_paths(action),
            };
            let previous = entries.last().map_or(&start, |entry| &entry.after);
            let awaited = Some(masks.transcript(met)).filter(|met| *met != previous.screen);
            let after = Moment {
                screen: masks.transcript(&step.screen),
                errors: std::mem::take(&mut errors),
            };
            entries.push(Entry {
                awaited,
                action,
                status: step.status,
                after,
            });
        }
        Self {
            start,
            entries,
            passed,
        }
    }

    /// Whether a check bears the verdict out.
    pub fn rests_on_a_check(&self) -> bool {
        let has = |status| self.entries.iter().any(|entry| entry.status == status);
        if self.passed {
            has(Status::Holds) && !has(Status::Fails)
        } else {
            has(Status::Fails)
        }
    }
}

#[cfg(test)]
mod tests;
