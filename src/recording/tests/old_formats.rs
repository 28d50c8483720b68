use crate::recording::lines::DamageCause;
use crate::recording::old_formats::read;
use crate::recording::old_names::identities;
use crate::spec::tests::one_test;
use proptest::prelude::*;
use screen::samples::seeded;

const SAMPLE: &str = include_str!(
    "../../../test/formats/recording-2/recordings/the-word-calm-is-bold-291384758b7f190d-40x12.txt"
);

#[test]
fn an_old_file_name_belongs_to_the_prose_and_the_set_up_and_not_to_the_tests_name() {
    let identity = |keys: &str| {
        identities(&one_test(&format!("description: Look.\n{keys}")))
            .next()
            .unwrap()
    };
    assert_eq!(identity(""), "look-68f124385dded1b6");
    assert_eq!(
        identity(""),
        identity("name: other\ntags: [a]\ntimeout: 9\nmask: x\nstrict-screens: true")
    );
    for keys in [
        "requires: [a]",
        "autoloads: [a]",
        "env: {A: b}",
        "now: 2031-03-04",
        "files: {a/: }",
        "files: {a: b}",
        "init: (a)",
        "allow-eval: false",
        "expected-failure: true",
    ] {
        assert_ne!(identity(""), identity(keys));
    }
}

#[test]
fn a_damaged_recording_is_refused_with_its_line() {
    let refused = |old: &str, new: &str| {
        let damage = read(&SAMPLE.replacen(old, new, 1)).unwrap_err();
        (damage.line, damage.cause)
    };
    assert_eq!(
        refused("format: 2", "format: 4"),
        (1, DamageCause::NewerFormat(4))
    );
    assert_eq!(
        refused("start\n", "<<<<<<< HEAD\n"),
        (10, DamageCause::Conflict)
    );
    assert_eq!(
        refused("step 1", "step 3").1.to_string(),
        "step 1 should be here"
    );
    assert_eq!(
        refused("result: fails", "result: holds").1,
        DamageCause::UnsupportedVerdict
    );
    for changed in ["styled: 7", "styled: \"calm\"\n  speed: 2"] {
        assert!(matches!(
            refused("styled: \"calm\"", changed).1,
            DamageCause::Action(_)
        ));
    }
    assert_eq!(
        read(&format!("\u{feff}{}\r\n", SAMPLE.replace('\n', "\r\n"))),
        read(SAMPLE)
    );
}

#[test]
fn no_prefix_is_accepted_but_the_last_newline_may_go() {
    let text = SAMPLE.trim_end();
    assert!(
        read(text).is_ok()
            && text
                .char_indices()
                .all(|(end, _)| read(&text[..end]).is_err())
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn damage_is_refused_or_leaves_a_sound_recording(
        edits in prop::collection::vec(any::<(usize, u8)>(), 1..6),
    ) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at % SAMPLE.len()] = byte);
        if let Ok(damaged) = read(&String::from_utf8_lossy(&bytes)) {
            prop_assert!(damaged.rests_on_a_check());
        }
    }
}
