//! Replays a test's recording, and says what the maintainer can do about the result.

use super::job::Job;
use crate::recording::{Recording, RecordingFile, Replayed, Whereabouts};
use crate::results::{Comparison, StepSource, TestResult};

/// Replays the recording in `file`, which is that of the job's test.
pub fn run(job: &Job, file: &RecordingFile) -> TestResult {
    let env = &job.env;
    let recording = match env.read_recording(file) {
        Ok(recording) => recording,
        Err(stop) => {
            return job
                .without_recording(&format!("{stop}\nMend the file, or record the test again."));
        }
    };
    let mut result = result_of(job, &recording, env.replay(&recording));
    if !result.is_expected() && result.mismatch().is_some() {
        let hint = env.settings.record_hint.filled(&env.test.name);
        result.notes.push(format!(
            "If the package is right, edit the step in its script, or record the test again.\n\
             {hint}"
        ));
    }
    if let Some(lack) = what_update_would_add(&recording).filter(|_| result.is_expected()) {
        let hint = env.settings.update_hint.filled(&env.test.name);
        result.notes.push(format!("{lack} {hint}"));
    }
    result
}

/// What a replay of `script` cannot compare until the script has been updated.
fn what_update_would_add(script: &Recording) -> Option<&'static str> {
    if script.awaits_marks() {
        Some("Its script has a `pin: true` that keeps no look yet, so only the text was compared.")
    } else if !script.has_screens() {
        Some("Its script has no screens that fit its steps, so drift does not show.")
    } else {
        None
    }
}

/// The result of a test that has no recording, and may make none.
pub fn missing(job: &Job, whereabouts: &Whereabouts) -> TestResult {
    let env = &job.env;
    let problem = match whereabouts.file() {
        Some(old) => format!(
            "The test was changed, and its recording needs an update: {}\n{}",
            env.name_of(&old.path),
            env.settings.update_hint.filled(&env.test.name)
        ),
        None => format!(
            "There is no recording {}; the test is new, or was changed.",
            env.name_of(&env.file)
        ),
    };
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
    result.log = replayed.log;
    result.source = StepSource::Replayed(Comparison {
        drift: replayed.drift,
        mismatch: replayed.mismatch,
        other_emacs,
    });
    result
}
