//! One test, from its plan to its result.

use super::controller::Controller;
use super::monitor::{DebugLog, Monitor};
use super::plan::Plan;
use super::queue::{Sharing, Turn};
use super::settings::Settings;
use super::{Source, TestResult, confine, update, world};
use crate::agent::{self, Agent, Host};
use crate::child::{Child, EmacsLauncher, Launcher, LiveView};
use crate::deadline::Deadline;
use crate::driver::{Driver, OpenError};
use crate::provider::{Brief, Connections, Conversation, Provider, print_ending};
use crate::recording::{self, Ancestor, Drift, Recording, Replayed, Replayer, confirm_and_save};
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::{Outcome, Stop, Usage};
use crate::text::relative;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// What the jobs of one run share.
pub struct Context {
    pub controller: Controller,
    pub connections: Connections,
    pub monitor: Monitor,
    /// Whether a green test keeps its screens, which only a report needs.
    pub keeps_logs: bool,
    /// By spec folder, and then by test. They are found once, before any recording is moved.
    pub ancestors: Mutex<HashMap<PathBuf, HashMap<String, Ancestor>>>,
}

/// Runs `test` to its end, with the settings that the controller has now.
pub fn run(test: &Test, context: &Context, turn: &Arc<Turn>) -> TestResult {
    let (job, plan) = match Job::prepare(test, context, turn) {
        Ok(prepared) => prepared,
        Err(stop) => return TestResult::new(test.clone(), Outcome::Error(stop)),
    };
    let mut result = job.follow(plan);
    if job.settings.confine && result.source.is_some() && !result.is_expected() {
        result.notes.push(confine::NOTE.to_owned());
    }
    job.debug(&|| format!("{}: {}", result.outcome.name(), result.outcome.reason()));
    result.notes.extend(job.debug_log.note());
    if job.uses_stdio() && result.source == Some(Source::Live) {
        // ERT tells the same, so nothing is lost if standard output has gone.
        let _ = print_ending(&test.name, &result.outcome, &result.notes);
    }
    result
}

pub(super) struct Job<'a> {
    pub test: &'a Test,
    context: &'a Context,
    turn: &'a Arc<Turn>,
    pub settings: Settings,
    /// Present if the plan may need a model.
    provider: Option<Result<Provider, Stop>>,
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
            Plan::Live(_) => Some(Ok(controller.provider(&test.name, &until_cancelled)?)),
            Plan::Update(_) => Some(controller.provider(&test.name, &until_cancelled)),
            _ => None,
        };
        let own_key = match &provider {
            Some(Ok(Provider::Remote(endpoint))) => endpoint.key.clone(),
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
        matches!(self.provider, Some(Ok(Provider::Stdio)))
    }

    /// The model, or why there is none.
    pub fn provider(&self) -> Result<&Provider, Stop> {
        let provider = self
            .provider
            .as_ref()
            .expect("this plan has asked for a provider");
        provider.as_ref().map_err(Stop::clone)
    }

    pub fn name_of(&self, file: &Path) -> String {
        relative(file, &self.settings.directory)
    }

    /// The recording that the test had before it was edited.
    pub fn ancestor(&self) -> Option<Ancestor> {
        let (folder, size) = (self.test.folder(), self.settings.size());
        let mut folders = self
            .context
            .ancestors
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let ancestors = folders
            .entry(folder.to_owned())
            .or_insert_with(|| recording::ancestors(folder, size));
        ancestors.get(&self.test.name).cloned()
    }

    fn follow(&self, plan: Plan) -> TestResult {
        match plan {
            Plan::Skip(reason) => self.result(Outcome::Skipped(reason)),
            Plan::Missing(file) => {
                let mut problem = format!(
                    "There is no recording {}; the test is new, or was changed.",
                    self.name_of(&file)
                );
                if let Some(Ancestor::Found(old)) = self.ancestor() {
                    let (old, hint) = (self.name_of(&old), &self.settings.update_hint);
                    problem += &format!("\nIts old recording is {old}. {hint}");
                }
                self.without_recording(problem)
            }
            Plan::Update(file) => update::run(self, &file),
            Plan::Replay(file) => match recording::load(&file, self.test, &self.settings.directory)
            {
                Ok(recording) => self.replay(&recording),
                Err(stop) => self.without_recording(stop.to_string()),
            },
            Plan::Live(file) => self.live(file.as_deref()),
        }
    }

    pub fn result(&self, outcome: Outcome) -> TestResult {
        TestResult::new(self.test.clone(), outcome)
    }

    pub fn without_recording(&self, problem: String) -> TestResult {
        let reason = format!("{problem}\n{}", self.settings.record_hint);
        self.result(Outcome::Error(Stop::Recording(reason)))
    }

    /// How this test's children are opened, and its recordings replayed.
    pub fn replayer(&self) -> Replayer {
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
        launcher.takes_pictures = self.context.keeps_logs || matches!(self.provider, Some(Ok(_)));
        let launcher = Arc::new(WarmLauncher {
            launcher,
            turn: self.turn.clone(),
        });
        world::replayer(test, settings, launcher, self.turn.deadline(test.timeout()))
    }

    /// The result of a replay of `recording`, with what the maintainer can do about it.
    pub fn replayed(&self, recording: &Recording, replayed: Replayed) -> TestResult {
        let Replayed {
            outcome,
            log,
            drift,
            mismatch,
            ..
        } = replayed;
        let source = Some(Source::Replayed);
        let mut result = TestResult {
            source,
            log,
            drift,
            mismatch,
            ..self.result(outcome)
        };
        if let Some(log) = &result.log {
            result.other_emacs = recording.heading.other_emacs(&log.environment);
            if !result.is_expected() {
                result.notes = recording.heading.differences(&log.environment);
            }
        }
        if result.other_emacs.is_none() && result.drift.iter().any(Drift::is_in_digits) {
            result.notes.push(
                "Numbers have drifted. If they vary from run to run, give the spec a `mask` for \
                 them, such as '\\d+:\\d+'."
                    .to_owned(),
            );
        }
        result
    }

    fn replay(&self, recording: &Recording) -> TestResult {
        let mut result = self.replayed(recording, self.replayer().replay(recording));
        if !result.is_expected() && result.mismatch.is_some() {
            result.notes.push(self.settings.record_hint.clone());
        }
        result
    }

    /// Has the model run the test, and records it to `file` if there is one.
    fn live(&self, file: Option<&Path>) -> TestResult {
        let replayer = self.replayer();
        match Driver::open(&replayer.config) {
            Ok(driver) => self.go_on_live(&replayer, driver, None, file).0,
            Err(error) => self.unopened(error),
        }
    }

    pub fn unopened(&self, OpenError { stop, log }: OpenError) -> TestResult {
        TestResult {
            source: Some(Source::Live),
            log: log.map(|log| *log),
            ..self.result(Outcome::Error(stop))
        }
    }

    /// Has the model go on in `driver`, after the words `handover`. Says too if `file` was written.
    pub fn go_on_live(
        &self,
        replayer: &Replayer,
        mut driver: Driver,
        handover: Option<String>,
        file: Option<&Path>,
    ) -> (TestResult, bool) {
        let settings = agent::Settings {
            review: self.settings.agent.review && !self.uses_stdio(),
            ..self.settings.agent.clone()
        };
        let mut agent = Agent::new(self.test, &settings, self);
        agent.handover = handover;
        agent.model.report_progress("reading the task");
        let outcome = agent.run(&mut driver).unwrap_or_else(Outcome::Error);
        let masks = replayer.masks.with_child(driver.root());
        let log = driver.close();
        let (mut notes, mut is_saved) = (Vec::new(), false);
        if let (Some(file), Outcome::Passed(_) | Outcome::Failed(_)) = (file, &outcome) {
            agent
                .model
                .report_progress("replaying before the recording is saved");
            let passed = matches!(outcome, Outcome::Passed(_));
            let recording = Recording::new(self.test, &log, passed, &masks);
            let saved = confirm_and_save(&recording, self.test, file, replayer);
            is_saved = saved.is_ok();
            notes.push(match saved {
                Ok(()) => format!("Recorded {}", self.name_of(file)),
                Err(cause) => format!("The recording was not saved: {cause}"),
            });
        }
        let result = TestResult {
            source: Some(Source::Live),
            log: Some(log),
            usage: agent.model.usage,
            suggestions: agent.suggestions,
            notes,
            ..self.result(outcome)
        };
        (result, is_saved)
    }
}

impl Host for Job<'_> {
    fn converse(&self, brief: Brief) -> Result<Box<dyn Conversation>, Stop> {
        self.provider()?
            .converse(brief, &self.context.connections, &self.secrets)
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
