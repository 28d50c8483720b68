//! Makes a recording of the maintainer's keys and checks.

use super::link::{Motion, Order, UserLink};
use super::view::{SessionView, StepLine};
use crate::open_test::{Objection, OpenTest};
use crate::step::{Action, Log, Stop};
use crate::test_env::TestEnv;
use screen::{Change, Detail, Line, LineKind};

/// Opens the test, and follows orders until one says to begin again.
pub fn run(env: &TestEnv, link: &mut UserLink) -> Result<(), Stop> {
    link.say("Starting...");
    let mut open = OpenTest::open(env).map_err(|error| error.stop)?;
    link.view.note.clear();
    loop {
        list_steps(open.driver.log(), &mut link.view);
        match link.next_order(&mut open.driver)? {
            // After a prefix key, a character is no text but the rest of that key.
            Order::Act(Action::TypeText { text })
                if open.driver.glance()?.snapshot.pending_keys.is_some() =>
            {
                let keys = if text == " " { "SPC".to_owned() } else { text };
                open.driver.perform(&Action::SendKeys { keys })?;
            }
            Order::Act(action) => {
                open.driver.perform(&action)?;
            }
            Order::Move(Motion::Back) => {
                link.say("Undoing...");
                open.undo()?;
                link.view.note.clear();
            }
            Order::Move(Motion::Finish) => {
                link.say("Replaying before the recording is saved...");
                link.say(&save(&mut open)?);
            }
            Order::Move(Motion::Forward) => link.say("There is no next step yet."),
            Order::Move(Motion::Again) => return Ok(()),
        }
    }
}

/// Saves the recording if the rules for a verdict allow it, and says what happened.
fn save(open: &mut OpenTest) -> Result<String, Stop> {
    if !open.env.test.record() {
        return Ok("Not saved: the test has `record: false`.".to_owned());
    }
    let objection = match open.request_pass()? {
        Some(Objection::ChecksFail(_)) if open.env.test.expected_failure => None,
        objection => objection,
    };
    open.note_steps_seen();
    let problem = match objection {
        Some(Objection::NoCheck) => "there is no check yet. Type c to add one.".to_owned(),
        Some(Objection::ChecksFail(_)) => "a check fails. Type u to undo the last step.".to_owned(),
        Some(Objection::ProofOwed(expectation)) => format!("{expectation} has no check yet."),
        Some(Objection::Hung(step)) => format!("Emacs hung at {step}."),
        Some(Objection::UnseenErrors(errors)) => format!(
            "there were Lisp errors. Type f again if the description expects them.\n{}",
            errors.join("\n")
        ),
        None => match open.env.confirm_and_save(&open.recording_by_hand()) {
            Ok(()) => return Ok(format!("Recorded {}", open.env.name_of(&open.env.file))),
            Err(cause) => cause.to_string(),
        },
    };
    Ok(format!("Not saved: {problem}"))
}

/// Fills `view` with the steps of `log`, and with the text that has appeared or vanished since
/// before the last step that is not a check.
fn list_steps(log: &Log, view: &mut SessionView) {
    let steps = log.with_joined_keys().steps;
    view.steps = steps.iter().map(StepLine::of).collect();
    view.taken = steps.len();
    let last_action = steps.iter().rposition(|step| step.check().is_none());
    let earlier = steps[..last_action.unwrap_or(0)].last();
    let before = earlier
        .map_or(&log.start, |step| &step.screen)
        .transcript(Detail::Text);
    let changes = before.changes_to(&log.last_screen().transcript(Detail::Text));
    let text = |line: &Line| {
        let is_text = matches!(line.kind, LineKind::Body | LineKind::HeaderLine);
        Some(line.text.trim().to_owned()).filter(|text| is_text && !text.is_empty())
    };
    (view.appeared, view.vanished) = (Vec::new(), Vec::new());
    for change in &changes {
        match change {
            Change::Added(_, line) => view.appeared.extend(text(line)),
            Change::Removed(_, line) => view.vanished.extend(text(line)),
        }
    }
}
