//! Steps through a recording.

use super::by_hand;
use super::link::{Motion, Order, UserLink};
use super::view::{SessionView, StepLine};
use crate::accept::Question;
use crate::recording::{Finder, Recording, RecordingFile, Replay};
use crate::report;
use crate::step::Stop;
use crate::test_env::TestEnv;
use crate::text::printable;
use screen::Change;

/// Replays up to the step that differs, or else to the first, and then follows orders.
pub fn run(env: &TestEnv, link: &mut UserLink) -> Result<(), Stop> {
    let whereabouts = Finder::default().find(&env.test, env.settings.size());
    let Some(file) = whereabouts.file() else {
        return Err(Stop::Recording(format!(
            "There is no recording {}. Make one with llm-test-record-by-hand or llm-test-update.",
            env.name_of(&env.file)
        )));
    };
    step_through(env, link, file)
}

/// The same for the `script` of a finding. It stops where the bug shows, as if that were news.
pub fn run_unsaved(mut env: TestEnv, link: &mut UserLink, script: &str) -> Result<(), Stop> {
    env.test.expected_failure = false;
    step_through(
        &env,
        link,
        &RecordingFile::with_bytes(env.file.clone(), script.as_bytes()),
    )
}

fn step_through(env: &TestEnv, link: &mut UserLink, file: &RecordingFile) -> Result<(), Stop> {
    let recording = env.read_recording(file)?;
    link.view.steps = StepLine::of_recording(&recording, 0);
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
    let note = [std::mem::take(&mut link.next_note), link.view.note.clone()].join("\n");
    link.view.note = printable(note.trim());
    loop {
        let taken = replay.taken();
        link.view.taken = taken;
        link.view.differences = Change::list(&replay.differences());
        link.view.script = recording
            .line_of(taken)
            .filter(|_| file.path.exists())
            .map(|line| (file.path.clone(), line));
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
            Order::Move(motion @ (Motion::Accept | Motion::AcceptForThisVersion)) => {
                link.say("Trying the new check in a fresh Emacs...");
                match accept(env, file, &recording, &replay, motion) {
                    Ok(remarks) => {
                        link.next_note = remarks.join("\n");
                        return Ok(());
                    }
                    Err(problem) => link.say(&problem),
                }
            }
            Order::Move(Motion::TakeOver) => {
                let has_failed = taken > 0 && link.view.steps[taken - 1].problem.is_some();
                drop(replay);
                let saved = file.path.exists().then(|| file.clone());
                return by_hand::take_over(
                    env,
                    link,
                    saved,
                    &recording,
                    taken - usize::from(has_failed),
                );
            }
            Order::Move(Motion::Again) => return Ok(()),
            Order::Pin(_) | Order::Offer(_) | Order::Move(Motion::Finish | Motion::Skip) => {
                link.say("Type t to record by hand from here.")
            }
        }
    }
}

/// Follows the check at which `replay` has failed, in the way of `motion`. Returns the remarks.
fn accept(
    env: &TestEnv,
    file: &RecordingFile,
    script: &Recording,
    replay: &Replay,
    motion: Motion,
) -> Result<Vec<String>, String> {
    let log = replay.driver.log();
    if log.steps.len() != replay.taken() {
        return Err("What you have typed since would be accepted too. Type g first.".into());
    }
    let question = Question::new(env, script, log);
    let steps = match motion {
        Motion::AcceptForThisVersion => question.for_this_version,
        _ => question.for_all,
    };
    let steps = steps.map_err(|refusal| format!("It cannot be accepted. {refusal}"))?;
    let saved = env.save(&script.with_checks_at(question.index, &steps), Some(file));
    saved
        .map(|_| question.remarks)
        .map_err(|cause| cause.sentence())
}

/// Puts `reason` under the last step that was taken, with where its Lisp errors came from.
fn note_problem(env: &TestEnv, replay: &Replay, view: &mut SessionView, reason: &str) {
    let mut paragraphs = vec![reason.to_owned()];
    paragraphs.extend(report::backtraces(
        replay.driver.log(),
        &env.settings.directory,
    ));
    paragraphs.extend(env.denials_in(replay.driver.log()));
    let problem = printable(&paragraphs.join("\n"));
    match replay.taken().checked_sub(1) {
        Some(index) => view.steps[index].problem = Some(problem),
        None => view.note = problem,
    }
}
