use super::recorded;
use crate::atomic::write;
use crate::recording::{Finder, Whereabouts, save, script_path, unused};
use crate::spec::Test;
use crate::step::tests::{shows, typed};
use crate::task::fake::FakeProject;
use crate::text::relative;
use screen::Size;
use std::path::Path;
use std::sync::Arc;

const SIZE: Size = Size {
    width: 80,
    height: 40,
};

/// A project in which each of the tests with the YAML `entries` has a script.
fn recorded_project(entries: &[&str]) -> Arc<FakeProject> {
    let project = FakeProject::new(entries[0]);
    project.write_tests(entries);
    let recording = recorded(true, [typed("a"), shows("a", "a")]);
    for test in project.tests() {
        save(&script_path(&test), &recording.with_prose_of(&test), None).unwrap();
    }
    project
}

fn name_of(project: &FakeProject, file: &Path) -> String {
    relative(file, &project.spec_folder().join("recordings"))
}

/// In words, what there is for each test once the spec has `entries`.
fn found_after(project: &FakeProject, entries: &[&str]) -> Vec<String> {
    project.write_tests(entries);
    let finder = Finder::default();
    let in_words = |test: &Test| match finder.find(test, SIZE) {
        Whereabouts::Current(file) => name_of(project, &file.path),
        Whereabouts::Outdated(file) => format!("old {}", name_of(project, &file.path)),
        Whereabouts::Unsure(_) => "unsure".into(),
        Whereabouts::Nowhere => "none".into(),
    };
    project.tests().iter().map(in_words).collect()
}

#[test]
fn a_script_is_named_by_its_test_or_by_as_many_first_words_as_tell_it_apart() {
    let project = FakeProject::new("description: Look.");
    project.write_tests(&[
        "{name: ../../Up & Out, description: x}",
        "description: Open the list, and then press a.",
        "description: Open the list and then press b twice.",
        "description: Up, out!",
        "description: Up out",
        "description: ?!",
        &format!("{{name: {}, description: x}}", "語".repeat(200)),
        &format!("{{name: {}x, description: x}}", "語".repeat(199)),
    ]);
    let names = Vec::from_iter(
        project
            .tests()
            .iter()
            .map(|test| name_of(&project, &script_path(test))),
    );
    let expected = [
        "a/-up-out.yaml",
        "a/open-the-list-and-then-press-a.yaml",
        "a/open-the-list-and-then-press-b.yaml",
        "a/up-out.yaml",
        "a/up-out-2.yaml",
        "a/test.yaml",
    ];
    assert_eq!(names[..6], expected);
    assert!(names[6] != names[7] && names[6].len() < 140);
}

#[test]
fn a_script_follows_its_prose_through_a_new_name_and_a_new_set_up() {
    let project = recorded_project(&[
        "{name: one, description: Brew.}",
        "{name: two, description: Pour.}",
    ]);
    let swapped = [
        "{name: two, description: Brew., init: (a)}",
        "{name: one, description: Pour., width: 50}",
    ];
    assert_eq!(
        found_after(&project, &swapped),
        ["a/one.yaml", "a/two.yaml"]
    );
    let reworded = [
        "{name: one, description: Quite other words.}",
        "description: Stir.",
    ];
    assert_eq!(found_after(&project, &reworded), ["old a/one.yaml", "none"]);
}

#[test]
fn an_old_script_goes_to_the_test_whose_words_it_has_whatever_their_numbers() {
    let project = recorded_project(&[
        "description: Open the list of teas.",
        "description: Brew one cup and wait.",
    ]);
    let edited = [
        "description: Brew one big cup and wait.",
        "description: Quit at once.",
        "description: Open the long list of teas.",
    ];
    assert_eq!(
        found_after(&project, &edited),
        [
            "old a/brew-one-cup-and-wait.yaml",
            "none",
            "old a/open-the-list-of-teas.yaml"
        ]
    );
    let twins = [
        "description: Open the list of mugs.",
        "description: Open the list of pots.",
    ];
    assert_eq!(found_after(&project, &twins), ["unsure", "unsure"]);
}

#[test]
fn each_of_many_reworded_tests_finds_its_own_script() {
    let entries = |verb: &str| {
        let entry = |n| {
            format!(
                "description: {verb} key{n} and then key{} in list{n}.",
                n + 1
            )
        };
        Vec::from_iter((0..300).map(entry))
    };
    let (old, new) = (entries("Press"), entries("Now hit"));
    let project = recorded_project(&Vec::from_iter(old.iter().map(String::as_str)));
    let found = found_after(&project, &Vec::from_iter(new.iter().map(String::as_str)));
    for (number, file) in found.iter().enumerate() {
        assert!(
            file.starts_with(&format!("old a/press-key{number}-")),
            "{file}"
        );
    }
}

#[test]
fn saving_loses_no_script_of_a_test_that_had_the_name() {
    let project = recorded_project(&["{name: one, description: Brew.}"]);
    let entries = [
        "{name: one, description: Pour.}",
        "{name: two, description: Brew.}",
    ];
    project.write_tests(&entries);
    let (tests, finder) = (project.tests(), Finder::default());
    let file = finder.find(&tests[1], SIZE).file().cloned().unwrap();
    let old = file.read(&tests[1], project.root()).unwrap();
    save(&script_path(&tests[0]), &old.with_prose_of(&tests[0]), None).unwrap();
    assert!(found_after(&project, &entries)[1].starts_with("a/one."));
    save(&script_path(&tests[1]), &old, Some(&file)).unwrap();
    assert_eq!(
        found_after(&project, &entries),
        ["a/one.yaml", "a/two.yaml"]
    );
    assert_eq!(
        script_path(&tests[0])
            .parent()
            .unwrap()
            .read_dir()
            .unwrap()
            .count(),
        4
    );
}

#[test]
fn pruning_spares_what_a_test_uses_or_may_update_and_what_cannot_be_read() {
    let project = recorded_project(&[
        "{name: kept, description: Brew.}",
        "{name: moved, description: Pour.}",
        "description: Stir the tea three times.",
        "{name: gone, description: Drink.}",
    ]);
    std::fs::write(
        project.spec_folder().join("recordings/a/notes.yaml"),
        "mine: true",
    )
    .unwrap();
    project.write_tests(&[
        "{name: kept, description: Brew.}",
        "description: Pour.",
        "description: Stir the tea four times.",
    ]);
    let files = unused(&project.spec_folder(), &project.tests(), SIZE);
    let names = Vec::from_iter(files.iter().map(|file| name_of(&project, file)));
    assert_eq!(names, ["a/gone.screens", "a/gone.yaml"]);
}

#[test]
fn no_twin_takes_a_tests_old_recording_for_another_size() {
    let project = FakeProject::new("description: Look.");
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("test/formats/recording-2");
    let read = |name: &str| std::fs::read_to_string(samples.join(name)).unwrap();
    let put = |name: &str, text: &str| write(&project.spec_folder().join(name), text).unwrap();
    let old = "recordings/the-word-calm-is-bold-291384758b7f190d";
    for size in ["40x12", "90x30"] {
        put(
            &format!("{old}-{size}.txt"),
            &read(&format!("{old}-40x12.txt")),
        );
    }
    let twin = "  - description: The word \"calm\" is bold now.\n    expected-failure: true\n";
    put("a.yaml", &(read("sample.yaml") + twin));
    let tests = project.tests();
    assert_eq!(
        Finder::default().find(&tests[2], SIZE),
        Whereabouts::Nowhere
    );
}
