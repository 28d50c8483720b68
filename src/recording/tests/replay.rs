use super::recorded;
use crate::child::fake::FakeLauncher;
use crate::driver::tests::after;
use crate::recording::wait::ScriptWait;
use crate::recording::{Masks, Recording, Replayed, arrival};
use crate::spec::tests::one_test;
use crate::step::tests::{action, command, shows, typed};
use crate::step::{Action, NamedFolders, Outcome};
use crate::test_env::tests::env;
use regex::Regex;
use screen::Transcript;
use screen::samples::screen;
use serde_json::json;
use std::path::Path;
use std::time::Duration;

fn replayed(recording: &Recording, package: fn(&str) -> String, strict: bool) -> Replayed {
    let keys = format!(
        "strict-screens: {strict}\nexpected-failure: {}",
        !recording.passed
    );
    env(&keys, FakeLauncher::with_package(package)).replay(recording)
}

/// A recording in which "READY" came by itself, and then "x" was typed after it.
fn recorded_with_a_wait() -> Recording {
    recorded_after_ready([typed("x"), shows("in order", "READYx")])
}

fn recorded_after_ready(actions: impl IntoIterator<Item = Action>) -> Recording {
    let mut driver = after([command("later READY")]);
    driver
        .wait_for(Duration::from_secs(60), |screen| {
            screen.whole_view().shows("READY")
        })
        .unwrap();
    for action in actions {
        driver.perform(&action).unwrap();
    }
    Recording::new(
        &one_test("description: Type."),
        &driver.close(),
        true,
        &Masks::default(),
    )
}

#[test]
fn a_replay_waits_for_what_came_by_itself_before_a_step() {
    let replayed = replayed(&recorded_with_a_wait(), str::to_owned, true);
    assert_eq!(
        replayed.outcome.name(),
        "passed",
        "{}",
        replayed.outcome.reason()
    );
}

#[test]
fn a_replay_waits_after_a_step_only_while_there_are_subprocesses() {
    let mut recording = recorded_with_a_wait();
    // As if the text had come in time for the first step's own screen.
    let screens = &mut recording.screens.as_mut().unwrap().steps;
    screens[0].after = screens[1].awaited.take().unwrap();
    recording.steps[1].wait = ScriptWait::default();
    let outcome = |has_subprocesses| {
        let launcher = FakeLauncher {
            has_subprocesses,
            ..FakeLauncher::default()
        };
        env("", launcher).replay(&recording).outcome.name()
    };
    assert_eq!([outcome(true), outcome(false)], ["passed", "failed"]);
}

#[test]
fn a_replay_fails_on_a_check_and_only_drifts_on_other_text() {
    let recording = recorded(true, [typed("Hi, total 2"), shows("total", "total 2")]);
    let same = replayed(&recording, str::to_owned, true);
    assert_eq!((same.outcome.name(), same.drift.len()), ("passed", 0));
    let reworded = |text: &str| text.replace("Hi", "Ho");
    let drifted = replayed(&recording, reworded, false);
    assert_eq!((drifted.outcome.name(), drifted.drift.len()), ("passed", 1));
    assert_eq!(
        replayed(&recording, reworded, true).outcome.name(),
        "failed"
    );
    let broken = replayed(&recording, |text| text.replace('2', "4"), false);
    assert!(
        matches!(broken.outcome, Outcome::Failed(reason) if reason.contains("step 2"))
            && broken.mismatch.is_some()
    );
}

#[test]
fn only_a_lisp_error_that_the_recording_lacks_fails() {
    let recording = recorded(
        true,
        [
            Action::RunCommand {
                command: "Known".into(),
            },
            shows("mode line", "work"),
        ],
    );
    assert_eq!(
        replayed(&recording, str::to_owned, false).outcome.name(),
        "passed"
    );
    assert!(
        replayed(&recording, |_| "New".into(), false)
            .outcome
            .reason()
            .ends_with("\nNew")
    );
}

#[test]
fn a_commands_recorded_error_excuses_only_its_own_step() {
    let recording = recorded(
        true,
        [command("No"), command("later "), shows("mode line", "work")],
    );
    let outcome = replayed(&recording, |_| "No".into(), false).outcome;
    assert!(
        outcome.reason().contains("lacks came at step 2"),
        "{outcome:?}"
    );
}

#[test]
fn a_recorded_error_from_the_background_may_come_at_any_step() {
    let recording = recorded(
        true,
        [command("No"), typed("a"), shows("mode line", "work")],
    );
    let late = |message: &str| format!("pending {message}");
    assert_eq!(replayed(&recording, late, false).outcome.name(), "passed");
    let outcome = replayed(&recording, |_| "pending Other".into(), false).outcome;
    assert!(outcome.reason().contains("at the last look"), "{outcome:?}");
}

#[test]
fn a_hang_fails_a_replay_even_if_it_was_recorded() {
    let recording = recorded(true, [command("hang"), shows("mode line", "work")]);
    assert_eq!(
        replayed(&recording, str::to_owned, false).outcome.name(),
        "failed"
    );
}

#[test]
fn an_expected_failure_may_fail_only_at_its_check() {
    let recording = recorded(false, [typed("a 1"), shows("a", "a"), shows("seven", "7")]);
    assert_eq!(
        replayed(&recording, str::to_owned, false).outcome.name(),
        "failed"
    );
    assert_eq!(
        replayed(&recording, |text| text.replace('1', "7"), false)
            .outcome
            .name(),
        "passed"
    );
    assert_eq!(
        replayed(&recording, |_| "b 1".into(), false).outcome.name(),
        "error"
    );
    assert!(!recorded(false, [typed("a"), shows("a", "a")]).rests_on_a_check());
}

#[test]
fn a_failed_check_that_was_taken_again_is_left_out() {
    let actions = [typed("b"), shows("b", "b")];
    assert_eq!(
        recorded(true, [shows("b", "b")].into_iter().chain(actions.clone())),
        recorded(true, actions)
    );
}

#[test]
fn paths_and_masked_text_do_not_reach_a_recording() {
    let masks = |root| {
        Masks::new(
            NamedFolders::default(),
            vec![Regex::new("[a-f0-9]{3,}|ask").unwrap()],
        )
        .with_child(Path::new(root))
    };
    let (here, there) = (masks("/tmp/one"), masks("/var/two"));
    let transcript = here.transcript(&screen("/tmp/one/x 1f2e"));
    assert!(
        transcript
            .0
            .contains(&"| ⟨child⟩/x ⟨masked⟩".parse().unwrap())
            && here.again(&transcript) == transcript
    );
    assert_eq!(
        here.hide_paths(&typed("/tmp/one/x")),
        there.hide_paths(&typed("/var/two/x"))
    );
    assert_eq!(
        here.error("Error in a-hook ((closure (t) nil (car 1))): (x)"),
        here.error("Error in a-hook (#[nil ((car 1)) (t)]): (x)")
    );
}

#[test]
fn a_line_with_masked_text_keeps_neither_its_wrapping_nor_its_styled_text() {
    let masks = Masks::new(
        NamedFolders::default(),
        vec![Regex::new(r"\d+:\d+").unwrap()],
    )
    .with_styles(true);
    let short = masks.transcript(&screen("\x1b[1m1\x1b[m:2"));
    let wrapped = masks.transcript(&screen("\x1b[1m3\x1b[m:45678901234567890\\\n1"));
    assert_eq!(short.0[..4], wrapped.0[..4]);
    assert_eq!(short.0[2].to_string(), "style, bold:");
}

#[test]
fn a_time_has_come_in_any_form_but_a_counter_must_be_the_recorded_one() {
    use screen::{Line, LineKind};
    let screen = |texts: &[&str]| {
        Transcript(
            texts
                .iter()
                .map(|text| Line::new(LineKind::Body, text))
                .collect(),
        )
    };
    let has_come = |before: &[&str], recorded, met: &[&str], today| {
        let (before, recorded, met) = (screen(before), screen(&[recorded]), screen(met));
        arrival::Arrival::new(&before, &recorded, &met).has_come_in_some_form(&screen(&[today]))
    };
    assert!(has_come(&[], "done at 9:59", &[], "done at 10:01"));
    assert!(!has_come(&[], "done at 9:59", &[], "failed at 9:59"));
    assert!(!has_come(
        &["Total: 1"],
        "Total: 3",
        &["Total: 1"],
        "Total: 2"
    ));
    assert!(has_come(&["at 1:00"], "at 1:01", &["at 5:00"], "at 5:01"));
    assert!(!has_come(&["at 1:00"], "at 1:01", &["at 5:00"], "at 5:00"));
}

#[test]
fn a_script_waits_by_itself_when_its_screens_are_gone() {
    let mut recording = recorded_with_a_wait();
    recording.screens = None;
    assert!(recording.script_text().contains("    wait_for: READY\n"));
    assert_eq!(
        replayed(&recording, str::to_owned, false).outcome.name(),
        "passed"
    );
    assert!(
        replayed(&recording, str::to_owned, true)
            .outcome
            .reason()
            .contains("no screens")
    );
    recording.steps[1].wait = ScriptWait::default();
    assert_eq!(
        replayed(&recording, str::to_owned, false).outcome.name(),
        "failed"
    );
}

#[test]
fn a_check_of_what_came_by_itself_gets_the_time_of_the_wait() {
    let check = |text: &str| action("check", json!({"expectation": "x", "shows": text})).unwrap();
    let own_wait = recorded_after_ready([check("READY")]).script_text();
    assert!(
        own_wait.contains("timeout: 7\n") && !own_wait.contains("wait_for"),
        "{own_wait}"
    );
    let other = recorded_after_ready([check("work")]).script_text();
    assert!(other.contains("wait_for: READY"), "{other}");
}

#[test]
fn a_script_serves_a_test_that_expects_the_other_verdict() {
    let outcome = |passed: bool, keys: &str, package: fn(&str) -> String| {
        let text = if passed { "7" } else { "1" };
        let script = recorded(passed, [typed(text), shows("seven", "7")]);
        env(keys, FakeLauncher::with_package(package))
            .replay(&script)
            .outcome
            .name()
    };
    let (mended, broken) = (|_: &str| "7".to_owned(), |_: &str| "1".to_owned());
    let elsewhere = "expected-failure: {max-emacs: 28}";
    assert_eq!(
        [
            outcome(false, elsewhere, mended),
            outcome(false, elsewhere, broken)
        ],
        ["passed", "failed"]
    );
    let here = "expected-failure: {max-emacs: 29}";
    assert_eq!(
        [outcome(true, here, mended), outcome(true, here, broken)],
        ["passed", "failed"]
    );
}

#[test]
fn a_survives_check_keeps_a_crash_as_a_known_bug_and_then_guards_its_mending() {
    let survives = action(
        "check",
        json!({"expectation": "survives", "survives": true}),
    )
    .unwrap();
    for crash in ["void-function: x", "hang"] {
        let script = recorded(false, [command(crash), survives.clone()]);
        let outcome = |expects_failure: bool, package: fn(&str) -> String| {
            let keys = format!("expected-failure: {expects_failure}");
            env(&keys, FakeLauncher::with_package(package))
                .replay(&script)
                .outcome
                .name()
        };
        assert_eq!(
            [true, false].map(|expects| outcome(expects, str::to_owned)),
            ["failed"; 2]
        );
        assert_eq!(
            [true, false].map(|expects| outcome(expects, |_| "user-error: No".into())),
            ["passed"; 2]
        );
        assert_eq!(outcome(true, |_| "other-error: y".into()), "error");
        assert_eq!(
            outcome(true, |_| "exit".into()),
            if crash == "hang" { "failed" } else { "error" }
        );
    }
}
