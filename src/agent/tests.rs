use super::*;
use crate::child::fake::FakeLauncher;
use crate::deadline::Deadline;
use crate::provider::{Brief, Conversation, Message, ModelReply, ReplyEnding, ToolCall};
use crate::step::{Outcome, Stop, Usage};
use crate::task::fake::FakeProject;
use crate::test_env::tests::{env_in, open_after};
use crate::tools::agent_tools;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// A model that gives its replies in order, to the agent and then to the review. It keeps what it
/// was told.
#[derive(Clone, Default)]
struct Script {
    replies: Rc<RefCell<VecDeque<ModelReply>>>,
    heard: Rc<RefCell<Vec<String>>>,
    reviews: bool,
}

impl Conversation for Script {
    fn say(&mut self, message: Message, _: &Deadline) -> Result<ModelReply, Stop> {
        self.heard.borrow_mut().push(match message {
            Message::Text(text) => text,
            Message::Answers(answers) => answers
                .iter()
                .map(|answer| answer.text.clone() + "\n")
                .collect(),
        });
        self.replies
            .borrow_mut()
            .pop_front()
            .ok_or(Stop::NoVerdict("the script ran out".into()))
    }
}

impl ModelHost for Script {
    fn converse(&self, _: Brief) -> Result<Box<dyn Conversation>, Stop> {
        Ok(Box::new(self.clone()))
    }

    fn reviews_passes(&self) -> bool {
        self.reviews
    }

    fn progress(&self, _: &str, _: Usage) {}

    fn debug(&self, _: &dyn Fn() -> String) {}
}

/// A reply with the calls that `words` name.
fn reply(words: &str) -> ModelReply {
    let call = |word| {
        let (name, arguments) = match word {
            "type" => ("type-text", json!({"text": "abc"})),
            "holds" => ("check", json!({"expectation": "typed", "shows": "abc"})),
            "fails" => (
                "check",
                json!({"expectation": "other", "shows": "xyz", "timeout": 0}),
            ),
            "suggest" => ("suggest-improvement", json!({"suggestion": "ADVICE"})),
            "pass" => ("pass-test", json!({"reason": "REASON"})),
            "give-up" => ("give-up", json!({"reason": "no printer"})),
            "boom" => ("run-command", json!({"command": "Boom"})),
            "fail" => ("fail-test", json!({"reason": "no good"})),
            other => (other, Value::Null),
        };
        ToolCall {
            id: None,
            name: name.into(),
            arguments,
        }
    };
    let usage = Usage {
        input: 100,
        cached: 0,
        output: 1,
    };
    ModelReply {
        text: "PROSE".into(),
        calls: words.split_whitespace().map(call).collect(),
        usage,
        ending: ReplyEnding::Whole,
    }
}

/// The outcome, what the model was told, and the number of steps, under the agent's `settings`.
fn run(
    mut settings: Value,
    replies: impl IntoIterator<Item = ModelReply>,
) -> (Outcome, Vec<String>, usize) {
    let project = FakeProject::new("description: Type abc.");
    settings["max-iterations"] = 5.into();
    project.set("agent", settings);
    let env = env_in(&project, FakeLauncher::default());
    let script = Script {
        reviews: env.settings.agent.review,
        ..Script::default()
    };
    script.replies.borrow_mut().extend(replies);
    let mut model = Model::new(&script, env.settings.agent.max_tokens);
    let mut session = ToolSession::new(open_after(&env, []), None);
    let verdict = drive(&mut model, &mut session);
    let outcome = session.outcome(verdict);
    (
        outcome,
        script.heard.take(),
        session.open.driver.close().steps.len(),
    )
}

fn plain() -> Value {
    json!({})
}

fn reviewed() -> Value {
    json!({"review": true})
}

fn outcome(settings: Value, turns: &[&str]) -> Outcome {
    run(settings, turns.iter().map(|turn| reply(turn))).0
}

#[test]
fn a_pass_counts_only_after_its_evidence_and_with_none_against_it() {
    assert_eq!(
        outcome(plain(), &["type holds pass"]),
        Outcome::Passed("REASON".into())
    );
    for turn in [
        "pass",
        "type pass holds",
        "type holds fails pass",
        "type holds pass fails",
    ] {
        let (outcome, heard, _) = run(plain(), [reply(turn), reply("fail")]);
        assert_eq!(outcome, Outcome::Failed("no good".into()));
        assert!(heard[1].contains("ERROR: pass-test is refused"), "{turn}");
    }
}

#[test]
fn a_pass_is_refused_in_the_turn_of_an_error_and_not_after_it() {
    let (outcome, heard, _) = run(plain(), [reply("boom type holds pass"), reply("pass")]);
    assert!(heard[1].contains("errors that you had not seen:\nBoom"));
    assert_eq!(outcome.name(), "passed");
}

#[test]
fn giving_up_is_an_error_whatever_else_the_turn_holds() {
    for turn in ["give-up", "type holds pass give-up", "fail give-up"] {
        assert_eq!(
            outcome(plain(), &[turn]),
            Outcome::Error(Stop::GaveUp("no printer".into()))
        );
    }
}

#[test]
fn a_turn_with_both_verdicts_fails() {
    for turn in ["type holds pass fail", "type holds fail pass"] {
        assert_eq!(outcome(plain(), &[turn]).name(), "failed");
    }
}

#[test]
fn a_reply_that_was_cut_off_runs_none_of_its_calls() {
    let (outcome, _, steps) = run(
        plain(),
        [ModelReply {
            ending: ReplyEnding::Cut("length".into()),
            ..reply("type holds pass")
        }],
    );
    assert_eq!((outcome.name(), steps), ("error", 0));
}

#[test]
fn running_out_of_turns_tokens_or_calls_is_an_error() {
    let error = |settings, turns: &[&str], words| {
        let ended = outcome(settings, turns);
        assert_eq!(ended.name(), "error");
        assert!(ended.reason().contains(words), "{ended:?}");
    };
    error(plain(), &["type"; 6], "llm-test-max-iterations");
    error(
        json!({"max-tokens": 200}),
        &["type", "holds pass"],
        "llm-test-max-tokens",
    );
    error(plain(), &["", "", ""], "without a tool call");
    assert_eq!(
        outcome(plain(), &["", "", "type", "", "holds pass"]).name(),
        "passed"
    );
}

#[test]
fn a_suggestion_fails_the_test_only_on_request() {
    assert_eq!(
        outcome(plain(), &["suggest type holds pass"]).name(),
        "passed"
    );
    assert_eq!(
        outcome(
            json!({"warnings-as-errors": true}),
            &["suggest type holds pass"]
        )
        .name(),
        "failed"
    );
}

#[test]
fn the_review_sees_the_evidence_and_none_of_the_agents_words() {
    let (_, heard, _) = run(
        reviewed(),
        [reply("suggest type holds pass"), reply("pass")],
    );
    assert!(
        heard[1].contains("Type abc.") && heard[1].contains("check \"typed\" shows=\"abc\"\nHOLDS")
    );
    assert!(
        ["PROSE", "REASON", "ADVICE"]
            .iter()
            .all(|word| !heard[1].contains(word))
    );
    assert_eq!(
        outcome(reviewed(), &["type holds pass", "type", "pass"]).name(),
        "passed"
    );
    assert_eq!(
        outcome(reviewed(), &["type holds pass", "type", "type", "type"]).name(),
        "error"
    );
}

#[test]
fn the_prompt_and_the_tools_stay_under_9500_bytes() {
    let tools = agent_tools(true, Default::default())
        .into_iter()
        .map(|tool| tool.name.len() + tool.description.len() + tool.schema().to_string().len());
    let prompt = include_str!("agent.txt").replace(['⟦', '⟧'], "");
    assert!(prompt.len() + tools.sum::<usize>() < 9500);
}

#[test]
fn the_instructions_speak_of_evaluating_lisp_only_where_that_is_allowed() {
    for allows_eval in [true, false] {
        let keys = format!("description: Type.\nallow-eval: {allows_eval}");
        let test = FakeProject::new(&keys).tests().remove(0);
        let agent = prompt::agent_instructions(&test, None);
        assert_eq!(agent.contains("Use Lisp"), allows_eval);
        for words in [agent, prompt::review_instructions(&test)] {
            assert_eq!(words.contains("elisp"), allows_eval);
            assert!(words.contains("Lisp error") && !words.contains(['⟦', '⟧']));
        }
    }
}

#[test]
fn an_objection_goes_back_to_the_model_and_then_to_the_next_review() {
    let turns = ["type holds pass", "pass fail", "holds pass", "pass"];
    let (ended, heard, steps) = run(reviewed(), turns.map(reply));
    assert_eq!((ended.name(), steps), ("passed", 3));
    assert!(heard[2].contains("pass-test is refused: The review overturned the pass: no good"));
    assert!(heard[3].contains("no good") && !heard[1].contains("no good"));
}

#[test]
fn an_objection_that_is_not_met_is_in_the_red_result() {
    let objection = "The review overturned the pass: no good";
    let thrice = [
        "type holds pass",
        "fail",
        "pass",
        "fail",
        "pass",
        "fail",
        "pass",
        "pass",
    ];
    assert_eq!(
        outcome(reviewed(), &thrice),
        Outcome::Failed(objection.into())
    );
    for (last_turn, name) in [("fail", "failed"), ("give-up", "error")] {
        let ended = outcome(reviewed(), &["type holds pass", "fail", last_turn]);
        assert_eq!(ended.name(), name);
        assert!(ended.reason().starts_with(objection), "{ended:?}");
    }
}
