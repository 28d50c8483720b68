//! Turns a finding into a test that is expected to fail, with its script.

use super::finding::Finding;
use crate::recording::Recording;
use crate::search::NewTest;
use crate::starts::FOUND_GROUP;
use crate::step::{Action, Attempt, Check, Evidence, Log, Status, Step};
use crate::text::cut;
use std::collections::HashSet;

/// A finding as a test that is expected to fail.
pub struct FoundTest {
    pub test: NewTest,
    /// The finding's steps, and the `survives` check that fails after them.
    pub log: Log,
    pub recording: Recording,
}

impl FoundTest {
    /// Words `finding` as a test whose ERT name is none of `taken`, and adds its name to those.
    pub fn new(finding: &Finding, taken: &mut HashSet<String>) -> Option<Self> {
        let case = &finding.case;
        let words = case.symptom.test_words(&cut(&case.keys(), 400));
        let test = NewTest::new(&case.start, FOUND_GROUP, words, true, taken)?;
        let log = with_failed_survival(case.log.clone()?, finding)?;
        let env = &test.start.env;
        let recording = Recording::new(&env.test, &log, false, &env.masks_in(&log));
        Some(Self {
            test,
            log,
            recording,
        })
    }
}

/// `log` with the check that `finding` makes fail. The child itself may no longer have taken it.
fn with_failed_survival(mut log: Log, finding: &Finding) -> Option<Log> {
    let check = Check {
        expectation: "Emacs survives that, with a user-error at most".into(),
        evidence: vec![Evidence::Survives],
        ..Check::default()
    };
    let last = log.steps.last()?.clone();
    let mut survival = Step {
        attempt: Attempt::Action(Action::Check(check)),
        status: Status::Fails,
        detail: finding.case.symptom.summary(),
        ..last
    };
    // The check takes the last look itself, and so has what that has met.
    if log
        .steps
        .pop_if(|step| matches!(step.attempt, Attempt::LastLook))
        .is_none()
    {
        (survival.before, survival.hung) = (None, false);
        survival.errors.clear();
    }
    log.steps.push(survival);
    Some(log)
}
