//! Asks a model, counts its tokens, and stops at a reply that cannot be used.

use crate::deadline::Deadline;
use crate::provider::{
    Answer, Brief, Conversation, Message, ModelReply, ReplyEnding, ToolCall, ToolSchema,
};
use crate::step::{Stop, Usage};
use crate::text::cut;
use crate::tools::Tool;

const MOST_REPLIES_WITHOUT_CALL: usize = 3;
const MOST_CALLS: usize = 200;

/// What a [`Model`] needs from the run around it.
pub trait ModelHost {
    fn converse(&self, brief: Brief) -> Result<Box<dyn Conversation>, Stop>;

    /// Whether a pass goes to a review.
    fn reviews_passes(&self) -> bool;

    /// Reports what the agent is doing, and the tokens that it has used so far.
    fn progress(&self, doing: &str, usage: Usage);

    /// Adds to the debug log. `text` is called only if there is one.
    fn debug(&self, text: &dyn Fn() -> String);
}

/// The model of one test, over all its conversations.
pub struct Model<'a> {
    pub host: &'a dyn ModelHost,
    max_tokens: Option<u64>,
    pub usage: Usage,
    /// The number of replies in a row that had no tool call.
    replies_without_call: usize,
}

impl<'a> Model<'a> {
    pub fn new(host: &'a dyn ModelHost, max_tokens: Option<u64>) -> Self {
        Self {
            host,
            max_tokens,
            usage: Usage::default(),
            replies_without_call: 0,
        }
    }

    pub fn report_progress(&self, doing: &str) {
        self.host.progress(doing, self.usage);
    }

    /// Starts a conversation on `test` with the instructions `system`.
    pub fn open(
        &self,
        test: &str,
        system: String,
        tools: &[Tool],
    ) -> Result<Box<dyn Conversation>, Stop> {
        self.host.debug(&|| format!("instructions:\n{system}"));
        let schema = |tool: &Tool| ToolSchema {
            name: tool.name,
            description: tool.description,
            parameters: tool.schema(),
        };
        let tools = tools.iter().map(schema).collect();
        self.host.converse(Brief {
            test: test.to_owned(),
            system,
            tools,
        })
    }

    /// Says `message`, and returns the calls of the model's reply.
    pub fn ask(
        &mut self,
        conversation: &mut dyn Conversation,
        message: Message,
        deadline: &Deadline,
    ) -> Result<Vec<ToolCall>, Stop> {
        self.host.debug(&|| describe_message(&message));
        let reply = conversation.say(message, deadline)?;
        self.host.debug(&|| describe_reply(&reply));
        self.usage += reply.usage;
        if reply.calls.is_empty() {
            self.replies_without_call += 1;
        } else {
            self.replies_without_call = 0;
        }
        match self.problem(&reply) {
            Some(problem) => Err(Stop::NoVerdict(problem)),
            None => Ok(reply.calls),
        }
    }

    fn problem(&self, reply: &ModelReply) -> Option<String> {
        let used = self.usage.total();
        Some(match (&reply.ending, self.max_tokens) {
            (ReplyEnding::Cut(why), _) => {
                format!("The model's reply was cut off ({why}), so none of its calls was run.")
            }
            (ReplyEnding::Refused(why), _) => {
                format!("The model refused to answer ({}).", cut(why, 600))
            }
            (_, Some(most)) if used > most => {
                format!("The test used {used} tokens, and llm-test-max-tokens is {most}.")
            }
            _ if self.replies_without_call >= MOST_REPLIES_WITHOUT_CALL => format!(
                "The model replied {MOST_REPLIES_WITHOUT_CALL} times in a row without a tool \
                 call. It last said: {}",
                cut(&reply.text, 300)
            ),
            _ if reply.calls.len() > MOST_CALLS => {
                format!("The model made more than {MOST_CALLS} calls in one reply.")
            }
            _ => return None,
        })
    }
}

/// The next message: the answers to a reply's calls, or a reminder if it had none.
pub fn follow_up(answers: Vec<Answer>) -> Message {
    if answers.is_empty() {
        let reminder = "Only tool calls count. Go on with one, or end with pass-test or fail-test.";
        Message::Text(reminder.into())
    } else {
        Message::Answers(answers)
    }
}

fn describe_message(message: &Message) -> String {
    match message {
        Message::Text(text) => format!("to the model:\n{text}"),
        Message::Answers(answers) => answers
            .iter()
            .map(|answer| format!("result of {}:\n{}\n", answer.call.name, answer.text))
            .collect(),
    }
}

fn describe_reply(reply: &ModelReply) -> String {
    let mut text = format!("from the model: {}", reply.text);
    for call in &reply.calls {
        text += &format!("\n{} {}", call.name, call.arguments);
    }
    text
}
