//! Steps through a recording.

use super::view::{StepLine, View};
use super::{Desk, Move, Order};
use crate::recording::{self, Replay};
use crate::report;
use crate::step::Stop;
use crate::text::printable;
use screen::Change;

/// Replays up to the step that differs, or else to the first, and then follows orders.
pub(super) fn run(desk: &Desk, view: &mut View) -> Result<(), Stop> {
    *view = View::default();
    if !desk.file.exists() {
        return Err(Stop::Recording(format!(
            "There is no recording {}. Make one with llm-test-record-by-hand or llm-test-update.",
            desk.file_name()
        )));
    }
    let recording = recording::load(&desk.file, &desk.test, &desk.base)?;
    view.steps = recording
        .titles()
        .iter()
        .map(|title| StepLine::new(title))
        .collect();
    desk.say(view, "Replaying...");
    let mut replay = desk
        .replayer
        .begin(&recording)
        .map_err(|error| error.stop)?;
    let (outcome, _) = replay.run();
    view.note.clear();
    if outcome.is_expected(desk.test.expected_failure) {
        replay = desk.replayer.resume(&recording, 0)?;
        view.note = "The replay is green. This is its start.".to_owned();
    } else {
        note_problem(desk, &replay, view, &outcome.reason());
    }
    loop {
        view.taken = replay.taken();
        view.differences = Change::list(&replay.differences());
        let order = desk.next_order(&mut replay.driver, view)?;
        view.note.clear();
        match order {
            Order::Act(action) => {
                let step = StepLine::of(replay.driver.perform(&action)?);
                view.note = step.problem.unwrap_or_default();
            }
            Order::Move(Move::Forward) if view.taken < view.steps.len() => {
                view.steps[view.taken].problem = None;
                if let Some(reason) = replay.advance()? {
                    note_problem(desk, &replay, view, &reason);
                }
            }
            Order::Move(Move::Forward) => view.note = "That was the last step.".to_owned(),
            Order::Move(Move::Back) => {
                desk.say(view, "Going back, in a fresh Emacs...");
                replay = desk
                    .replayer
                    .resume(&recording, view.taken.saturating_sub(1))?;
                view.note.clear();
            }
            Order::Move(Move::Again) => return Ok(()),
            Order::Move(Move::Finish) => view.note = "Inspecting saves nothing.".to_owned(),
        }
    }
}

/// Puts `reason` under the last step that was taken, with where its Lisp errors came from.
fn note_problem(desk: &Desk, replay: &Replay, view: &mut View, reason: &str) {
    let mut paragraphs = vec![reason.to_owned()];
    paragraphs.extend(report::backtraces(replay.driver.log(), &desk.base));
    let problem = paragraphs.join("\n");
    match replay.taken().checked_sub(1) {
        Some(index) => view.steps[index].problem = Some(printable(&problem)),
        None => view.note = printable(&problem),
    }
}
