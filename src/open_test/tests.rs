use super::*;
use crate::child::fake::FakeLauncher;
use crate::step::Action;
use crate::step::tests::{command, shows, typed};
use crate::task::fake::FakeProject;
use crate::test_env::tests::{env, env_in, open_after};
use serde_json::json;

fn after(actions: impl IntoIterator<Item = Action>) -> OpenTest {
    open_after(&env("", FakeLauncher::default()), actions)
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
    let mut open = after([typed("a"), shows("A", "a"), shows("has b", "b")]);
    assert_eq!(
        open.objection_to_pass(),
        Some(Objection::ChecksFail(vec!["\"has b\"".into()]))
    );
    open.driver.perform(&shows("Has  B", "a")).unwrap();
    assert_eq!(open.objection_to_pass(), None);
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
    let mut open = after([command("pending Late"), shows("A", "work")]);
    assert_eq!(open.objection_to_pass(), None);
    assert_eq!(
        open.request_pass(),
        Ok(Some(Objection::UnseenErrors(vec!["Late".into()])))
    );
    open.note_steps_seen();
    assert_eq!(open.request_pass(), Ok(None));
}

#[test]
fn undoing_an_action_repeats_the_others_in_a_fresh_child() {
    let mut open = after([typed("a"), shows("A", "a"), typed("b")]);
    open.undo().unwrap();
    let log = open.driver.close();
    assert_eq!(log.steps.len(), 2);
    assert_eq!(
        log.last_screen().snapshot.windows[0].lines,
        ["a"].map(Into::into)
    );
}

#[test]
fn mending_owes_the_check_that_failed_even_after_starting_over() {
    let steps = [typed("x y"), shows("has x", "x"), shows("has y", "y")];
    let (_, old) = after(steps).finish(true);
    let broken = env(
        "",
        FakeLauncher::with_package(|text| text.replace('y', "z")),
    );
    let mut open = resume(&broken, &old, Some(&old), None).unwrap().open;
    let owed = Some(Objection::ProofOwed("\"has y\"".into()));
    assert_eq!(open.objection_to_pass(), owed);
    open.start_over().unwrap();
    open.driver.perform(&shows("other", "work")).unwrap();
    assert_eq!(open.objection_to_pass(), owed);
    open.driver.perform(&shows("has y", "work")).unwrap();
    assert_eq!(open.request_pass(), Ok(None));
}

#[test]
fn a_check_that_fails_on_another_emacs_must_be_replaced_before_a_pass() {
    let project = FakeProject::new("description: Type.");
    project.set(
        "other-emacsen",
        json!([{"program": {"emacs": "newer"}, "version": "31.1"}]),
    );
    let launcher = FakeLauncher {
        set_up: |recipe, _| (format!("Hi {}.", recipe.program.emacs), None),
        ..FakeLauncher::default()
    };
    let mut open = open_after(&env_in(&project, launcher), [shows("greets", "Hi .")]);
    let objection = open.request_pass().unwrap().unwrap().to_string();
    assert!(
        objection.contains("Emacs 31.1") && objection.contains("Hi newer."),
        "{objection}"
    );
    assert!(matches!(
        open.objection_to_pass(),
        Some(Objection::ChecksFail(_))
    ));
    open.driver.perform(&shows("greets", "Hi")).unwrap();
    assert_eq!(open.request_pass(), Ok(None));
    assert_eq!(open.finish(true).1.step_count(), 1);
}

#[test]
fn a_test_stops_at_the_step_with_which_its_script_gets_too_large() {
    let mut open = open_after(&env("", FakeLauncher::default()), []);
    let long = crate::step::Action::Paste {
        text: "a".repeat(20_000),
    };
    let stop = (0..60)
        .find_map(|_| open.perform(&Default::default(), &long).err())
        .unwrap();
    assert!(
        stop.to_string().contains("passes 1 MiB at step 53"),
        "{stop}"
    );
}
