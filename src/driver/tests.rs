use super::*;
use crate::child::SetUpPart;
use crate::child::fake::FakeLauncher;
use crate::step::tests::{action, command, shows, typed};
use std::sync::atomic::{AtomicBool, Ordering};

pub fn config(launcher: FakeLauncher) -> DriverConfig {
    DriverConfig {
        launcher: Arc::new(launcher),
        set_up: SetUp::default(),
        folders: NamedFolders::default(),
        deadline: Deadline::new(Duration::from_secs(600), Arc::default()),
        call_is_cancelled: Arc::default(),
        idle_wait: None,
        action_timeout: Duration::from_secs(30),
        longest_result: 2000,
        check_timeout: Duration::from_secs(2),
    }
}

/// A driver on a fake child, after `actions`.
pub fn after(actions: impl IntoIterator<Item = Action>) -> Driver {
    let mut driver = Driver::open(&config(FakeLauncher::default())).unwrap();
    for action in actions {
        driver.perform(&action).unwrap();
    }
    driver
}

#[test]
fn two_drivers_act_by_turns_and_each_ends_its_own_child() {
    let launcher = FakeLauncher::default();
    let alive = launcher.alive.clone();
    let config = config(launcher);
    let mut first = Driver::open(&config).unwrap();
    let mut second = Driver::open(&config).unwrap();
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
    let mut config = config(FakeLauncher::default());
    config.set_up.parts.push(SetUpPart::Require {
        feature: "broken".into(),
    });
    let error = Driver::open(&config).err().unwrap();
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
    let cancelled = Arc::new(AtomicBool::new(false));
    let deadline = Deadline::new(Duration::MAX, cancelled.clone());
    let mut driver = Driver::open(&DriverConfig {
        deadline,
        ..config(FakeLauncher::default())
    })
    .unwrap();
    cancelled.store(true, Ordering::SeqCst);
    assert_eq!(
        driver.perform(&Action::Sleep { seconds: 5.0 }).err(),
        Some(Stop::Cancelled)
    );
}

#[test]
fn a_pass_needs_a_check() {
    assert_eq!(
        after([typed("a")]).objection_to_pass(),
        Some(Objection::NoCheck)
    );
}

#[test]
fn a_failed_check_stands_against_a_pass_until_it_is_taken_again() {
    let mut driver = after([typed("a"), shows("A", "a"), shows("has b", "b")]);
    assert_eq!(
        driver.objection_to_pass(),
        Some(Objection::ChecksFail(vec!["\"has b\"".into()]))
    );
    driver.perform(&shows("Has  B", "a")).unwrap();
    assert_eq!(driver.objection_to_pass(), None);
}

#[test]
fn a_hang_stands_against_a_pass_unless_it_was_the_steps_own_lisp() {
    let own_loop = Action::EvalElisp {
        code: "(while t)".into(),
    };
    assert_eq!(
        after([own_loop, shows("A", "work")]).objection_to_pass(),
        None
    );
    let objection = after([command("hang"), shows("A", "work")]).objection_to_pass();
    assert_eq!(
        objection,
        Some(Objection::Hung("run-command \"hang\"".into()))
    );
}

#[test]
fn an_error_stands_against_a_pass_until_it_has_been_seen() {
    let mut driver = after([command("pending Late"), shows("A", "work")]);
    assert_eq!(driver.objection_to_pass(), None);
    assert_eq!(
        driver.request_pass(),
        Ok(Some(Objection::UnseenErrors(vec!["Late".into()])))
    );
    driver.note_steps_seen();
    assert_eq!(driver.request_pass(), Ok(None));
}

#[test]
fn only_a_check_timeout_above_the_usual_one_stretches_waits() {
    let stretched = |seconds| {
        let check_timeout = Duration::from_secs(seconds);
        DriverConfig {
            check_timeout,
            ..config(FakeLauncher::default())
        }
        .stretched(Duration::from_secs(5))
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
