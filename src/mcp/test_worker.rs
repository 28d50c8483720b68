//! Takes an agent's calls for one test in order, and holds that test open between them.

use super::call::{McpCall, ToolError, ToolResult};
use super::served::{ServedSpecs, find, read_specs, verdict};
use crate::agent::{ModelHost, ToolSession, TurnEnd};
use crate::deadline::{Cancellation, LONGEST_IDLE};
use crate::open_test::{self, Handover, OpenTest};
use crate::provider::ToolCall;
use crate::recording::Recording;
use crate::report;
use crate::results::TestResult;
use crate::run::{Job, ModelAccess, Plan, Saving, SharedByJobs, conclude, unopened};
use crate::settings::Mode;
use crate::step::{Outcome, Stop, Usage};
use crate::task::{Task, TaskContext, without_panic};
use crate::test_env::{Overrides, TestEnv};
use crate::text::printable;
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Instant;

const RESUME_HINT: &str = "start-test with resume takes these steps again, also after an edit of \
    the spec. To keep a bug as a test, give it `expected-failure: true`, resume, and call \
    fail-test.";

/// Why no model reviews a pass of the test in `env`, if none does.
fn why_unreviewed(env: &TestEnv) -> Option<&'static str> {
    if !env.settings.agent.review {
        Some("it is turned off (LLM_TEST_REVIEW)")
    } else if !env.settings.names_provider {
        Some(
            "this server has no model. For one, set LLM_TEST_MODEL and its key in the client's \
             settings for this server, since some clients pass few variables on",
        )
    } else {
        None
    }
}

/// The server's end of a test's task. Dropping it closes the test.
pub struct TestWorker {
    // Fields are dropped in order, and the task ends when its calls do.
    calls: Sender<McpCall>,
    has_open_test: Arc<AtomicBool>,
    _task: Task<()>,
}

impl TestWorker {
    pub fn start(
        context: &TaskContext,
        served: Arc<ServedSpecs>,
        name: String,
    ) -> Result<Self, Stop> {
        let (calls, received) = channel();
        let (has_open_test, cancellation) = (Arc::<AtomicBool>::default(), Cancellation::default());
        let mut slot = TestSlot {
            context: TaskContext {
                cancellation: cancellation.clone(),
                ..context.clone()
            },
            has_open_test: has_open_test.clone(),
            served,
            name,
            test: None,
            unread: None,
        };
        Ok(Self {
            _task: Task::start(cancellation, move || slot.serve(&received))?,
            calls,
            has_open_test,
        })
    }

    pub fn queue(&self, call: McpCall) {
        let _ = self.calls.send(call);
    }

    pub fn has_open_test(&self) -> bool {
        self.has_open_test.load(Ordering::SeqCst)
    }
}

/// The arguments of `start-test`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StartArguments {
    resume: bool,
    steps: Option<usize>,
    brief: bool,
}

/// A test that an agent has open.
struct AgentTest {
    job: Job,
    session: ToolSession,
    /// The tokens of its reviews so far.
    usage: Usage,
}

/// The state of a [`TestWorker`]'s task, which holds the test while it is open.
struct TestSlot {
    context: TaskContext,
    served: Arc<ServedSpecs>,
    name: String,
    test: Option<AgentTest>,
    has_open_test: Arc<AtomicBool>,
    /// The results of cancelled calls, which the agent has not read. They go out with the next
    /// reply, since its screen changes build on them and they may tell of errors.
    unread: Option<String>,
}

impl TestSlot {
    fn serve(&mut self, calls: &Receiver<McpCall>) {
        loop {
            let idle_since = Instant::now();
            let received = calls.recv_timeout(LONGEST_IDLE);
            if let Some(test) = &self.test {
                test.session
                    .open
                    .driver
                    .deadline()
                    .discount(idle_since.elapsed());
            }
            match received {
                Ok(call) if call.is_cancelled() => {}
                Ok(call) => self.answer(call),
                Err(RecvTimeoutError::Timeout) => {
                    self.test = None;
                    self.has_open_test.store(false, Ordering::SeqCst);
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn answer(&mut self, call: McpCall) {
        self.context
            .cancellation
            .follow(&call.progress.cancellation);
        call.progress
            .set_line(format!("{} in {}", call.tool.name, self.name));
        let result = without_panic(|| match call.tool.name {
            "start-test" => self.start(&call),
            _ => self.act(&call),
        });
        let mut result = result
            .unwrap_or_else(|stop| Err(stop.into()))
            .unwrap_or_else(ToolResult::from);
        if let Some(unread) = self.unread.take() {
            result.text += &format!("\n\nBefore that, the cancelled call gave:\n{unread}");
        }
        self.has_open_test
            .store(self.test.is_some(), Ordering::SeqCst);
        let undelivered = call.reply(Ok(result)).filter(|_| self.test.is_some());
        self.unread = undelivered.map(|result| result.text);
    }

    fn start(&mut self, call: &McpCall) -> Result<ToolResult, ToolError> {
        let arguments: StartArguments = call.read_arguments()?;
        let test = find(&read_specs(&self.context)?, &self.name)?.clone();
        self.unread = None;
        if let Some(earlier) = self
            .test
            .take()
            .filter(|earlier| earlier.session.open.is_to_be_saved)
        {
            self.keep_unsaved(earlier.session.open.finish(false).1);
        }
        let job = self.job(TestEnv::load(&self.context, test)?)?;
        let (records, mut replaced) = match Plan::new(
            &job.env.test,
            &job.env.settings,
            Mode::Record,
            &job.shared.finder,
        ) {
            Plan::Skip(reason) => {
                return Ok(self.ending(&job, job.result(Outcome::Skipped(reason))));
            }
            Plan::Record(replaced) => (true, replaced),
            _ => (false, None),
        };
        let mut handover = None;
        if records && (arguments.resume || arguments.steps.is_some()) {
            replaced = job.whereabouts().file().cloned();
            let old = replaced.as_ref().map(|file| job.env.read_recording(file));
            handover = self.resume(&job.env, old.transpose()?.as_ref(), arguments.steps)?;
        }
        let mut session = match handover {
            Some(Handover { open, words }) => ToolSession::new(open, Some(words)),
            None => match OpenTest::open(&job.env) {
                Ok(open) => ToolSession::new(open, None),
                Err(error) => return Ok(self.ending(&job, unopened(&job, error))),
            },
        };
        session.open.replaced = replaced;
        let mut parts = Vec::from_iter((!arguments.brief).then(|| session.instructions()));
        parts.push(session.task());
        let text = job.secrets.hide(&parts.join("\n\n"));
        job.debug(&|| format!("to the agent:\n{text}"));
        if !call.is_cancelled() {
            self.test = Some(AgentTest {
                job,
                session,
                usage: Usage::default(),
            });
        }
        Ok(text.into())
    }

    /// The job for `env`. It has a model only to review a pass, and only if one has been named.
    fn job(&self, env: TestEnv) -> Result<Job, Stop> {
        let options = &self.served.options.mutation.run;
        let mut access = ModelAccess::NotNeeded;
        if why_unreviewed(&env).is_none() {
            let provider = self
                .context
                .controller
                .provider(&self.name, &self.context.until_cancelled())?;
            access = ModelAccess::of(provider, options);
        }
        let env = env.with(Overrides {
            takes_pictures: true,
            ..Overrides::default()
        });
        Ok(Job::new(
            &env,
            access,
            &SharedByJobs::new(&self.context, options),
        ))
    }

    /// Takes the steps of the last attempt again, or else those of `saved`, if there are any.
    fn resume(
        &self,
        env: &TestEnv,
        saved: Option<&Recording>,
        most_steps: Option<usize>,
    ) -> Result<Option<Handover>, Stop> {
        let attempt = self.served.unsaved().get(&self.name).cloned();
        let attempt = attempt.filter(|attempt| attempt.is_allowed_in(&env.test));
        let steps = attempt.as_ref().or(saved);
        steps
            .map(|steps| open_test::resume(env, steps, saved, most_steps))
            .transpose()
    }

    fn act(&mut self, call: &McpCall) -> Result<ToolResult, ToolError> {
        if ["pass-test", "fail-test"].contains(&call.tool.name) {
            self.admit_verdict()?;
        }
        let mut test = self
            .test
            .take()
            .ok_or_else(|| ToolError::NotOpen(self.name.clone()))?;
        let mut arguments = call.arguments.as_object().cloned().unwrap_or_default();
        arguments.shift_remove("test");
        let (name, mut arguments) = (call.tool.name.to_owned(), Value::from(arguments));
        test.job.secrets.hide_in_json(&mut arguments);
        test.job
            .debug(&|| format!("from the agent: {name} {arguments}"));
        let tool_call = ToolCall {
            id: None,
            name,
            arguments,
        };
        let mut reviewer = test.job.model(test.usage);
        let turn_end = test.session.take(vec![tool_call], &mut reviewer);
        test.usage = reviewer.usage;
        match turn_end {
            Ok(TurnEnd::Answers(mut answers)) => {
                let answer = answers.remove(0);
                test.job
                    .debug(&|| format!("result of {}:\n{}", answer.call.name, answer.text));
                self.test = Some(test);
                Ok(answer.into())
            }
            Ok(TurnEnd::Verdict(outcome)) => Ok(self.conclude(test, Ok(outcome))),
            Err(Stop::Cancelled) => Err(Stop::Cancelled.into()),
            Err(stop) => Ok(self.conclude(test, Err(stop))),
        }
    }

    /// Refuses a verdict that rests on what the agent has not read, or on a spec that is gone.
    fn admit_verdict(&self) -> Result<(), ToolError> {
        let Some(AgentTest { job, .. }) = &self.test else {
            return Ok(());
        };
        if self.unread.is_some() {
            return Err(ToolError::UnreadAnswer);
        }
        match find(&read_specs(&self.context)?, &self.name) {
            Ok(test) if *test == job.env.test => Ok(()),
            _ => Err(ToolError::SpecChanged(self.name.clone())),
        }
    }

    fn conclude(&self, test: AgentTest, verdict: Result<Outcome, Stop>) -> ToolResult {
        let AgentTest {
            job,
            session,
            usage,
        } = test;
        let conclusion = conclude(&job, job.model(usage), session, verdict).explained();
        let has_passed = matches!(conclusion.result.outcome, Outcome::Passed(_));
        let mut ending = self.ending(&job, conclusion.result);
        if let Some(cause) = why_unreviewed(&job.env).filter(|_| has_passed) {
            ending.text += &format!("\n\nNo review ran, because {cause}.");
        }
        match conclusion.saving {
            Saving::NoVerdict(steps) | Saving::Refused(steps, _) => {
                if self.keep_unsaved(steps) {
                    ending.text += &format!("\n\n{RESUME_HINT}");
                }
            }
            Saving::Saved | Saving::NotWanted => drop(self.served.unsaved().remove(&self.name)),
        }
        ending
    }

    /// Keeps `steps` for a later `resume`, and returns whether there were any.
    fn keep_unsaved(&self, steps: Recording) -> bool {
        let has_steps = steps.step_count() > 0;
        if has_steps {
            self.served.unsaved().insert(self.name.clone(), steps);
        }
        has_steps
    }

    /// The reply that tells the agent how the test has ended. It leaves out the steps and the
    /// screens, which the agent has seen.
    fn ending(&self, job: &Job, result: TestResult) -> ToolResult {
        let result = job.finish(result);
        let mut paragraphs = vec![format!("{}\n{}", verdict(&result), result.outcome.reason())];
        if let Some(log) = result.log.as_ref().filter(|_| !result.is_expected()) {
            paragraphs.extend(report::backtraces(log, &job.env.settings.directory));
        }
        paragraphs.extend(result.notes);
        let is_error = matches!(result.outcome, Outcome::Error(_));
        let prefix = if is_error { "ERROR: " } else { "" };
        ToolResult {
            is_error,
            ..printable(&format!("{prefix}{}", paragraphs.join("\n\n"))).into()
        }
    }
}
