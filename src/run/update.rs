//! `update` mode: brings one test's recording up to date, as cheaply as it can.

use super::job::Job;
use super::live::{self, LiveRun};
use super::{TestResult, Update};
use crate::agent::Agent;
use crate::driver::Driver;
use crate::recording::{self, Ancestor, Recording, Replayed, Replayer, confirm_and_save};
use crate::step::{Check, Outcome, Stop};
use crate::text::{cut, indent, quoted};
use std::path::Path;

/// Leaves the recording of the job's test in `file`, or else leaves every file as it is.
pub(super) fn run(job: &Job, file: &Path) -> TestResult {
    let updater = Updater::new(job, file);
    let mut result = if file.symlink_metadata().is_ok() {
        updater.update_from(file)
    } else {
        match job.ancestor() {
            Some(Ancestor::Found(old)) => updater.update_from(&old),
            Some(Ancestor::Unsure(files)) => {
                let names: Vec<String> = files.iter().map(|file| job.name_of(file)).collect();
                let mut result = updater.record();
                let doubt = format!(
                    "Unsure whether its old recording is {}.",
                    names.join(" or ")
                );
                result.notes.insert(0, doubt);
                result
            }
            None => updater.record(),
        }
    };
    if result.update.is_none() {
        result.update = Some(Update::NotMended);
        if result.is_expected() {
            let reason = result.notes.pop().unwrap_or_default();
            result.outcome = Outcome::Error(Stop::Recording(reason));
        }
    }
    result
}

/// Has a guest go on after the steps that hold, or after `most_steps`. They are those of its
/// `unsaved` attempt, or else of the test's recording.
pub(super) fn resume(
    job: &Job,
    file: &Path,
    unsaved: Option<&Recording>,
    most_steps: Option<usize>,
) -> TestResult {
    let updater = Updater::new(job, file);
    let attempt = unsaved.filter(|attempt| attempt.is_allowed_in(job.test));
    let old_file = match file.symlink_metadata() {
        Ok(_) => Some(file.to_owned()),
        Err(_) => job.ancestor().and_then(Ancestor::found),
    };
    match (old_file, attempt) {
        (Some(old_file), _) => updater.replace(&old_file, |old| {
            updater.go_on_where_it_holds(attempt.unwrap_or(old), Some(old), most_steps)
        }),
        (None, Some(attempt)) => updater.go_on_where_it_holds(attempt, None, most_steps),
        (None, None) => live::run(job, Some(file)),
    }
}

/// Its results have no `update` if nothing was saved. Their last note then says why.
struct Updater<'a> {
    job: &'a Job<'a>,
    file: &'a Path,
    replayer: Replayer,
}

impl<'a> Updater<'a> {
    fn new(job: &'a Job<'a>, file: &'a Path) -> Self {
        Self {
            job,
            file,
            replayer: job.replayer(),
        }
    }

    fn record(&self) -> TestResult {
        if let Err(stop) = &self.job.provider {
            return self.job.result(Outcome::Error(stop.clone()));
        }
        match Driver::open(&self.replayer.config) {
            Ok(driver) => self.go_on_live(driver, None, Update::Recorded),
            Err(error) => live::unopened(self.job, error),
        }
    }

    fn update_from(&self, old_file: &Path) -> TestResult {
        self.replace(old_file, |old| {
            self.replay_and_save(old, old_file == self.file)
        })
    }

    /// Has `save` make a recording of the one in `old_file`, which then goes if it was elsewhere.
    fn replace(&self, old_file: &Path, save: impl FnOnce(&Recording) -> TestResult) -> TestResult {
        let job = self.job;
        let old = match recording::load(old_file, job.test, &job.settings.directory) {
            Ok(old) => old,
            Err(stop) => return job.without_recording(stop.to_string()),
        };
        let mut result = save(&old);
        if let (Some(Update::Mended), Some(log)) = (result.update, &result.log) {
            let lost = old.expectations_missing_from(log).into_iter().map(quoted);
            result.notes.extend(
                lost.map(|expectation| {
                    format!("The new recording no longer checks {expectation}.")
                }),
            );
        }
        if result.update.is_some() && old_file != self.file {
            let name = job.name_of(old_file);
            result.notes.push(match std::fs::remove_file(old_file) {
                Ok(()) => format!("Removed {name}"),
                Err(error) => format!("Cannot remove {name}: {error}"),
            });
        }
        result
    }

    fn replay_leniently(&self, old: &Recording) -> Replayed {
        let lenient = Replayer {
            strict: false,
            ..self.replayer.clone()
        };
        lenient.replay(old)
    }

    fn replay_and_save(&self, old: &Recording, is_in_place: bool) -> TestResult {
        let (job, test) = (self.job, self.job.test);
        let replayed = self.replay_leniently(old);
        let masks = replayed.masks.clone();
        let mut result = job.replayed(old, replayed);
        if let Some(held) = result.mismatch.as_ref().map(|mismatch| mismatch.held) {
            let problem = result.outcome.reason();
            return self.mend(old, held, &problem, result);
        }
        let Some(log) = result.log.as_ref().filter(|_| result.is_expected()) else {
            return result;
        };
        if is_in_place && result.drift.is_empty() && !old.tells_less_than(&masks) {
            result.update = Some(Update::Unchanged);
            return result;
        }
        let new = Recording::new(test, log, !test.expected_failure, &masks);
        if !is_in_place && !old.has_prose_of(test) {
            match self.review_new_words(old, &new, &mut result) {
                Ok(None) => {}
                Ok(Some(gap)) => {
                    result.outcome = Outcome::Error(Stop::Recording(gap.clone()));
                    return self.mend(old, old.titles().len(), &gap, result);
                }
                Err(stop) => {
                    return TestResult {
                        outcome: Outcome::Error(stop),
                        ..result
                    };
                }
            }
        }
        let (update, deed) = match is_in_place {
            true => (Update::Refreshed, "Saved today's screens in"),
            false => (Update::Moved, "Moved its recording to"),
        };
        result.notes.push(
            match confirm_and_save(&new, test, self.file, &self.replayer) {
                Ok(()) => {
                    result.update = Some(update);
                    format!("{deed} {}", job.name_of(self.file))
                }
                Err(cause) => format!("The recording was not saved: {cause}"),
            },
        );
        result
    }

    /// Why the replay in `result` does not prove the test's new words, if it does not.
    fn review_new_words(
        &self,
        old: &Recording,
        new: &Recording,
        result: &mut TestResult,
    ) -> Result<Option<String>, Stop> {
        let (job, words) = (self.job, change_of_words(old, new));
        if !job.settings.agent.review {
            result.notes.push(format!(
                "Took your word that its checks still fit.\n{words}"
            ));
            return Ok(None);
        }
        // A review judges passes only.
        let reviewed = result.log.as_ref().filter(|_| !job.test.expected_failure);
        let (Some(log), Ok(_)) = (reviewed, &job.provider) else {
            let no_model = job
                .provider
                .as_ref()
                .err()
                .map(|stop| format!("\nOr else: {stop}"));
            return Err(Stop::Recording(format!(
                "The test was reworded, and its old recording replays. If its checks prove the new \
                 words too, update with LLM_TEST_REVIEW=0, or llm-test-review nil.\n{words}{}",
                no_model.unwrap_or_default()
            )));
        };
        let mut agent = Agent::new(job.test, &job.settings.agent, job);
        let gap = agent.review(log, &self.replayer.config.deadline.renewed());
        result.usage += agent.model.usage;
        gap
    }

    /// Has the model go on after the first `held` steps of `old`. Without one, `red` stands.
    fn mend(&self, old: &Recording, held: usize, problem: &str, mut red: TestResult) -> TestResult {
        if let Err(stop) = &self.job.provider {
            red.notes.push(format!(
                "If the package is right, a model can mend the recording. {stop}"
            ));
            return red;
        }
        let mut result = match self.go_on_after(
            old,
            held,
            Some(problem),
            old.owed_check(self.job.test, held),
        ) {
            Ok(result) => result,
            Err(stop) => {
                return TestResult {
                    outcome: Outcome::Error(stop),
                    ..red
                };
            }
        };
        result.usage += red.usage;
        let first_line = problem.lines().next().unwrap_or_default();
        result.notes.insert(
            0,
            format!("The model took over after step {held}. {first_line}"),
        );
        result
    }

    /// How many steps of `recording` hold today, and why the next does not.
    fn steps_that_hold(&self, recording: &Recording) -> Result<(usize, Option<String>), Stop> {
        let replayed = self.replay_leniently(recording);
        match (replayed.mismatch, replayed.outcome) {
            (Some(mismatch), outcome) => Ok((mismatch.held, Some(outcome.reason()))),
            (None, Outcome::Error(stop)) => Err(stop),
            (None, _) => Ok((recording.titles().len(), None)),
        }
    }

    /// Goes on from `steps`, which are an unsaved attempt or else the `saved` recording.
    fn go_on_where_it_holds(
        &self,
        steps: &Recording,
        saved: Option<&Recording>,
        most_steps: Option<usize>,
    ) -> TestResult {
        let go_on = || {
            let (held, problem) = self.steps_that_hold(steps)?;
            // An attempt that gave up must not shed what the saved recording is owed.
            let owed = match saved {
                Some(saved) if saved == steps => saved.owed_check(self.job.test, held),
                Some(saved) => saved.owed_check(self.job.test, self.steps_that_hold(saved)?.0),
                None => None,
            };
            let taken = held.min(most_steps.unwrap_or(held));
            self.go_on_after(steps, taken, problem.as_deref(), owed)
        };
        go_on().unwrap_or_else(|stop| self.job.result(Outcome::Error(stop)))
    }

    /// Takes the first `taken` steps of `old` in a fresh child, and hands that over. A pass then
    /// needs the `owed` check to be proved again.
    fn go_on_after(
        &self,
        old: &Recording,
        taken: usize,
        problem: Option<&str>,
        owed: Option<Check>,
    ) -> Result<TestResult, Stop> {
        let mut driver = self.replayer.resume(old, taken)?.driver;
        let mut handover = handover(&old.titles(), taken, problem);
        if let Some(check) = owed {
            let expectation = quoted(&check.expectation);
            handover += &format!(" A pass needs a new check under the expectation {expectation}.");
            driver.require_proof_of(check);
        }
        Ok(self.go_on_live(driver, Some(handover), Update::Mended))
    }

    fn go_on_live(&self, driver: Driver, handover: Option<String>, update: Update) -> TestResult {
        let LiveRun { result, is_saved } =
            live::go_on(self.job, &self.replayer, driver, handover, Some(self.file));
        TestResult {
            update: is_saved.then_some(update),
            ..result
        }
    }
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

/// What a model is told of the old recording's steps, of which the first `held` have been taken.
fn handover(titles: &[String], held: usize, problem: Option<&str>) -> String {
    let list = |titles: &[String]| match titles {
        [] => "(none)".to_owned(),
        _ => indent(&titles.join("\n"), "- "),
    };
    let (taken, remaining) = titles.split_at(held);
    let state = match problem {
        Some(problem) => format!("no longer fits:\n{}", cut(problem, 2000)),
        None => "still replays.".to_owned(),
    };
    format!(
        "This test has an old recording, which {state}\n\n\
         These of its steps have been taken in this Emacs, and their checks count:\n{}\n\n\
         These came next, and have not been taken:\n{}\n\n\
         Go on from here, and prove all that the steps so far do not. The description decides, and \
         the old steps do not: if Emacs differs from the description, call fail-test. If a step \
         that was taken is no longer right, call start-over.",
        list(taken),
        list(remaining),
    )
}
