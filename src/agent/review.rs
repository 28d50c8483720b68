//! A second conversation, which sees the evidence for a pass and none of the agent's words.

use super::model::{Model, follow_up};
use super::prompt::{prose, review_instructions};
use crate::deadline::Deadline;
use crate::provider::{Answer, Message};
use crate::spec::Test;
use crate::step::{Attempt, Log, Stop};
use crate::text::cut;
use crate::tools::{ParsedCall, parse_call, review_tools};
use screen::Narrator;

const MOST_TURNS: usize = 3;

/// The reason for which the steps in `log` do not prove `test`, if a review finds one.
///
/// The review is told of the `earlier` objections, so that asking again is no second throw of dice.
pub fn review(
    model: &mut Model,
    test: &Test,
    log: &Log,
    earlier: &[String],
    deadline: &Deadline,
) -> Result<Option<String>, Stop> {
    model.report_progress("review");
    let tools = review_tools();
    let mut conversation = model.open(&test.name, review_instructions(test), &tools)?;
    let mut case = format!("{}\n\n{}", prose(test), evidence(log));
    for objection in earlier {
        case += &format!("This came before the last steps, which may have met it. {objection}\n\n");
    }
    let mut message =
        Message::Text(case + "Was every expectation in the description shown to hold?");
    for _ in 0..MOST_TURNS {
        let mut passed = false;
        let mut answers = Vec::new();
        for call in model.ask(conversation.as_mut(), message, deadline)? {
            match parse_call(&tools, &call.name, &call.arguments) {
                Ok(ParsedCall::Fail(reason)) => {
                    return Ok(Some(format!("The review overturned the pass: {reason}")));
                }
                Ok(_) => passed = true,
                Err(bad) => answers.push(Answer::error(call, &bad.to_string())),
            }
        }
        if passed {
            return Ok(None);
        }
        message = follow_up(answers);
    }
    Err(Stop::NoVerdict(format!(
        "The review reached no verdict in {MOST_TURNS} turns."
    )))
}

fn evidence(log: &Log) -> String {
    let mut narrator = Narrator::new(false);
    let mut text = String::new();
    for steps in &log.abandoned {
        text += "The agent started over, and dropped these steps, which prove nothing:\n";
        for step in steps {
            text += &format!("- {}: {}\n", step.title(), cut(&step.result(), 300));
        }
        text += "\n";
    }
    text += &format!("At the start\n{}\n\n", narrator.tell(&log.start));
    let actions = log
        .steps
        .iter()
        .filter(|step| !matches!(step.attempt, Attempt::BadCall { .. }));
    for (number, step) in (1..).zip(actions) {
        let frame = match step.attempt {
            Attempt::Look => narrator.tell_all(&step.screen),
            _ => narrator.tell(&step.screen),
        };
        text += &format!(
            "Step {number}: {}\n{}\n{frame}\n\n",
            step.title(),
            step.result()
        );
    }
    if let Some(screen) = &log.after_last_look {
        text += &format!(
            "At the last look, once pending work had ended\n{}\n\n",
            narrator.tell(screen)
        );
    }
    text
}
