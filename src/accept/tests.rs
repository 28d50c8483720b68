use super::versions::divide;
use super::*;
use crate::child::fake::FakeLauncher;
use crate::run::RunOptions;
use crate::step::tests::{action, command, shows, typed};
use crate::step::{Action, Version, VersionRange};
use crate::task::fake::FakeProject;
use crate::test_env::tests::{env_in, record};
use serde_json::{Value, json};
use std::sync::Arc;

fn check(mut evidence: Value) -> Action {
    (evidence["expectation"], evidence["timeout"]) = (json!("it is there"), json!(0));
    action("check", evidence).unwrap()
}

fn recorded(keys: &str, actions: impl IntoIterator<Item = Action>) -> Arc<FakeProject> {
    let project = FakeProject::new(&format!("name: go\n{keys}"));
    project.set("program", json!({"emacs": "30.2"}));
    record(&env_in(&project, FakeLauncher::default()), actions);
    project
}

/// What a pass over `project` with `package` tells, its status, and the script afterwards.
fn pass(
    project: &Arc<FakeProject>,
    package: fn(&str) -> String,
    keys: &str,
) -> (String, u8, String) {
    let (context, mut answers) = (
        project.context(FakeLauncher::with_package(package)),
        GivenAnswers::new(keys),
    );
    let ending = run(
        &context,
        &RunOptions::default(),
        &project.tests(),
        &mut answers,
    );
    let script = project.spec_folder().join("recordings/a/go.yaml");
    (
        answers.told.join("\n") + &ending.text,
        ending.status,
        std::fs::read_to_string(script).unwrap(),
    )
}

fn reworded(text: &str) -> String {
    text.replace("Total", "Sum")
}

fn counting() -> [Action; 5] {
    [
        typed("at 9 Total: 1\n"),
        check(json!({"rows": ["⟨*⟩ Total: 1"], "pin": true})),
        typed("Its Total: 2 now"),
        shows("shows Total: 2", "Total: 2"),
        check(json!({"hides": "Total: 3"})),
    ]
}

#[test]
fn one_pass_follows_every_check_and_says_what_else_has_the_old_text() {
    let project = recorded("description: The Total grows.", counting());
    let (told, status, script) = pass(&project, reworded, "aa");
    assert_eq!(status, 0, "{told}");
    for text in [
        "⟨*⟩ Sum: 1\"\n    pin: styled",
        "check: \"shows Sum: 2\"\n    shows: \"Sum: 2\"",
    ] {
        assert!(script.contains(text), "{script}");
    }
    assert!(told.contains("description quotes \"Total\"") && told.contains("Step 5 checks that"));
    let env = env_in(&project, FakeLauncher::with_package(reworded));
    let file = crate::recording::Finder::default().find(&env.test, env.settings.size());
    assert!(
        env.replay(&env.read_recording(file.file().unwrap()).unwrap())
            .drift
            .is_empty()
    );
}

#[test]
fn a_skipped_check_stays_red_and_a_later_pass_can_still_place_a_text() {
    let project = recorded("description: Count.", counting());
    let (told, status, script) = pass(&project, reworded, "sa");
    assert!(
        status == 1 && script.contains("Total: 1") && script.contains("Sum: 2"),
        "{told}"
    );
    let project = recorded("description: Count.", counting());
    assert_eq!(pass(&project, reworded, "a").1, 1);
    assert_eq!(pass(&project, reworded, "a").1, 0);
}

#[test]
fn a_test_that_was_reworded_with_the_package_is_asked_about_too() {
    let project = recorded("description: The Total grows.", counting());
    project.write_tests(&["name: go\ndescription: The Sum grows."]);
    let (told, status, script) = pass(&project, reworded, "aa");
    assert_eq!(status, 0, "{told}");
    assert!(script.contains("description: The Sum grows."));
}

#[test]
fn nothing_is_accepted_that_could_not_fail() {
    type Package = fn(&str) -> String;
    let (row, text) = (json!({"rows": ["Total: 2"]}), json!({"shows": "Total: 2"}));
    let cases: [(&Value, Package, &str); 7] = [
        (
            &row,
            |text| text.replace("Total: 2", ""),
            "Nothing has taken",
        ),
        (
            &text,
            |text| text.replace("Total: 2", ""),
            "Nothing has taken",
        ),
        (&text, |text| text.replace(": 2", ":"), "Nothing has taken"),
        (
            &text,
            |text| text.replace("Total: 2", "fig"),
            "Nothing has taken",
        ),
        (
            &row,
            |text| text.replace(": 2", ": 1"),
            "would prove nothing",
        ),
        (
            &text,
            |text| text.replace(": 2", ": 1"),
            "would prove nothing",
        ),
        (
            &json!({"shows": "Total: 2", "hides": "Sum"}),
            reworded,
            "fails too",
        ),
    ];
    for (evidence, package, refusal) in cases {
        // The second text takes the place of the first.
        let steps = [
            typed("fig\nTotal: 1"),
            typed("\r\x1b[KTotal: 2"),
            check(evidence.clone()),
        ];
        let steps = steps.map(|step| match step {
            Action::TypeText { text } => command(&format!("draw {text}|")),
            check => check,
        });
        let (told, status, script) = pass(&recorded("description: Count.", steps), package, "aav");
        assert!(status == 1 && told.contains(refusal), "{evidence}: {told}");
        assert!(script.contains("Total: 2"));
    }
}

#[test]
fn drift_under_strict_screens_needs_an_answer_too() {
    let steps = [typed("fig Total"), shows("fig", "fig")];
    let project = recorded("description: Count.\nstrict-screens: true", steps);
    let (told, status, _) = pass(&project, reworded, "a");
    assert!(
        status == 1 && told.contains("Update llm-test/a/go"),
        "{told}"
    );
}

#[test]
fn the_new_check_gets_all_versions_on_the_side_where_the_old_one_is_not_known_to_hold() {
    let divided = |range: &VersionRange, own, holders: &[&str]| {
        let holders = Vec::from_iter(holders.iter().flat_map(|text| Version::parse(text)));
        let parts = divide(range, &Version::parse(own).unwrap(), &holders)?;
        let ranges = [parts.older, Some(parts.own), parts.newer]
            .into_iter()
            .flatten();
        Some(Vec::from_iter(ranges.map(|own| own.suffix().replace("-emacs", ""))).join(" |"))
    };
    let all = VersionRange::default();
    assert_eq!(
        divided(&all, "30.2", &["28.2"]).unwrap(),
        " max=29 | min=30"
    );
    assert_eq!(divided(&all, "28.2", &[]).unwrap(), " max=28 | min=29");
    assert_eq!(
        divided(&all, "29.4", &["28.2", "30.1"]).unwrap(),
        " max=28 | min=29 max=29 | min=30"
    );
    assert_eq!(
        divided(&all, "29.4", &["29.1"]).unwrap(),
        " max=29.3 | min=29.4"
    );
    let from_30 = VersionRange {
        min: Version::parse("30"),
        max: None,
    };
    assert_eq!(
        divided(&from_30, "31.1", &["30.2"]).unwrap(),
        " min=30 max=30 | min=31"
    );
    assert_eq!(divided(&from_30, "30.2", &["28.2"]), None);
}
