//! Which Lisp errors a recording excuses, and at which steps.

use super::mask::Masks;
use super::steps::Recording;
use crate::step::{LispError, Origin};

/// The recorded errors, masked, each with the stretch of steps in which it came.
///
/// A stretch is an action with the checks and waits that follow it, since the error of a command
/// that pauses may come at any of them. Set-up starts the first one.
pub(super) struct Excuses {
    errors: Vec<(usize, String)>,
    /// The stretch of each step.
    stretches: Vec<usize>,
    /// The stretches that have a `survives` check, which excuses any `user-error`.
    surviving: Vec<usize>,
}

impl Excuses {
    pub fn new(recording: &Recording, masks: &Masks) -> Self {
        let at_start = recording.start_errors.iter();
        let mut errors: Vec<_> = at_start.map(|error| (0, masks.error(error))).collect();
        let mut stretches = Vec::new();
        let (mut stretch, mut surviving) = (0, Vec::new());
        for step in &recording.steps {
            if step.action.is_input() {
                stretch += 1;
            } else if step.action.asks_survival() {
                surviving.push(stretch);
            }
            stretches.push(stretch);
            errors.extend(
                step.errors
                    .iter()
                    .map(|error| (stretch, masks.error(error))),
            );
        }
        Self {
            errors,
            stretches,
            surviving,
        }
    }

    /// Those of `errors` that are not excused at the step with `index`. Set-up has no index.
    pub fn unexcused<'e>(
        &self,
        errors: &'e [LispError],
        index: Option<usize>,
        masks: &Masks,
    ) -> Vec<&'e LispError> {
        let stretch = index.map_or(0, |index| self.stretches[index]);
        let is_excused = |error: &LispError| {
            let message = masks.error(&error.message);
            let mut recorded = self.errors.iter().filter(|(_, known)| *known == message);
            match error.origin {
                _ if error.is_user_error() && self.surviving.contains(&stretch) => true,
                Origin::Command => recorded.any(|(other, _)| *other == stretch),
                Origin::Background => recorded.next().is_some(),
                // The step's status tells of it.
                Origin::Request => true,
            }
        };
        errors.iter().filter(|error| !is_excused(error)).collect()
    }
}
