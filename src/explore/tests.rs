use super::coverage::{CommandCall, PackageUses};
use super::mishap::Mishap;
use crate::spec::{SetUpData, load_text};
use crate::starts::tests::inventory;
use crate::step::{BacktraceFrame, LispError, Origin};
use serde_json::{Map, json};
use std::path::Path;

/// The mishap of an error with the `conditions`, in the `calls`, if that is a finding.
fn mishap(conditions: &str, calls: &str, origin: Origin) -> Option<Mishap> {
    let frame = |function: &str| BacktraceFrame {
        function: function.into(),
        file: function.contains('/').then(|| "some.el".into()),
        in_package: function.starts_with("pk/"),
        ..BacktraceFrame::default()
    };
    let error = LispError {
        loading: None,
        message: "Bad".into(),
        conditions: conditions.split(' ').map(String::from).collect(),
        backtrace: calls.split(' ').map(frame).collect(),
        origin,
    };
    Mishap::of_error(&error)
}

#[test]
fn an_endless_recursion_is_placed_in_its_cycle() {
    for (calls, culprit) in [
        ("pk/leaf pk/leaf pk/again pk/again pk/again", "pk/again"),
        ("pk/leaf pk/ping pk/pong pk/ping pk/pong", "pk/ping"),
        ("pk/leaf pk/outer", "pk/leaf"),
    ] {
        let conditions = "excessive-lisp-nesting recursion-error error";
        let found = mishap(conditions, calls, Origin::Command).unwrap();
        assert_eq!(found.culprit().name, culprit);
    }
}

#[test]
fn an_error_is_a_finding_only_if_the_package_is_to_blame() {
    use Origin::{Background, Command};
    for (conditions, calls, origin, is_finding) in [
        (
            "wrong-type-argument error",
            "car other/helper pk/inner pk/outer",
            Command,
            true,
        ),
        (
            "cl-assertion-failed error",
            "signal pk/inner",
            Command,
            true,
        ),
        (
            "overflow-error range-error arith-error",
            "pk/inner",
            Command,
            true,
        ),
        ("error", "re-search-forward pk/inner", Command, true),
        ("error", "error other/helper pk/inner", Background, true),
        (
            "end-of-buffer error",
            "forward-char pk/inner",
            Background,
            true,
        ),
        (
            "wrong-type-argument error",
            "car other/helper",
            Command,
            false,
        ),
        (
            "wrong-type-argument error",
            "other/command call-interactively pk/inner",
            Command,
            false,
        ),
        ("void-variable error", "eval pk/inner", Command, false),
        ("error", "error pk/inner", Command, false),
        ("error", "error pk/inner", Background, false),
        ("error", "read-char pk/inner", Command, false),
        (
            "end-of-buffer error",
            "forward-char pk/inner",
            Command,
            false,
        ),
        (
            "user-error error",
            "user-error other/helper pk/inner",
            Background,
            false,
        ),
    ] {
        let expected = is_finding.then(|| "pk/inner".to_owned());
        assert_eq!(
            mishap(conditions, calls, origin).map(|mishap| mishap.cause.culprit),
            expected,
            "{conditions} in {calls}"
        );
    }
}

#[test]
fn a_found_test_has_the_set_up_of_its_start_and_none_of_the_rest() {
    let spec = r#"group: x
tests: [One.]
---
x-base: &base {width: 50, init: (base)}
group: a
Requires: pk
tags: slow
tests:
  - First.
  - <<: *base
    description: Own.
    skip: true
    init: "(a \"b: #\")\n(c)"
    files: {007: '1.10', d/: }
"#;
    let path = Path::new("/project/specs/found.yaml");
    let start = load_text(path, spec).unwrap();
    let own = Map::from_iter([("description".to_owned(), json!("Found."))]);
    let found = load_text(path, &SetUpData::of(&start).spec_text("found", own)).unwrap();
    assert!(
        found.init() == start.init()
            && found.files() == start.files()
            && found.requires() == ["pk"]
    );
    assert_eq!(
        found
            .size(screen::Size {
                width: 1,
                height: 1
            })
            .width,
        50
    );
    assert!(found.skip().is_none() && found.tags().is_empty());
}

#[test]
fn coverage_counts_a_key_only_if_it_was_pressed_for_its_command() {
    let call = |keys: &str, command: &str| CommandCall {
        keys: keys.into(),
        command: command.into(),
    };
    let uses = PackageUses {
        calls: [
            call("C-c d", "pk-drop"),
            call("x d", "other"),
            call("", "pk-sort"),
            call("", "pk"),
        ]
        .into(),
        ..PackageUses::default()
    };
    let (lines, counts) = uses.gaps(&inventory(), Path::new(""));
    assert_eq!(
        counts,
        "coverage: 3 of 6 commands, 1 of 2 keys, 0 of 1 options"
    );
    assert_eq!(
        lines[3..],
        [
            "pk.el:1: untested key x d in pk-map",
            "pk.el:1: untested option pk-title"
        ]
    );
}

#[test]
fn a_run_names_the_commands_that_it_has_not_reached() {
    let line = inventory().reach(|name| name == "pk").unwrap();
    assert!(
        line.starts_with("llm-test: 1 of 5 commands were run; not pk-"),
        "{line}"
    );
}

#[test]
fn twins_and_a_caller_with_its_callee_are_alike_if_their_error_is() {
    let of = |(symbol, calls)| mishap(symbol, calls, Origin::Command).unwrap();
    let (wrong, void) = ("wrong-type-argument", "void-variable");
    for (one, other, are_alike) in [
        ((wrong, "pk/kill"), (void, "pk/kill"), true),
        (
            (wrong, "pk/forward-word"),
            (wrong, "pk/backward-word"),
            true,
        ),
        ((wrong, "pk/kill"), (wrong, "pk/backward-kill"), true),
        ((wrong, "pk/find pk/kill"), (wrong, "pk/kill"), true),
        (
            (wrong, "pk/forward-word"),
            (void, "pk/backward-word"),
            false,
        ),
        (
            (wrong, "pk/forward-word"),
            (wrong, "pk/forward-line"),
            false,
        ),
        ((wrong, "pk/find pk/kill"), (wrong, "pk/cut pk/kill"), false),
    ] {
        assert_eq!(of(one).is_like(&of(other)), are_alike, "{one:?} {other:?}");
        assert_eq!(of(other).is_like(&of(one)), are_alike, "{other:?} {one:?}");
    }
}
