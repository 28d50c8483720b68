//! One test in a run, with its model and its debug log.

use super::debug_log::DebugLog;
use super::shared::{RunOptions, SharedByJobs};
use crate::agent::{Model, ModelHost};
use crate::child::LiveView;
use crate::provider::{Brief, Conversation, Provider, print_ending};
use crate::recording::Whereabouts;
use crate::results::{StepSource, TestResult};
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::{Outcome, Stop, Usage};
use crate::test_env::{Overrides, TestEnv, note_on_withheld_variables};
use std::sync::Arc;

/// Whether a test has a model to ask.
#[derive(Clone)]
pub enum ModelAccess {
    NotNeeded,
    Ready(Provider),
    /// Holds why none can be used.
    Unusable(Stop),
}

impl ModelAccess {
    /// Asks Lisp for the model of `test`.
    pub fn look_up(shared: &SharedByJobs, test: &Test) -> Self {
        let context = &shared.context;
        let provider = context
            .controller
            .provider(&test.name, &context.until_cancelled());
        provider.map_or_else(Self::Unusable, |provider| {
            Self::of(provider, &shared.options)
        })
    }

    pub fn of(provider: Provider, options: &RunOptions) -> Self {
        match provider {
            Provider::Stdio if options.serves_mcp => {
                Self::Unusable(Stop::Setting("Under MCP, stdio is no model.".into()))
            }
            provider => Self::Ready(provider),
        }
    }

    pub fn is_stdio(&self) -> bool {
        matches!(self, Self::Ready(Provider::Stdio))
    }

    /// The model, or why there is none.
    pub fn provider(&self) -> Result<&Provider, Stop> {
        match self {
            Self::Ready(provider) => Ok(provider),
            Self::Unusable(stop) => Err(stop.clone()),
            Self::NotNeeded => Err(Stop::Setting("This test runs without a model.".into())),
        }
    }
}

/// A test that is at work.
pub struct Job {
    pub env: TestEnv,
    pub access: ModelAccess,
    pub shared: Arc<SharedByJobs>,
    pub secrets: Secrets,
    debug_log: DebugLog,
}

impl Job {
    pub fn new(env: &TestEnv, access: ModelAccess, shared: &Arc<SharedByJobs>) -> Self {
        let own_secrets = match &access {
            ModelAccess::Ready(Provider::Remote(endpoint)) => endpoint.secrets().collect(),
            _ => Vec::new(),
        };
        let secrets = Secrets::new(env.settings.secrets.iter().cloned().chain(own_secrets));
        let view = LiveView::default();
        shared
            .monitor
            .begin(&env.test.name, view.clone(), secrets.clone());
        let overrides = Overrides {
            secrets: Some(secrets.clone()),
            view: Some(view),
            checks_requirements: true,
            // Only a report or a model looks at pictures.
            takes_pictures: shared.options.report.report_folder.is_some()
                || access.provider().is_ok(),
            ..Overrides::default()
        };
        Self {
            debug_log: DebugLog::open(&env.test.name, &env.settings, &shared.context.controller),
            env: env.with(overrides),
            shared: shared.clone(),
            access,
            secrets,
        }
    }

    /// The test's model, which has spent `usage` on this test so far.
    pub fn model(&self, usage: Usage) -> Model<'_> {
        let mut model = Model::new(self, self.env.settings.agent.max_tokens);
        model.usage = usage;
        model
    }

    /// The test's recording, or else what there is from before the test was edited.
    pub fn whereabouts(&self) -> Whereabouts {
        self.shared
            .finder
            .find(&self.env.test, self.env.settings.size())
    }

    pub fn result(&self, outcome: Outcome) -> TestResult {
        TestResult::new(self.env.test.clone(), outcome)
    }

    /// The result of a test whose recording cannot be read for `stop`, with how to make a new one.
    pub fn with_unusable_recording(&self, stop: &Stop) -> TestResult {
        let mut result = self.result(Outcome::Error(stop.clone()));
        let hint = self
            .env
            .settings
            .hints
            .record
            .filled(self.env.test.plain_name());
        result.advise(format!("Mend the file, or replace it. {hint}"));
        result
    }

    /// Adds to `result` what the maintainer should know of how the test was run.
    pub fn finish(&self, mut result: TestResult) -> TestResult {
        let TestEnv { test, settings, .. } = &self.env;
        // What may be the cause comes before the advice.
        let logs = result.log.iter();
        let mut causes = Vec::from_iter(logs.flat_map(|log| log.unmet_requirements.clone()));
        if !result.is_expected() {
            causes.extend(result.log.iter().flat_map(|log| self.env.denials_in(log)));
            let played = result.log.iter().filter(|log| !log.steps.is_empty());
            causes.extend(played.filter_map(|log| self.env.note_on_loading(log)));
            causes.extend(note_on_withheld_variables(test, settings));
        }
        result.notes.splice(0..0, causes);
        self.debug(&|| format!("{}: {}", result.outcome.name(), result.outcome.reason()));
        result.notes.extend(self.debug_log.note());
        result.command = Some(settings.hints.command.filled(&test.name));
        result.details_hint = Some(settings.hints.details.filled(&test.name));
        if self.access.is_stdio() && matches!(result.source, StepSource::Live { .. }) {
            // ERT tells the same, so nothing is lost if standard output has gone.
            let _ = print_ending(&test.name, &result.outcome, &result.notes);
        }
        self.shared.monitor.end(&test.name, result.usage);
        result
    }
}

impl ModelHost for Job {
    fn converse(&self, brief: Brief) -> Result<Box<dyn Conversation>, Stop> {
        let provider = self.access.provider()?;
        provider.converse(brief, &self.shared.connections, &self.secrets)
    }

    fn reviews_passes(&self) -> bool {
        let is_remote = matches!(self.access, ModelAccess::Ready(Provider::Remote(_)));
        self.env.settings.agent.review && is_remote
    }

    fn progress(&self, doing: &str, usage: Usage) {
        // Lines of progress would get between the model and its results.
        if !self.access.is_stdio() {
            self.shared
                .monitor
                .update(&self.env.test.name, doing, usage);
        }
    }

    fn debug(&self, text: &dyn Fn() -> String) {
        self.debug_log.write(&self.secrets, text);
    }
}
