use super::MutationOptions;
use super::campaign::judge_mutants;
use super::screens::{ReplayScreens, StepScreen};
use crate::child::fake::FakeLauncher;
use crate::child::{ChildRecipe, SetUpPart};
use crate::report::{ReportOptions, Reporter};
use crate::results::MutantClass;
use crate::run::RunOptions;
use crate::step::tests::shows;
use crate::task::fake::FakeProject;
use crate::test_env::tests::{env_in, record};
use screen::{Change, Transcript};
use serde_json::{Value, json};
use std::path::Path;

/// A replay of one screen, whose transcript has `lines`.
fn screens(lines: &str) -> ReplayScreens {
    let transcript = Transcript(lines.lines().map(|line| line.parse().unwrap()).collect());
    let steps = vec![StepScreen {
        place: String::new(),
        screen: Default::default(),
        transcript,
        later: None,
    }];
    ReplayScreens {
        steps,
        letters: Default::default(),
    }
}

fn difference(sound: &[&str], mutated: &str) -> Vec<String> {
    let replays = Vec::from_iter(sound.iter().map(|lines| screens(lines)));
    let differences = screens(mutated).differences(&replays).into_iter();
    let changes: Vec<Change> = differences.flat_map(|(_, changes)| changes).collect();
    changes.iter().map(Change::signed).collect()
}

#[test]
fn words_that_vary_are_no_change_but_their_neighbours_are() {
    let sound = ["| At 1:01 today\n| End", "| At 1:02 today\n| End"];
    assert!(difference(&sound, "| At 12:30 today\n| End").is_empty());
    assert_eq!(difference(&sound, "| At 1:03 today"), ["- | End"]);
    assert_eq!(difference(&sound, "| End"), ["- | At 1:02 today"]);
    assert_eq!(difference(&sound, "| XAt 1:03 today\n| End").len(), 2);
}

#[test]
fn a_line_that_comes_and_goes_is_no_change() {
    let sound = ["| a\n| note", "| a"];
    assert_eq!(difference(&sound, "| b\n| note"), ["- | a", "+ | b"]);
}

#[test]
fn a_screen_that_only_came_sooner_is_no_change() {
    let mut sound = screens("| waiting");
    sound.steps[0].later = Some(screens("| done").steps.remove(0).transcript);
    assert!(screens("| done").differences(&[sound]).is_empty());
}

/// The fake package draws its first two words, runs all but the last, and needs the fourth to load.
const LIBRARY: &str = "checked shown silent vital unused";

/// Acts as the probe does under mutation. Each word of [`LIBRARY`] is a place with one mutant.
fn load_library(recipe: &ChildRecipe, _: &[SetUpPart]) -> (String, Option<Value>) {
    let substitute = recipe.private_files.first();
    let code = substitute.map_or(LIBRARY, |(_, text)| str::from_utf8(text).unwrap());
    let places = Vec::from_iter(LIBRARY.split(' ').map(|word| {
        let start = LIBRARY.find(word).unwrap();
        (start, start + word.len())
    }));
    let mutant = |(place, (start, end))| {
        let kind = "drop";
        json!({"start": start, "end": end, "replacement": "nil", "kind": kind, "place": place})
    };
    let mutants = Vec::from_iter(places.iter().copied().enumerate().map(mutant));
    let survey = json!({"text": LIBRARY, "definitions": [], "places": places, "mutants": mutants});
    let news = json!({
        "loaded": [recipe.program.probe_folder.join("a.el")],
        "reached": [[0, 1], [1, 1], [2, 1], [3, 1]],
        "load-failed": !code.contains("vital"),
        "survey": survey,
    });
    let drawn = ["checked", "shown"].map(|word| if code.contains(word) { word } else { "" });
    (drawn.join("\n"), Some(news))
}

fn options(root: &Path) -> MutationOptions {
    MutationOptions {
        run: RunOptions {
            report: ReportOptions {
                directory: root.to_owned(),
                report_folder: Some(root.join("out")),
                ..ReportOptions::default()
            },
            ..RunOptions::default()
        },
        files: Vec::new(),
        sample_size: None,
        sample: 1,
        since: None,
    }
}

#[test]
fn a_trial_gives_each_mutant_its_class() {
    let project = FakeProject::new("description: Look.");
    std::fs::write(project.root().join("a.el"), LIBRARY).unwrap();
    // The fake child learns from this setting where the library is.
    project.set("program", json!({"probe-folder": project.root()}));
    let launcher = FakeLauncher {
        set_up: load_library,
        ..FakeLauncher::default()
    };
    record(
        &env_in(&project, launcher.clone()),
        [shows("it is there", "checked")],
    );
    let (context, options) = (project.context(launcher), options(project.root()));
    let mut reporter = Reporter::new(&options.run.report);
    let results = judge_mutants(&context, &options, &project.tests(), &mut reporter).unwrap();
    let classes = Vec::from_iter(results.mutants().map(|(_, _, class)| class));
    assert!(
        matches!(
            classes[..],
            [
                MutantClass::Caught { .. },
                MutantClass::Unchecked(finding),
                MutantClass::Unseen,
                MutantClass::DoesNotLoad,
                MutantClass::Unreached,
            ] if finding.remedy.check().is_some_and(|check| check.contains("shown"))
        ),
        "{classes:?}"
    );
}

#[test]
fn a_run_that_tries_no_mutant_leaves_no_older_mutants_beside_its_page() {
    let project = FakeProject::new("description: It has no recording.");
    let old = project.root().join("out/mutation.json");
    crate::atomic::write(&old, "{}").unwrap();
    let context = project.context(FakeLauncher::default());
    let ending = super::run(&context, &options(project.root()), &project.tests());
    assert_eq!(ending.status, 2);
    assert!(project.root().join("out/index.html").exists() && !old.exists());
}
