//! Lets whoever runs the command be the model: messages go to standard output, and calls come
//! from standard input.

use super::dialect::{items, string};
use super::{Brief, Conversation, Message, Reply, ToolCall, ToolSchema};
use crate::deadline::{Deadline, SLICE};
use crate::screen::Png;
use crate::secrets::Secrets;
use crate::step::Stop;
use crate::text::printable;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use serde_json::Value;
use std::io::{Stdin, Write};
use tempfile::NamedTempFile;
use thiserror::Error;

const MAX_LINE_BYTES: usize = 1 << 20;

/// A conversation over standard input and output.
pub struct Stdio {
    /// Until it has been printed.
    brief: Option<Brief>,
    secrets: Secrets,
    /// They are removed when the conversation ends.
    screenshots: Vec<NamedTempFile>,
}

/// Why a line of input is no call.
#[derive(Debug, Error)]
enum LineError {
    #[error("That line is not JSON: {0}.")]
    NotJson(#[from] serde_json::Error),
    #[error("A call is a JSON object with a \"tool\".")]
    NoTool,
}

impl Stdio {
    pub fn new(brief: Brief, secrets: Secrets) -> Self {
        Self {
            brief: Some(brief),
            secrets,
            screenshots: Vec::new(),
        }
    }

    /// Prints `text` without its secrets, and then an empty line.
    fn print(&self, text: &str) -> Result<(), Stop> {
        let text = printable(&self.secrets.hide(text));
        let mut output = std::io::stdout().lock();
        writeln!(output, "{text}\n")
            .and_then(|()| output.flush())
            .map_err(|error| Stop::Provider(format!("Cannot write to standard output: {error}.")))
    }

    /// Writes `png` to a file, and prints that file's name.
    fn print_screenshot(&mut self, png: &Png) -> Result<(), Stop> {
        let write = || {
            let mut file = NamedTempFile::with_suffix(".png")?;
            file.write_all(png.bytes())?;
            Ok(file)
        };
        let file = write().map_err(|error: std::io::Error| {
            Stop::Provider(format!("Cannot write the screenshot: {error}."))
        })?;
        self.print(&format!("The screenshot is {}", file.path().display()))?;
        self.screenshots.push(file);
        Ok(())
    }

    /// Reads lines until one is a call, and says what is wrong with the others.
    fn read_call(&self, deadline: &Deadline) -> Result<ToolCall, Stop> {
        loop {
            let line = self.secrets.hide(&read_line(deadline)?);
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            match parse_call(line) {
                Ok(call) => return Ok(call),
                Err(error) => self.print(&format!("ERROR: {error}"))?,
            }
        }
    }
}

impl Conversation for Stdio {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop> {
        if let Some(brief) = self.brief.take() {
            self.print(&introduction(&brief))?;
        }
        match message {
            Message::Text(text) => self.print(&text)?,
            Message::Answers(answers) => {
                for answer in answers {
                    if let Some(png) = &answer.image {
                        self.print_screenshot(png)?;
                    }
                    self.print(&answer.text)?;
                }
            }
        }
        Ok(Reply {
            calls: vec![self.read_call(deadline)?],
            ..Reply::default()
        })
    }
}

/// What is printed before the first message.
fn introduction(brief: &Brief) -> String {
    let system = &brief.system;
    let example = r#"{"tool": "send-keys", "keys": "C-x 2"}"#;
    let tools: Vec<String> = brief.tools.iter().map(describe).collect();
    let tools = tools.join("\n");
    format!(
        "=== Instructions\n{system}\n\n\
         === Tools\nSend one call per line, as JSON: {example}\n{tools}\n\n\
         === Task"
    )
}

/// A line on `tool`, and one on each of its arguments.
fn describe(tool: &ToolSchema) -> String {
    let arguments = tool.parameters["properties"].as_object();
    let required = items(&tool.parameters["required"]);
    let mut lines = vec![format!("{}: {}", tool.name, tool.description)];
    for (name, schema) in arguments.into_iter().flatten() {
        let mut kind = string(&schema["type"]);
        if !required.iter().any(|required| required == name) {
            kind += ", optional";
        }
        let line = format!("    {name} ({kind}) {}", string(&schema["description"]));
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

fn parse_call(line: &str) -> Result<ToolCall, LineError> {
    let Value::Object(mut arguments) = serde_json::from_str(line)? else {
        return Err(LineError::NoTool);
    };
    let Some(Value::String(name)) = arguments.shift_remove("tool") else {
        return Err(LineError::NoTool);
    };
    Ok(ToolCall {
        id: None,
        name,
        arguments: arguments.into(),
    })
}

/// Reads no further than the line's end, which leaves the rest for the next test.
fn read_line(deadline: &Deadline) -> Result<String, Stop> {
    let input = std::io::stdin();
    let mut line = Vec::new();
    while line.len() < MAX_LINE_BYTES {
        match read_byte(&input, deadline)? {
            None if line.is_empty() => {
                let message = "Standard input ended before a verdict.";
                return Err(Stop::Provider(message.into()));
            }
            None | Some(b'\n') => return Ok(String::from_utf8_lossy(&line).into_owned()),
            Some(byte) => line.push(byte),
        }
    }
    let message = "A line of standard input is longer than 1 MiB.";
    Err(Stop::Provider(message.into()))
}

/// Waits for the next byte. There is none once the input has ended or cannot be read.
fn read_byte(input: &Stdin, deadline: &Deadline) -> Result<Option<u8>, Stop> {
    let poll_timeout = Timespec::try_from(SLICE).unwrap_or_default();
    loop {
        deadline.check()?;
        let mut watched = [PollFd::new(input, PollFlags::IN)];
        let is_ready = poll(&mut watched, Some(&poll_timeout)).is_ok_and(|ready| ready > 0);
        if !is_ready {
            continue;
        }
        let mut buffer = [0];
        match rustix::io::read(input, &mut buffer) {
            Err(Errno::INTR | Errno::AGAIN) => {}
            Ok(0) | Err(_) => return Ok(None),
            Ok(_) => return Ok(Some(buffer[0])),
        }
    }
}
