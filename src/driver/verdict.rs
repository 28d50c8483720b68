//! The rules for a pass, which are the same for every client of a driver.

use super::Driver;
use crate::step::Status;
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
    #[error("no check holds yet. Prove each expectation with the check tool.")]
    NoCheck,
}

impl Driver {
    /// Why a pass would be refused now.
    pub fn objection_to_pass(&self) -> Option<Objection> {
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
}
