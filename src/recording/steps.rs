//! A recording in memory: its steps, their screens, and where it was read.

use super::heading::Heading;
use super::mask::Masks;
use super::wait::ScriptWait;
use crate::spec::{Source, Test};
use crate::step::{Action, Check, Log, Status, Step, VersionRange, WantedRows};
use screen::{Detail, Transcript};
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// One step of a script.
#[derive(Debug, Clone, PartialEq)]
pub struct ScriptStep {
    pub(super) wait: ScriptWait,
    pub action: Action,
    /// The versions of Emacs on which the step is taken.
    pub versions: VersionRange,
    pub(super) status: Status,
    /// The messages of the Lisp errors that are expected with this step.
    pub(super) errors: Vec<String>,
}

/// The screens around one step.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct StepTranscripts {
    /// What the screen had turned into by itself before the action.
    pub(super) awaited: Option<Transcript>,
    pub(super) after: Transcript,
}

/// The screens of a recording's steps.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct RecordedScreens {
    pub(super) start: Transcript,
    /// One for each step.
    pub(super) steps: Vec<StepTranscripts>,
    /// The screen once pending work had ended. Only `strict-screens` keeps and compares it.
    pub(super) last_look: Option<Transcript>,
}

/// The file that a recording was read from.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct RecordingOrigin {
    pub(super) file: PathBuf,
    /// The file's name for messages.
    pub(super) name: String,
    pub(super) bytes: Arc<[u8]>,
    /// Where a test that has kept its name would look for this recording's script.
    pub(super) script_path: PathBuf,
    /// Absent if the file is not written as a script.
    pub(super) script: Option<ScriptPlaces>,
}

/// A script's text, and the numbers of the YAML nodes at which its parts start.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct ScriptPlaces {
    pub(super) source: Arc<Source>,
    /// The key `steps`, each step, and the key after the last step.
    pub(super) nodes: Vec<usize>,
}

impl ScriptPlaces {
    /// The line of the step with `number`, counted from 1. The key `steps` has the number 0.
    pub(super) fn line(&self, number: usize) -> usize {
        let node = self.nodes[number.min(self.nodes.len() - 1)];
        self.source.position_of(node).line
    }
}

/// The steps of a test with the verdict that they came to.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Recording {
    pub heading: Heading,
    /// The messages of the Lisp errors that are expected in the set-up.
    pub(super) start_errors: Vec<String>,
    pub steps: Vec<ScriptStep>,
    /// Otherwise this is an expected failure.
    pub passed: bool,
    /// Absent if a script has none that fit its steps.
    pub(super) screens: Option<RecordedScreens>,
    pub(super) origin: Option<RecordingOrigin>,
}

impl ScriptStep {
    /// A step that is expected to go well: a check holds, and an action signals nothing.
    pub fn of(action: Action) -> Self {
        let is_check = matches!(action, Action::Check(_));
        Self {
            wait: ScriptWait::default(),
            versions: VersionRange::default(),
            status: if is_check {
                Status::Holds
            } else {
                Status::Done
            },
            errors: Vec::new(),
            action,
        }
    }

    pub fn check(&self) -> Option<&Check> {
        match &self.action {
            Action::Check(check) => Some(check),
            _ => None,
        }
    }

    fn rows(&self) -> Option<&WantedRows> {
        self.check()?.rows()
    }
}

impl Recording {
    /// A script of `steps` alone, for a runner to take.
    pub fn of_steps(steps: &[ScriptStep]) -> Self {
        Self {
            steps: steps.to_vec(),
            ..Self::default()
        }
    }

    /// Each step on one line.
    pub fn titles(&self) -> Vec<String> {
        let title = |step: &ScriptStep| step.action.title() + &step.versions.suffix();
        self.steps.iter().map(title).collect()
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// This recording with the checks `steps` in place of the check with `index`. Each has its
    /// screens.
    pub fn with_checks_at(&self, index: usize, steps: &[ScriptStep]) -> Self {
        let mut changed = self.clone();
        changed.steps.splice(index..=index, steps.iter().cloned());
        if let Some(screens) = &mut changed.screens {
            let own = screens.steps[index].clone();
            let later = StepTranscripts {
                awaited: None,
                ..own
            };
            screens
                .steps
                .splice(index + 1..index + 1, vec![later; steps.len() - 1]);
        }
        changed
    }

    /// The recorded screen after the first `taken` steps.
    pub fn screen_after(&self, taken: usize) -> Option<&Transcript> {
        let screens = self.screens.as_ref()?;
        Some(
            screens
                .steps
                .get(..taken)?
                .last()
                .map_or(&screens.start, |step| &step.after),
        )
    }

    /// The file that the recording was read from.
    pub fn file(&self) -> Option<&PathBuf> {
        Some(&self.origin.as_ref()?.file)
    }

    /// The line in the script of the step with `number`. Step 0 is the line before the first step,
    /// and the number after the last step's is the line after that step.
    pub fn line_of(&self, number: usize) -> Option<usize> {
        Some(self.origin.as_ref()?.script.as_ref()?.line(number))
    }

    /// `file:line` for [`Self::line_of`].
    pub fn location_of(&self, number: usize) -> Option<String> {
        Some(format!(
            "{}:{}",
            self.origin.as_ref()?.name,
            self.line_of(number)?
        ))
    }

    /// Whether the step with `index` is known to hang or to end Emacs. That is so of a `survives`
    /// check that fails, which waits for timers, and of an action with `result: error` before it.
    pub(super) fn is_known_crash(&self, index: usize) -> bool {
        let is_failed_survival =
            |step: &ScriptStep| step.status == Status::Fails && step.action.asks_survival();
        let (step, later) = (&self.steps[index], self.steps[index + 1..].iter());
        let mut checks = later.take_while(|step| !step.action.is_input());
        is_failed_survival(step) || (step.status == Status::Error && checks.any(is_failed_survival))
    }

    /// Whether Emacs may end in the step with `index`, since a check of that comes before any other
    /// action.
    pub fn expects_exit(&self, index: usize) -> bool {
        let later = self.steps[index + 1..].iter();
        let checks = later.take_while(|step| !step.action.is_input());
        checks
            .chain([&self.steps[index]])
            .any(|step| step.action.asks_exit())
    }

    /// The checks that must hold in `test`, after the first `skipped` steps.
    fn holding_checks(&self, test: &Test, skipped: usize) -> impl Iterator<Item = &Check> {
        let expects_failure = test.expected_failure;
        let steps = self.steps.iter().skip(skipped);
        let holding = steps.filter(move |step| step.status == Status::Holds || !expects_failure);
        holding.filter_map(ScriptStep::check)
    }

    /// The check that mending must prove again, after a replay in which only `held` steps held.
    ///
    /// It is the one that failed, or else the first that the failing step kept from being taken.
    /// New words may claim something else, and then none is owed.
    pub fn owed_check(&self, test: &Test, held: usize) -> Option<Check> {
        let first = self.holding_checks(test, held).next();
        first
            .filter(|_| self.heading.has_description_of(test))
            .cloned()
    }

    /// The expectations that this recording proves of `test`, and that no check of `log` has.
    pub fn expectations_missing_from(&self, test: &Test, log: &Log) -> Vec<&str> {
        let taken = log.steps.iter().filter_map(Step::check);
        let mut known: HashSet<String> = taken.map(Check::identity).collect();
        let lost = self
            .holding_checks(test, 0)
            .filter(|check| known.insert(check.identity()));
        lost.map(|check| check.expectation.as_str()).collect()
    }

    /// This recording with the waits of `old`, as far as the two begin with the same actions. A
    /// replay of those steps does not show which waits their maintainer has written, and it shows
    /// nothing of a step for other versions of Emacs.
    pub fn with_waits_of(mut self, old: &Self) -> Self {
        let environment = &self.heading.environment;
        for step in (self.steps.iter_mut()).filter(|own| environment.unmet(&own.versions).is_some())
        {
            let is_twin =
                |own: &&ScriptStep| (&own.action, &own.versions) == (&step.action, &step.versions);
            *step = old.steps.iter().find(is_twin).unwrap_or(step).clone();
        }
        for (step, old_step) in self.steps.iter_mut().zip(&old.steps) {
            if step.action != old_step.action {
                break;
            } else if old_step.wait != ScriptWait::default() {
                step.wait = old_step.wait.clone();
            }
        }
        self
    }

    /// This recording with the prose that `test` has now, unless it has no description of its own.
    pub fn with_prose_of(&self, test: &Test) -> Self {
        let mut new = self.clone();
        if self.heading.description.is_some() {
            new.heading = Heading::new(test, &self.heading.environment, self.heading.detail);
        }
        new.origin = None;
        new
    }

    pub fn has_screens(&self) -> bool {
        self.screens.is_some()
    }

    /// Whether a step has `pin: true`, and so does not say yet how its rows look.
    pub fn awaits_marks(&self) -> bool {
        let mut rows = self.steps.iter().filter_map(ScriptStep::rows);
        rows.any(|rows| matches!(rows, WantedRows::ToPin(_)))
    }

    /// Whether a pin lacks all its marks, or those of backgrounds.
    pub fn lacks_marks(&self) -> bool {
        let mut rows = self.steps.iter().filter_map(ScriptStep::rows);
        rows.any(WantedRows::lacks_marks)
    }

    /// Whether the screens lack something that those of a recording with `masks` have.
    pub fn tells_less_than(&self, masks: &Masks) -> bool {
        self.screens.as_ref().is_none_or(|screens| {
            let lacks_last_look = masks.detail() == Detail::Styles && screens.last_look.is_none();
            self.heading.detail < masks.detail() || lacks_last_look
        })
    }

    /// Whether `test` allows the steps.
    pub fn is_allowed_in(&self, test: &Test) -> bool {
        test.allow_eval() || !self.steps.iter().any(|step| step.action.runs_lisp())
    }

    /// Whether a check bears the verdict out.
    pub fn rests_on_a_check(&self) -> bool {
        let has = |status| self.steps.iter().any(|step| step.status == status);
        if self.passed {
            has(Status::Holds) && !has(Status::Fails)
        } else {
            has(Status::Fails)
        }
    }
}
