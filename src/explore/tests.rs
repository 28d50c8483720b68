use super::coverage::{CommandCall, PackageUses};
use super::mishap::Mishap;
use super::moves::{Move, Mover, Repertoire, notation};
use super::shrink::shrink;
use super::situation::{InputWanted, Offers, Situation};
use crate::spec::{SetUpData, load_text};
use crate::starts::Inventory;
use crate::step::tests::{command, typed};
use crate::step::{Action, BacktraceFrame, LispError, Origin};
use fastrand::Rng;
use proptest::prelude::*;
use regex::Regex;
use screen::samples::seeded;
use serde_json::{Map, json};
use std::convert::Infallible;
use std::path::Path;

/// A package with a mode, a key in that mode's map, and commands of each kind.
fn inventory() -> Inventory {
    let command = |name: &str| json!({"name": name, "file": "pk.el"});
    let map = command("pk-map");
    let key = |keys: &str| json!({"keys": keys, "command": "pk-drop", "map": map});
    let mode = json!({"name": "pk-mode", "file": "pk.el", "mode": "major"});
    let names = ["pk", "pk-drop", "pk-sort", "pk-wipe", "pk-browse-home"];
    let commands = Vec::from_iter(names.map(command).into_iter().chain([mode]));
    let keys = [key("d"), key("x d")];
    let data = json!({"commands": commands, "keys": keys, "options": [command("pk-title")]});
    let mut inventory: Inventory = serde_json::from_value(data).unwrap();
    inventory.entry_points.insert("pk".into());
    inventory
}

fn offers(is_in_mode: bool) -> Offers {
    let names = [
        "pk",
        "pk--draw",
        "pk-browse-home",
        "pk-drop",
        "pk-mode",
        "pk-sort",
        "pk-wipe",
    ];
    Offers {
        keys: Vec::from_iter(is_in_mode.then(|| ("d".into(), "pk-drop".into()))),
        commands: names.map(String::from).into(),
        is_in_mode,
    }
}

fn moves(seed: u64, situation: &Situation) -> Vec<Move> {
    let repertoire = Repertoire::new(&inventory(), Regex::new("wipe|kill-").ok());
    let usable = repertoire.usable(offers(situation.reader == InputWanted::Command));
    let mut mover = Mover {
        dice: Rng::with_seed(seed),
        repertoire: &repertoire,
        home_buffer: None,
    };
    (0..600).map(|_| mover.choose(situation, &usable)).collect()
}

fn typed_in(situation: &Situation) -> Vec<String> {
    moves(1, situation)
        .iter()
        .map(|chosen| notation(&chosen.actions))
        .collect()
}

#[test]
fn a_command_is_run_by_name_only_where_a_user_would() {
    let repertoire = Repertoire::new(&inventory(), Regex::new("wipe").ok());
    assert_eq!(repertoire.usable(offers(true)).commands, ["pk", "pk-sort"]);
    assert_eq!(repertoire.usable(offers(false)).commands, ["pk"]);
}

#[test]
fn the_same_seed_gives_the_same_moves() {
    let situation = Situation::default();
    assert!(
        moves(1, &situation) == moves(1, &situation)
            && moves(1, &situation) != moves(2, &situation)
    );
}

#[test]
fn only_ordinary_text_is_narrowed_or_edited_and_never_by_an_avoided_command() {
    let has = |is_text: bool, keys: &str| {
        typed_in(&Situation {
            is_text,
            ..Situation::default()
        })
        .iter()
        .any(|typed| typed.contains(keys))
    };
    assert!(has(true, "C-x n n") && has(true, "DEL") && has(false, "C-u d"));
    assert!(!has(false, "C-x n n") && !has(false, "DEL") && !has(true, "C-k") && !has(true, "C-w"));
}

#[test]
fn a_prompt_gets_candidates_its_default_junk_and_a_quit_and_a_file_is_in_the_home() {
    let candidates = vec!["green tea".to_owned()];
    let answers = typed_in(&Situation {
        reader: InputWanted::Text,
        candidates,
        ..Situation::default()
    });
    for wanted in ["green SPC tea RET", "RET", "zq RET", "C-g"] {
        assert!(answers.iter().any(|answer| answer == wanted), "{wanted}");
    }
    let files = typed_in(&Situation {
        reader: InputWanted::File,
        ..Situation::default()
    });
    assert!(
        files
            .iter()
            .all(|answer| answer == "C-g" || answer.starts_with("~/"))
    );
}

#[test]
fn actions_are_spelled_as_a_person_types_them() {
    let actions = [
        command("pk"),
        typed("a b\n"),
        Action::Resize {
            width: 20,
            height: 8,
        },
    ];
    assert_eq!(
        notation(&actions),
        "M-x pk RET a SPC b RET (resize the frame to 20x8)"
    );
}

/// The culprit of an error with the `conditions`, in the `calls`, if that is a finding.
fn culprit(conditions: &str, calls: &str, origin: Origin) -> Option<String> {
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
    Mishap::of_error(&error).map(|mishap| mishap.cause.culprit)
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
            culprit(conditions, calls, origin),
            expected,
            "{conditions} in {calls}"
        );
    }
}

/// Whether `items` has all of `needed`, in that order.
fn has_in_order(items: &[u8], needed: &[u8]) -> bool {
    let mut rest = items.iter();
    needed.iter().all(|wanted| rest.any(|item| item == wanted))
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn shrinking_leaves_exactly_what_the_bug_needs(
        items in prop::collection::vec((0..6_u8, prop::bool::weighted(0.1)), 1..50),
    ) {
        let needed = items.iter().filter_map(|(item, is_needed)| is_needed.then_some(*item));
        let needed = Vec::from_iter(needed);
        let all = items.into_iter().map(|(item, _)| item).collect();
        let shows_bug = |items: &[u8]| Ok::<_, Infallible>(has_in_order(items, &needed));
        let shrunk = shrink(all, 1000, shows_bug).unwrap();
        prop_assert_eq!((shrunk.items, shrunk.has_met_bound), (needed, false));
    }
}

#[test]
fn shrinking_stops_at_its_bound_and_says_so() {
    let (mut tries, needed) = (0, Vec::from_iter((0..40).step_by(2)));
    let shows_bug = |items: &[u8]| {
        tries += 1;
        Ok::<_, Infallible>(has_in_order(items, &needed))
    };
    let shrunk = shrink((0..40).collect(), 12, shows_bug).unwrap();
    assert!(shrunk.has_met_bound && tries == 12 && has_in_order(&shrunk.items, &needed));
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
    let line = inventory().reach(&["pk".to_owned()].into()).unwrap();
    assert!(
        line.starts_with("llm-test: 1 of 5 commands were run; not pk-"),
        "{line}"
    );
}
