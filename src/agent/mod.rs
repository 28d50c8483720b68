//! A model drives the child to a verdict.

mod review;

use crate::deadline::Deadline;
use crate::provider::{Answer, Brief, Conversation, Ending, Message, ToolCall, ToolSchema};
use crate::screen::Narrator;
use crate::spec::Test;
use crate::step::Stop;
use crate::step::Usage;
use crate::step::{self, Outcome, Stage, Status, objection_to_pass};
use crate::text::cut;
use crate::tools::{Call, Tool, agent_tools, parse_call};
use serde::Deserialize;

const SILENT_REPLIES: usize = 3;
const MOST_CALLS: usize = 200;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Settings {
    pub review: bool,
    pub full_snapshots: bool,
    pub max_iterations: usize,
    pub max_tokens: Option<u64>,
    pub warnings_as_errors: bool,
    pub instructions: Option<String>,
}

/// What an agent needs from the run around it.
pub trait Host {
    fn converse(&self, brief: Brief) -> Result<Box<dyn Conversation>, Stop>;

    /// Hears what the agent is doing, and its tokens so far.
    fn progress(&self, doing: &str, usage: Usage);

    fn debug(&self, text: &dyn Fn() -> String);
}

pub struct Agent<'a> {
    test: &'a Test,
    settings: &'a Settings,
    host: &'a dyn Host,
    deadline: &'a Deadline,
    pub usage: Usage,
    pub suggestions: Vec<String>,
    /// Replies in a row without a call.
    silent: usize,
}

enum Turn {
    Verdict(Outcome),
    Answers(Vec<Answer>),
}

impl<'a> Agent<'a> {
    pub fn new(
        test: &'a Test,
        settings: &'a Settings,
        host: &'a dyn Host,
        deadline: &'a Deadline,
    ) -> Self {
        Self {
            test,
            settings,
            host,
            deadline,
            usage: Usage::default(),
            suggestions: Vec::new(),
            silent: 0,
        }
    }

    pub fn run(&mut self, stage: &mut dyn Stage) -> Result<Outcome, Stop> {
        let outcome = self.drive(stage)?;
        stage.check_alive()?;
        match outcome {
            Outcome::Passed(_)
                if self.settings.warnings_as_errors && !self.suggestions.is_empty() =>
            {
                Ok(Outcome::Failed(format!(
                    "The model made a suggestion, and llm-test-warnings-as-errors is set: {}",
                    self.suggestions.join(" ")
                )))
            }
            Outcome::Passed(_) if self.settings.review => {
                Ok(self.review(stage.log())?.map_or(outcome, Outcome::Failed))
            }
            outcome => Ok(outcome),
        }
    }

    fn drive(&mut self, stage: &mut dyn Stage) -> Result<Outcome, Stop> {
        let tools = agent_tools(self.test.allow_eval());
        let system = [
            Some(include_str!("agent.txt").trim_end()),
            self.settings.instructions.as_deref(),
        ];
        let mut conversation = self.open(
            system
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("\n\n"),
            &tools,
        )?;
        let mut narrator = Narrator::new(self.settings.full_snapshots);
        let mut message = Message::Text(format!(
            "{}\n\n{}",
            self.task(),
            narrator.tell(&stage.log().start.snapshot)
        ));
        for _ in 0..self.settings.max_iterations {
            let calls = self.ask(conversation.as_mut(), message)?;
            message = match self.take_turn(calls, &tools, stage, &mut narrator)? {
                Turn::Verdict(outcome) => return Ok(outcome),
                Turn::Answers(answers) => follow_up(answers),
            };
        }
        Err(Stop::NoVerdict(format!(
            "The model reached no verdict in {} turns (llm-test-max-iterations).",
            self.settings.max_iterations
        )))
    }

    fn task(&self) -> String {
        let setup = Some(self.test.group.setup.trim()).filter(|setup| !setup.is_empty());
        let setup = setup
            .map(|setup| format!("Setup:\n{setup}\n\n"))
            .unwrap_or_default();
        format!("{setup}Description:\n{}", self.test.description.trim())
    }

    fn open(&self, system: String, tools: &[Tool]) -> Result<Box<dyn Conversation>, Stop> {
        let schema = |tool: &Tool| ToolSchema {
            name: tool.name,
            description: tool.description,
            parameters: tool.schema(),
        };
        self.host.debug(&|| format!("instructions:\n{system}"));
        self.host.converse(Brief {
            system,
            tools: tools.iter().map(schema).collect(),
        })
    }

    /// The calls of the model's next reply.
    fn ask(
        &mut self,
        conversation: &mut dyn Conversation,
        message: Message,
    ) -> Result<Vec<ToolCall>, Stop> {
        self.host.debug(&|| match &message {
            Message::Text(text) => format!("to the model:\n{text}"),
            Message::Answers(answers) => answers
                .iter()
                .map(|answer| format!("result of {}:\n{}\n", answer.call.name, answer.text))
                .collect(),
        });
        let reply = conversation.say(message, self.deadline)?;
        self.usage += reply.usage;
        self.host.debug(&|| {
            let calls = reply
                .calls
                .iter()
                .map(|call| format!("\n{} {}", call.name, call.arguments));
            format!(
                "from the model: {}{}",
                reply.text,
                calls.collect::<String>()
            )
        });
        self.silent = if reply.calls.is_empty() {
            self.silent + 1
        } else {
            0
        };
        let problem = match (reply.ending, self.settings.max_tokens) {
            (Ending::Cut(why), _) => {
                format!("The model's reply was cut off ({why}), so none of its calls was run.")
            }
            (Ending::Refused(why), _) => {
                format!("The model refused to answer ({}).", cut(&why, 600))
            }
            (_, Some(most)) if self.usage.total() > most => {
                format!(
                    "The test used {} tokens, and llm-test-max-tokens is {most}.",
                    self.usage.total()
                )
            }
            _ if self.silent >= SILENT_REPLIES => {
                format!(
                    "The model replied {SILENT_REPLIES} times in a row without a tool call. It last said: {}",
                    cut(&reply.text, 300)
                )
            }
            _ if reply.calls.len() > MOST_CALLS => {
                format!("The model made more than {MOST_CALLS} calls in one reply.")
            }
            _ => return Ok(reply.calls),
        };
        Err(Stop::NoVerdict(problem))
    }

    fn take_turn(
        &mut self,
        calls: Vec<ToolCall>,
        tools: &[Tool],
        stage: &mut dyn Stage,
        narrator: &mut Narrator,
    ) -> Result<Turn, Stop> {
        let (mut answers, mut failure, mut pass) = (Vec::new(), None, None);
        for call in calls {
            let action = match parse_call(tools, &call.name, &call.arguments) {
                Ok(Call::Act(action)) => Ok(action),
                Err(bad) => Err((bad.tool.clone(), bad.to_string())),
                Ok(Call::Suggest(suggestion)) => {
                    self.suggestions.push(suggestion);
                    answers.push(Answer {
                        call,
                        text: "Noted.".into(),
                        is_error: false,
                    });
                    continue;
                }
                Ok(Call::Fail(reason)) => {
                    failure = Some(reason);
                    continue;
                }
                Ok(Call::Pass(reason)) => {
                    pass = Some((reason, objection_to_pass(&stage.log().steps)));
                    answers.push(Answer {
                        call,
                        text: String::new(),
                        is_error: true,
                    });
                    continue;
                }
            };
            self.host.progress(
                &action
                    .as_ref()
                    .map_or_else(|(name, _)| name.clone(), step::Action::title),
                self.usage,
            );
            let step = stage.perform(action)?;
            let text = format!(
                "{}\n\n{}",
                step.result(),
                narrator.tell(&step.screen.snapshot)
            );
            answers.push(Answer {
                call,
                text,
                is_error: step.status == Status::Error,
            });
        }
        if let Some(reason) = failure {
            return Ok(Turn::Verdict(Outcome::Failed(reason)));
        }
        if let Some((reason, objection)) = pass {
            // A check that follows the pass in the same turn can stand in its way, but cannot support it.
            let Some(objection) = objection_to_pass(&stage.log().steps).or(objection) else {
                return Ok(Turn::Verdict(Outcome::Passed(reason)));
            };
            let refused = answers.iter_mut().filter(|answer| answer.text.is_empty());
            refused.for_each(|answer| {
                answer.text = format!("ERROR: pass-test is refused: {objection}")
            });
        }
        Ok(Turn::Answers(answers))
    }
}

fn follow_up(answers: Vec<Answer>) -> Message {
    if answers.is_empty() {
        Message::Text(
            "Only tool calls count. Go on with one, or end with pass-test or fail-test.".into(),
        )
    } else {
        Message::Answers(answers)
    }
}

#[cfg(test)]
mod tests;
