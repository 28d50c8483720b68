//! A scripted server on loopback, and shorthands for talking to it.

mod dialects;
mod endpoints;
mod failures;
mod settings;

use super::*;
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::{Stop, Usage};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

const KEY: &str = "sk-test-0123456789";

/// How long a test waits for anything before it fails.
const TIME_LIMIT: Duration = Duration::from_secs(20);

struct Request {
    head: String,
    body: String,
    at: Instant,
}

struct Server {
    url: String,
    requests: Receiver<Request>,
}

impl Server {
    /// Serves `responses` in turn. Each is a status with any headers, and a body.
    fn start(responses: &[(&str, &str)]) -> Self {
        let responses: Vec<String> = responses.iter().map(http_response).collect();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        std::thread::spawn(move || {
            for response in responses {
                let (mut stream, _) = listener.accept().unwrap();
                let _ = sender.send(read_request(&stream));
                let _ = stream.write_all(response.as_bytes());
            }
        });
        Self { url, requests }
    }

    fn next_request(&self) -> Request {
        let request = self.requests.recv_timeout(TIME_LIMIT);
        request.expect("the server got no further request")
    }
}

fn http_response((status, body): &(&str, &str)) -> String {
    let length = body.len();
    format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}")
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "));
    let length = length.map_or(0, |digits| digits.parse().unwrap());
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body).unwrap();
    Request {
        head: head.join("\n"),
        body,
        at: Instant::now(),
    }
}

fn choice(api: &str, url: &str) -> ProviderChoice {
    ProviderChoice {
        api: api.into(),
        model: "m".into(),
        url: Some(url.into()),
        key: Some(KEY.into()),
        ..ProviderChoice::default()
    }
}

fn endpoint(api: &str, url: &str) -> Endpoint {
    endpoint_of(choice(api, url))
}

fn endpoint_of(choice: ProviderChoice) -> Endpoint {
    match Provider::try_from(choice).unwrap() {
        Provider::Remote(endpoint) => endpoint,
        Provider::Stdio => panic!("not remote"),
    }
}

fn open(api: &str, url: &str, connections: &Connections) -> Box<dyn Conversation> {
    open_at(endpoint(api, url), connections)
}

fn open_at(endpoint: Endpoint, connections: &Connections) -> Box<dyn Conversation> {
    let tool = ToolSchema {
        name: "sleep",
        description: "Wait.",
        parameters: json!({"type": "object"}),
    };
    let brief = Brief {
        test: "TEST".into(),
        system: "SYSTEM".into(),
        tools: vec![tool],
    };
    let secrets = Secrets::new([KEY.into()]);
    let provider = Provider::Remote(endpoint);
    provider.converse(brief, connections, &secrets).unwrap()
}

fn deadline() -> Deadline {
    Deadline::new(TIME_LIMIT, Default::default())
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
