//! Ends a test whose steps a model or an agent has chosen, and saves the recording of them.

use super::job::Job;
use crate::agent::{self, Model, ToolSession};
use crate::driver::OpenError;
use crate::open_test::OpenTest;
use crate::recording::{Recording, RecordingFile};
use crate::results::{StepSource, TestResult};
use crate::step::{Outcome, Stop, Usage};
use crate::test_env::NotSaved;
use crate::text::quoted;

/// How a live test has ended.
pub struct Conclusion {
    pub result: TestResult,
    pub saving: Saving,
}

/// What became of a live test's steps.
pub enum Saving {
    NotWanted,
    Saved,
    /// The test came to no verdict. Holds the steps up to there.
    NoVerdict(Recording),
    Refused(Recording, NotSaved),
}

impl Conclusion {
    /// The result, with a note on why the steps were not saved if they were refused.
    pub fn explained(mut self) -> Self {
        if let Saving::Refused(_, cause) = &self.saving {
            self.result.notes.push(cause.sentence());
        }
        self
    }
}

/// Has the job's model carry its test out from the start. With `records`, that is saved in place
/// of the file `replaced`.
pub fn run(job: &Job, records: bool, replaced: Option<RecordingFile>) -> Conclusion {
    let result = match (job.access.provider(), &job.env) {
        (Err(stop), _) => job.result(Outcome::Error(stop)),
        (Ok(_), env) => match OpenTest::open(env) {
            Ok(mut open) => {
                (open.is_to_be_saved, open.replaced) = (records, replaced);
                return go_on(job, ToolSession::new(open, None));
            }
            Err(error) => unopened(job, error),
        },
    };
    let saving = Saving::NotWanted;
    Conclusion { result, saving }
}

/// The result of a live test whose child could not be opened.
pub fn unopened(job: &Job, OpenError { stop, log }: OpenError) -> TestResult {
    TestResult {
        source: StepSource::Live {
            suggestions: Vec::new(),
        },
        log: log.map(|log| *log),
        ..job.result(Outcome::Error(stop))
    }
}

/// Has the job's model go on in `session` to a verdict.
pub fn go_on(job: &Job, mut session: ToolSession) -> Conclusion {
    let mut model = job.model(Usage::default());
    let verdict = agent::drive(&mut model, &mut session);
    conclude(job, model, session, verdict)
}

/// Ends the child. Saves the steps, if they are to be saved.
pub fn conclude(
    job: &Job,
    model: Model,
    session: ToolSession,
    verdict: Result<Outcome, Stop>,
) -> Conclusion {
    let env = &job.env;
    let mut result = job.result(session.outcome(verdict));
    let (records, replaced) = (session.open.is_to_be_saved, session.open.replaced.clone());
    let (log, recording) = session
        .open
        .finish(matches!(result.outcome, Outcome::Passed(_)));
    let saving = if !records {
        Saving::NotWanted
    } else if matches!(result.outcome, Outcome::Error(_)) {
        Saving::NoVerdict(recording)
    } else {
        model.report_progress("replaying before the recording is saved");
        match env.save_new_steps(&recording, replaced.as_ref()) {
            Ok(_) => {
                let old = replaced
                    .as_ref()
                    .and_then(|file| env.read_recording(file).ok());
                let removal = replaced.and_then(|file| env.note_on_removal(&file));
                let lost = old
                    .iter()
                    .flat_map(|old| old.expectations_missing_from(&env.test, &log));
                let lost = lost.map(|expectation| {
                    format!(
                        "The new recording no longer checks {}.",
                        quoted(expectation)
                    )
                });
                result
                    .notes
                    .push(format!("Recorded {}", env.name_of(&env.file)));
                result.notes.extend(lost.chain(removal));
                Saving::Saved
            }
            Err(cause) => Saving::Refused(recording, cause),
        }
    };
    let suggestions = session.suggestions;
    result.source = StepSource::Live { suggestions };
    (result.log, result.usage) = (Some(log), model.usage);
    Conclusion { result, saving }
}
