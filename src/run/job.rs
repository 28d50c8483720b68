//! One test, from its plan to its result.

use super::controller::Controller;
use super::monitor::{DebugLog, Monitor};
use super::plan::Plan;
use super::queue::{Sharing, Turn};
use super::settings::Settings;
use super::{Source, TestResult, world};
use crate::agent::{self, Agent, Host};
use crate::child::{Child, EmacsLauncher, Launcher, LiveView};
use crate::deadline::Deadline;
use crate::driver::{Driver, OpenError};
use crate::provider::{Brief, Connections, Conversation, Provider};
use crate::recording::{self, Recording, Replayed, Replayer, confirm_and_save};
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::{Outcome, Stop, Usage};
use crate::text::relative;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// What the jobs of one run share.
pub struct Context {
    pub controller: Controller,
    pub connections: Connections,
    pub monitor: Monitor,
    /// Whether a green test keeps its screens, which only a report needs.
    pub keeps_logs: bool,
}

/// Runs `test` to its end, with the settings that the controller has now.
pub fn run(test: &Test, context: &Context, turn: &Arc<Turn>) -> TestResult {
    let (job, plan) = match Job::prepare(test, context, turn) {
        Ok(prepared) => prepared,
        Err(stop) => return TestResult::new(test.clone(), Outcome::Error(stop)),
    };
    let mut result = job.follow(plan);
    job.debug(&|| format!("{}: {}", result.outcome.name(), result.outcome.reason()));
    result.notes.extend(job.debug_log.note());
    result
}

struct Job<'a> {
    test: &'a Test,
    context: &'a Context,
    turn: &'a Arc<Turn>,
    settings: Settings,
    /// Present if the plan needs a model.
    provider: Option<Provider>,
    secrets: Secrets,
    debug_log: DebugLog,
}

impl<'a> Job<'a> {
    fn prepare(
        test: &'a Test,
        context: &'a Context,
        turn: &'a Arc<Turn>,
    ) -> Result<(Self, Plan), Stop> {
        let controller = &context.controller;
        let until_cancelled = turn.deadline(Duration::MAX);
        let settings = controller.settings(&test.name, &until_cancelled)?;
        let plan = Plan::new(test, &settings);
        let provider = match plan {
            Plan::Live(_) => Some(controller.provider(&test.name, &until_cancelled)?),
            _ => None,
        };
        let own_key = match &provider {
            Some(Provider::Remote(endpoint)) => endpoint.key.clone(),
            _ => None,
        };
        let secrets = Secrets::new(settings.secrets.iter().cloned().chain(own_key));
        let debug_log = DebugLog::open(&test.name, &settings, controller);
        let job = Self {
            test,
            context,
            turn,
            settings,
            provider,
            secrets,
            debug_log,
        };
        turn.declare(if job.uses_stdio() {
            Sharing::Alone
        } else {
            Sharing::SideBySide
        });
        Ok((job, plan))
    }

    fn uses_stdio(&self) -> bool {
        matches!(self.provider, Some(Provider::Stdio))
    }

    fn follow(&self, plan: Plan) -> TestResult {
        match plan {
            Plan::Skip(reason) => self.result(Outcome::Skipped(reason)),
            Plan::Missing(file) => self.without_recording(format!(
                "There is no recording {}; the test is new, or was changed.",
                relative(&file, &self.settings.directory)
            )),
            Plan::Replay(file) => match recording::load(&file, self.test, &self.settings.directory)
            {
                Ok(recording) => self.replay(&recording),
                Err(stop) => self.without_recording(stop.to_string()),
            },
            Plan::Live(file) => self.live(file.as_deref()),
        }
    }

    fn result(&self, outcome: Outcome) -> TestResult {
        TestResult::new(self.test.clone(), outcome)
    }

    fn without_recording(&self, problem: String) -> TestResult {
        let reason = format!("{problem}\n{}", self.settings.record_hint);
        self.result(Outcome::Error(Stop::Recording(reason)))
    }

    /// How this test's children are opened, and its recordings replayed.
    fn replayer(&self) -> Replayer {
        let (test, settings) = (self.test, &self.settings);
        let view = LiveView::default();
        self.context.monitor.begin(
            self.turn.ticket(),
            &test.name,
            view.clone(),
            self.secrets.clone(),
        );
        let mut launcher = settings.launcher(&self.context.controller, self.secrets.clone(), view);
        world::shape_launcher(&mut launcher, test, settings);
        launcher.takes_pictures = self.context.keeps_logs || self.provider.is_some();
        let launcher = Arc::new(WarmLauncher {
            launcher,
            turn: self.turn.clone(),
        });
        let mut config = settings.driver_config(launcher, self.turn.deadline(test.timeout()));
        world::extend_set_up(&mut config.set_up, test, settings);
        let masks = world::masks(test, settings);
        Replayer {
            config,
            masks,
            strict: test.strict_screens(),
        }
    }

    fn replay(&self, recording: &Recording) -> TestResult {
        let Replayed {
            outcome,
            log,
            drift,
            mismatch,
        } = self.replayer().replay(recording);
        let source = Some(Source::Replayed);
        let mut result = TestResult {
            source,
            log,
            drift,
            mismatch,
            ..self.result(outcome)
        };
        if let Some(log) = result.log.as_ref().filter(|_| !result.is_expected()) {
            result.notes = recording.heading.differences(&log.environment);
        }
        if !result.is_expected() && result.mismatch.is_some() {
            result.notes.push(self.settings.record_hint.clone());
        }
        result
    }

    /// Has the model run the test, and records it to `file` if there is one.
    fn live(&self, file: Option<&Path>) -> TestResult {
        let source = Some(Source::Live);
        let replayer = self.replayer();
        let mut driver = match Driver::open(&replayer.config) {
            Ok(driver) => driver,
            Err(OpenError { stop, log }) => {
                return TestResult {
                    source,
                    log: log.map(|log| *log),
                    ..self.result(Outcome::Error(stop))
                };
            }
        };
        let masks = replayer.masks.with_child(driver.root());
        let settings = agent::Settings {
            review: self.settings.agent.review && !self.uses_stdio(),
            ..self.settings.agent.clone()
        };
        let mut agent = Agent::new(self.test, &settings, self);
        agent.model.report_progress("reading the task");
        let outcome = agent.run(&mut driver).unwrap_or_else(Outcome::Error);
        let log = driver.close();
        let mut notes = Vec::new();
        if let (Some(file), Outcome::Passed(_) | Outcome::Failed(_)) = (file, &outcome) {
            agent
                .model
                .report_progress("replaying before the recording is saved");
            let recording = Recording::new(
                self.test,
                &log,
                matches!(outcome, Outcome::Passed(_)),
                &masks,
            );
            notes.push(
                match confirm_and_save(&recording, self.test, file, &replayer) {
                    Ok(()) => format!("Recorded {}", relative(file, &self.settings.directory)),
                    Err(cause) => format!("The recording was not saved: {cause}"),
                },
            );
        }
        TestResult {
            source,
            log: Some(log),
            usage: agent.model.usage,
            suggestions: agent.suggestions,
            notes,
            ..self.result(outcome)
        }
    }
}

impl Host for Job<'_> {
    fn converse(&self, brief: Brief) -> Result<Box<dyn Conversation>, Stop> {
        let provider = self.provider.as_ref().expect("a live plan has a provider");
        provider.converse(brief, &self.context.connections, &self.secrets)
    }

    fn progress(&self, doing: &str, usage: Usage) {
        // Lines of progress would get between the model and its results.
        if !self.uses_stdio() {
            self.context
                .monitor
                .update(self.turn.ticket(), doing, usage);
        }
    }

    fn debug(&self, text: &dyn Fn() -> String) {
        self.debug_log.write(&self.secrets, text);
    }
}

/// Starts a child at once, and hands it over when the job's turn has come.
struct WarmLauncher {
    launcher: EmacsLauncher,
    turn: Arc<Turn>,
}

impl Launcher for WarmLauncher {
    fn launch(&self, deadline: &Deadline) -> Result<Box<dyn Child>, Stop> {
        // A clock that has been set must not run on while the child waits.
        if self.launcher.start_time.is_some() {
            self.turn.wait()?;
        }
        let child = self.launcher.launch(&deadline.renewed())?;
        self.turn.wait()?;
        Ok(child)
    }
}
