use super::*;
use crate::child::fake::FakeLauncher;
use crate::results::{TestResult, Update};
use crate::settings::Mode;
use crate::step::tests::{shows, typed};
use crate::step::{Action, Outcome, Stop};
use crate::task::fake::FakeProject;
use crate::task::tests::eventually;
use crate::test_env::TestEnv;
use crate::test_env::tests::{env_in, record};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

fn greet() -> [Action; 2] {
    [typed("Hi, total 2"), shows("total", "total 2")]
}

/// Gives each test of `project` the recording of `actions`, and returns their files.
fn record_all(project: &Arc<FakeProject>, actions: &[Action]) -> Vec<PathBuf> {
    let context = project.context(FakeLauncher::default());
    let record_one = |test| {
        let env = TestEnv::load(&context, test).unwrap();
        record(&env, actions.to_vec());
        env.file
    };
    project.tests().into_iter().map(record_one).collect()
}

fn results(project: &Arc<FakeProject>, launcher: FakeLauncher, mode: Mode) -> Vec<TestResult> {
    let shared = SharedByJobs::new(&project.context(launcher), &RunOptions::default());
    let mut suite = Suite::start(&shared, &project.tests(), Some(mode));
    std::iter::from_fn(|| suite.next_result(|| ())).collect()
}

fn updated(project: &Arc<FakeProject>, package: fn(&str) -> String) -> TestResult {
    results(project, FakeLauncher::with_package(package), Mode::Update).remove(0)
}

#[test]
fn a_mode_means_a_plan_by_whether_the_test_is_and_may_be_recorded() {
    let modes = [
        Mode::Auto,
        Mode::Replay,
        Mode::Record,
        Mode::Live,
        Mode::Update,
    ];
    let plans = |project: &Arc<FakeProject>| {
        let env = env_in(project, FakeLauncher::default());
        modes.map(|mode| Plan::new(&env.test, &env.settings, mode))
    };
    let live = |records| Plan::Live { records };
    let project = FakeProject::new("description: Greet.");
    assert_eq!(
        plans(&project),
        [
            live(true),
            Plan::Missing,
            live(true),
            live(false),
            Plan::Update
        ]
    );
    record_all(&project, &greet());
    assert_eq!(
        plans(&project),
        [
            Plan::Replay,
            Plan::Replay,
            live(true),
            live(false),
            Plan::Update
        ]
    );
    project.write_tests(&["description: Greet.\nrecord: false"]);
    let skipped = plans(&project).map(|plan| plan != live(false));
    assert_eq!(skipped, [false, true, false, false, true]);
}

#[test]
fn a_test_is_skipped_on_an_emacs_that_it_is_not_for() {
    let is_skipped = |keys: &str| {
        let project = FakeProject::new(&format!("description: Greet.\n{keys}"));
        let env = env_in(&project, FakeLauncher::default());
        matches!(
            Plan::new(&env.test, &env.settings, Mode::Auto),
            Plan::Skip(_)
        )
    };
    assert!(is_skipped("min-emacs: 30") && !is_skipped("min-emacs: 29"));
}

#[test]
fn a_test_whose_settings_are_refused_is_an_error() {
    let project = FakeProject::new("description: Greet.");
    project.set("mode", json!("sideways"));
    let outcome = results(&project, FakeLauncher::default(), Mode::Auto)
        .remove(0)
        .outcome;
    assert!(matches!(outcome, Outcome::Error(Stop::Setting(text)) if text.contains("sideways")));
}

#[test]
fn a_panic_is_the_error_of_its_test_although_that_expects_to_fail() {
    let project = FakeProject::new("description: Greet.\nexpected-failure: true");
    record_all(&project, &[typed("a"), shows("seven", "7")]);
    let launcher = FakeLauncher::with_package(|_| panic!("index 7 is out of range"));
    let result = results(&project, launcher, Mode::Replay).remove(0);
    assert_eq!(
        result.outcome,
        Outcome::Error(Stop::Bug("index 7 is out of range".into()))
    );
    assert!(!result.is_expected());
}

#[test]
fn a_model_is_looked_up_once_and_before_any_child_starts() {
    let project = FakeProject::new("description: Greet.");
    record_all(&project, &greet());
    project.write_tests(&[
        "description: Greet.",
        "description: New.",
        "description: Newer.",
    ]);
    static SET_UPS: AtomicUsize = AtomicUsize::new(0);
    let launcher = FakeLauncher {
        set_up: |_, _| (SET_UPS.fetch_add(1, Ordering::SeqCst).to_string(), None),
        ..FakeLauncher::default()
    };
    let (sender, lookups) = std::sync::mpsc::channel();
    let alive = launcher.alive.clone();
    *project.on_model_lookup.lock().unwrap() = Box::new(move || {
        let children = alive.load(Ordering::SeqCst) + SET_UPS.load(Ordering::SeqCst);
        sender.send(children).unwrap();
    });
    assert_eq!(
        results(&project, launcher, Mode::Auto)[0].outcome.name(),
        "passed"
    );
    assert_eq!(Vec::from_iter(lookups.try_iter()), [0]);
}

#[test]
fn one_more_child_than_the_limit_is_warm_and_cancelling_ends_them_all() {
    let project = FakeProject::new("description: Greet.");
    let recording = record(&env_in(&project, FakeLauncher::default()), greet());
    let slow = recording.write().replace(
        "type-text\n  text: \"Hi, total 2\"",
        "sleep\n  seconds: 500",
    );
    let entries = ["a", "b", "c", "d"].map(|name| format!("name: {name}\ndescription: Greet."));
    project.write_tests(&entries.each_ref().map(String::as_str));
    std::fs::write(env_in(&project, FakeLauncher::default()).file, slow).unwrap();
    project.set("jobs", json!(2));
    let launcher = FakeLauncher::default();
    let context = project.context(launcher.clone());
    let shared = SharedByJobs::new(&context, &RunOptions::default());
    let mut suite = Suite::start(&shared, &project.tests(), None);
    eventually(|| launcher.alive.load(Ordering::SeqCst), 3);
    context.cancellation.cancel();
    assert!(suite.next_result(|| ()).is_none());
    drop(suite);
    assert_eq!(launcher.alive.load(Ordering::SeqCst), 0);
}

#[test]
fn update_rewrites_a_recording_for_drift_and_otherwise_leaves_it() {
    let project = FakeProject::new("description: Greet.");
    record_all(&project, &greet());
    let reworded = |text: &str| text.replace("Hi", "Ho");
    assert_eq!(
        updated(&project, str::to_owned).update,
        Some(Update::Unchanged)
    );
    assert_eq!(updated(&project, reworded).update, Some(Update::Refreshed));
    assert_eq!(updated(&project, reworded).update, Some(Update::Unchanged));
}

#[test]
fn update_without_a_model_keeps_a_regression_red_and_its_recording_whole() {
    let project = FakeProject::new("description: Greet.");
    let file = record_all(&project, &greet()).remove(0);
    let before = std::fs::read(&file).unwrap();
    let result = updated(&project, |text| text.replace('2', "4"));
    assert_eq!(
        (result.outcome.name(), result.update),
        ("failed", Some(Update::NotMended))
    );
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[test]
fn update_moves_a_reworded_tests_recording_only_on_the_maintainers_word() {
    let project = FakeProject::new("description: Greet the user and see the total.");
    record_all(&project, &greet());
    project.write_tests(&["description: Greet the user and see the sum."]);
    let replayed = || {
        results(&project, FakeLauncher::default(), Mode::Replay)
            .remove(0)
            .outcome
    };
    project.set("agent", json!({"review": true}));
    assert!(
        updated(&project, str::to_owned)
            .outcome
            .reason()
            .contains("was reworded")
    );
    assert_eq!(replayed().name(), "error");
    project.set("agent", json!({"review": false}));
    assert_eq!(updated(&project, str::to_owned).update, Some(Update::Moved));
    assert_eq!(replayed().name(), "passed");
}

#[test]
fn an_old_recording_goes_to_the_test_whose_words_it_has_whatever_their_numbers() {
    let project = FakeProject::new("description: Greet.");
    let old = [
        "description: Open the list of teas.",
        "description: Brew one cup and wait.",
    ];
    project.write_tests(&old);
    let files = record_all(&project, &greet());
    let ancestors = |entries: &[&str]| {
        project.write_tests(entries);
        let size = env_in(&project, FakeLauncher::default()).settings.size();
        let found = crate::recording::ancestors(&project.spec_folder(), size);
        let of_test = |test: &crate::spec::Test| found.get(&test.name).cloned()?.found();
        Vec::from_iter(project.tests().iter().map(of_test))
    };
    assert_eq!(
        ancestors(&[
            "description: Brew one big cup and wait.",
            "description: Quit at once.",
            "description: Open the long list of teas.",
        ]),
        [Some(files[1].clone()), None, Some(files[0].clone())]
    );
    let twins = [
        "description: Open the list of mugs.",
        "description: Open the list of pots.",
    ];
    assert_eq!(ancestors(&twins), [None, None]);
}
