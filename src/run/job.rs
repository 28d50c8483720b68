//! One test, from its plan to its result.

use super::controller::Controller;
use super::debug_log::DebugLog;
use super::guest::{Guest, Start};
use super::monitor::Monitor;
use super::plan::Plan;
use super::queue::{Sharing, Turn};
use super::settings::Settings;
use super::{Source, SuiteOptions, TestResult, confine, live, update, world};
use crate::agent::{Host, Role};
use crate::child::{Child, EmacsLauncher, Launcher};
use crate::deadline::Deadline;
use crate::provider::{Brief, Connections, Conversation, Provider, print_ending};
use crate::recording::{self, Ancestor, Drift, Recording, Replayed, Replayer};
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
    pub options: SuiteOptions,
    /// By spec folder, and then by test. They are found once, before any recording is moved.
    pub ancestors: Mutex<HashMap<PathBuf, HashMap<String, Ancestor>>>,
}

impl Context {
    pub fn new(controller: Controller, options: &SuiteOptions) -> Self {
        Self {
            controller,
            connections: Connections::new(options.proxies.clone()),
            monitor: Monitor::default(),
            options: options.clone(),
            ancestors: Mutex::default(),
        }
    }
}

/// Runs `test` to its end, with the settings that the controller has now. A `guest` takes the
/// place of the model that drives it.
pub fn run(test: &Test, context: &Context, turn: &Arc<Turn>, guest: Option<Guest>) -> TestResult {
    let (job, plan) = match Job::prepare(test, context, turn, guest) {
        Ok(prepared) => prepared,
        Err(stop) => return TestResult::new(test.clone(), Outcome::Error(stop)),
    };
    let mut result = job.follow(plan);
    if !result.is_expected() {
        if job.settings.confine && result.source.is_some() {
            result.notes.push(confine::NOTE.to_owned());
        }
        let withheld = world::note_on_withheld_variables(test, &job.settings);
        result.notes.extend(withheld);
    }
    job.debug(&|| format!("{}: {}", result.outcome.name(), result.outcome.reason()));
    result.notes.extend(job.debug_log.note());
    result.command = Some(job.settings.command.clone());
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
    /// The model, or why there is none.
    pub provider: Result<Provider, Stop>,
    pub guest: Option<Guest>,
    secrets: Secrets,
    debug_log: DebugLog,
}

impl<'a> Job<'a> {
    fn prepare(
        test: &'a Test,
        context: &'a Context,
        turn: &'a Arc<Turn>,
        guest: Option<Guest>,
    ) -> Result<(Self, Plan), Stop> {
        let controller = &context.controller;
        let until_cancelled = turn.deadline(Duration::MAX);
        let mut settings = controller.settings(&test.name, &until_cancelled)?;
        settings.mode = context.options.mode.unwrap_or(settings.mode);
        let plan = Plan::new(test, &settings);
        let ask_for_provider = || controller.provider(&test.name, &until_cancelled);
        let has_review = settings.agent.review && settings.names_provider;
        let provider = match plan {
            Plan::Live(_) if guest.is_none() || has_review => Ok(ask_for_provider()?),
            Plan::Update(_) => ask_for_provider(),
            _ => Err(Stop::Bug("its plan has asked for no model".into())),
        };
        let provider = provider.and_then(|provider| match provider {
            Provider::Stdio if context.options.serves_mcp => {
                Err(Stop::Setting("Under MCP, stdio is no model.".into()))
            }
            usable => Ok(usable),
        });
        let own_secrets = match &provider {
            Ok(Provider::Remote(endpoint)) => endpoint.secrets().collect(),
            _ => Vec::new(),
        };
        let secrets = Secrets::new(settings.secrets.iter().cloned().chain(own_secrets));
        let debug_log = DebugLog::open(&test.name, &settings, controller);
        let job = Self {
            test,
            context,
            turn,
            settings,
            provider,
            guest,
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
        matches!(self.provider, Ok(Provider::Stdio))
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
            Plan::Live(file) => match (file, self.guest.as_ref().map(|guest| &guest.start)) {
                (
                    Some(file),
                    Some(Start::Resume {
                        most_steps,
                        unsaved,
                    }),
                ) => update::resume(self, &file, unsaved.as_deref(), *most_steps),
                (file, _) => live::run(self, file.as_deref()),
            },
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
        let mut launcher = world::launcher(test, settings, &self.context.controller);
        launcher.secrets = self.secrets.clone();
        self.context.monitor.begin(
            self.turn.ticket(),
            &test.name,
            launcher.view.clone(),
            self.secrets.clone(),
        );
        launcher.takes_pictures =
            self.context.options.keeps_logs || self.guest.is_some() || self.provider.is_ok();
        let launcher = Arc::new(WarmLauncher {
            launcher,
            turn: self.turn.clone(),
        });
        let mut replayer =
            world::replayer(test, settings, launcher, self.turn.deadline(test.timeout()));
        if self.context.options.studies {
            replayer.config.set_up.study(Vec::new());
        }
        if let Some(guest) = &self.guest {
            replayer.config.call_is_cancelled = guest.call_is_cancelled.clone();
        }
        replayer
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
            let hint = &self.settings.record_hint;
            result.notes.push(format!(
                "If the package is right, the test needs a new recording.\n{hint}"
            ));
        }
        result
    }
}

impl Host for Job<'_> {
    fn converse(&self, role: Role, brief: Brief) -> Result<Box<dyn Conversation>, Stop> {
        if let (Some(guest), Role::Driving) = (&self.guest, role) {
            return Ok(guest.converse(brief, &self.secrets));
        }
        let provider = self.provider.as_ref().map_err(Stop::clone)?;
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
