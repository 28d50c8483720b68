use super::arguments::{Invocation, Reply};
use super::commands::COMMANDS;
use super::*;
use crate::atomic;
use crate::project::Project;
use crate::task::fake::FakeProject;
use serde_json::json;
use std::collections::BTreeSet;
use std::path::Path;

fn parsed(line: &str) -> Result<Invocation, Reply> {
    let settings = json!([
        {"variable": "LLM_TEST_JOBS", "name": "jobs", "topic": "child", "meaning": "Jobs."},
        {"variable": "LLM_TEST_ENV", "name": "env", "topic": "child", "meaning": "",
         "is-list": true},
        {"variable": "LLM_TEST_SAVE", "name": "save", "topic": "exploring", "meaning": "",
         "is-switch": true},
    ]);
    let settings: Vec<SettingOption> = serde_json::from_value(settings).unwrap();
    parse(
        &Vec::from_iter(line.split(' ').map(str::to_owned)),
        &settings,
    )
}

#[test]
fn a_switch_leaves_the_pattern_after_it_and_a_list_adds_up() {
    let invocation =
        parsed("explore --save fig --env A --jobs 1 --env B,C --jobs=2 -- --x").unwrap();
    let pairs = [("JOBS", "2"), ("ENV", "A,B,C"), ("SAVE", "1")];
    let settings = pairs.map(|(name, value)| (format!("LLM_TEST_{name}"), value.to_owned()));
    assert_eq!(invocation.settings, settings);
    assert_eq!(invocation.operands, ["fig", "--x"]);
}

#[test]
fn a_wrong_use_gets_a_suggestion_and_the_status_2() {
    for (line, wanted) in [
        ("run --jbos 2", "--jobs"),
        ("explroe", "explore"),
        ("run --save", "--save"),
        ("merge all", "FOLDER"),
        ("run --\x1b[31m", "unexpected"),
    ] {
        let Reply { text, status } = parsed(line).unwrap_err();
        assert!(
            status == 2 && text.contains(wanted) && !text.contains('\x1b'),
            "{text}"
        );
    }
}

#[test]
fn each_command_has_help_with_an_example_and_is_completed() {
    let completions =
        ["bash", "zsh"].map(|shell| parsed(&format!("completion {shell}")).unwrap_err());
    for command in COMMANDS {
        let Reply { text, status } = parsed(&format!("{} --help", command.name)).unwrap_err();
        assert!(
            status == 0 && text.contains(&format!("llm-test {}", command.name)),
            "{text}"
        );
        assert!(text.ends_with(command.example));
        assert!(
            completions
                .iter()
                .all(|code| code.text.contains(command.name))
        );
    }
}

#[test]
fn patterns_choose_by_name_or_by_place_and_add_up() {
    let names = ["fig", "apple", "apple-pie"];
    let entries = names.map(|name| format!("name: {name}\ndescription: Eat {name}."));
    let project = FakeProject::new(&entries[0]);
    project.write_tests(&entries.each_ref().map(String::as_str));
    atomic::write(&project.spec_folder().join("recordings/a/fig.yaml"), "").unwrap();
    let chosen = |line: &str| {
        let patterns = Vec::from_iter(line.split_whitespace().map(str::to_owned));
        match choose(&project.tests(), &patterns, project.root()) {
            Ok(names) => names.join(" ").replace("llm-test/a/", ""),
            Err(problem) => problem.to_string(),
        }
    };
    for (patterns, wanted) in [
        ("", "fig apple apple-pie"),
        ("APPLE", "apple apple-pie"),
        ("pie fig fig", "fig apple-pie"),
        ("llm-test/a/apple", "apple"),
        ("specs/a.yaml", "fig apple apple-pie"),
        ("./specs/a.yaml:8", "apple"),
        ("specs/a.yaml:4:5:", "fig"),
        ("specs/recordings/a/fig.yaml:3", "fig"),
    ] {
        assert_eq!(chosen(patterns), wanted, "{patterns}");
    }
    assert!(chosen("fig aple").contains("Did you mean apple?"));
    assert!(chosen("test").starts_with("No test"));
    assert!(chosen("specs/b.yaml:3").contains("no place"));
}

#[test]
fn a_red_test_is_remembered_until_it_has_run_green() {
    let folder = tempfile::tempdir().unwrap();
    let state = |specs: &str| -> LastFailed {
        let facts = json!({"state-folder": folder.path(), "spec-folders": [specs]});
        serde_json::from_value(facts).unwrap()
    };
    let set = |names: &str| BTreeSet::from_iter(names.split_whitespace().map(str::to_owned));
    state("/a").note(&set("one two three"), &set("one two"));
    state("/a").note(&set("one three"), &set("three"));
    assert_eq!(
        (state("/a").names(), state("/b").names()),
        (set("two three"), set(""))
    );
}

#[test]
fn the_stamp_changes_with_a_library_or_a_script_and_not_with_an_auto_save() {
    let project = FakeProject::new("description: Look.");
    let changes = |file: &str| {
        let before = stamp(&[project.spec_folder()], project.root());
        atomic::write(&project.root().join(file), "x").unwrap();
        stamp(&[project.spec_folder()], project.root()) != before
    };
    assert!(["lisp/pk.el", "specs/recordings/a/b.yaml"].map(changes) == [true; 2]);
    assert!(["specs/#a.yaml#", "specs/recordings/a/b.screens"].map(changes) == [false; 2]);
}

#[test]
fn the_project_is_found_from_inside_and_not_beyond_its_repository() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    for file in [
        "llm-tests/a",
        "new/.git/a",
        "new/lisp/pk.el",
        "old/llm-tests/x/y",
        "old/x/y.el",
    ] {
        atomic::write(&at(file), "").unwrap();
    }
    let around = |start| Project::folder_around(&at(start), Path::new("llm-tests"));
    assert_eq!(
        ["new/lisp", "old/llm-tests/x", "old/x"].map(around),
        ["new", "old", "old"].map(at)
    );
}
