//! The conversation in which a model carries a test out.

use super::model::{Model, follow_up};
use super::tool_session::{ToolSession, TurnEnd};
use crate::provider::Message;
use crate::step::{Outcome, Stop};

/// Asks `model` for calls, and takes them in `session`, until there is a verdict.
pub fn drive(model: &mut Model, session: &mut ToolSession) -> Result<Outcome, Stop> {
    let env = session.open.env.clone();
    let most_turns = env.settings.agent.max_iterations;
    model.report_progress("reading the task");
    let mut conversation = model.open(&env.test.name, session.instructions(), &session.tools)?;
    let mut message = Message::Text(session.task());
    for _ in 0..most_turns {
        let calls = model.ask(
            conversation.as_mut(),
            message,
            session.open.driver.deadline(),
        )?;
        message = match session.take(calls, model)? {
            TurnEnd::Verdict(outcome) => return Ok(outcome),
            TurnEnd::Answers(answers) => follow_up(answers),
        };
    }
    Err(Stop::NoVerdict(format!(
        "The model reached no verdict in {most_turns} turns (llm-test-max-iterations)."
    )))
}
