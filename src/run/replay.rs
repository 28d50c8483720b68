//! Replays a test's recording, and says what the maintainer can do about the result.

use super::job::Job;
use crate::recording::{MismatchKind, Recording, RecordingFile, Replayed, Whereabouts};
use crate::results::{Comparison, StepSource, TestResult};
use crate::step::{Evidence, Outcome, Stop};

/// Replays the recording in `file`, which is that of the job's test.
pub fn run(job: &Job, file: &RecordingFile) -> TestResult {
    let env = &job.env;
    let recording = match env.read_recording(file) {
        Ok(recording) => recording,
        Err(stop) => return job.with_unusable_recording(&stop),
    };
    let mut result = result_of(job, &recording, env.replay(&recording));
    let (hints, name) = (&env.settings.hints, &env.test.name);
    match result.mismatch().map(|mismatch| mismatch.kind) {
        Some(MismatchKind::Check)
            if env.test.is_plain() && may_be_accepted(&result, &recording) =>
        {
            result.advise(hints.accept.filled(name))
        }
        Some(MismatchKind::Check) => {
            let advice = match env.test.is_plain() {
                true => "If the package is right, edit that step.",
                false => {
                    "If the package is right, edit that step, or give the test `skip-variants`."
                }
            };
            result.notes.push(advice.into());
        }
        Some(MismatchKind::Drift) => result.advise(hints.update.filled(name)),
        Some(MismatchKind::Crash | MismatchKind::Other) | None => {}
    }
    // While a bug is known, its script keeps the screens of the run that has passed.
    let can_be_updated = env.test.is_plain() && recording.passed != env.test.expected_failure;
    if let Some(lack) =
        what_update_would_add(&recording).filter(|_| result.is_expected() && can_be_updated)
    {
        result.note_lack(
            format!("Its script has {lack}. {}", hints.update.filled(name)),
            format!("have scripts with {lack}. {}", hints.update_all),
        );
    }
    result
}

/// Whether the check that has failed in `result` is of a kind that `accept` can follow.
fn may_be_accepted(result: &TestResult, script: &Recording) -> bool {
    let check = result
        .mismatch()
        .and_then(|own| script.steps.get(own.held)?.check());
    let has_text = |own: &Evidence| !own.clone().wanted_texts().is_empty();
    check.is_some_and(|own| {
        own.rows().is_some() || (script.has_screens() && own.evidence.iter().any(has_text))
    })
}

/// What a replay of `script` cannot compare until the script has been updated.
fn what_update_would_add(script: &Recording) -> Option<&'static str> {
    if script.awaits_marks() {
        Some("a `pin: true` that keeps no look yet, so only the text was compared")
    } else if !script.has_screens() {
        Some("no screens that fit the steps, so drift does not show")
    } else {
        None
    }
}

/// The result of a test that has no recording, and may make none.
pub fn missing(job: &Job, whereabouts: &Whereabouts) -> TestResult {
    let env = &job.env;
    let hints = &env.settings.hints;
    let (problem, hint, of_many) = match whereabouts.file() {
        Some(old) => (
            format!(
                "The test was changed, and its recording needs an update: {}",
                env.name_of(&old.path)
            ),
            &hints.update,
            format!(
                "were changed since they were recorded. {}",
                hints.update_all
            ),
        ),
        None => (
            format!(
                "There is no recording {}. You can write that file yourself.",
                env.name_of(&env.file)
            ),
            &hints.record,
            format!("have no recording. {}", hints.record_all),
        ),
    };
    let mut result = job.result(Outcome::Error(Stop::Recording(problem)));
    result.note_lack(hint.filled(env.test.plain_name()), of_many);
    result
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
