use super::recorded;
use crate::recording::heading::{Heading, plain_prose};
use crate::recording::steps::{RecordedScreens, RecordingOrigin, ScriptStep, StepTranscripts};
use crate::recording::wait::ScriptWait;
use crate::recording::{Recording, script};
use crate::step::tests::{action, shows, typed};
use crate::step::{Action, Status};
use proptest::prelude::*;
use screen::Transcript;
use screen::samples::seeded;
use serde_json::json;
use std::path::Path;

const CLEAN: &str = "format: 3
description: Pick a fruit.
steps:
  - run-command: pick
  - check: the fruits are listed
    rows:
      - \"fig\"
      - \"  7\"
  - resize:
    width: 50
    height: 20
  - restart-emacs:
  - type-text: \"~\"
verdict: passed
";

/// The script with `bytes`, or its first mistake as `line:column: message`.
fn read(bytes: impl AsRef<[u8]>) -> Result<Recording, String> {
    let (mut recording, places) =
        script::read(Path::new("a.yaml"), bytes.as_ref()).map_err(|problems| {
            let (position, message) = (problems[0].position, &problems[0].message);
            format!("{}:{}: {message}", position.line, position.column)
        })?;
    recording.origin = Some(RecordingOrigin {
        script_path: Default::default(),
        file: "a.yaml".into(),
        name: "a.yaml".into(),
        bytes: bytes.as_ref().into(),
        script: Some(places),
    });
    Ok(recording)
}

#[test]
fn a_script_reads_alike_however_it_was_saved() {
    let clean = read(CLEAN).unwrap();
    assert_eq!(clean.script_text(), CLEAN);
    let marked = format!("\u{feff}{CLEAN}");
    let utf_16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    let reindented = CLEAN.replace("\n  ", "\n").replace("\n    -", "\n  -");
    for variant in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.trim_end().into(),
        format!(
            "# Top\n---\n{}",
            CLEAN.replace(": pick", ": pick  # Was pluck.\n  # Next")
        )
        .into(),
        CLEAN
            .replace("restart-emacs:", "restart-emacs")
            .replace("\"~\"", "~")
            .into(),
        CLEAN
            .replace("run-command: pick", "{Run_Command: 'pick'}")
            .into(),
        reindented.into(),
        utf_16,
    ] {
        let variant: Vec<u8> = variant;
        let script = read(&variant).unwrap();
        assert!(
            script.has_script_of(&clean),
            "{}",
            String::from_utf8_lossy(&variant)
        );
        assert_eq!(clean.script_bytes(Some(&script)), variant);
    }
}

#[test]
fn a_mistake_has_its_line_its_column_and_a_remedy() {
    for (old, new, expected) in [
        (
            "run-command",
            "run-comand",
            "4:5: unknown tool \"run-comand\"; did you mean \"run-command\"?",
        ),
        (
            "rows:",
            "rws:",
            "6:5: unknown key \"rws\"; did you mean \"rows\"?",
        ),
        (
            "50",
            "wide",
            "10:12: `width` needs a whole number, not \"wide\"",
        ),
        ("    height: 20\n", "", "9:5: missing field `height`."),
        (
            "resize:",
            "resize: 50",
            "9:13: `resize` has no value; its arguments follow it",
        ),
        (": pick\n", ": pick #5\n", "4:22: YAML drops \"#5\""),
        (
            ": pick\n",
            ": pick\n    result: fails\n",
            "5:13: unknown result \"fails\"",
        ),
        (
            "listed\n",
            "listed\n    result: fails\n",
            "15:10: a check has `result: fails`",
        ),
        (
            "format: 3",
            "format: 4\nnews: 1",
            "1:9: it has format 4, which needs a newer llm-test",
        ),
        (
            "verdict: passed\n",
            "",
            "1:1: the last key must be `verdict`",
        ),
        (
            "steps:\n",
            "<<<<<<< HEAD\nsteps:\n=======\n",
            "merge-conflict",
        ),
    ] {
        let problem = read(CLEAN.replacen(old, new, 1)).unwrap_err();
        assert!(problem.contains(expected), "{problem}");
    }
    let no_check = read("format: 3\nsteps:\n  - send-keys: a\nverdict: passed").unwrap_err();
    assert!(
        no_check.starts_with("2:1: a script needs a `check`"),
        "{no_check}"
    );
}

#[test]
fn no_prefix_is_accepted_but_the_last_newline_may_go() {
    let text = CLEAN.trim_end();
    assert!(
        text.char_indices()
            .all(|(end, _)| read(&text[..end]).is_err())
    );
}

#[test]
fn a_failure_that_marks_no_check_is_that_of_the_last() {
    let script = read(CLEAN.replace("passed", "failed")).unwrap();
    assert_eq!(script.steps[1].status, Status::Fails);
}

#[test]
fn a_step_past_the_limits_of_a_call_is_refused_at_its_place() {
    let with = |step: &str| {
        read(format!(
            "format: 3\nsteps:\n  - {{check: a, shows: a}}\n  - {step}\nverdict: passed\n"
        ))
    };
    for (step, limit) in [
        (&*format!("type-text: {}", "a".repeat(20_001)), "20000"),
        (
            &format!("{{check: b, rows: [{}]}}", "a".repeat(20_001)),
            "20000",
        ),
        ("send-keys: 999999999*a", "20000"),
        ("sleep: 61", "60"),
        ("{check: b, faster_than: 61}", "60"),
        ("{check: b, shows: b, timeout: 66}", "60"),
    ] {
        let refusal = with(step).unwrap_err();
        assert!(
            refusal.starts_with("4:5: ") && refusal.contains(limit),
            "{refusal}"
        );
    }
    // Recording adds the wait before a check to the timeout that the model gave.
    with("{check: b, shows: b, timeout: 65}").unwrap();
}

#[test]
fn a_changed_script_keeps_the_comments_and_the_layout_of_what_stays() {
    let old = read(
        "# Mine.\nformat: 3\ndescription: Old.\nsteps:\n- type-text: 'a'  # Why.\n\n# The proof.\n\
         - {check: one, shows: a}\n- send-keys: RET\n# The end.\nverdict: passed\n",
    )
    .unwrap();
    let mut new = old.with_checks_at(1, &[ScriptStep::of(shows("two", "b"))]);
    new.heading.description = Some("New.".into());
    new.steps.push(ScriptStep::of(typed("c")));
    assert_eq!(
        String::from_utf8(new.script_bytes(Some(&old))).unwrap(),
        "# Mine.\nformat: 3\ndescription: New.\nsteps:\n- type-text: 'a'  # Why.\n\n# The proof.\n\
         - check: two\n  shows: b\n  timeout: 0\n- send-keys: RET\n- type-text: c\n# The end.\n\
         verdict: passed\n"
    );
    assert_eq!(
        [0, 1, 2, 4].map(|number| old.line_of(number).unwrap()),
        [4, 5, 8, 11]
    );
}

#[test]
fn a_comment_stays_wherever_it_stood_in_what_is_rewritten() {
    let rewritten = |text: &str| {
        let old = read(text).unwrap();
        let mut new = old.with_checks_at(0, &[ScriptStep::of(shows("two", "b"))]);
        new.heading.description = Some("New.".into());
        String::from_utf8(new.script_bytes(Some(&old))).unwrap()
    };
    let (heading, step) = (
        "format: 3\ndescription: New.\nsteps:\n",
        "  - check: two\n    shows: b\n    timeout: 0\n",
    );
    assert_eq!(
        rewritten(
            "format: 3  # One.\ndescription: Old.\nsteps:\n  - check: one  # Two, #2.\n    \
             # Three.\n    rows: ['a # b', c#d]  # Four.\n    shows: |\n      # e\n\
             verdict: passed\n"
        ),
        format!("# One.\n{heading}  # Two, #2.\n  # Three.\n  # Four.\n{step}verdict: passed\n")
    );
    assert_eq!(
        rewritten("format: 3\nsteps: [{check: one, shows: a}]  # One.\nverdict: passed\n"),
        format!("# One.\n{heading}{step}verdict: passed\n")
    );
}

#[test]
fn screens_fit_only_the_steps_that_they_were_made_for() {
    let recording = recorded(true, [typed("a"), shows("a", "a")]);
    let fits = |mut script: Recording, screens: &str| {
        script.screens = None;
        script.add_screens(screens);
        script.has_screens()
    };
    let screens = recording.screens_text().unwrap();
    assert!(fits(
        recording.clone(),
        &format!("\u{feff}{}", screens.replace('\n', "\r\n"))
    ));
    assert!(!fits(
        recording.with_checks_at(1, &[ScriptStep::of(shows("a", "b"))]),
        &screens
    ));
    assert!(!fits(recording, screens.trim_end_matches("end\n")));
}

/// Texts with all that YAML takes for syntax, for a line's end, or for a value of another type.
fn texts() -> impl Strategy<Value = String> {
    "[a \"'\\\\#:\n\r\t語\u{1b}\u{85}\u{a0}\u{2028}\u{feff}\u{7f}&*!|>%@`{}\\[\\],?~-]{0,7}x[ :\n]?\
     |x\nverdict: passed|x\n  - send-keys: y|=======|null|~|1e3|0x1f|true|- x|---|<<"
}

fn steps() -> impl Strategy<Value = ScriptStep> {
    let list = || prop::collection::vec(texts(), 0..3);
    let check = |arguments| action("check", arguments).unwrap();
    let actions = prop_oneof![
        texts().prop_map(|text| typed(&text)),
        texts().prop_map(|code| Action::EvalElisp { code }),
        (0.0..60.0).prop_map(|seconds| Action::Sleep { seconds }),
        (0..99)
            .prop_map(|row| action("click", json!({"row": row, "column": 0, "count": 2})).unwrap()),
        texts().prop_map(|text| action("mouse", json!({"action": "move", "text": text})).unwrap()),
        (texts(), texts(), texts()).prop_map(move |(one, two, three)| {
            check(json!({"expectation": one, "in_order": [two, three], "hides": one}))
        }),
        (texts(), any::<bool>()).prop_map(move |(row, pin)| {
            check(json!({"expectation": "rows", "rows": [row, ""], "pin": pin}))
        }),
    ];
    (actions, any::<bool>(), list(), list(), list()).prop_map(
        |(action, is_error, errors, shown, gone)| {
            let mut step = ScriptStep {
                errors,
                wait: ScriptWait { shown, gone },
                ..ScriptStep::of(action)
            };
            if is_error && step.status == Status::Done {
                step.status = Status::Error;
            }
            step
        },
    )
}

fn recordings() -> impl Strategy<Value = Recording> {
    let transcript = || {
        prop::collection::vec("(\\| |mode line: )[ab語#+ -]{0,3}[ab]|\\|", 0..5)
            .prop_map(|lines| Transcript(lines.iter().map(|line| line.parse().unwrap()).collect()))
    };
    let screens = (prop::option::of(transcript()), transcript())
        .prop_map(|(awaited, after)| StepTranscripts { awaited, after });
    let taken = prop::collection::vec((steps(), screens), 0..4);
    (transcript(), taken, any::<bool>(), texts()).prop_map(|(start, taken, passed, prose)| {
        let (mut steps, mut screens): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
        let status = if passed { Status::Holds } else { Status::Fails };
        steps.push(ScriptStep {
            status,
            ..ScriptStep::of(shows("last", "x"))
        });
        screens.push(StepTranscripts::default());
        let words = Some(plain_prose(&prose));
        Recording {
            heading: Heading {
                setup: words.clone(),
                description: words,
                ..Heading::default()
            },
            start_errors: vec![prose],
            screens: Some(RecordedScreens {
                last_look: passed.then(|| start.clone()),
                start,
                steps: screens,
            }),
            origin: None,
            steps,
            passed,
        }
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_steps_and_screens_survive_writing_and_reading(recording in recordings()) {
        let mut read = read(recording.script_text()).map_err(TestCaseError::fail)?;
        read.add_screens(&recording.screens_text().unwrap());
        read.origin = None;
        prop_assert_eq!(read, recording);
    }

    #[test]
    fn damage_is_refused_or_leaves_a_sound_script(
        recording in recordings(),
        edits in prop::collection::vec(any::<(usize, u8)>(), 1..6),
    ) {
        let mut bytes = recording.script_text().into_bytes();
        let length = bytes.len();
        edits.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        if let Ok(damaged) = read(&bytes) {
            prop_assert!(damaged.rests_on_a_check());
            let rewritten = recording.script_bytes(Some(&damaged));
            prop_assert!(read(rewritten).unwrap().has_script_of(&recording));
        }
    }
}
