//! The rules for a pass, which are the same for every client of a driver.

use super::Driver;
use crate::child::Request;
use crate::step::{Attempt, Check, Status, Step, Stop};
use crate::text::quoted;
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
}

/// A check of an old recording that a new one must not go without.
#[derive(Debug, Clone)]
pub(super) struct OwedProof {
    pub check: Check,
    /// The steps before this index are the old recording's own, and do not count.
    pub first_step: usize,
}

impl Driver {
    /// Refuses a pass until a later check holds under the expectation of `check`.
    pub fn require_proof_of(&mut self, check: Check) {
        let first_step = self.log.steps.len();
        self.owed_proof = Some(OwedProof { check, first_step });
    }

    /// Says that whoever chooses the actions has now been told of every step so far.
    pub fn note_steps_seen(&mut self) {
        let messages: Vec<String> = self.log.error_messages().cloned().collect();
        self.seen_errors.extend(messages);
    }

    /// Why a pass would be refused now, before the last look.
    pub fn objection_to_pass(&self) -> Option<Objection> {
        if let Some(step) = self.log.steps.iter().find(|step| step.hung) {
            return Some(Objection::Hung(step.title()));
        }
        self.objection_of_owed_proof()
            .or_else(|| self.objection_of_checks())
            .or_else(|| self.objection_of_errors())
    }

    /// Takes the last look unless there is an objection already. A pass stands if none is returned.
    pub fn request_pass(&mut self) -> Result<Option<Objection>, Stop> {
        if self.objection_to_pass().is_none() {
            self.last_look()?;
        }
        Ok(self.objection_to_pass())
    }

    /// Lets the work that the steps left pending go on, for up to a second.
    ///
    /// It is logged, and returned, as a step only if it finds an error, a hang or an exit.
    pub fn last_look(&mut self) -> Result<Option<&Step>, Stop> {
        self.log.after_last_look = None;
        let step = self.take_step(Attempt::LastLook, |driver| {
            driver.request(Request::LastLook)
        })?;
        if step.status == Status::Done && step.errors.is_empty() {
            self.log.after_last_look = self.log.steps.pop().map(|step| step.screen);
            return Ok(None);
        }
        Ok(self.log.steps.last())
    }

    fn objection_of_owed_proof(&self) -> Option<Objection> {
        let OwedProof { check, first_step } = self.owed_proof.as_ref()?;
        let later_steps = self.log.steps.iter().skip(*first_step);
        let mut later_checks = later_steps.filter_map(Step::check);
        let is_taken_again = later_checks.any(|later| later.identity() == check.identity());
        (!is_taken_again).then(|| Objection::ProofOwed(quoted(&check.expectation)))
    }

    fn objection_of_checks(&self) -> Option<Objection> {
        let latest = self.log.latest_checks();
        if latest.is_empty() {
            return Some(Objection::NoCheck);
        }
        let steps = latest.into_iter().map(|index| &self.log.steps[index]);
        let failed = steps.filter(|step| step.status == Status::Fails);
        let expectations: Vec<String> = failed
            .filter_map(|step| step.check())
            .map(|check| quoted(&check.expectation))
            .collect();
        (!expectations.is_empty()).then_some(Objection::ChecksFail(expectations))
    }

    fn objection_of_errors(&self) -> Option<Objection> {
        let mut unseen: Vec<String> = Vec::new();
        for message in self.log.error_messages() {
            if !self.seen_errors.contains(message) && !unseen.contains(message) {
                unseen.push(message.clone());
            }
        }
        (!unseen.is_empty()).then_some(Objection::UnseenErrors(unseen))
    }
}
