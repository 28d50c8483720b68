//! Lets whoever runs the command be the model: messages go to standard output, and calls come
//! from standard input.

use super::stdio_brief::{exceptions, instructions};
use super::{Brief, Conversation, Message, ModelReply, ToolCall};
use crate::deadline::Deadline;
use crate::input::read_byte;
use crate::secrets::Secrets;
use crate::step::{Outcome, Stop};
use crate::text::{cut, printable};
use screen::Png;
use serde_json::Value;
use std::io::Write;
use tempfile::NamedTempFile;
use thiserror::Error;

const MAX_LINE_BYTES: usize = 1 << 20;

/// A conversation over standard input and output.
pub struct Stdio {
    /// The instructions and the task's heading. `None` once they have been printed.
    introduction: Option<String>,
    /// The name of the test.
    test: String,
    secrets: Secrets,
    /// The screenshots' files, which are removed when the conversation ends.
    screenshots: Vec<NamedTempFile>,
}

/// Why a line of input is no call.
#[derive(Debug, Error)]
enum LineError {
    #[error("That line is not JSON: {0}.")]
    NotJson(#[from] serde_json::Error),
    #[error("A call is a JSON object with a \"tool\".")]
    NoTool,
    #[error("That call is for the test {0}, so it was not carried out.")]
    OtherTest(String),
}

impl Stdio {
    /// `first_brief` is the brief that this run has already printed, if any. Only the differences
    /// from it are printed again.
    pub fn new(brief: &Brief, first_brief: Option<&Brief>, secrets: Secrets) -> Self {
        let instructions = match first_brief {
            None => instructions(brief),
            Some(first) => exceptions(brief, first),
        };
        Self {
            introduction: Some(format!("{instructions}=== Task of {}", brief.test)),
            test: brief.test.clone(),
            secrets,
            screenshots: Vec::new(),
        }
    }

    /// Prints `text` without its secrets, and then an empty line.
    fn print(&self, text: &str) -> Result<(), Stop> {
        print_line(&format!("{}\n", self.secrets.hide(text)))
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
            print_line(&format!("=== {} awaits a call", self.test))?;
            match parse_call(&self.read_filled_line(deadline)?, &self.test) {
                Ok(call) => return Ok(call),
                Err(error) => self.print(&format!("ERROR: {error}"))?,
            }
        }
    }

    fn read_filled_line(&self, deadline: &Deadline) -> Result<String, Stop> {
        loop {
            let line = self.secrets.hide(&deadline.while_idle(read_line)?);
            match line.trim_start_matches('\u{feff}').trim() {
                "" => {}
                filled => return Ok(filled.to_owned()),
            }
        }
    }
}

/// Prints the reply to a test's last call.
pub fn print_ending(test: &str, outcome: &Outcome, notes: &[String]) -> Result<(), Stop> {
    let notes: String = notes.iter().map(|note| format!("{note}\n\n")).collect();
    print_line(&format!("{notes}=== {test} has ended: {}", outcome.name()))
}

fn print_line(text: &str) -> Result<(), Stop> {
    let mut output = std::io::stdout().lock();
    writeln!(output, "{}", printable(text))
        .and_then(|()| output.flush())
        .map_err(|error| Stop::Provider(format!("Cannot write to standard output: {error}.")))
}

impl Conversation for Stdio {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<ModelReply, Stop> {
        if let Some(introduction) = self.introduction.take() {
            self.print(&introduction)?;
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
        Ok(ModelReply {
            calls: vec![self.read_call(deadline)?],
            ..ModelReply::default()
        })
    }
}

/// Reads a call that is meant for `test`.
fn parse_call(line: &str, test: &str) -> Result<ToolCall, LineError> {
    let Value::Object(mut arguments) = serde_json::from_str(line)? else {
        return Err(LineError::NoTool);
    };
    let Some(Value::String(name)) = arguments.shift_remove("tool") else {
        return Err(LineError::NoTool);
    };
    match arguments.shift_remove("test") {
        None | Some(Value::Null) => {}
        Some(named) if named == test || named == "" => {}
        Some(other) => return Err(LineError::OtherTest(cut(&other.to_string(), 300))),
    }
    Ok(ToolCall {
        id: None,
        name,
        arguments: arguments.into(),
    })
}

/// Reads one line of standard input without buffering, so that later lines remain for the next
/// test.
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
