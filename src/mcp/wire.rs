//! JSON-RPC on standard input and output, one message a line.

use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Builder;
use thiserror::Error;

const MAX_LINE_BYTES: u64 = 1 << 20;

/// Why a request gets no result.
#[derive(Debug, Error)]
pub enum RpcError {
    #[error("That line is not JSON: {0}.")]
    NotJson(#[from] serde_json::Error),
    #[error("That line is longer than 1 MiB.")]
    TooLong,
    #[error("A request is one JSON object with a method, and with a string or a number as its id.")]
    NoRequest,
    #[error("There is no method {0}.")]
    UnknownMethod(String),
    #[error("{0}")]
    BadParameters(String),
    #[error("That version of the protocol is not supported.")]
    UnknownVersion {
        requested: String,
        supported: Vec<&'static str>,
    },
}

impl RpcError {
    fn to_json(&self) -> Value {
        let code = match self {
            Self::NotJson(_) => -32700,
            Self::TooLong | Self::NoRequest => -32600,
            Self::UnknownMethod(_) => -32601,
            Self::BadParameters(_) => -32602,
            Self::UnknownVersion { .. } => -32022,
        };
        let mut error = json!({"code": code, "message": self.to_string()});
        if let Self::UnknownVersion {
            requested,
            supported,
        } = self
        {
            error["data"] = json!({"requested": requested, "supported": supported});
        }
        error
    }
}

/// A JSON-RPC request, or a notification if it has no id.
#[derive(Debug)]
pub struct RpcMessage {
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

/// Takes standard input and output for the protocol alone. Lisp's printing then goes to standard
/// error, and a prompt reads nothing.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok((input, output))
}

/// Starts a thread that reads messages from `input` until it ends. A line that is not a valid
/// message gets an error on `output`.
///
/// A read cannot be cancelled, so nothing waits for the thread that does it.
pub fn start_reading(
    input: impl Read + Send + 'static,
    output: ClientOutput,
) -> io::Result<Receiver<RpcMessage>> {
    let (sender, messages) = channel();
    let mut input = BufReader::new(input);
    Builder::new().spawn(move || {
        while let Some(message) = next_message(&mut input, &output) {
            let _ = sender.send(message);
        }
    })?;
    Ok(messages)
}

fn next_message(input: &mut impl BufRead, output: &ClientOutput) -> Option<RpcMessage> {
    loop {
        let mut line = Vec::new();
        let mut limited = input.by_ref().take(MAX_LINE_BYTES + 1);
        let length = limited
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|length| *length > 0)?;
        if length as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            output.answer(&Value::Null, Err(RpcError::TooLong));
            input.skip_until(b'\n').ok()?;
            continue;
        }
        match parse(&String::from_utf8_lossy(&line)) {
            Ok(Some(message)) => return Some(message),
            Ok(None) => {}
            Err((id, error)) => output.answer(&id, Err(error)),
        }
    }
}

/// Parses one line. An empty line or a response gives `None`. An error comes with the id to answer
/// it under.
fn parse(line: &str) -> Result<Option<RpcMessage>, (Value, RpcError)> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.is_empty() {
        return Ok(None);
    }
    let object: Value = serde_json::from_str(line).map_err(|error| (Value::Null, error.into()))?;
    let id = object.get("id").cloned();
    if id
        .as_ref()
        .is_some_and(|id| !id.is_string() && !id.is_number())
    {
        return Err((Value::Null, RpcError::NoRequest));
    }
    match object["method"].as_str() {
        Some(method) => Ok(Some(RpcMessage {
            id,
            method: method.to_owned(),
            params: object["params"].clone(),
        })),
        None if object.get("result").or(object.get("error")).is_some() => Ok(None),
        None => Err((id.unwrap_or_default(), RpcError::NoRequest)),
    }
}

/// Sends messages to the client from any thread. Sending never waits, even if the client does not
/// read.
#[derive(Clone)]
pub struct ClientOutput(Sender<Value>);

impl ClientOutput {
    /// Starts to write to `output`. The receiver is disconnected once every clone has been dropped
    /// and all has been written.
    pub fn start(mut output: impl Write + Send + 'static) -> io::Result<(Self, Receiver<()>)> {
        let ((sender, messages), (is_writing, all_written)) = (channel::<Value>(), channel());
        Builder::new().spawn(move || {
            // A client that has gone is noticed by the end of its input.
            for message in messages {
                let _ = output.write_all(format!("{message}\n").as_bytes());
            }
            drop(is_writing);
        })?;
        Ok((Self(sender), all_written))
    }

    pub fn answer(&self, id: &Value, answer: Result<Value, RpcError>) {
        let _ = self.0.send(match answer {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error.to_json()}),
        });
    }

    pub fn notify(&self, method: &str, params: Value) {
        let _ = self
            .0
            .send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }
}
