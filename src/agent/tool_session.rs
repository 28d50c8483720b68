//! Presents an open test as tools, which a model or an agent calls to get answers or a verdict.

use super::model::Model;
use super::prompt::{agent_instructions, prose};
use super::review::review;
use crate::open_test::{Objection, OpenTest};
use crate::provider::{Answer, ToolCall};
use crate::step::{Outcome, Status, Step, Stop};
use crate::tools::{ParsedCall, Tool, agent_tools, parse_call};
use screen::Narrator;

/// How often a review's objection goes back to the model.
const MOST_RETURNS: usize = 2;

const AFTER_OBJECTION: &str = "If the package is as described, add the checks that are missing, \
    and call pass-test again; call start-over if their moment has passed. Otherwise call \
    fail-test.";

/// What the calls of one reply led to.
pub enum TurnEnd {
    Verdict(Outcome),
    Answers(Vec<Answer>),
}

/// Carries out tool calls in one open test, and remembers what the caller has been told.
pub struct ToolSession {
    pub open: OpenTest,
    pub tools: Vec<Tool>,
    pub suggestions: Vec<String>,
    /// A text for the model about the steps that were replayed before its first call.
    handover: Option<String>,
    narrator: Narrator,
    /// The objections of reviews that have gone back to the model.
    returned_objections: Vec<String>,
}

/// A call of `pass-test`, which is judged when its turn has ended.
struct RequestedPass {
    reason: String,
    /// The objection to a pass at the moment of the call. It is kept so that a later check in the
    /// same turn can block the pass, but cannot support it.
    objection_at_call: Option<Objection>,
}

/// What becomes of a [`RequestedPass`].
enum Judgement {
    Final(Outcome),
    /// The test goes on. Holds what the model is told.
    Refused(String),
}

impl ToolSession {
    pub fn new(open: OpenTest, handover: Option<String>) -> Self {
        let test = &open.env.test;
        Self {
            tools: agent_tools(test.allow_eval(), test.display()),
            narrator: Narrator::new(open.env.settings.agent.full_snapshots),
            suggestions: Vec::new(),
            returned_objections: Vec::new(),
            handover,
            open,
        }
    }

    /// The system prompt.
    pub fn instructions(&self) -> String {
        let env = &self.open.env;
        agent_instructions(&env.test, env.settings.agent.instructions.as_deref())
    }

    /// The test's prose, any steps that have been taken, and the screen.
    pub fn task(&mut self) -> String {
        let mut parts = vec![prose(&self.open.env.test)];
        parts.extend(self.handover.take());
        parts.push(self.whole_frame());
        parts.join("\n\n")
    }

    fn whole_frame(&mut self) -> String {
        self.narrator = Narrator::new(self.open.env.settings.agent.full_snapshots);
        self.narrator.tell(self.open.driver.log().last_screen())
    }

    /// Carries out the `calls` of one turn in order. `model` reviews a pass, if its host says so.
    pub fn take(&mut self, calls: Vec<ToolCall>, model: &mut Model) -> Result<TurnEnd, Stop> {
        self.open.note_steps_seen();
        let mut answers = Vec::new();
        let mut failure = None;
        let mut pass = None;
        let mut pass_indexes = Vec::new();
        for call in calls {
            let answer = match parse_call(&self.tools, &call.name, &call.arguments) {
                Ok(ParsedCall::Act(action, versions)) => {
                    model.report_progress(&action.title());
                    let mut answer = tell(
                        &mut self.narrator,
                        call,
                        self.open.perform(&versions, &action)?,
                    );
                    if let Some(number) = self.open.driver.log().last_step_number() {
                        answer.text += &format!("\nThat was step {number}.");
                    }
                    answer
                }
                Err(bad) => {
                    model.report_progress(&bad.tool);
                    let step = self
                        .open
                        .driver
                        .note_bad_call(&bad.tool, &bad.to_string())?;
                    tell(&mut self.narrator, call, step)
                }
                Ok(ParsedCall::Look) => {
                    let step = self.open.driver.look()?;
                    answer(call, step, &self.narrator.tell_all(&step.screen))
                }
                Ok(ParsedCall::Screenshot) => {
                    show_picture(&mut self.narrator, call, self.open.driver.look()?)
                }
                Ok(ParsedCall::StartOver) => {
                    model.report_progress("start-over");
                    self.open.start_over()?;
                    Answer::new(call, format!("Started over.\n\n{}", self.whole_frame()))
                }
                Ok(ParsedCall::Suggest(suggestion)) => {
                    self.suggestions.push(suggestion);
                    Answer::new(call, "Noted.".into())
                }
                Ok(ParsedCall::GiveUp(reason)) => return Err(Stop::GaveUp(reason)),
                Ok(ParsedCall::Fail(reason)) => {
                    failure = Some(reason);
                    continue;
                }
                Ok(ParsedCall::Pass(reason)) => {
                    pass = Some(RequestedPass {
                        reason,
                        objection_at_call: self.open.objection_to_pass(),
                    });
                    pass_indexes.push(answers.len());
                    Answer::error(call, "pass-test is refused: ")
                }
            };
            answers.push(answer);
        }
        if let Some(reason) = failure {
            self.open.driver.last_look()?;
            return Ok(TurnEnd::Verdict(Outcome::Failed(reason)));
        }
        if let Some(pass) = pass {
            match self.judge(pass, model)? {
                Judgement::Final(outcome) => return Ok(TurnEnd::Verdict(outcome)),
                Judgement::Refused(words) => {
                    for index in pass_indexes {
                        answers[index].text += &words;
                    }
                }
            }
        }
        Ok(TurnEnd::Answers(answers))
    }

    /// Holds `pass` against the rules for a pass, the model's suggestions, and a review.
    fn judge(&mut self, pass: RequestedPass, model: &mut Model) -> Result<Judgement, Stop> {
        let broken_rule = match pass.objection_at_call {
            Some(earlier) => self.open.objection_to_pass().or(Some(earlier)),
            None => self.open.request_pass()?,
        };
        if let Some(rule) = broken_rule {
            return Ok(Judgement::Refused(rule.to_string()));
        }
        let OpenTest { env, driver, .. } = &self.open;
        let has_warnings = env.settings.agent.warnings_as_errors && !self.suggestions.is_empty();
        let objection = if has_warnings {
            Some(format!(
                "The model made a suggestion, and llm-test-warnings-as-errors is set: {}",
                self.suggestions.join(" ")
            ))
        } else if model.host.reviews_passes() {
            let earlier = &self.returned_objections;
            review(model, &env.test, driver.log(), earlier, driver.deadline())?
        } else {
            None
        };
        match objection {
            None => Ok(Judgement::Final(Outcome::Passed(pass.reason))),
            // The known bug did not show, so this is not the failure that is expected.
            Some(reason) if env.test.expected_failure => Err(Stop::NoVerdict(reason)),
            Some(reason) if has_warnings || self.returned_objections.len() == MOST_RETURNS => {
                self.returned_objections.clear();
                Ok(Judgement::Final(Outcome::Failed(reason)))
            }
            Some(reason) => {
                let words = format!("{reason}\n{AFTER_OBJECTION}");
                self.returned_objections.push(reason);
                Ok(Judgement::Refused(words))
            }
        }
    }

    /// The outcome for `verdict`. A red one starts with an objection that the model has not met.
    pub fn outcome(&self, verdict: Result<Outcome, Stop>) -> Outcome {
        let outcome = verdict.unwrap_or_else(Outcome::Error);
        let Some(objection) = self.returned_objections.last() else {
            return outcome;
        };
        let reason = format!("{objection}\nAfter that: {}", outcome.reason());
        match outcome {
            Outcome::Failed(_) => Outcome::Failed(reason),
            Outcome::Error(_) => Outcome::Error(Stop::NoVerdict(reason)),
            Outcome::Passed(_) | Outcome::Skipped(_) => outcome,
        }
    }
}

fn tell(narrator: &mut Narrator, call: ToolCall, step: &Step) -> Answer {
    answer(call, step, &narrator.tell(&step.screen))
}

fn show_picture(narrator: &mut Narrator, call: ToolCall, step: &Step) -> Answer {
    let mut answer = tell(narrator, call, step);
    answer.image = step.screen.png.clone();
    if answer.image.is_none() {
        let refusal = "ERROR: There is no picture, because the screen shows a key. ";
        answer.text.insert_str(0, refusal);
    }
    answer
}

fn answer(call: ToolCall, step: &Step, frame: &str) -> Answer {
    Answer {
        is_error: step.status == Status::Error,
        ..Answer::new(call, format!("{}\n\n{frame}", step.result()))
    }
}
