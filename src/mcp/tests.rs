use super::protocol::{Era, answer};
use super::server::serve_on;
use super::wire::RpcError;
use crate::child::fake::FakeLauncher;
use crate::task::fake::FakeProject;
use crate::task::tests::eventually;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write, pipe};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;

/// The client of a server whose children are fake.
struct Client {
    requests: PipeWriter,
    replies: BufReader<PipeReader>,
    server: JoinHandle<()>,
}

impl Client {
    fn new(project: &Arc<FakeProject>, launcher: FakeLauncher) -> Self {
        let ((input, requests), (replies, output)) = (pipe().unwrap(), pipe().unwrap());
        let options = json!({
            "mutation": {"directory": project.root(), "files": [], "sample": 1},
            "exploring": {"spec-folder": project.spec_folder(), "libraries": [], "actions": 9},
            "spec-folders": [project.spec_folder()], "width": 80, "height": 40,
            "patience": 45,
        });
        let (context, options) = (
            project.context(launcher),
            serde_json::from_value(options).unwrap(),
        );
        let server =
            std::thread::spawn(move || serve_on(&context, options, input, output).unwrap());
        Self {
            requests,
            replies: BufReader::new(replies),
            server,
        }
    }

    fn send(&mut self, method: &str, params: Value) {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(self.requests, "{request}").unwrap();
    }

    fn result(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    /// The text that `tool` gives. It must start with `ERROR` exactly if it is flagged as one.
    fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = self.result();
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(result["isError"], text.starts_with("ERROR"), "{text}");
        text.to_owned()
    }

    /// The same for a tool that works in the first test.
    fn call_in_test(&mut self, tool: &str, mut arguments: Value) -> String {
        arguments["test"] = "a/1".into();
        self.call(tool, arguments)
    }
}

#[test]
fn an_agent_records_a_test_and_replays_it() {
    let project = FakeProject::new("description: Type abc.");
    let mut client = Client::new(&project, FakeLauncher::default());
    let pass = json!({"reason": "Typed."});
    assert!(
        client
            .call_in_test("start-test", json!({}))
            .contains("Type abc.")
    );
    client.call_in_test("type-text", json!({"text": "abc"}));
    assert!(
        client
            .call_in_test("pass-test", pass.clone())
            .contains("no check holds")
    );
    let check = json!({"expectation": "typed", "shows": "abc"});
    assert!(client.call_in_test("check", check).contains("HOLDS"));
    assert!(
        client
            .call_in_test("pass-test", pass)
            .contains("Recorded specs/recordings/")
    );
    assert!(
        client
            .call_in_test("look", json!({}))
            .contains("is not open")
    );
    assert!(
        client
            .call("run-tests", json!({}))
            .contains("1 as expected, 0 unexpected")
    );
}

#[test]
fn the_time_in_which_an_agent_thinks_does_not_count() {
    let project = FakeProject::new("description: Type abc.");
    project.write_tests(&[
        "description: Type abc.\ntimeout: 1",
        "description: Wait.\ntimeout: 1",
    ]);
    let mut client = Client::new(&project, FakeLauncher::default());
    client.call_in_test("start-test", json!({}));
    // Meanwhile another test uses up the same allowance.
    client.call("start-test", json!({"test": "a/2"}));
    let slept = client.call("sleep", json!({"test": "a/2", "seconds": 30}));
    assert!(slept.contains("timeout"), "{slept}");
    let typed = client.call_in_test("type-text", json!({"text": "abc"}));
    assert!(typed.contains("Done."), "{typed}");
}

#[test]
fn an_attempt_that_was_not_saved_can_be_resumed() {
    let project = FakeProject::new("description: Type abc.");
    let mut client = Client::new(&project, FakeLauncher::default());
    client.call_in_test("start-test", json!({}));
    client.call_in_test("type-text", json!({"text": "abc"}));
    assert!(
        client
            .call_in_test("give-up", json!({"reason": "Later."}))
            .contains("resume")
    );
    client.call_in_test("start-test", json!({"resume": true}));
    let check = json!({"expectation": "typed", "shows": "abc", "timeout": 0});
    assert!(client.call_in_test("check", check).contains("HOLDS"));
}

#[test]
fn a_panic_in_a_call_is_its_error_and_the_server_goes_on() {
    let project = FakeProject::new("description: Type abc.");
    let mut client = Client::new(
        &project,
        FakeLauncher::with_package(|_| panic!("no such row")),
    );
    client.call_in_test("start-test", json!({}));
    let reply = client.call_in_test("type-text", json!({"text": "abc"}));
    assert!(reply.starts_with("ERROR: A bug") && reply.contains("no such row"));
    assert!(
        client
            .call_in_test("start-test", json!({}))
            .contains("Type abc.")
    );
}

#[test]
fn the_server_ends_with_its_input_although_its_replies_are_not_read() {
    let (project, launcher) = (
        FakeProject::new("description: Look."),
        FakeLauncher::default(),
    );
    let mut client = Client::new(&project, launcher.clone());
    client.call_in_test("start-test", json!({}));
    // These replies are more than a pipe holds.
    for _ in 0..100 {
        client.send("tools/list", json!({}));
    }
    drop(client.requests);
    eventually(|| client.server.is_finished(), true);
    assert_eq!(launcher.alive.load(Ordering::SeqCst), 0);
}

#[test]
fn mutate_says_beforehand_that_it_runs_unconfined() {
    let mut client = Client::new(
        &FakeProject::new("description: Look."),
        FakeLauncher::default(),
    );
    client.send("tools/list", json!({}));
    let tools = client.result()["tools"].take();
    let mutate = tools
        .as_array()
        .unwrap()
        .iter()
        .find(|tool| tool["name"] == "mutate");
    assert!(
        mutate.unwrap()["description"]
            .to_string()
            .contains("run unconfined")
    );
}

fn tools(confines: bool) -> Vec<Value> {
    let mut list = answer(Era::Handshake, "tools/list", &json!({}), confines).unwrap();
    serde_json::from_value(list["tools"].take()).unwrap()
}

#[test]
fn a_tool_is_called_harmless_only_where_the_child_is_confined() {
    let may_harm = |confines| -> Vec<Value> {
        let is_risky = |tool: &Value| {
            let hints = &tool["annotations"];
            hints["destructiveHint"] != false || hints["openWorldHint"] != false
        };
        let risky = tools(confines).into_iter().filter(is_risky);
        risky.map(|mut tool| tool["name"].take()).collect()
    };
    assert_eq!(
        may_harm(true),
        ["run-tests", "accept", "pass-test", "fail-test"]
    );
    assert!(may_harm(false).contains(&json!("send-keys")));
    assert!(!may_harm(false).contains(&json!("look")));
}

#[test]
fn the_required_arguments_of_each_tool_come_first() {
    for tool in tools(true) {
        let schema = &tool["inputSchema"];
        let required = schema["required"].as_array().unwrap();
        let names = schema["properties"].as_object().unwrap().keys();
        let first = Vec::from_iter(names.take(required.len()).map(|name| json!(name)));
        assert_eq!(&first, required);
    }
}

#[test]
fn a_client_of_an_unserved_version_is_offered_the_one_before() {
    for (asked, offered) in [
        ("2025-03-26", "2024-11-05"),
        ("2025-06-18", "2025-06-18"),
        ("2999-01-01", "2025-11-25"),
        ("1.0", "2025-11-25"),
    ] {
        let params = json!({"protocolVersion": asked});
        let result = answer(Era::Handshake, "initialize", &params, true).unwrap();
        assert_eq!(result["protocolVersion"], offered);
    }
}

#[test]
fn a_stateless_request_needs_the_capabilities_of_its_client() {
    let mut params = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}});
    assert!(matches!(Era::of(&params), Err(RpcError::BadParameters(_))));
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    assert_eq!(Era::of(&params).unwrap(), Era::Stateless);
}

#[test]
fn a_pass_says_that_no_review_ran() {
    let project = FakeProject::new("description: Type abc.");
    let mut client = Client::new(&project, FakeLauncher::default());
    client.call_in_test("start-test", json!({}));
    client.call_in_test("type-text", json!({"text": "abc"}));
    client.call_in_test("check", json!({"expectation": "typed", "shows": "abc"}));
    let ending = client.call_in_test("pass-test", json!({"reason": "Typed."}));
    assert!(ending.contains("No review ran, because"), "{ending}");
}

#[test]
fn a_verdict_is_refused_after_any_edit_of_its_test_but_not_of_another() {
    let project = FakeProject::new("description: Type abc.");
    let mut client = Client::new(&project, FakeLauncher::default());
    let mut passed_after = |entries: &[&str]| {
        project.write_tests(&["description: Type abc."]);
        client.call_in_test("start-test", json!({}));
        client.call_in_test("type-text", json!({"text": "abc"}));
        client.call_in_test("check", json!({"expectation": "typed", "shows": "abc"}));
        project.write_tests(entries);
        client.call_in_test("pass-test", json!({"reason": "Seen."}))
    };
    for key in [
        "width: 30",
        "daemon: true",
        "mask: a",
        "strict-screens: true",
    ] {
        let reply = passed_after(&[&format!("description: Type abc.\n{key}")]);
        assert!(
            reply.contains("has changed since start-test"),
            "{key}: {reply}"
        );
    }
    assert!(
        passed_after(&["\ndescription: Type abc.", "description: Other."]).contains("Recorded")
    );
}
