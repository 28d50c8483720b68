//! `update` mode: brings one test's recording up to date, as cheaply as it can.

use super::job::Job;
use super::live::{self, Conclusion, Saving};
use super::replay;
use crate::agent::{self, ToolSession};
use crate::open_test::{self, Handover};
use crate::recording::{Masks, MismatchKind, Recording, RecordingFile, Whereabouts};
use crate::results::{TestResult, Update};
use crate::step::{Log, Outcome, Stop, Usage};
use crate::test_env::{NotSaved, Overrides};
use crate::text::indent;

/// Leaves the recording of the job's test in its file, or else leaves every file as it is.
pub fn run(job: &Job, whereabouts: Whereabouts) -> TestResult {
    let record = || match job.env.settings.names_provider {
        true => of_conclusion(live::run(job, true, None), Update::Recorded),
        false => replay::missing(job, &Whereabouts::Nowhere),
    };
    let mut result = match whereabouts {
        Whereabouts::Current(file) | Whereabouts::Outdated(file) => update_from(job, &file),
        Whereabouts::Unsure(files) => {
            let names = Vec::from_iter(files.iter().map(|file| job.env.name_of(file)));
            let doubt = format!(
                "Unsure whether its old recording is {}.",
                names.join(" or ")
            );
            let mut result = record();
            result.notes.insert(0, doubt);
            // The doubt is this test's own, and a message for many tests would leave it out.
            result.lack = None;
            result
        }
        Whereabouts::Nowhere => record(),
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
fn update_from(job: &Job, file: &RecordingFile) -> TestResult {
    let (env, test) = (&job.env, &job.env.test);
    let old = match env.read_recording(file) {
        Ok(recording) => recording,
        Err(stop) => return job.with_unusable_recording(&stop),
    };
    let lenient = env.with(Overrides {
        accepts_drift: true,
        measures_size: true,
        ..Overrides::default()
    });
    let replayed = lenient.replay(&old);
    let masks = replayed.masks.clone();
    let mut result = replay::result_of(job, &old, replayed);
    if let Some(held) = result.mismatch().map(|mismatch| mismatch.held) {
        return mend(job, file, &old, held, result);
    }
    let Some(log) = result.log.as_ref().filter(|_| result.is_expected()) else {
        return result;
    };
    let renewed = renewal(job, &old, log, &masks, !result.drift().is_empty());
    let new = renewed.clone().unwrap_or_else(|| old.with_prose_of(test));
    if !old.heading.has_prose_of(test) {
        match review_new_words(job, change_of_words(&old, &new), &mut result) {
            Ok(None) => {}
            Ok(Some(gap)) => {
                result.outcome = Outcome::Error(Stop::Recording(gap));
                return mend(job, file, &old, old.step_count(), result);
            }
            Err(stop) => {
                result.outcome = Outcome::Error(stop);
                return result;
            }
        }
    }
    let (update, deed) = if file.path != env.file {
        (Update::Moved, "Moved its recording to")
    } else if !new.has_script_of(&old) {
        (Update::Rewritten, "Rewrote")
    } else if renewed.is_some() {
        (Update::Refreshed, "Saved today's screens for")
    } else {
        result.update = Some(Update::Unchanged);
        return result;
    };
    let confirmed = renewed.iter().try_for_each(|new| env.confirm(new));
    match confirmed.and_then(|()| env.save(&new, Some(file))) {
        Ok(_) => {
            result.update = Some(update);
            result
                .notes
                .push(format!("{deed} {}", env.name_of(&env.file)));
            result.notes.extend(env.note_on_removal(file));
        }
        Err(cause) => note_refusal(&mut result, &cause),
    }
    result
}

/// The recording to make of `log`, a green replay of `old`, unless its steps and screens can stay.
fn renewal(
    job: &Job,
    old: &Recording,
    log: &Log,
    masks: &Masks,
    has_drifted: bool,
) -> Option<Recording> {
    let test = &job.env.test;
    if old.passed == test.expected_failure {
        // While the bug is known on some Emacs, one script has to serve both verdicts.
        return (!test.is_known_bug()).then(|| old.refreshed(test, log, masks));
    }
    // Another major version drifts wherever its own wording differs, and would undo an update.
    let is_own_drift = has_drifted && old.heading.other_emacs(&log.environment).is_none();
    let is_stale = is_own_drift || old.tells_less_than(masks) || old.lacks_marks();
    is_stale.then(|| old.refreshed(test, log, masks))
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
    let mut model = job.model(Usage::default());
    let gap = agent::review(&mut model, &env.test, log, &[], &env.deadline());
    result.usage += model.usage;
    gap
}

/// Has the model go on after the first `held` steps of `old`, which is in `file`. Without a model,
/// `red` stands.
fn mend(
    job: &Job,
    file: &RecordingFile,
    old: &Recording,
    held: usize,
    mut red: TestResult,
) -> TestResult {
    if let Err(stop) = job.access.provider() {
        let has_crashed = red
            .mismatch()
            .is_some_and(|own| own.kind == MismatchKind::Crash);
        if !has_crashed {
            let advice = format!("If the package is right, a model can mend the recording. {stop}");
            red.notes.push(advice);
        }
        return red;
    }
    let problem = red.outcome.reason();
    let session = match open_test::take_over(&job.env, old, held, &problem) {
        Ok(Handover { mut open, words }) => {
            open.replaced = Some(file.clone());
            ToolSession::new(open, Some(words))
        }
        Err(stop) => {
            red.outcome = Outcome::Error(stop);
            return red;
        }
    };
    let mut result = of_conclusion(live::go_on(job, session), Update::Mended);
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
    let known = parts
        .into_iter()
        .filter_map(|(key, old, new)| Some((key, old.as_ref()?, new.as_ref()?)));
    let changed = known.filter(|(_, old, new)| old != new);
    let in_words = |(key, old, new): (&str, &String, &String)| {
        format!(
            "Its {key} was (-), and is (+):\n{}\n{}",
            indent(old, "  - "),
            indent(new, "  + ")
        )
    };
    changed.map(in_words).collect::<Vec<_>>().join("\n")
}
