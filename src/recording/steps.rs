//! The steps of a recording, and how a log becomes one.

use super::heading::{Heading, plain_prose};
use super::mask::Masks;
use crate::spec::Test;
use crate::step::{Action, Check, Log, Status, Step};
use screen::{Detail, Transcript};
use std::collections::HashSet;

/// A screen, and the Lisp errors that led up to it.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct RecordedScreen {
    pub(super) screen: Transcript,
    pub(super) errors: Vec<String>,
}

/// One recorded step.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct RecordedStep {
    /// What the screen had turned into by itself before the action.
    pub(super) awaited: Option<Transcript>,
    pub(super) action: Action,
    pub(super) status: Status,
    pub(super) after: RecordedScreen,
}

/// The steps of a test that reached its expected verdict, with the screen after each.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    pub heading: Heading,
    pub(super) start: RecordedScreen,
    pub(super) entries: Vec<RecordedStep>,
    /// The screen once pending work had ended. Only `strict-screens` keeps and compares it.
    pub(super) last_look: Option<Transcript>,
    /// Otherwise this is an expected failure.
    pub passed: bool,
}

impl Recording {
    /// Leaves out bad calls, and checks that were refused or that failed and were taken again.
    pub fn new(test: &Test, log: &Log, passed: bool, masks: &Masks) -> Self {
        let latest_checks = log.latest_checks();
        let start = RecordedScreen {
            screen: masks.transcript(&log.start),
            errors: masks.errors(&log.start),
        };
        let mut entries: Vec<RecordedStep> = Vec::new();
        let mut last_screen = &log.start;
        // Those of a step that is left out go to the next one, or else to the last.
        let mut errors = Vec::new();
        for (index, step) in log.steps.iter().enumerate() {
            let screen_before = masks.transcript(step.before.as_ref().unwrap_or(last_screen));
            last_screen = &step.screen;
            errors.extend(masks.errors(&step.screen));
            let action = match (step.action(), step.status) {
                (None, _) | (Some(Action::Check(_)), Status::Error) => continue,
                (_, Status::Fails) if !latest_checks.contains(&index) => continue,
                (Some(action), _) => masks.hide_paths(action),
            };
            let previous = entries.last().map_or(&start, |entry| &entry.after);
            let awaited = (screen_before != previous.screen).then_some(screen_before);
            let after = RecordedScreen {
                screen: masks.transcript(&step.screen),
                errors: std::mem::take(&mut errors),
            };
            entries.push(RecordedStep {
                awaited,
                action,
                status: step.status,
                after,
            });
        }
        if let Some(last) = entries.last_mut() {
            last.after.errors.append(&mut errors);
        }
        let final_screen = log.after_last_look.as_ref().unwrap_or(last_screen);
        Self {
            last_look: (masks.detail() == Detail::Styles).then(|| masks.transcript(final_screen)),
            heading: Heading::new(test, &log.environment, masks.detail()),
            start,
            entries,
            passed,
        }
    }

    /// Each step on one line.
    pub fn titles(&self) -> Vec<String> {
        self.entries
            .iter()
            .map(|entry| entry.action.title())
            .collect()
    }

    /// The checks that it expects to hold, after its first `skipped` steps.
    fn holding_checks(&self, skipped: usize) -> impl Iterator<Item = &Check> {
        let entries = self.entries.iter().skip(skipped);
        entries.filter_map(|entry| match (&entry.action, entry.status) {
            (Action::Check(check), Status::Holds) => Some(check),
            _ => None,
        })
    }

    /// The check that mending must prove again, after a replay in which only `held` steps held.
    ///
    /// It is the one that failed, or else the first that the failing step kept from being taken.
    /// New words may claim something else, and then none is owed.
    pub fn owed_check(&self, test: &Test, held: usize) -> Option<Check> {
        let is_same_claim = self.heading.description == plain_prose(&test.description);
        let first = self.holding_checks(held).next();
        first.filter(|_| is_same_claim).cloned()
    }

    /// The expectations that it proves, and that no check of `log` has.
    pub fn expectations_missing_from(&self, log: &Log) -> Vec<&str> {
        let taken = log.steps.iter().filter_map(Step::check);
        let mut known: HashSet<String> = taken.map(Check::identity).collect();
        let lost = self
            .holding_checks(0)
            .filter(|check| known.insert(check.identity()));
        lost.map(|check| check.expectation.as_str()).collect()
    }

    /// Whether its screens lack something that those of a recording with `masks` have.
    pub fn tells_less_than(&self, masks: &Masks) -> bool {
        let lacks_last_look = masks.detail() == Detail::Styles && self.last_look.is_none();
        self.heading.detail < masks.detail() || lacks_last_look
    }

    /// Whether it was made for the words that `test` has. Format 1 does not tell its `setup`.
    pub fn has_prose_of(&self, test: &Test) -> bool {
        let heading = &self.heading;
        heading.description == plain_prose(&test.description)
            && (heading.detail == Detail::Text || heading.setup == plain_prose(&test.group.setup))
    }

    /// Whether `test` expects its verdict, and allows its steps.
    pub(super) fn suits(&self, test: &Test) -> bool {
        self.passed != test.expected_failure && self.is_allowed_in(test)
    }

    /// Whether `test` allows its steps.
    pub fn is_allowed_in(&self, test: &Test) -> bool {
        test.allow_eval() || !self.entries.iter().any(|entry| entry.action.runs_lisp())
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
