use super::{NotSaved, TestEnv};
use crate::child::fake::FakeLauncher;
use crate::open_test::OpenTest;
use crate::recording::{Finder, Recording};
use crate::step::Action;
use crate::step::tests::{shows, typed};
use crate::task::fake::FakeProject;
use std::sync::Arc;

/// The environment of the first test of `project`.
pub fn env_in(project: &Arc<FakeProject>, launcher: FakeLauncher) -> TestEnv {
    TestEnv::load(&project.context(launcher), project.tests().remove(0)).unwrap()
}

/// The environment of a test with the YAML `keys` after its description.
pub fn env(keys: &str, launcher: FakeLauncher) -> TestEnv {
    env_in(
        &FakeProject::new(&format!("description: Type.\n{keys}")),
        launcher,
    )
}

/// The test of `env`, open after `actions`.
pub fn open_after(env: &TestEnv, actions: impl IntoIterator<Item = Action>) -> OpenTest {
    let mut open = OpenTest::open(env).unwrap();
    for action in actions {
        open.driver.perform(&action).unwrap();
    }
    open
}

/// Saves `actions` as the recording of the test of `env`.
pub fn record(env: &TestEnv, actions: impl IntoIterator<Item = Action>) -> Recording {
    let (_, recording) = open_after(env, actions).finish(!env.test.expected_failure);
    let replaced = Finder::default().find_replaced(&env.test, env.settings.size());
    env.save_new_steps(&recording, replaced.as_ref()).unwrap();
    recording
}

#[test]
fn a_recording_is_saved_only_if_a_fresh_child_agrees() {
    let project = FakeProject::new("description: Type a.");
    let sound = env_in(&project, FakeLauncher::default());
    let (_, recording) = open_after(&sound, [typed("a"), shows("a", "\na")]).finish(true);
    let broken = env_in(&project, FakeLauncher::with_package(str::to_uppercase));
    assert!(matches!(
        broken.save_new_steps(&recording, None),
        Err(NotSaved::ReplayDisagrees(_))
    ));
    assert!(!sound.file.exists());
    let file = sound.save_new_steps(&recording, None).unwrap();
    let saved = sound.read_recording(&file).unwrap();
    assert!(saved.has_script_of(&recording) && saved.has_screens());
}

#[test]
fn a_short_timeout_for_actions_leaves_emacs_time_to_start() {
    let project = FakeProject::new("description: Do.");
    project.set("timeout", 2.into());
    let launcher = FakeLauncher {
        set_up: |recipe, _| {
            let limits = (recipe.start_timeout, recipe.request_timeout);
            (format!("{limits:?}"), None)
        },
        ..FakeLauncher::default()
    };
    let driver = env_in(&project, launcher).open().unwrap();
    assert!(driver.log().start.whole_view().shows("(15s, 2s)"));
}
