//! Carries out the calls of one reply, and answers each or comes to a verdict.

use crate::driver::{Driver, Objection};
use crate::provider::{Answer, ToolCall};
use crate::step::{Outcome, Status, Step, Stop};
use crate::tools::{Call, Tool, parse_call};
use screen::Narrator;

/// What the calls of one reply led to.
pub enum TurnEnd {
    Verdict(Outcome),
    Answers(Vec<Answer>),
}

/// Takes the turns of one conversation.
pub struct Turns {
    tools: Vec<Tool>,
    full_snapshots: bool,
    narrator: Narrator,
    pub suggestions: Vec<String>,
}

/// A call of `pass-test`, which is judged when its turn has ended.
struct RequestedPass {
    reason: String,
    /// A check that follows in the same turn can stand in a pass's way, but cannot support it.
    objection_at_call: Option<Objection>,
}

impl Turns {
    pub fn new(tools: Vec<Tool>, full_snapshots: bool) -> Self {
        Self {
            tools,
            full_snapshots,
            narrator: Narrator::new(full_snapshots),
            suggestions: Vec::new(),
        }
    }

    /// The snapshot that goes with the task.
    pub fn first_frame(&mut self, driver: &Driver) -> String {
        self.narrator.tell(driver.log().last_screen())
    }

    /// Carries `calls` out in order. `progress` hears of each action before it starts.
    pub fn take(
        &mut self,
        calls: Vec<ToolCall>,
        driver: &mut Driver,
        progress: &dyn Fn(&str),
    ) -> Result<TurnEnd, Stop> {
        driver.note_steps_seen();
        let mut answers = Vec::new();
        let mut failure = None;
        let mut pass = None;
        let mut pass_indexes = Vec::new();
        for call in calls {
            let answer = match parse_call(&self.tools, &call.name, &call.arguments) {
                Ok(Call::Act(action)) => {
                    progress(&action.title());
                    self.tell_changes(call, driver.perform(&action)?)
                }
                Err(bad) => {
                    progress(&bad.tool);
                    self.tell_changes(call, driver.note_bad_call(&bad.tool, &bad.to_string())?)
                }
                Ok(Call::Look) => {
                    let step = driver.look()?;
                    answer(call, step, &self.narrator.tell_all(&step.screen))
                }
                Ok(Call::Screenshot) => self.show_picture(call, driver.look()?),
                Ok(Call::StartOver) => {
                    progress("start-over");
                    driver.start_over()?;
                    self.narrator = Narrator::new(self.full_snapshots);
                    Answer::new(
                        call,
                        format!("Started over.\n\n{}", self.first_frame(driver)),
                    )
                }
                Ok(Call::Suggest(suggestion)) => {
                    self.suggestions.push(suggestion);
                    Answer::new(call, "Noted.".into())
                }
                Ok(Call::GiveUp(reason)) => return Err(Stop::GaveUp(reason)),
                Ok(Call::Fail(reason)) => {
                    failure = Some(reason);
                    continue;
                }
                Ok(Call::Pass(reason)) => {
                    pass = Some(RequestedPass {
                        reason,
                        objection_at_call: driver.objection_to_pass(),
                    });
                    pass_indexes.push(answers.len());
                    Answer::error(call, "pass-test is refused: ")
                }
            };
            answers.push(answer);
        }
        if let Some(reason) = failure {
            driver.last_look()?;
            return Ok(TurnEnd::Verdict(Outcome::Failed(reason)));
        }
        if let Some(pass) = pass {
            let objection = match pass.objection_at_call {
                Some(earlier) => driver.objection_to_pass().or(Some(earlier)),
                None => driver.request_pass()?,
            };
            let Some(objection) = objection else {
                return Ok(TurnEnd::Verdict(Outcome::Passed(pass.reason)));
            };
            for index in pass_indexes {
                answers[index].text += &objection.to_string();
            }
        }
        Ok(TurnEnd::Answers(answers))
    }

    fn tell_changes(&mut self, call: ToolCall, step: &Step) -> Answer {
        answer(call, step, &self.narrator.tell(&step.screen))
    }

    fn show_picture(&mut self, call: ToolCall, step: &Step) -> Answer {
        let mut answer = self.tell_changes(call, step);
        answer.image = step.screen.png.clone();
        if answer.image.is_none() {
            let refusal = "ERROR: There is no picture, because the screen shows a key. ";
            answer.text.insert_str(0, refusal);
        }
        answer
    }
}

fn answer(call: ToolCall, step: &Step, frame: &str) -> Answer {
    Answer {
        is_error: step.status == Status::Error,
        ..Answer::new(call, format!("{}\n\n{frame}", step.result()))
    }
}
