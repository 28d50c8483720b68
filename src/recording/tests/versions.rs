use crate::child::fake::FakeLauncher;
use crate::open_test::OpenTest;
use crate::recording::{Recording, RecordingFile};
use crate::step::tests::shows;
use crate::task::fake::FakeProject;
use crate::test_env::TestEnv;
use crate::test_env::tests::env_in;
use serde_json::json;

fn on_emacs(version: &str) -> TestEnv {
    let project = FakeProject::new("description: Type.");
    project.set("program", json!({"emacs": version}));
    env_in(&project, FakeLauncher::default())
}

fn script(env: &TestEnv, steps: &str) -> Recording {
    let text = format!("format: 3\nsteps:\n{steps}verdict: passed\n");
    let file = RecordingFile::with_bytes(env.file.clone(), text.as_bytes());
    env.read_recording(&file).unwrap()
}

const STEPS: &str = "  - type-text: old
    max-emacs: 28
  - type-text: new
    min-emacs: 29.1
  - check: typed
    rows:
      - \"old\"
    timeout: 0
    max-emacs: 28
    lisp_errors: Boom
  - check: typed
    rows:
      - \"new\"
    timeout: 0
    min-emacs: 29.4
";

#[test]
fn a_step_is_taken_only_on_its_versions_and_a_replay_needs_a_check() {
    let outcomes = ["28.2", "29.1", "29.4", "30.2"].map(|version| {
        let env = on_emacs(version);
        env.replay(&script(&env, STEPS)).outcome
    });
    let names = outcomes.each_ref().map(|outcome| outcome.name());
    assert_eq!(names, ["passed", "error", "passed", "passed"]);
    assert!(outcomes[1].reason().contains("no check on Emacs 29.1"));
}

#[test]
fn going_on_from_a_script_keeps_its_steps_for_other_versions() {
    let env = on_emacs("30.2");
    let mut open = OpenTest::open_after(&env, &script(&env, STEPS), 4).unwrap();
    open.driver.perform(&shows("more", "new")).unwrap();
    let text = open.finish(true).1.script_text();
    assert!(text.contains(STEPS), "{text}");
}
