//! The rules for a pass in an open test. A replay has its own: each step must go as recorded.

use crate::step::{Check, Log, Status, Step};
use crate::test_env::Disagreement;
use crate::text::quoted;
use std::collections::HashSet;
use thiserror::Error;

/// Why the steps so far do not allow a pass.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum Objection {
    /// Holds the expectations, in quotes.
    #[error(
        "the latest check of {} fails. If your evidence was mistaken, check again under the same \
         expectation; otherwise call fail-test.",
        .0.join(" and of ")
    )]
    ChecksFail(Vec<String>),
    /// Holds the expectation, in quotes.
    #[error(
        "the old recording failed before it had proved {0}. Take a check that holds under that \
         same expectation, or else call fail-test."
    )]
    ProofOwed(String),
    #[error("no check holds yet. Prove each expectation with the check tool.")]
    NoCheck,
    /// Holds the title of the step.
    #[error("Emacs hung at {0}, and had to be interrupted. Call fail-test.")]
    Hung(String),
    /// Holds the messages.
    #[error(
        "there are Lisp errors that you had not seen:\n{}\nCall pass-test again only if the \
         description expects them, or your own slip caused them; otherwise call fail-test.",
        .0.join("\n")
    )]
    UnseenErrors(Vec<String>),
    #[error(
        "{0}\nIf a check rests on how that Emacs words or lays out something of its own, take it \
         again under the same expectation, with evidence that holds on both, such as a row with \
         ⟨*⟩. Or take it once for each, with min_emacs and max_emacs. Call start-over if its \
         moment has passed. If the package is broken there, call fail-test."
    )]
    OtherEmacs(Disagreement),
}

/// What a pass depends on besides the steps in the log.
#[derive(Default)]
pub struct PassRules {
    /// The messages of the errors that whoever chooses the steps has been told.
    seen_errors: HashSet<String>,
    /// A check of an old recording that a new one must not go without.
    owed_check: Option<Check>,
    /// How many steps are the old recording's own, and so cannot prove the owed check again.
    old_steps: usize,
}

impl PassRules {
    pub fn note_seen(&mut self, log: &Log) {
        self.seen_errors.extend(log.error_messages().cloned());
    }

    pub fn require_proof_of(&mut self, check: Check, log: &Log) {
        (self.owed_check, self.old_steps) = (Some(check), log.steps.len());
    }

    /// Forgets the steps so far. An owed check stays owed.
    pub fn start_over(&mut self) {
        self.seen_errors.clear();
        self.old_steps = 0;
    }

    /// Why the steps in `log` do not allow a pass, if they do not.
    pub fn objection(&self, log: &Log) -> Option<Objection> {
        let hang = log.steps.iter().find(|step| step.hung);
        hang.map(|step| Objection::Hung(step.title()))
            .or_else(|| self.owed_proof(log))
            .or_else(|| failing_checks(log))
            .or_else(|| self.unseen_errors(log))
    }

    fn owed_proof(&self, log: &Log) -> Option<Objection> {
        let owed = self.owed_check.as_ref()?;
        let new_steps = log.steps.iter().skip(self.old_steps);
        let mut new_checks = new_steps.filter_map(Step::check);
        let is_taken_again = new_checks.any(|check| check.identity() == owed.identity());
        (!is_taken_again).then(|| Objection::ProofOwed(quoted(&owed.expectation)))
    }

    fn unseen_errors(&self, log: &Log) -> Option<Objection> {
        let mut unseen: Vec<String> = Vec::new();
        for message in log.error_messages() {
            if !self.seen_errors.contains(message) && !unseen.contains(message) {
                unseen.push(message.clone());
            }
        }
        (!unseen.is_empty()).then_some(Objection::UnseenErrors(unseen))
    }
}

fn failing_checks(log: &Log) -> Option<Objection> {
    let latest = log.latest_checks();
    if latest.is_empty() {
        return Some(Objection::NoCheck);
    }
    let steps = latest.into_iter().map(|index| &log.steps[index]);
    let failed = steps.filter(|step| step.status == Status::Fails);
    let expectations: Vec<String> = failed
        .filter_map(Step::check)
        .map(|check| quoted(&check.expectation))
        .collect();
    (!expectations.is_empty()).then_some(Objection::ChecksFail(expectations))
}
