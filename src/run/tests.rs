use super::*;
use crate::child::fake::FakeLauncher;
use crate::open_test::OpenTest;
use crate::recording::Finder;
use crate::results::{TestResult, Update};
use crate::settings::Mode;
use crate::step::tests::{shows, typed};
use crate::step::{Action, Outcome, Stop};
use crate::task::fake::FakeProject;
use crate::task::tests::eventually;
use crate::test_env::TestEnv;
use crate::test_env::tests::{env_in, record};
use serde_json::json;
use std::path::{Path, PathBuf};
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

fn edit(file: &Path, old: &str, new: &str) {
    let text = std::fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "{text}");
    std::fs::write(file, text.replace(old, new)).unwrap();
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
        modes.map(
            |mode| match Plan::new(&env.test, &env.settings, mode, &Finder::default()) {
                Plan::Skip(_) => "skip",
                Plan::Replay(_) => "replay",
                Plan::Missing(_) => "missing",
                Plan::Record(_) => "record",
                Plan::Live => "live",
                Plan::Update(_) => "update",
                Plan::FollowPlain => "follow",
            },
        )
    };
    let project = FakeProject::new("description: Greet.");
    assert_eq!(
        plans(&project),
        ["record", "missing", "record", "live", "update"]
    );
    record_all(&project, &greet());
    assert_eq!(
        plans(&project),
        ["replay", "replay", "record", "live", "update"]
    );
    project.write_tests(&["description: Greet all."]);
    assert_eq!(
        plans(&project),
        ["update", "missing", "record", "live", "update"]
    );
    project.write_tests(&["description: Greet.\nrecord: false"]);
    assert_eq!(plans(&project), ["live", "skip", "live", "live", "skip"]);
}

#[test]
fn a_test_is_skipped_on_an_emacs_that_it_is_not_for() {
    let is_skipped = |keys: &str| {
        let project = FakeProject::new(&format!("description: Greet.\n{keys}"));
        let env = env_in(&project, FakeLauncher::default());
        matches!(
            Plan::new(&env.test, &env.settings, Mode::Auto, &Finder::default()),
            Plan::Skip(_)
        )
    };
    assert!(is_skipped("min-emacs: 30") && !is_skipped("min-emacs: 29"));
    assert!(is_skipped("max-emacs: 28") && is_skipped("max-emacs: 29.3"));
    assert!(!is_skipped("max-emacs: 29") && !is_skipped("max-emacs: 29.4"));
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
    let entries = ["a", "b", "c", "d"].map(|name| format!("name: {name}\ndescription: Greet."));
    project.write_tests(&entries.each_ref().map(String::as_str));
    for file in record_all(&project, &greet()) {
        edit(&file, "type-text: Hi, total 2", "sleep: 60");
    }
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
    assert_eq!(
        updated(&project, str::to_owned).update,
        Some(Update::Rewritten)
    );
    assert_eq!(replayed().name(), "passed");
}

#[test]
fn update_gives_an_edited_script_screens_and_leaves_its_bytes() {
    let project = FakeProject::new("description: Greet.");
    let file = record_all(&project, &greet()).remove(0);
    edit(
        &file,
        "  - type-text: Hi,",
        "  # Mine.\r\n  - type-text: Ho,",
    );
    let edited = std::fs::read(&file).unwrap();
    let notes = || {
        results(&project, FakeLauncher::default(), Mode::Replay)
            .remove(0)
            .notes
            .concat()
    };
    assert!(notes().contains("no screens that fit") && notes().contains("Update llm-test/a/1."));
    assert_eq!(
        updated(&project, str::to_owned).update,
        Some(Update::Refreshed)
    );
    assert_eq!(
        (std::fs::read(&file).unwrap(), notes()),
        (edited, String::new())
    );
}

#[test]
fn update_gives_a_pin_the_marks_that_it_lacks() {
    for pin in ["total 2\n    pin: true", "«x:total 2»‸\n    pin: marked"] {
        let project = FakeProject::new("description: Greet.");
        let file = record_all(&project, &greet()).remove(0);
        edit(&file, "shows: total 2", &format!("rows: Hi, {pin}"));
        let highlighting = |text: &str| text.replace("total 2", "\x1b[42mtotal 2\x1b[m");
        assert_eq!(
            updated(&project, highlighting).update,
            Some(Update::Rewritten)
        );
        let script = std::fs::read_to_string(&file).unwrap();
        assert!(script.contains("#total 2»‸\"\n    pin: styled"), "{script}");
    }
}

#[test]
fn update_turns_the_verdict_only_once_the_bug_is_known_on_no_emacs() {
    let project = FakeProject::new("description: Greet.\nexpected-failure: true");
    let file = record_all(&project, &[typed("a"), shows("seven", "7")]).remove(0);
    project.write_tests(&["description: Greet.\nexpected-failure: {max-emacs: 28}"]);
    assert_eq!(
        updated(&project, |_| "7".into()).update,
        Some(Update::Unchanged)
    );
    project.write_tests(&["description: Greet."]);
    assert_eq!(updated(&project, str::to_owned).outcome.name(), "failed");
    assert_eq!(
        updated(&project, |_| "7".into()).update,
        Some(Update::Rewritten)
    );
    assert!(!std::fs::read_to_string(&file).unwrap().contains("fail"));
}

#[test]
fn update_on_another_major_version_leaves_the_screens_although_they_drift() {
    let project = FakeProject::new("description: Greet.");
    let screens = record_all(&project, &greet())
        .remove(0)
        .with_extension("screens");
    edit(&screens, "emacs: \"\"", "emacs: \"28.2\"");
    let result = updated(&project, |text| text.replace("Hi", "Ho"));
    assert_eq!(
        (result.update, result.drift().len()),
        (Some(Update::Unchanged), 1)
    );
}

#[test]
fn a_script_with_lisp_is_refused_once_its_test_forbids_that() {
    let project = FakeProject::new("description: Greet.");
    edit(
        &record_all(&project, &greet())[0],
        "type-text",
        "eval-elisp",
    );
    project.write_tests(&["description: Greet.\nallow-eval: false"]);
    let result = results(&project, FakeLauncher::default(), Mode::Replay).remove(0);
    assert!(result.outcome.reason().contains("`allow-eval` forbids"));
}

#[test]
fn no_save_writes_over_what_was_saved_since_its_test_began() {
    let project = FakeProject::new("name: old\ndescription: Greet.");
    let env = env_in(&project, FakeLauncher::default());
    let recording = record(&env, greet());
    let as_read = Finder::default().find_replaced(&env.test, env.settings.size());
    edit(&env.file, "verdict:", "# Mine.\nverdict:");
    let edited = std::fs::read(&env.file).unwrap();
    project.write_tests(&["name: new\ndescription: Greet."]);
    let renamed = env_in(&project, FakeLauncher::default());
    for (env, replaced) in [
        (&env, as_read.as_ref()),
        (&env, None),
        (&renamed, as_read.as_ref()),
    ] {
        let refusal = env.save(&recording, replaced).unwrap_err().to_string();
        assert!(
            refusal.contains("old.yaml has changed since it was read"),
            "{refusal}"
        );
    }
    assert_eq!(std::fs::read(&env.file).unwrap(), edited);
    assert!(!renamed.file.exists());
}

#[test]
fn steps_that_are_taken_over_keep_the_waits_of_their_script() {
    let project = FakeProject::new("description: Greet.");
    let env = env_in(&project, FakeLauncher::default());
    record(&env, greet());
    edit(
        &env.file,
        "    timeout: 0",
        "    timeout: 0\n    wait_for: Hi",
    );
    let file = Finder::default().find_replaced(&env.test, env.settings.size());
    let old = env.read_recording(&file.unwrap()).unwrap();
    let (_, new) = OpenTest::open_after(&env, &old, 2).unwrap().finish(true);
    assert!(new.has_script_of(&old), "{}", new.script_text());
}
