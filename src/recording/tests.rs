use super::heading::Heading;
use super::steps::{RecordedScreen, RecordedStep};
use super::*;
use crate::child::fake::FakeLauncher;
use crate::driver::tests::after;
use crate::spec::tests::one_test;
use crate::step::tests::{action, command, shows, typed};
use crate::step::{Action, MouseTarget, NamedFolders, Outcome, Status};
use crate::test_env::tests::env;
use proptest::prelude::*;
use regex::Regex;
use screen::samples::{screen, seeded};
use screen::{Size, Transcript};
use std::path::Path;
use std::time::Duration;

fn recorded(passed: bool, actions: impl IntoIterator<Item = Action>) -> Recording {
    Recording::new(
        &one_test("description: Type."),
        &after(actions).close(),
        passed,
        &Masks::default(),
    )
}

fn replayed(recording: &Recording, package: fn(&str) -> String, strict: bool) -> Replayed {
    let keys = format!("strict-screens: {strict}");
    env(&keys, FakeLauncher::with_package(package)).replay(recording)
}

/// A recording in which "READY" came by itself, and then "x" was typed after it.
fn recorded_with_a_wait() -> Recording {
    let mut driver = after([command("later READY")]);
    driver
        .wait_for(Duration::from_secs(60), |screen| {
            screen.whole_view().shows("READY")
        })
        .unwrap();
    driver.perform(&typed("x")).unwrap();
    driver.perform(&shows("in order", "READYx")).unwrap();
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
    recording.entries[0].after.screen = recording.entries[1].awaited.take().unwrap();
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
fn a_recording_belongs_to_what_the_test_says_and_not_to_its_name() {
    let file = |keys: &str| {
        path(
            &one_test(&format!("description: Look.\n{keys}")),
            Size {
                width: 80,
                height: 40,
            },
        )
    };
    assert_eq!(
        file(""),
        Path::new("/project/specs/recordings/look-68f124385dded1b6-80x40.txt")
    );
    assert_eq!(
        file(""),
        file("name: other\ntags: [a]\ntimeout: 9\nmask: x\nstrict-screens: true")
    );
    for keys in [
        "requires: [a]",
        "autoloads: [a]",
        "env: {A: b}",
        "now: 2031-03-04",
        "width: 50",
        "files: {a/: }",
        "files: {a: b}",
        "init: (a)",
        "allow-eval: false",
        "expected-failure: true",
    ] {
        assert_ne!(file(""), file(keys));
    }
}

#[test]
fn a_damaged_recording_is_refused_with_its_line() {
    let text = recorded(true, [typed("a"), typed("b"), shows("a", "a")]).write();
    let refused = |old: &str, new: &str| {
        let damage = Recording::read(&text.replacen(old, new, 1)).unwrap_err();
        (damage.line, damage.cause.to_string())
    };
    assert_eq!(
        refused("format: 2", "format: 3"),
        (
            1,
            "it has format 3, which needs a newer llm-test than this one".into()
        )
    );
    assert_eq!(
        refused("start\n", "<<<<<<< HEAD\n"),
        (10, "it holds merge-conflict markers".into())
    );
    assert_eq!(refused("step 2", "step 3").1, "step 2 should be here");
    assert_eq!(
        refused("result: holds", "result: fails").1,
        "its checks do not bear its verdict out"
    );
    assert!(refused("  shows: \"a\"\n", "").1.contains("needs evidence"));
    assert_eq!(
        Recording::read(&format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))),
        Recording::read(&text)
    );
}

#[test]
fn a_recording_is_not_held_to_the_limits_of_a_model() {
    let long = [
        typed(&"a".repeat(30_000)),
        Action::Sleep { seconds: 90.0 },
        shows("a", "a"),
    ];
    let mut recording = recorded(true, [typed("a"), typed("a"), shows("a", "a")]);
    for (entry, action) in recording.entries.iter_mut().zip(long) {
        entry.action = action;
    }
    assert_eq!(Recording::read(&recording.write()), Ok(recording));
}

#[test]
fn a_recording_gets_none_of_the_leniency_of_a_model() {
    let text = recorded(true, [typed("7"), shows("seven", "7")]).write();
    for changed in ["text: 7", "text: \"7\"\n  speed: 2"] {
        let damage = Recording::read(&text.replace("text: \"7\"", changed)).unwrap_err();
        assert!(
            matches!(damage.cause, reader::DamageCause::Action(_)),
            "{changed}"
        );
    }
}

fn recordings() -> impl Strategy<Value = Recording> {
    let text = || "[a \"\\\\#:\n\r\t語\u{1b}-]{0,6}x|verdict: passed|=======";
    let transcript = || {
        prop::collection::vec("(\\| |mode line: )[ab語#+ -]{0,3}[ab]|\\|", 0..5)
            .prop_map(|lines| Transcript(lines.iter().map(|line| line.parse().unwrap()).collect()))
    };
    let moment = move || {
        (transcript(), prop::collection::vec(text(), 0..2))
            .prop_map(|(screen, errors)| RecordedScreen { screen, errors })
    };
    let any_action = prop_oneof![
        text().prop_map(|text| (typed(&text), Status::Done)),
        text().prop_map(|code| (Action::EvalElisp { code }, Status::Error)),
        (0.0..60.0).prop_map(|seconds| (Action::Sleep { seconds }, Status::Done)),
        (0..99_usize).prop_map(|n| (
            Action::Click {
                place: MouseTarget {
                    row: Some(n),
                    column: Some(0),
                    ..MouseTarget::default()
                },
                button: None,
                count: Some(2)
            },
            Status::Done
        )),
        (text(), prop::collection::vec(text(), 2..4)).prop_map(|(expectation, texts)| {
            (
                action(
                    "check",
                    serde_json::json!({"expectation": expectation, "in_order": texts}),
                )
                .unwrap(),
                Status::Holds,
            )
        }),
    ];
    let entry = (prop::option::of(transcript()), any_action, moment()).prop_map(
        |(awaited, (action, status), after)| RecordedStep {
            awaited,
            action,
            status,
            after,
        },
    );
    (
        moment(),
        prop::collection::vec(entry, 0..4),
        any::<bool>(),
        text(),
    )
        .prop_map(|(start, mut entries, passed, prose)| {
            let status = if passed { Status::Holds } else { Status::Fails };
            entries.push(RecordedStep {
                awaited: None,
                action: shows("last", "x"),
                status,
                after: RecordedScreen::default(),
            });
            let prose = heading::plain_prose(&prose);
            let heading = Heading {
                setup: prose.clone(),
                description: prose,
                ..Heading::default()
            };
            Recording {
                heading,
                last_look: passed.then(|| start.screen.clone()),
                start,
                entries,
                passed,
            }
        })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn what_is_written_reads_back_equal(
        recording in recordings(),
    ) {
        prop_assert_eq!(Recording::read(&recording.write()), Ok(recording));
    }

    #[test]
    fn no_prefix_is_accepted_but_the_last_newline_may_go(recording in recordings()) {
        let text = recording.write();
        let text = text.trim_end();
        prop_assert_eq!(Recording::read(text), Ok(recording));
        prop_assert!(text.char_indices().all(|(end, _)| Recording::read(&text[..end]).is_err()));
    }

    #[test]
    fn damage_is_refused_or_leaves_a_sound_recording(
        recording in recordings(),
        edits in prop::collection::vec(any::<(usize, u8)>(), 1..6),
    ) {
        let mut bytes = recording.write().into_bytes();
        let length = bytes.len();
        edits.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        if let Ok(damaged) = Recording::read(&String::from_utf8_lossy(&bytes)) {
            prop_assert!(damaged.rests_on_a_check());
            prop_assert_eq!(Recording::read(&damaged.write()), Ok(damaged));
        }
    }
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
