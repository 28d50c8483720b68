use super::case::switches;
use super::experience::Experience;
use super::moves::{Move, Mover};
use super::notation::notation;
use super::repertoire::Repertoire;
use super::shrink::shrink;
use super::situation::{InputWanted, Offers, Situation};
use crate::starts::tests::inventory;
use crate::starts::{MarkedText, Place, StartHints, Usage};
use crate::step::Action;
use crate::step::tests::{command, typed};
use fastrand::Rng;
use proptest::prelude::*;
use screen::samples::seeded;
use std::convert::Infallible;

fn offers(is_in_mode: bool) -> Offers {
    let names = "pk pk--draw pk-browse-home pk-drop pk-mode pk-sort pk-wipe";
    Offers {
        keys: Vec::from_iter(is_in_mode.then(|| ("d".into(), "pk-drop".into()))),
        commands: names.split(' ').map(String::from).collect(),
        major_modes: vec!["text-mode".into()],
        is_in_mode,
    }
}

fn moves(seed: u64, situation: &Situation, usage: &Usage) -> Vec<Move> {
    let repertoire = Repertoire::new(&inventory(), usage, Some("wipe|kill-")).unwrap();
    let (offers, hints) = (
        offers(situation.reader == InputWanted::Command),
        StartHints::default(),
    );
    let mut mover = Mover::new(
        Rng::with_seed(seed),
        &repertoire,
        Experience::default(),
        &hints,
        &offers,
    );
    (0..600).map(|_| mover.choose(situation, &offers)).collect()
}

fn typed_in(situation: &Situation, usage: &Usage) -> Vec<String> {
    let moves = moves(1, situation, usage).into_iter();
    moves.map(|chosen| notation(&chosen.actions)).collect()
}

#[test]
fn a_command_is_run_by_name_only_where_a_user_would() {
    let by_name = |is_in_mode, language: &str| {
        let usage = Usage {
            languages: vec![("pk-sort".into(), language.into())],
            ..Usage::default()
        };
        let repertoire = Repertoire::new(&inventory(), &usage, Some("wipe")).unwrap();
        let usable = repertoire.usable(&offers(is_in_mode)).into_iter();
        Vec::from_iter(usable.filter(|own| own.keys.is_empty()).map(|own| own.name))
    };
    assert_eq!(by_name(true, "text-mode"), ["pk", "pk-sort"]);
    assert_eq!(by_name(true, "ruby-mode"), ["pk"]);
    assert_eq!(by_name(false, "text-mode"), ["pk"]);
}

#[test]
fn an_episode_opens_with_the_commands_that_have_never_run() {
    let repertoire = Repertoire::new(&inventory(), &Usage::default(), Some("wipe")).unwrap();
    let (offers, hints) = (offers(true), StartHints::default());
    for seed in 0..20 {
        let (dice, experience) = (Rng::with_seed(seed), Experience::default());
        let mut mover = Mover::new(dice, &repertoire, experience, &hints, &offers);
        let mut opening = Vec::new();
        for _ in 0..3 {
            let command = mover.choose(&Situation::default(), &offers).command;
            opening.extend(command.inspect(|name| mover.note(name, true, false)));
        }
        opening.sort();
        assert_eq!(opening, ["pk", "pk-drop", "pk-sort"]);
    }
}

#[test]
fn the_same_seed_gives_the_same_moves() {
    let of = |seed| moves(seed, &Situation::default(), &Usage::default());
    assert!(of(1) == of(1) && of(1) != of(2));
}

#[test]
fn only_ordinary_text_is_narrowed_or_edited_and_never_by_an_avoided_command() {
    let has = |is_text: bool, keys: &str| {
        let situation = Situation {
            is_text,
            ..Situation::default()
        };
        let all = typed_in(&situation, &Usage::default());
        all.iter().any(|typed| typed.contains(keys))
    };
    assert!(has(true, "C-x n n") && has(true, "DEL") && has(false, "C-u d"));
    assert!(!has(false, "C-x n n") && !has(false, "DEL") && !has(true, "C-k") && !has(true, "C-w"));
}

#[test]
fn a_prompt_gets_answers_edits_and_resizes_and_a_file_is_in_the_home() {
    let usage = Usage {
        places: [Place::Prompt].into(),
        ..Usage::default()
    };
    let answers = |reader| {
        let situation = Situation {
            reader,
            candidates: vec!["green tea".to_owned()],
            ..Situation::default()
        };
        typed_in(&situation, &usage)
    };
    let resize = "(resize the frame to 20x8)";
    for wanted in ["green SPC tea RET", "RET", "zq RET", "C-g", "DEL", resize] {
        assert!(
            answers(InputWanted::Text).contains(&wanted.to_owned()),
            "{wanted}"
        );
    }
    let stays_home = |answer: &String| {
        ["C-g", "a", "s", "TAB"].contains(&answer.as_str()) || answer.starts_with(['~', '('])
    };
    assert!(answers(InputWanted::File).iter().all(stays_home));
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

#[test]
fn a_shortcut_keeps_the_moves_that_have_changed_no_text() {
    let shortcuts = [("", 0), ("a", 1), ("a", 3), ("ab", 4), ("ab", 5)].map(|(text, index)| {
        let contents = MarkedText {
            text: text.into(),
            ..MarkedText::default()
        };
        (contents.into(), index)
    });
    let steps = ["a", "C-u", "toggle", "b"];
    assert_eq!(switches(&steps, &shortcuts), ["C-u", "toggle"]);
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
