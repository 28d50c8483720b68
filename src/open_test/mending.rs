//! Opens a test where its old recording stops holding, so that someone can go on from there.

use super::held::OpenTest;
use crate::recording::Recording;
use crate::step::{Check, Outcome, Stop};
use crate::test_env::{Overrides, TestEnv};
use crate::text::{cut, quoted};

/// An open test in which old steps have been taken.
pub struct Handover {
    pub open: OpenTest,
    /// What the one who goes on is told of the old steps.
    pub words: String,
}

/// Opens the test after the first `held` steps of its `old` recording, which has `problem` there.
pub fn take_over(
    env: &TestEnv,
    old: &Recording,
    held: usize,
    problem: &str,
) -> Result<Handover, Stop> {
    hand_over(
        env,
        old,
        held,
        Some(problem),
        old.owed_check(&env.test, held),
    )
}

/// Opens the test after those of `steps` that still hold, or after `most_steps` of them.
///
/// `steps` is an attempt that was not saved, or else the `saved` recording itself.
pub fn resume(
    env: &TestEnv,
    steps: &Recording,
    saved: Option<&Recording>,
    most_steps: Option<usize>,
) -> Result<Handover, Stop> {
    let (held, problem) = steps_that_hold(env, steps)?;
    // An attempt that gave up must not shed what the saved recording is owed.
    let owed = match saved {
        Some(saved) if saved == steps => saved.owed_check(&env.test, held),
        Some(saved) => saved.owed_check(&env.test, steps_that_hold(env, saved)?.0),
        None => None,
    };
    let taken = held.min(most_steps.unwrap_or(held));
    hand_over(env, steps, taken, problem.as_deref(), owed)
}

/// How many steps of `recording` hold today, and why the next does not.
fn steps_that_hold(env: &TestEnv, recording: &Recording) -> Result<(usize, Option<String>), Stop> {
    let lenient = env.with(Overrides {
        accepts_drift: true,
        ..Overrides::default()
    });
    let replayed = lenient.replay(recording);
    match (replayed.mismatch, replayed.outcome) {
        (Some(mismatch), outcome) => Ok((mismatch.held, Some(outcome.reason()))),
        (None, Outcome::Error(stop)) => Err(stop),
        (None, _) => Ok((recording.step_count(), None)),
    }
}

/// Takes the first `taken` steps of `old`. A pass then needs the `owed` check to be proved again.
fn hand_over(
    env: &TestEnv,
    old: &Recording,
    taken: usize,
    problem: Option<&str>,
    owed: Option<Check>,
) -> Result<Handover, Stop> {
    let mut open = OpenTest::open_after(env, old, taken)?;
    let mut words = account(old, taken, problem);
    if let Some(check) = owed {
        let expectation = quoted(&check.expectation);
        words += &format!(" A pass needs a new check under the expectation {expectation}.");
        open.require_proof_of(check);
    }
    Ok(Handover { open, words })
}

/// What a model is told of the old recording's steps, of which the first `held` have been taken.
fn account(old: &Recording, held: usize, problem: Option<&str>) -> String {
    let numbered = (1..)
        .zip(old.titles())
        .map(|(number, title)| format!("{number}. {title}"));
    let titles = Vec::from_iter(numbered);
    let list = |titles: &[String]| match titles {
        [] => "(none)".to_owned(),
        _ => titles.join("\n"),
    };
    let (taken, remaining) = titles.split_at(held);
    let subject = match old.file() {
        Some(_) => "This test has an old recording",
        None => "Your last attempt at this test was not saved. It has steps",
    };
    let state = match problem {
        Some(problem) => format!("a replay no longer fits:\n{}", cut(problem, 2000)),
        None => "it still replays.".to_owned(),
    };
    format!(
        "{subject}, and {state}\n\n\
         These of its steps have been taken in this Emacs, and their checks count:\n{}\n\n\
         These came next, and have not been taken:\n{}\n\n\
         Go on from here, and prove all that the steps so far do not. The description decides, and \
         the old steps do not: if Emacs differs from the description, call fail-test. If a step \
         that was taken is no longer right, call start-over.",
        list(taken),
        list(remaining),
    )
}
