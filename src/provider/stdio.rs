//! Lets whoever runs the command be the model: messages go to standard output, calls come from standard input.

use super::{Brief, Conversation, Message, Reply, ToolCall, ToolSchema, items, string};
use crate::deadline::{Deadline, SLICE};
use crate::secrets::Secrets;
use crate::step::Stop;
use crate::text::printable;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::Value;
use std::io::Write;

const LONGEST_LINE: usize = 1 << 20;

pub struct Stdio {
    /// Until it has been printed.
    brief: Option<Brief>,
    secrets: Secrets,
}

impl Stdio {
    pub fn new(brief: Brief, secrets: Secrets) -> Self {
        Self {
            brief: Some(brief),
            secrets,
        }
    }

    fn print(&self, text: &str) -> Result<(), Stop> {
        let mut output = std::io::stdout().lock();
        let written = writeln!(output, "{}\n", printable(&self.secrets.hide(text)))
            .and_then(|()| output.flush());
        written
            .map_err(|error| Stop::Provider(format!("Cannot write to standard output: {error}.")))
    }
}

impl Conversation for Stdio {
    fn say(&mut self, message: Message, deadline: &Deadline) -> Result<Reply, Stop> {
        if let Some(brief) = self.brief.take() {
            let tools: Vec<String> = brief.tools.iter().map(describe).collect();
            self.print(&format!(
                "=== Instructions\n{}\n\n=== Tools\nSend one call per line, as JSON: {{\"tool\": \"send-keys\", \"keys\": \"C-x 2\"}}\n{}\n\n=== Task",
                brief.system,
                tools.join("\n")
            ))?;
        }
        match message {
            Message::Text(text) => self.print(&text)?,
            Message::Answers(answers) => answers
                .iter()
                .try_for_each(|answer| self.print(&answer.text))?,
        }
        loop {
            let line = self.secrets.hide(&read_line(deadline)?);
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            match serde_json::from_str(line) {
                Ok(Value::Object(mut arguments))
                    if arguments.get("tool").is_some_and(Value::is_string) =>
                {
                    let name = string(&arguments.shift_remove("tool").unwrap_or_default());
                    let call = ToolCall {
                        id: None,
                        name,
                        arguments: arguments.into(),
                    };
                    return Ok(Reply {
                        calls: vec![call],
                        ..Reply::default()
                    });
                }
                Ok(_) => self.print("ERROR: A call is a JSON object with a \"tool\".")?,
                Err(error) => self.print(&format!("ERROR: That line is not JSON: {error}."))?,
            }
        }
    }
}

fn describe(tool: &ToolSchema) -> String {
    let mut text = format!("{}: {}", tool.name, tool.description);
    for (name, schema) in tool.parameters["properties"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let optional = if items(&tool.parameters["required"])
            .iter()
            .any(|required| required == name)
        {
            ""
        } else {
            ", optional"
        };
        text += format!(
            "\n    {name} ({}{optional}) {}",
            string(&schema["type"]),
            string(&schema["description"])
        )
        .trim_end();
    }
    text
}

/// Reads no further than the line's end, which leaves the rest for the next test.
fn read_line(deadline: &Deadline) -> Result<String, Stop> {
    let input = std::io::stdin();
    let patience = Timespec::try_from(SLICE).unwrap_or_default();
    let (mut line, mut byte) = (Vec::new(), [0]);
    while line.len() < LONGEST_LINE {
        deadline.check()?;
        if !poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&patience))
            .is_ok_and(|ready| ready > 0)
        {
            continue;
        }
        match rustix::io::read(&input, &mut byte) {
            Ok(1) if byte != *b"\n" => line.push(byte[0]),
            Err(rustix::io::Errno::INTR | rustix::io::Errno::AGAIN) => {}
            Ok(0) | Err(_) if line.is_empty() => {
                return Err(Stop::Provider(
                    "Standard input ended before a verdict.".into(),
                ));
            }
            _ => return Ok(String::from_utf8_lossy(&line).into_owned()),
        }
    }
    Err(Stop::Provider(
        "A line of standard input is longer than 1 MiB.".into(),
    ))
}
