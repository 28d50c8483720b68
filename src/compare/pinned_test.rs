//! Makes a test of a difference, which is green now and red on the revision.

use super::difference::Difference;
use super::side::SETTLING;
use crate::mutation::telling_check;
use crate::recording::Recording;
use crate::search::{Case, NewTest};
use crate::spec::slug;
use crate::step::{Action, Check, Evidence, Status};
use crate::test_env::{Build, Overrides, TestEnv};
use crate::text::cut;
use screen::{Change, StyleLetters};
use std::collections::HashSet;
use std::sync::Arc;

/// The group of the saved tests, which is also the name of their spec.
const GROUP: &str = "changes";
const MOST_NAME_WORDS: usize = 8;

pub fn survival() -> Check {
    Check {
        expectation: "no error".into(),
        evidence: vec![Evidence::Survives],
        ..Check::default()
    }
}

/// The check that tells today's screen of `difference` from the revision's.
fn check_of(difference: &Difference) -> Option<Check> {
    let backwards = |change: &Change| match change.clone() {
        Change::Added(index, line) => Change::Removed(index, line),
        Change::Removed(index, line) => Change::Added(index, line),
    };
    // That the words of an error are absent proves less than that Emacs has survived.
    let is_telling = |change: &&Change| change.is_added() || !difference.is_mended_bug;
    let changes = Vec::from_iter(difference.changes.iter().filter(is_telling).map(backwards));
    let (today, old) = (&*difference.screen, &difference.old_screen);
    telling_check(&changes, &[today], old, &StyleLetters::default())
        .or_else(|| difference.is_mended_bug.then(survival))
}

/// The test of `case`, whose cause is the form with the name `subject`, and its check.
pub fn test_of(
    case: &Case<Difference>,
    subject: &str,
    taken: &mut HashSet<String>,
) -> Result<(NewTest, Check), String> {
    let check = check_of(&case.symptom).ok_or("no check tells the two screens apart.")?;
    let words = check.expectation.split_whitespace().take(MOST_NAME_WORDS);
    let name = format!("{subject} {}", Vec::from_iter(words).join(" "));
    let name = name
        .trim_end_matches(|last: char| !last.is_alphanumeric())
        .to_owned();
    let ert_name = format!("llm-test/{GROUP}/{}", slug(&name));
    if taken.contains(&ert_name) {
        return Err(format!("{ert_name} is there already."));
    }
    let doing = match case.keys() {
        keys if keys.is_empty() => "Look at the screen.".to_owned(),
        keys => format!("Type {}.", cut(&keys, 400)),
    };
    let description = format!(
        "{doing} Check: {}.",
        check.expectation.trim_end_matches('.')
    );
    let test = NewTest::new(&case.start, GROUP, (name, description), false, taken);
    Ok((test.ok_or("its spec cannot be written.")?, check))
}

/// Saves `test` with the steps of `case` and `check`, if that is red under `old`. Says what was
/// done.
pub fn save(
    test: &NewTest,
    case: &Case<Difference>,
    check: &Check,
    old: &Arc<Build>,
) -> Result<String, String> {
    let env = &test.start.env;
    let on_revision = env.with(Overrides {
        build: Some(old.clone()),
        ..Overrides::default()
    });
    let actions = case.steps.iter().map(|step| step.action.clone());
    // Most differences need no timer, and their scripts read better without the waits.
    let with_waits = actions.clone().flat_map(|action| [action, SETTLING]);
    for mut actions in [Vec::from_iter(actions), with_waits.collect()] {
        actions.push(Action::Check(check.clone()));
        if let Some(recording) = record(env, &actions)
            && !on_revision.replay(&recording).outcome.is_expected(false)
        {
            return test.save(&recording);
        }
    }
    Err("as a test it is not both green now and red on the revision.".into())
}

/// The recording of `actions` in a child of `env`, if their check holds.
fn record(env: &TestEnv, actions: &[Action]) -> Option<Recording> {
    let mut driver = env.open().ok()?;
    for action in actions {
        driver
            .perform(action)
            .ok()
            .filter(|step| step.status != Status::Fails)?;
    }
    driver.last_look().ok()?;
    let log = driver.close();
    Some(Recording::new(&env.test, &log, true, &env.masks_in(&log)))
}
