//! A model drives the child to a verdict.

mod model;
mod review;
mod turn;

pub use model::{Host, Model, Role};

use crate::driver::Driver;
use crate::provider::Message;
use crate::spec::Test;
use crate::step::{DisplayKind, Outcome, Stop};
use crate::tools::agent_tools;
use serde::Deserialize;
use turn::{TurnEnd, Turns};

/// The settings that bear on a model's work.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Settings {
    pub review: bool,
    pub full_snapshots: bool,
    pub max_iterations: usize,
    pub max_tokens: Option<u64>,
    pub warnings_as_errors: bool,
    pub instructions: Option<String>,
}

/// A model's work on one test.
pub struct Agent<'a> {
    test: &'a Test,
    settings: &'a Settings,
    pub model: Model<'a>,
    pub suggestions: Vec<String>,
    /// What the model is told of the steps that the driver has taken before it.
    pub handover: Option<String>,
}

impl<'a> Agent<'a> {
    pub fn new(test: &'a Test, settings: &'a Settings, host: &'a dyn Host) -> Self {
        let model = Model::new(host, settings.max_tokens);
        Self {
            test,
            settings,
            model,
            suggestions: Vec::new(),
            handover: None,
        }
    }

    /// Has the model carry the test out in `driver`, and has a pass reviewed.
    pub fn run(&mut self, driver: &mut Driver) -> Result<Outcome, Stop> {
        let outcome = self.drive(driver)?;
        if !matches!(outcome, Outcome::Passed(_)) {
            return Ok(outcome);
        }
        match self.overturn(driver)? {
            None => Ok(outcome),
            // The known bug did not show, so this is not the failure that is expected.
            Some(reason) if self.test.expected_failure => Err(Stop::NoVerdict(reason)),
            Some(reason) => Ok(Outcome::Failed(reason)),
        }
    }

    /// Why the model's pass does not stand, if it does not.
    fn overturn(&mut self, driver: &Driver) -> Result<Option<String>, Stop> {
        if self.settings.warnings_as_errors && !self.suggestions.is_empty() {
            return Ok(Some(format!(
                "The model made a suggestion, and llm-test-warnings-as-errors is set: {}",
                self.suggestions.join(" ")
            )));
        }
        if !self.settings.review {
            return Ok(None);
        }
        self.review(driver.log(), driver.deadline())
    }

    fn drive(&mut self, driver: &mut Driver) -> Result<Outcome, Stop> {
        let tools = agent_tools(self.test.allow_eval(), self.test.display());
        let mut conversation =
            self.model
                .open(Role::Driving, &self.test.name, self.instructions(), &tools)?;
        let mut turns = Turns::new(tools, self.settings.full_snapshots);
        let first_frame = turns.first_frame(driver);
        let parts = [Some(self.task()), self.handover.clone(), Some(first_frame)];
        let mut message = Message::Text(Vec::from_iter(parts.into_iter().flatten()).join("\n\n"));
        for _ in 0..self.settings.max_iterations {
            let calls = self
                .model
                .ask(conversation.as_mut(), message, driver.deadline())?;
            let ended = turns.take(calls, driver, &|doing| self.model.report_progress(doing));
            self.suggestions.append(&mut turns.suggestions);
            message = match ended? {
                TurnEnd::Verdict(outcome) => return Ok(outcome),
                TurnEnd::Answers(answers) => model::follow_up(answers),
            };
        }
        Err(Stop::NoVerdict(format!(
            "The model reached no verdict in {} turns (llm-test-max-iterations).",
            self.settings.max_iterations
        )))
    }

    fn instructions(&self) -> String {
        let display = match self.test.display() {
            DisplayKind::Terminal => include_str!("terminal.txt"),
            DisplayKind::Graphical => include_str!("graphical.txt"),
        };
        let usual = format!("{}\n{}", include_str!("agent.txt"), display.trim_end());
        match &self.settings.instructions {
            Some(added) => format!("{usual}\n\n{added}"),
            None => usual,
        }
    }

    /// The test's prose, as the model and the review get it.
    fn task(&self) -> String {
        let description = format!("Description:\n{}", self.test.description.trim());
        match self.test.group.setup.trim() {
            "" => description,
            setup => format!("Setup:\n{setup}\n\n{description}"),
        }
    }
}

#[cfg(test)]
mod tests;
