use super::server::serve_on;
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
    let project = FakeProject::new("description: Type abc.\ntimeout: 1");
    let mut client = Client::new(&project, FakeLauncher::default());
    client.call_in_test("start-test", json!({}));
    std::thread::sleep(std::time::Duration::from_secs(1));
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
