//! The rule that a pass rests on checks.

use super::{Status, Step};
use crate::text::quoted;

/// The latest check of each expectation, as indexes into `steps`.
pub fn standing_checks(steps: &[Step]) -> Vec<usize> {
    let identities: Vec<Option<String>> = steps
        .iter()
        .map(|step| step.check().map(|check| check.identity()))
        .collect();
    let stands = |&index: &usize| {
        identities[index].is_some() && !identities[index + 1..].contains(&identities[index])
    };
    (0..steps.len()).filter(stands).collect()
}

/// Why these steps do not allow a pass.
pub fn objection_to_pass(steps: &[Step]) -> Option<String> {
    let standing: Vec<&Step> = standing_checks(steps)
        .into_iter()
        .map(|index| &steps[index])
        .collect();
    let failing = standing
        .iter()
        .filter(|step| step.status == Status::Fails)
        .filter_map(|step| step.check());
    let failing: Vec<String> = failing.map(|check| quoted(&check.expectation)).collect();
    if !failing.is_empty() {
        Some(format!(
            "the latest check of {} fails. If your evidence was mistaken, check again under the same expectation; \
             otherwise call fail-test.",
            failing.join(" and of ")
        ))
    } else if standing.is_empty() {
        Some("no check holds yet. Prove each expectation with the check tool.".into())
    } else {
        None
    }
}
