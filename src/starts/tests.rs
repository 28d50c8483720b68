use super::scenes::scenes_of_tests;
use super::supply::Choices;
use super::usage::TestText;
use super::{Inventory, MadeUpSetUp, MarkedText, OptionalPart};
use fastrand::Rng;
use serde_json::json;

/// A package with a mode, a key in that mode's map, and commands of each kind.
pub fn inventory() -> Inventory {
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

#[test]
fn positions_stay_by_their_text_when_lines_are_dropped() {
    let whole = MarkedText {
        text: "één\ntwo\nthree".into(),
        point: 5,
        mark: Some(13),
        narrowing: Some((1, 9)),
    };
    let positions = |kept: &[usize]| {
        let MarkedText {
            text,
            point,
            mark,
            narrowing,
        } = whole.with_lines(kept);
        (text, point, mark.unwrap(), narrowing.unwrap())
    };
    assert_eq!(whole.line_of_point(), 1);
    assert_eq!(positions(&[1, 2]), ("two\nthree".into(), 1, 9, (0, 5)));
    assert_eq!(positions(&[0]), ("één\n".into(), 4, 4, (1, 4)));
}

#[test]
fn settings_come_before_the_file_and_minor_modes_after_its_major_mode() {
    let set_up = MadeUpSetUp {
        loading: vec!["(require 'pk)".into()],
        optional: vec![
            OptionalPart::Mode("(pk-mode 1)".into()),
            OptionalPart::Setting("(setq pk-size 2)".into()),
        ],
        file_name: "a \"b\".txt".into(),
        contents: MarkedText {
            text: "fig".into(),
            point: 2,
            ..MarkedText::default()
        },
        entry: Some("(c-mode)".into()),
    };
    assert_eq!(
        set_up.describe(),
        r#"(require 'pk) (setq pk-size 2) (find-file "~/a \"b\".txt") (c-mode) (pk-mode 1) "#
            .to_owned()
            + r#"(goto-char 3), where the file holds "fig""#
    );
}

#[test]
fn a_bar_marks_point_only_in_a_suite_that_uses_it_so() {
    let first_scene = |texts: &[&str]| {
        let text = |text: &&str| TestText {
            text: (*text).to_owned(),
            ..TestText::default()
        };
        let scene = scenes_of_tests(&Vec::from_iter(texts.iter().map(text)), None).remove(0);
        (scene.text, scene.point)
    };
    assert_eq!(
        first_scene(&["(é |b)", "|c", "d"]),
        ("(é b)".into(), Some(3))
    );
    assert_eq!(
        first_scene(&["a | b", "c", "d", "e", "f"]),
        ("a | b".into(), None)
    );
}

#[test]
fn likely_choices_come_first_and_then_those_that_gain_and_never_one_that_keeps_failing() {
    let mut choices =
        Choices::from_iter([("weak", 0.5), ("dull", 2.0), ("rich", 2.0), ("bad", 2.0)]);
    let mut dice = Rng::with_seed(1);
    let mut draws = Vec::new();
    for _ in 0..100 {
        let index = choices.draw(&mut dice).unwrap();
        choices.note(index, [Some(0), Some(0), Some(2), None][index]);
        draws.push(index);
    }
    let count = |index| draws.iter().filter(|own| **own == index).count();
    assert_eq!(draws[..3], [1, 2, 3]);
    assert!(count(2) > 3 * count(1) && count(3) <= 3, "{draws:?}");
}
