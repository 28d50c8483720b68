//! Steps through a recording.

use super::link::{Motion, Order, UserLink};
use super::view::{SessionView, StepLine};
use crate::recording::Replay;
use crate::report;
use crate::step::Stop;
use crate::test_env::TestEnv;
use crate::text::printable;
use screen::Change;

/// Replays up to the step that differs, or else to the first, and then follows orders.
pub fn run(env: &TestEnv, link: &mut UserLink) -> Result<(), Stop> {
    if !env.file.exists() {
        return Err(Stop::Recording(format!(
            "There is no recording {}. Make one with llm-test-record-by-hand or llm-test-update.",
            env.name_of(&env.file)
        )));
    }
    let recording = env.read_recording(&env.file)?;
    link.view.steps = Vec::from_iter(recording.titles().iter().map(|title| StepLine::new(title)));
    link.say("Replaying...");
    let mut replay = env.begin_replay(&recording).map_err(|error| error.stop)?;
    let (outcome, _) = replay.run();
    link.view.note.clear();
    if outcome.is_expected(env.test.expected_failure) {
        replay = env.replay_start(&recording, 0)?;
        link.view.note = "The replay is green. This is its start.".to_owned();
    } else {
        note_problem(env, &replay, &mut link.view, &outcome.reason());
    }
    loop {
        let taken = replay.taken();
        link.view.taken = taken;
        link.view.differences = Change::list(&replay.differences());
        match link.next_order(&mut replay.driver)? {
            Order::Act(action) => {
                let step = StepLine::of(replay.driver.perform(&action)?);
                link.view.note = step.problem.unwrap_or_default();
            }
            Order::Move(Motion::Forward) if taken < link.view.steps.len() => {
                link.view.steps[taken].problem = None;
                if let Some(reason) = replay.advance()? {
                    note_problem(env, &replay, &mut link.view, &reason);
                }
            }
            Order::Move(Motion::Forward) => link.say("That was the last step."),
            Order::Move(Motion::Back) => {
                link.say("Going back, in a fresh Emacs...");
                replay = env.replay_start(&recording, taken.saturating_sub(1))?;
                link.view.note.clear();
            }
            Order::Move(Motion::Again) => return Ok(()),
            Order::Move(Motion::Finish) => link.say("Inspecting saves nothing."),
        }
    }
}

/// Puts `reason` under the last step that was taken, with where its Lisp errors came from.
fn note_problem(env: &TestEnv, replay: &Replay, view: &mut SessionView, reason: &str) {
    let mut paragraphs = vec![reason.to_owned()];
    paragraphs.extend(report::backtraces(
        replay.driver.log(),
        &env.settings.directory,
    ));
    let problem = printable(&paragraphs.join("\n"));
    match replay.taken().checked_sub(1) {
        Some(index) => view.steps[index].problem = Some(problem),
        None => view.note = problem,
    }
}
