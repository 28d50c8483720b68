//! Turns a person's keys, each of which is a step, into the steps that a person would write.

use super::{Action, Attempt, Log, Status, Step};

const COMMAND_PROMPT: &str = "M-x ";

impl Log {
    /// This log with one step for each `M-x`, for each run of typed characters, and for each prefix
    /// key and what follows it.
    pub fn with_joined_keys(&self) -> Self {
        let mut log = self.clone();
        log.steps = with_commands(log.steps);
        log.join_keys();
        log
    }

    /// A step ends at an error or a new prompt, which its screen must go on showing.
    fn join_keys(&mut self) {
        let mut was_prompting = self.start.snapshot.minibuffer.active;
        self.steps.dedup_by(|next, step| {
            let snapshot = &step.screen.snapshot;
            let is_prompting = snapshot.minibuffer.active;
            let opens_prompt = is_prompting && !was_prompting;
            was_prompting = is_prompting;
            let are_done = [&*step, next].iter().all(|own| own.status == Status::Done)
                && step.versions == next.versions;
            let actions = step.action().zip(next.action());
            let joined = actions
                .filter(|_| are_done && snapshot.errors.is_empty() && !opens_prompt)
                .and_then(|(action, more)| action.joined(more, snapshot.pending_keys.is_some()));
            let Some(action) = joined else {
                return false;
            };
            step.attempt = Attempt::Action(action);
            step.screen = next.screen.clone();
            step.errors.append(&mut next.errors);
            true
        });
    }
}

/// `steps` with one `run-command` in place of the keys from each `M-x` to its `RET`. A check in
/// between is about the prompt, and the keys then stay.
fn with_commands(steps: Vec<Step>) -> Vec<Step> {
    let mut joined: Vec<Step> = Vec::new();
    for mut step in steps {
        let at_prompt = joined
            .iter()
            .rev()
            .take_while(|own| is_key_at_prompt(own))
            .count();
        let first = joined.len() - at_prompt;
        let ends_prompt = step.action() == Some(&Action::keys("RET")) && !is_key_at_prompt(&step);
        if ends_prompt
            && at_prompt > 1
            && joined[first].action() == Some(&Action::keys("M-x"))
            && let Some(command) = step.extended_command.clone()
        {
            step.attempt = Attempt::Action(Action::RunCommand { command });
            step.before = joined[first].before.clone();
            joined.truncate(first);
        }
        joined.push(step);
    }
    joined
}

/// Whether `step` is a key after which the prompt of `M-x` is open.
fn is_key_at_prompt(step: &Step) -> bool {
    let minibuffer = &step.screen.snapshot.minibuffer;
    let is_key = matches!(
        step.action(),
        Some(Action::SendKeys { .. } | Action::TypeText { .. })
    );
    is_key && step.errors.is_empty() && minibuffer.active && minibuffer.prompt == COMMAND_PROMPT
}
