use super::*;
use crate::child::Key;
use crate::child::fake::FakeLauncher;
use crate::step::tests::{action, command, shows, typed};
use crate::step::{Action, Status, Stop};
use crate::task::fake::FakeProject;
use crate::test_env::tests::{env, env_in, open_after};
use std::sync::atomic::Ordering;
use std::time::Duration;

/// A driver on a fake child, after `actions`.
pub fn after(actions: impl IntoIterator<Item = Action>) -> Driver {
    open_after(&env("", FakeLauncher::default()), actions).driver
}

#[test]
fn two_drivers_act_by_turns_and_each_ends_its_own_child() {
    let launcher = FakeLauncher::default();
    let alive = launcher.alive.clone();
    let env = env("", launcher);
    let (mut first, mut second) = (env.open().unwrap(), env.open().unwrap());
    first.perform(&typed("a")).unwrap();
    second.perform(&typed("x")).unwrap();
    first.perform(&typed("b")).unwrap();
    assert_eq!(
        first.close().last_screen().snapshot.windows[0].lines,
        ["ab"]
    );
    assert_eq!(alive.load(Ordering::SeqCst), 1);
    assert_eq!(
        second.close().last_screen().snapshot.windows[0].lines,
        ["x"]
    );
    assert_eq!(alive.load(Ordering::SeqCst), 0);
}

#[test]
fn a_set_up_that_signals_leaves_its_screen_for_the_account() {
    let broken = env("requires: [broken]", FakeLauncher::default());
    let error = broken.open().err().unwrap();
    assert_eq!(
        error.stop,
        Stop::SetUp("Set-up signalled an error in init: Broken".into())
    );
    assert!(error.log.unwrap().start.whole_view().shows("half set up"));
}

#[test]
fn a_check_waits_for_its_evidence() {
    let mut driver = after([command("later ready")]);
    assert_eq!(
        driver.perform(&shows("at once", "ready")).unwrap().status,
        Status::Fails
    );
    let patient = action(
        "check",
        serde_json::json!({"expectation": "x", "shows": "ready"}),
    )
    .unwrap();
    assert_eq!(driver.perform(&patient).unwrap().status, Status::Holds);
}

#[test]
fn an_error_is_shown_by_one_step_only() {
    let log = after([command("Boom"), typed("a")]).close();
    assert_eq!(log.steps[0].screen.snapshot.errors, ["Boom"]);
    assert!(log.steps[1].screen.snapshot.errors.is_empty());
}

#[test]
fn an_interrupted_action_is_an_error_and_the_next_one_works() {
    let log = after([command("hang"), typed("a")]).close();
    assert_eq!(
        [log.steps[0].status, log.steps[1].status],
        [Status::Error, Status::Done]
    );
    assert!(log.steps[0].detail.ends_with("was interrupted."));
}

#[test]
fn the_step_in_which_the_child_dies_is_logged() {
    let mut driver = after([]);
    assert!(matches!(
        driver.perform(&command("exit")),
        Err(Stop::DeadChild(_))
    ));
    assert_eq!(
        driver.close().steps[0].result(),
        "ERROR: The test ended here."
    );
}

#[test]
fn cancelling_stops_a_wait() {
    let mut driver = after([]);
    driver.deadline().cancellation.cancel();
    assert_eq!(
        driver.perform(&Action::Sleep { seconds: 5.0 }).err(),
        Some(Stop::Cancelled)
    );
}

#[test]
fn only_a_check_timeout_above_the_usual_one_stretches_waits() {
    let stretched = |seconds| {
        let project = FakeProject::new("description: Wait.");
        project.set("check-timeout", serde_json::json!(seconds));
        let driver = env_in(&project, FakeLauncher::default()).open().unwrap();
        driver.stretched(Duration::from_secs(5))
    };
    assert_eq!(
        [stretched(1), stretched(6)],
        [5, 15].map(Duration::from_secs)
    );
}

/// The keys of `notation`, with each name in brackets.
fn spelled(notation: &str) -> String {
    let word = |key| match key {
        Key::Text(text) => text,
        Key::Name(name) => format!("[{name}]"),
    };
    keys::parse(notation).into_iter().map(word).collect()
}

#[test]
fn words_that_name_no_key_keep_the_space_between_them() {
    assert_eq!(spelled("do taxes RET a b c"), "do taxes[RET]abc");
    assert_eq!(spelled("M-x x-ray ;; REM <f5>"), "[M-x]x-ray ;; REM[<f5>]");
}

#[test]
fn keys_get_the_names_that_packages_bind() {
    assert_eq!(
        spelled("C-RET S-TAB M-RET C-M-TAB C--"),
        "[C-<return>][<backtab>][M-RET][C-M-<tab>][C--]"
    );
}
