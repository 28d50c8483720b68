//! The words in which a model and a review are told of their work and of the test.

use crate::spec::Test;
use crate::step::DisplayKind;

/// The instructions for the model that carries `test` out, with those that the user has `added`.
pub fn agent_instructions(test: &Test, added: Option<&str>) -> String {
    let display = match test.display() {
        DisplayKind::Terminal => include_str!("terminal.txt"),
        DisplayKind::Graphical => include_str!("graphical.txt"),
    };
    let general = fitted_to(test, include_str!("agent.txt"));
    let usual = format!("{general}\n{}", display.trim_end());
    match added {
        Some(added) => format!("{usual}\n\n{added}"),
        None => usual,
    }
}

/// The instructions for the review of a pass of `test`.
pub fn review_instructions(test: &Test) -> String {
    fitted_to(test, include_str!("review.txt").trim_end())
}

/// The setup and the description of `test`.
pub fn prose(test: &Test) -> String {
    let description = format!("Description:\n{}", test.description.trim());
    match test.group.setup.trim() {
        "" => description,
        setup => format!("Setup:\n{setup}\n\n{description}"),
    }
}

/// `instructions` with the parts between `⟦` and `⟧` only if `test` allows Lisp.
fn fitted_to(test: &Test, instructions: &str) -> String {
    let stride = if test.allow_eval() { 1 } else { 2 };
    instructions.split(['⟦', '⟧']).step_by(stride).collect()
}
