use super::*;
use crate::child::Key;
use crate::child::fake::FakeLauncher;
use crate::step::tests::{action, command, shows, typed};
use crate::step::{Action, Status, Stop};
use crate::task::fake::FakeProject;
use crate::test_env::tests::{env, env_in, open_after};
use serde_json::json;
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
        ["ab"].map(Into::into)
    );
    assert_eq!(alive.load(Ordering::SeqCst), 1);
    assert_eq!(
        second.close().last_screen().snapshot.windows[0].lines,
        ["x"].map(Into::into)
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

/// An action after which the fake child's screen has `text` too, escape sequences included.
fn drawn(text: &str) -> Action {
    command(&format!("draw {text}|"))
}

fn rows(texts: &[&str], pin: serde_json::Value) -> Action {
    let arguments = json!({"expectation": "listed", "rows": texts, "pin": pin, "timeout": 0});
    action("check", arguments).unwrap()
}

/// The result of the last of `actions`.
fn last_result(actions: impl IntoIterator<Item = Action>) -> String {
    after(actions).log().steps.last().unwrap().result()
}

#[test]
fn rows_are_whole_and_consecutive_and_keep_their_indentation() {
    let holds = |texts: &[&str]| {
        last_result([drawn("fig\n  plum\npear"), rows(texts, json!(false))]) == "HOLDS"
    };
    assert!(holds(&["fig", "  plum  "]) && holds(&["pear", ""]) && holds(&["fig\n  plum"]));
    let echo_area = rows(&["Done", ""], json!(false));
    assert_eq!(last_result([drawn("\x1b[8;1HDone"), echo_area]), "HOLDS");
    for wrong in [&["fig", "pear"][..], &["fi"], &["plum"], &["  plum", ""]] {
        assert!(!holds(wrong), "{wrong:?}");
    }
}

#[test]
fn failing_rows_show_the_nearest_as_a_diff_although_a_row_was_put_in() {
    let wanted = rows(&["fig", "apple", "cherry"], json!(false));
    assert_eq!(
        last_result([drawn("Title\nfig\nplum\napple\ncherri"), wanted]),
        "FAILS: The rows are not there. These (-) against the nearest (+):\n  \"fig\"\n\
         + \"plum\"\n  \"apple\"\n- \"cherry\"\n+ \"cherri\""
    );
}

#[test]
fn a_pin_marks_styles_fills_and_the_cursor_and_escapes_its_own_signs() {
    let text = "\x1b[1ma\x1b[m \x1b[1mb\x1b[m «c»\n\x1b[44m語 d\x1b[K\x1b[m\n\x1b[1m→\x1b[m: ";
    let pinned = rows(&["a b «c»", "語 d", "→:"], json!(true));
    let marked = ["«a:a b» ««c«»", "«b#語 d→»", "«a:«→»: ‸"];
    let driver = after([drawn(text), pinned]);
    assert_eq!(
        driver.log().steps[1].action(),
        Some(&rows(&marked, json!("styled")))
    );
    assert_eq!(
        last_result([drawn(text), rows(&marked, json!("styled"))]),
        "HOLDS"
    );
}

#[test]
fn a_pin_accepts_another_colour_and_no_other_pattern() {
    let holds = |text: &str| {
        let pinned = rows(&["«a:fig» «b:pie»", "plum"], json!("marked"));
        last_result([drawn(&format!("{text}\x1b[m\n")), pinned]) == "HOLDS"
    };
    assert!(holds("\x1b[41mfig\x1b[m \x1b[1mpie\x1b[m\nplum"));
    assert!(holds("\x1b[42mfig\x1b[m \x1b[3mpie\x1b[m\nplum"));
    assert!(!holds("fig \x1b[1mpie\x1b[m\nplum"), "vanishes");
    assert!(!holds("\x1b[41mfig \x1b[m\x1b[1mpie\x1b[m\nplum"), "spills");
    assert!(!holds("\x1b[41mfig\x1b[m \x1b[1mpie\nplum"), "lingers");
    assert!(
        !holds("\x1b[41mfig\x1b[m \x1b[41mpie\x1b[m\nplum"),
        "two styles become one"
    );
}

#[test]
fn a_pin_sees_a_background_come_or_go_unless_it_is_older_than_that_mark() {
    let holds = |sign: &str, pin: &str| {
        let pinned = rows(
            &["«a:-»«b#(»"
                .replace('#', if pin == "styled" { "#" } else { ":" })
                .as_str()],
            json!(pin),
        );
        last_result([
            drawn(&format!("\x1b[{sign}m-\x1b[m\x1b[42m(\x1b[m\n")),
            pinned,
        ]) == "HOLDS"
    };
    let signs = ["31", "34", "31;42", "31;7"];
    assert_eq!(
        signs.map(|sign| holds(sign, "styled")),
        [true, true, false, false]
    );
    assert_eq!(signs.map(|sign| holds(sign, "marked")), [true; 4]);
    let lost = [
        drawn("\x1b[31m(\x1b[m\n"),
        rows(&["«b#(»"], json!("styled")),
    ];
    assert!(last_result(lost).ends_with("+ \"«b:(»\""));
}

#[test]
fn a_pin_accepts_wider_padding_but_not_its_loss_or_a_fill() {
    let result = |padding: &str| {
        let text = format!("\x1b[41mfig{padding}\x1b[m\n");
        last_result([drawn(&text), rows(&["«a:fig  »"], json!("marked"))]) == "HOLDS"
    };
    assert_eq!(
        [" ", "     ", "", "\x1b[K"].map(result),
        [true, true, false, false]
    );
}

#[test]
fn a_letter_stands_for_one_style_in_the_whole_test() {
    let result = |second: &str| {
        let pinned = |row| rows(&[row], json!("marked"));
        let first = [drawn("\x1b[41mfig\x1b[m\n"), pinned("«a:fig»")];
        last_result(first.into_iter().chain([drawn(second), pinned("«a:plum»")]))
    };
    assert_eq!(result("\x1b[41mplum\x1b[m\n"), "HOLDS");
    assert!(result("\x1b[42mplum\x1b[m\n").ends_with("+ \"«b:plum»\""));
}

#[test]
fn rows_that_prove_nothing_or_have_broken_marks_are_refused() {
    for arguments in [
        json!({"rows": ["", " "]}),
        json!({"shows": "a", "pin": true}),
        json!({"rows": ["«a:b"], "pin": "marked"}),
        json!({"rows": ["a»"], "pin": "marked"}),
        json!({"rows": ["a"], "pin": "yes"}),
    ] {
        let mut check = arguments.clone();
        check["expectation"] = "x".into();
        assert!(action("check", check).is_err(), "{arguments}");
    }
}

#[test]
fn a_row_that_a_step_leaves_alone_is_kept_once() {
    let log = after([typed("one"), typed("two")]).close();
    let empty_row = |index: usize| &log.steps[index].screen.picture.rows[2];
    assert!(std::sync::Arc::ptr_eq(empty_row(0), empty_row(1)));
}

#[test]
fn a_diff_of_pins_keeps_the_letters_of_the_styles_that_have_not_changed() {
    let result = |text, pinned| last_result([drawn(text), rows(&[pinned], json!("styled"))]);
    let shifted = result(
        "No. \x1b[1mfig\x1b[m \x1b[3mpear\x1b[m\n",
        "«a:fig» «b:pear»",
    );
    assert!(shifted.ends_with("+ \"No. «a:fig» «b:pear»\""), "{shifted}");
    let restyled = result("\x1b[3mx\x1b[m \x1b[1mplum\x1b[m\n", "«a:x» «a:plum»");
    assert!(
        !restyled.contains("+ \"«a:x»") && restyled.ends_with("«a:plum»\""),
        "{restyled}"
    );
}

#[test]
fn a_diff_of_rows_that_have_swapped_places_has_both() {
    let result = last_result([drawn("fig\nplum\n"), rows(&["plum", "fig"], json!(false))]);
    assert!(
        result.contains("+ \"fig\"") || result.contains("+ \"plum\""),
        "{result}"
    );
}

#[test]
fn a_wildcard_covers_any_text_and_style_and_stays_in_a_pin_and_in_a_diff() {
    let result = |text, wanted, pin| last_result([drawn(text), rows(&[wanted], pin)]);
    let row = "\x1b[3m12\x1b[m: \x1b[1mfig\x1b[m\n";
    assert!(result(row, "⟨*⟩: fig", json!(true)).contains("[\"⟨*⟩: «a:fig»\"]"));
    for other in ["\x1b[1m7 of 8: fig\x1b[m\n", ": \x1b[4mfig\x1b[m\n"] {
        assert_eq!(result(other, "⟨*⟩ «a:fig»", json!("styled")), "HOLDS");
    }
    assert!(result("7: fig\n", "⟨*⟩ «a:fig»", json!("styled")).ends_with("+ \"⟨*⟩ fig\""));
    assert!(result("7: figs\n", "⟨*⟩: fig", json!(false)).ends_with("+ \"⟨*⟩: figs\""));
    assert_eq!(
        result("\x1b[7mat 12:03\x1b[m", "«a#at ⟨*⟩»‸", json!("styled")),
        "HOLDS"
    );
}

#[test]
fn a_wildcard_alone_or_outside_rows_is_refused() {
    let wrong = [
        json!({"expectation": "x", "rows": ["⟨*⟩", ""]}),
        json!({"expectation": "x", "rows": ["‸«a:⟨*⟩»"], "pin": "styled"}),
        json!({"expectation": "x", "hides": "Error ⟨*⟩"}),
    ];
    for arguments in wrong {
        let refusal = action("check", arguments).unwrap_err().to_string();
        assert!(refusal.contains("wildcard"), "{refusal}");
    }
}
