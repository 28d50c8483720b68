//! `update` mode: brings one test's recording up to date, as cheaply as it can.

use super::job::Job;
use super::live::{self, Conclusion, Predecessor, Saving};
use super::replay;
use crate::agent::{self, ToolSession};
use crate::open_test::{self, Handover};
use crate::recording::{Ancestor, Recording};
use crate::results::{TestResult, Update};
use crate::step::{Outcome, Stop};
use crate::test_env::{NotSaved, Overrides};
use crate::text::indent;
use std::path::PathBuf;

/// Leaves the recording of the job's test in its file, or else leaves every file as it is.
pub fn run(job: &Job) -> TestResult {
    let record = || of_conclusion(live::run(job, true), Update::Recorded);
    let mut result = match job.old_recording() {
        Some(Ancestor::Found(file)) => update_from(job, file),
        Some(Ancestor::Unsure(files)) => {
            let names = Vec::from_iter(files.iter().map(|file| job.env.name_of(file)));
            let doubt = format!(
                "Unsure whether its old recording is {}.",
                names.join(" or ")
            );
            let mut result = record();
            result.notes.insert(0, doubt);
            result
        }
        None => record(),
    };
    result.update.get_or_insert(Update::NotMended);
    result
}

/// The result of a live run, which counts as `update` if it was saved.
fn of_conclusion(Conclusion { mut result, saving }: Conclusion, update: Update) -> TestResult {
    match saving {
        Saving::Saved => result.update = Some(update),
        Saving::Refused(_, cause) => note_refusal(&mut result, &cause),
        Saving::NotWanted | Saving::NoVerdict(_) => {}
    }
    result
}

/// Saving is what this mode is for, so a green test whose recording is refused becomes an error.
fn note_refusal(result: &mut TestResult, cause: &NotSaved) {
    match result.is_expected() {
        true => result.outcome = Outcome::Error(Stop::Recording(cause.sentence())),
        false => result.notes.push(cause.sentence()),
    }
}

/// Replays the recording in `file`, and saves it for today's test if it still proves that.
fn update_from(job: &Job, file: PathBuf) -> TestResult {
    let (env, test) = (&job.env, &job.env.test);
    let old = match env.read_recording(&file) {
        Ok(recording) => Predecessor { file, recording },
        Err(stop) => return job.without_recording(&stop.to_string()),
    };
    let lenient = env.with(Overrides {
        accepts_drift: true,
        ..Overrides::default()
    });
    let replayed = lenient.replay(&old.recording);
    let masks = replayed.masks.clone();
    let mut result = replay::result_of(job, &old.recording, replayed);
    if let Some(held) = result.mismatch().map(|mismatch| mismatch.held) {
        return mend(job, &old, held, result);
    }
    let Some(log) = result.log.as_ref().filter(|_| result.is_expected()) else {
        return result;
    };
    let is_in_place = old.file == env.file;
    if is_in_place && result.drift().is_empty() && !old.recording.tells_less_than(&masks) {
        result.update = Some(Update::Unchanged);
        return result;
    }
    let new = Recording::new(test, log, !test.expected_failure, &masks);
    if !is_in_place && !old.recording.has_prose_of(test) {
        match review_new_words(job, change_of_words(&old.recording, &new), &mut result) {
            Ok(None) => {}
            Ok(Some(gap)) => {
                result.outcome = Outcome::Error(Stop::Recording(gap));
                return mend(job, &old, old.recording.titles().len(), result);
            }
            Err(stop) => {
                result.outcome = Outcome::Error(stop);
                return result;
            }
        }
    }
    let (update, deed) = match is_in_place {
        true => (Update::Refreshed, "Saved today's screens in"),
        false => (Update::Moved, "Moved its recording to"),
    };
    match env.confirm_and_save(&new) {
        Ok(()) => {
            result.update = Some(update);
            result
                .notes
                .push(format!("{deed} {}", env.name_of(&env.file)));
            result.notes.extend(old.remove(env));
        }
        Err(cause) => note_refusal(&mut result, &cause),
    }
    result
}

/// Why the replay in `result` does not prove the test after this change of `words`, if it does not.
fn review_new_words(
    job: &Job,
    words: String,
    result: &mut TestResult,
) -> Result<Option<String>, Stop> {
    let env = &job.env;
    if !env.settings.agent.review {
        result.notes.push(format!(
            "Took your word that its checks still fit.\n{words}"
        ));
        return Ok(None);
    }
    // A review judges passes only.
    let reviewed = result.log.as_ref().filter(|_| !env.test.expected_failure);
    let provider = job.access.provider();
    let (Some(log), Ok(_)) = (reviewed, &provider) else {
        let no_model = provider.err().map(|stop| format!("\nOr else: {stop}"));
        return Err(Stop::Recording(format!(
            "The test was reworded, and its old recording replays. If its checks prove the new \
             words too, update with LLM_TEST_REVIEW=0, or llm-test-review nil.\n{words}{}",
            no_model.unwrap_or_default()
        )));
    };
    let mut model = job.model();
    let gap = agent::review(&mut model, &env.test, log, &env.deadline());
    result.usage += model.usage;
    gap
}

/// Has the model go on after the first `held` steps of `old`. Without a model, `red` stands.
fn mend(job: &Job, old: &Predecessor, held: usize, mut red: TestResult) -> TestResult {
    if let Err(stop) = job.access.provider() {
        let advice = format!("If the package is right, a model can mend the recording. {stop}");
        red.notes.push(advice);
        return red;
    }
    let problem = red.outcome.reason();
    let session = match open_test::take_over(&job.env, &old.recording, held, &problem) {
        Ok(Handover { open, words }) => ToolSession::new(open, Some(words)),
        Err(stop) => {
            red.outcome = Outcome::Error(stop);
            return red;
        }
    };
    let mut result = of_conclusion(live::go_on(job, session, true, Some(old)), Update::Mended);
    result.usage += red.usage;
    let first_line = problem.lines().next().unwrap_or_default();
    let takeover = format!("The model took over after step {held}. {first_line}");
    result.notes.insert(0, takeover);
    result
}

fn change_of_words(old: &Recording, new: &Recording) -> String {
    let (old, new) = (&old.heading, &new.heading);
    let parts = [
        ("setup", &old.setup, &new.setup),
        ("description", &old.description, &new.description),
    ];
    let changed = parts.into_iter().filter(|(_, old, new)| old != new);
    let in_words = |(key, old, new): (&str, &String, &String)| {
        format!(
            "Its {key} was (-), and is (+):\n{}\n{}",
            indent(old, "  - "),
            indent(new, "  + ")
        )
    };
    changed.map(in_words).collect::<Vec<_>>().join("\n")
}
