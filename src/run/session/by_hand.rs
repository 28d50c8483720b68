//! Makes a recording of the maintainer's keys and checks.

use super::view::{StepLine, View};
use super::{Desk, Move, Order};
use crate::driver::{Driver, Objection};
use crate::recording::{Recording, confirm_and_save};
use crate::step::{Action, Log, Stop};
use screen::{Change, Detail, Line, LineKind};

/// Opens a fresh child, and follows orders.
pub(super) fn run(desk: &Desk, view: &mut View) -> Result<(), Stop> {
    *view = View::default();
    desk.say(view, "Starting...");
    let mut driver = Driver::open(&desk.replayer.config).map_err(|error| error.stop)?;
    view.note.clear();
    loop {
        list_steps(driver.log(), view);
        let order = desk.next_order(&mut driver, view)?;
        view.note.clear();
        match order {
            // After a prefix key, a character is no text but the rest of that key.
            Order::Act(Action::TypeText { text })
                if driver.glance()?.snapshot.pending_keys.is_some() =>
            {
                let keys = if text == " " { "SPC".to_owned() } else { text };
                driver.perform(&Action::SendKeys { keys })?;
            }
            Order::Act(action) => {
                driver.perform(&action)?;
            }
            Order::Move(Move::Back) => {
                desk.say(view, "Undoing...");
                undo(desk, &mut driver)?;
                view.note.clear();
            }
            Order::Move(Move::Finish) => {
                desk.say(view, "Replaying before the recording is saved...");
                let note = finish(desk, &mut driver)?;
                desk.say(view, &note);
            }
            Order::Move(Move::Forward) => view.note = "There is no next step yet.".to_owned(),
            Order::Move(Move::Again) => return Ok(()),
        }
    }
}

fn recording_of(desk: &Desk, driver: &Driver) -> Recording {
    let masks = desk.replayer.masks.with_child(driver.root());
    let log = driver.log().with_joined_keys();
    Recording::new(&desk.test, &log, !desk.test.expected_failure, &masks)
}

/// Drops the last step. One that acted takes a fresh child, in which the others are repeated.
fn undo(desk: &Desk, driver: &mut Driver) -> Result<(), Stop> {
    if !driver.forget_last_check() {
        let recording = recording_of(desk, driver);
        let kept = recording.titles().len().saturating_sub(1);
        *driver = desk.replayer.resume(&recording, kept)?.driver;
    }
    Ok(())
}

/// Saves the recording if the rules for a verdict allow it, and says what happened.
fn finish(desk: &Desk, driver: &mut Driver) -> Result<String, Stop> {
    if !desk.test.record() {
        return Ok("Not saved: the test has `record: false`.".to_owned());
    }
    let objection = match driver.request_pass()? {
        Some(Objection::ChecksFail(_)) if desk.test.expected_failure => None,
        objection => objection,
    };
    driver.note_steps_seen();
    let problem = match objection {
        Some(Objection::NoCheck) => "there is no check yet. Type c to add one.".to_owned(),
        Some(Objection::ChecksFail(_)) => "a check fails. Type u to undo the last step.".to_owned(),
        Some(Objection::ProofOwed(expectation)) => format!("{expectation} has no check yet."),
        Some(Objection::Hung(step)) => format!("Emacs hung at {step}."),
        Some(Objection::UnseenErrors(errors)) => format!(
            "there were Lisp errors. Type f again if the description expects them.\n{}",
            errors.join("\n")
        ),
        None => {
            let recording = recording_of(desk, driver);
            match confirm_and_save(&recording, &desk.test, &desk.file, &desk.replayer) {
                Ok(()) => return Ok(format!("Recorded {}", desk.file_name())),
                Err(cause) => cause.to_string(),
            }
        }
    };
    Ok(format!("Not saved: {problem}"))
}

/// Lists the steps of `log`, and what has changed since before the last that is no check.
fn list_steps(log: &Log, view: &mut View) {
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
