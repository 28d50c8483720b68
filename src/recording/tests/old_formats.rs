use crate::recording::Recording;
use crate::recording::lines::DamageCause;
use crate::recording::old_formats::{self, Damage};
use proptest::prelude::*;
use screen::samples::seeded;
use std::path::Path;

const SAMPLE: &str = include_str!(
    "../../../test/formats/recording-2/recordings/the-word-calm-is-bold-291384758b7f190d-40x12.txt"
);

fn read(text: &str) -> Result<Recording, Damage> {
    old_formats::read(Path::new(""), text).map(|(recording, _)| recording)
}

#[test]
fn a_screen_that_was_waited_for_becomes_a_wait_and_the_tests_name_a_path() {
    let text = SAMPLE.replacen("step 1", "wait for\n     2 + | READY\nstep 1", 1);
    let (recording, path) = old_formats::read(Path::new("recordings/old.txt"), &text).unwrap();
    assert!(recording.script_text().contains("    wait_for: READY\n"));
    assert_eq!(path, Path::new("recordings/sample/2.yaml"));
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
