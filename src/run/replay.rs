//! Replays a test's recording, and says what the maintainer can do about the result.

use super::job::Job;
use crate::recording::{Ancestor, Drift, Recording, Replayed};
use crate::results::{Comparison, StepSource, TestResult};

/// Replays the recording of the job's test.
pub fn run(job: &Job) -> TestResult {
    let env = &job.env;
    let recording = match env.read_recording(&env.file) {
        Ok(recording) => recording,
        Err(stop) => return job.without_recording(&stop.to_string()),
    };
    let mut result = result_of(job, &recording, env.replay(&recording));
    if !result.is_expected() && result.mismatch().is_some() {
        let hint = env.settings.record_hint.filled(&env.test.name);
        let advice = format!("If the package is right, the test needs a new recording.\n{hint}");
        result.notes.push(advice);
    }
    result
}

/// The result of a test that has no recording, and may make none.
pub fn missing(job: &Job) -> TestResult {
    let env = &job.env;
    let file = env.name_of(&env.file);
    let mut problem = format!("There is no recording {file}; the test is new, or was changed.");
    if let Some(old) = job.old_recording().and_then(Ancestor::found) {
        let hint = env.settings.update_hint.filled(&env.test.name);
        problem += &format!("\nIts old recording is {}. {hint}", env.name_of(&old));
    }
    job.without_recording(&problem)
}

/// The result of a replay of `recording`.
pub fn result_of(job: &Job, recording: &Recording, replayed: Replayed) -> TestResult {
    let mut result = job.result(replayed.outcome);
    let today = replayed.log.as_ref().map(|log| &log.environment);
    if let Some(today) = today.filter(|_| !result.is_expected()) {
        result.notes = recording.heading.differences(today);
    }
    let other_emacs = today.and_then(|today| recording.heading.other_emacs(today));
    if other_emacs.is_none() && replayed.drift.iter().any(Drift::is_in_digits) {
        result.notes.push(
            "Numbers have drifted. If they vary from run to run, give the spec a `mask` for \
             them, such as '\\d+:\\d+'."
                .to_owned(),
        );
    }
    result.log = replayed.log;
    result.source = StepSource::Replayed(Comparison {
        drift: replayed.drift,
        mismatch: replayed.mismatch,
        other_emacs,
    });
    result
}
