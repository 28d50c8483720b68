//! A recording as text. `docs/recordings.md` describes it.

use super::{Entry, Moment, Recording};
use crate::screen::{Change, Transcript};
use crate::step::{Action, Call, Status, parse_call, tools};
use crate::text::{indent, printable, quoted};
use serde_json::{Map, Value};
use std::iter::Peekable;

const FORMAT: u64 = 1;
const RESULTS: [(Status, &str); 3] = [
    (Status::Error, "error"),
    (Status::Holds, "holds"),
    (Status::Fails, "fails"),
];

impl Recording {
    /// `heading` becomes a comment.
    pub fn write(&self, heading: &str) -> String {
        let mut text = format!(
            "format: {FORMAT}\n{}\n\nstart\n",
            indent(&printable(heading), "# ")
        );
        write_moment(&mut text, &Transcript::default(), &self.start);
        let mut screen = &self.start.screen;
        for (number, entry) in (1..).zip(&self.entries) {
            if let Some(awaited) = &entry.awaited {
                text += "\nwait for\n";
                write_changes(&mut text, screen, awaited);
                screen = awaited;
            }
            let (tool, arguments) = entry.action.parts();
            text += &format!("\nstep {number}: {tool}\n");
            text.extend(
                arguments
                    .iter()
                    .map(|(name, value)| format!("  {name}: {value}\n")),
            );
            text.extend(
                RESULTS
                    .iter()
                    .filter(|result| result.0 == entry.status)
                    .map(|result| format!("  result: {}\n", result.1)),
            );
            write_moment(&mut text, screen, &entry.after);
            screen = &entry.after.screen;
        }
        text + if self.passed {
            "\nverdict: passed\n"
        } else {
            "\nverdict: failed\n"
        }
    }

    /// The error has the number of the line, and what is wrong there.
    pub fn read(text: &str) -> Result<Self, (usize, String)> {
        let text = text.trim_start_matches('\u{feff}');
        let lines = || {
            (1..)
                .zip(text.lines().map(str::trim_end))
                .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        };
        let conflict = |line: &str| {
            ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
                .iter()
                .any(|marker| line.starts_with(marker))
        };
        if let Some((number, _)) = lines().find(|(_, line)| conflict(line)) {
            return Err((number, "it holds merge-conflict markers".into()));
        }
        let (first, last) = (
            lines().next().unwrap_or((1, "")),
            lines().last().unwrap_or((1, "")),
        );
        match first
            .1
            .strip_prefix("format: ")
            .and_then(|format| format.parse::<u64>().ok())
        {
            Some(format) if format > FORMAT => {
                return Err((
                    first.0,
                    format!("it has format {format}, which needs a newer llm-test than this one"),
                ));
            }
            _ if !text.ends_with('\n') || !last.1.starts_with("verdict: ") => {
                return Err((
                    last.0,
                    "it is cut short: its last line is not a whole verdict".into(),
                ));
            }
            Some(FORMAT) => {}
            _ => {
                return Err((
                    first.0,
                    format!("it does not start with `format: {FORMAT}`"),
                ));
            }
        }
        let mut parser = Parser {
            lines: lines().skip(1).peekable(),
            number: first.0,
            screen: Transcript::default(),
        };
        parser.recording().map_err(|cause| (parser.number, cause))
    }
}

fn write_moment(text: &mut String, before: &Transcript, moment: &Moment) {
    text.extend(
        moment
            .errors
            .iter()
            .map(|error| format!("  lisp error: {}\n", quoted(error))),
    );
    write_changes(text, before, &moment.screen);
}

fn write_changes(text: &mut String, before: &Transcript, after: &Transcript) {
    for change in before.changes_to(after) {
        let (Change::Removed(index, _) | Change::Added(index, _)) = change;
        *text += &format!("  {:>4} {}\n", index + 1, change.signed());
    }
}

struct Parser<I: Iterator> {
    lines: Peekable<I>,
    /// Of the line that was taken last.
    number: usize,
    screen: Transcript,
}

impl<'t, I: Iterator<Item = (usize, &'t str)>> Parser<I> {
    /// Takes the next line if `read` makes something of it.
    fn take<T>(&mut self, read: impl Fn(&'t str) -> Option<T>) -> Option<T> {
        let value = read(self.lines.peek()?.1)?;
        self.number = self.lines.next()?.0;
        Some(value)
    }

    fn after(&mut self, prefix: &str) -> Option<&'t str> {
        self.take(|line| line.strip_prefix(prefix))
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Result<T, String> {
        self.take(Some);
        Err(format!("{wanted} should be here"))
    }

    fn recording(&mut self) -> Result<Recording, String> {
        if self.after("start") != Some("") {
            return self.unexpected("`start`");
        }
        let start = self.moment()?;
        let mut entries = Vec::new();
        let passed = loop {
            match self.after("verdict: ") {
                Some("passed") => break true,
                Some("failed") => break false,
                Some(_) => return Err("the verdict is neither `passed` nor `failed`".into()),
                None => entries.push(self.entry(entries.len() + 1)?),
            }
        };
        if self.lines.peek().is_some() {
            return self.unexpected("the end of the file");
        }
        let recording = Recording {
            start,
            entries,
            passed,
        };
        if recording.rests_on_a_check() {
            Ok(recording)
        } else {
            Err("its checks do not bear its verdict out".into())
        }
    }

    fn entry(&mut self, number: usize) -> Result<Entry, String> {
        let awaited = self.after("wait for").map(|_| self.screen()).transpose()?;
        let Some(tool) = self.after(&format!("step {number}: ")) else {
            return self.unexpected(&format!("step {number}"));
        };
        let argument = |line: &'t str| {
            let (name, value) = line.strip_prefix("  ")?.split_once(": ")?;
            (name != "result"
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
            .then_some((name, value))
        };
        let mut arguments = Map::new();
        while let Some((name, value)) = self.take(argument) {
            let value: Value = serde_json::from_str(value)
                .map_err(|_| format!("the value of `{name}` is not JSON"))?;
            arguments.insert(name.to_owned(), value);
        }
        let Call::Act(action) = parse_call(&tools(true), tool, &arguments.into())? else {
            return Err(format!("{tool} is not an action"));
        };
        let status = match self.after("  result: ") {
            None => Status::Done,
            Some(word) => {
                RESULTS
                    .iter()
                    .find(|result| result.1 == word)
                    .ok_or("the result is unknown")?
                    .0
            }
        };
        if matches!(action, Action::Check(_)) != matches!(status, Status::Holds | Status::Fails) {
            return Err("a check, and nothing else, has the result `holds` or `fails`".into());
        }
        Ok(Entry {
            awaited,
            action,
            status,
            after: self.moment()?,
        })
    }

    fn moment(&mut self) -> Result<Moment, String> {
        let mut errors = Vec::new();
        while let Some(error) = self.after("  lisp error: ") {
            errors.push(serde_json::from_str(error).map_err(|_| "the error is not a JSON string")?);
        }
        Ok(Moment {
            errors,
            screen: self.screen()?,
        })
    }

    fn screen(&mut self) -> Result<Transcript, String> {
        let change = |line: &str| {
            let (number, rest) = line.strip_prefix(' ')?.trim_start().split_once(' ')?;
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            let removed = rest
                .strip_prefix("- ")
                .and_then(|line| Some(Change::Removed(index, line.parse().ok()?)));
            removed.or_else(|| Some(Change::Added(index, rest.strip_prefix("+ ")?.parse().ok()?)))
        };
        let changes: Vec<Change> = std::iter::from_fn(|| self.take(change)).collect();
        self.screen = self
            .screen
            .apply(&changes)
            .ok_or("these changes do not fit the screen before them")?;
        Ok(self.screen.clone())
    }
}
