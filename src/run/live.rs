//! Has a model or a guest drive a test, and saves the recording of that.

use super::job::Job;
use super::{Source, TestResult};
use crate::agent::Agent;
use crate::driver::{Driver, OpenError};
use crate::provider::Provider;
use crate::recording::{Recording, Replayer, confirm_and_save};
use crate::step::Outcome;
use std::path::Path;

/// How a live run ended.
pub(super) struct LiveRun {
    pub result: TestResult,
    pub is_saved: bool,
}

/// Runs the job's test from its start, and records it to `file` if there is one.
pub(super) fn run(job: &Job, file: Option<&Path>) -> TestResult {
    let replayer = job.replayer();
    match Driver::open(&replayer.config) {
        Ok(driver) => go_on(job, &replayer, driver, None, file).result,
        Err(error) => unopened(job, error),
    }
}

/// The result of a test whose child could not be opened.
pub(super) fn unopened(job: &Job, OpenError { stop, log }: OpenError) -> TestResult {
    TestResult {
        source: Some(Source::Live),
        log: log.map(|log| *log),
        ..job.result(Outcome::Error(stop))
    }
}

/// Has the model go on in `driver`, after the words `handover`.
pub(super) fn go_on(
    job: &Job,
    replayer: &Replayer,
    mut driver: Driver,
    handover: Option<String>,
    file: Option<&Path>,
) -> LiveRun {
    let mut settings = job.settings.agent.clone();
    settings.review &= matches!(job.provider, Ok(Provider::Remote(_)));
    if job.guest.is_some() {
        // That limit guards a bill for tokens, and a guest's turn is only one call.
        settings.max_iterations = usize::MAX;
    }
    let mut agent = Agent::new(job.test, &settings, job);
    agent.handover = handover;
    agent.model.report_progress("reading the task");
    let outcome = agent.run(&mut driver).unwrap_or_else(Outcome::Error);
    let masks = replayer.masks.with_child(driver.root());
    let log = driver.close();

    let passed = matches!(outcome, Outcome::Passed(_));
    let has_verdict = passed || matches!(outcome, Outcome::Failed(_));
    let mut result = job.result(outcome);
    let mut is_saved = false;
    if let Some(file) = file {
        let recording = Recording::new(job.test, &log, passed, &masks);
        if has_verdict {
            agent
                .model
                .report_progress("replaying before the recording is saved");
            let saved = confirm_and_save(&recording, job.test, file, replayer);
            is_saved = saved.is_ok();
            result.notes.push(match saved {
                Ok(()) => format!("Recorded {}", job.name_of(file)),
                Err(cause) => format!("The recording was not saved: {cause}"),
            });
        }
        let may_resume = job.guest.is_some() && !is_saved && !recording.titles().is_empty();
        result.unsaved = may_resume.then_some(recording);
    }
    let result = TestResult {
        source: Some(Source::Live),
        log: Some(log),
        usage: agent.model.usage,
        suggestions: agent.suggestions,
        ..result
    };
    LiveRun { result, is_saved }
}
