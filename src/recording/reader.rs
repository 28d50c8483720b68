//! Reads a recording's text, strictly. No limit or leniency meant for models applies here.

use super::format::{FORMAT, RESULTS};
use super::heading::{Heading, plain_prose};
use super::steps::{RecordedScreen, RecordedStep, Recording};
use crate::step::{Action, Environment, InvalidAction, Status};
use screen::{Change, Detail, Transcript};
use serde::de::DeserializeOwned;
use serde_json::Map;
use thiserror::Error;

const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// Why a file is no recording, and the line at which that shows.
#[derive(Debug, PartialEq)]
pub struct Damage {
    pub line: usize,
    pub cause: DamageCause,
}

/// What is wrong with a recording.
#[derive(Debug, PartialEq, Error)]
pub enum DamageCause {
    #[error("{0}")]
    Unreadable(String),
    #[error("it is not an ordinary file of at most 16 MiB")]
    NoOrdinaryFile,
    #[error("it holds merge-conflict markers")]
    Conflict,
    #[error("it has format {0}, which needs a newer llm-test than this one")]
    NewerFormat(u64),
    #[error("it does not start with `format: 1` or `format: {FORMAT}`")]
    NoFormat,
    #[error("it is cut short: its last line is not a whole verdict")]
    Cut,
    #[error("{0} should be here")]
    Expected(String),
    #[error("the verdict is neither `passed` nor `failed`")]
    UnknownVerdict,
    #[error("its checks do not bear its verdict out")]
    UnsupportedVerdict,
    #[error("its verdict is not the one that the test expects")]
    OtherVerdict,
    #[error("the value of `{0}` is not JSON")]
    BadValue(String),
    #[error(transparent)]
    Action(#[from] InvalidAction),
    #[error("the result is unknown")]
    UnknownResult,
    #[error("a check, and nothing else, has the result `holds` or `fails`")]
    MisplacedResult,
    #[error("these changes do not fit the screen before them")]
    ChangesDoNotFit,
}

impl Recording {
    /// Reads what [`Recording::write`] wrote, in this release or an earlier one.
    pub fn read(text: &str) -> Result<Self, Damage> {
        let text = text.trim_start_matches('\u{feff}');
        let numbered = (1..).zip(text.lines().map(str::trim_end));
        let lines: Vec<(usize, &str)> = numbered
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .collect();
        let format = check_outline(&lines)?;
        let mut reader = RecordingReader {
            rest: &lines[1..],
            line: lines[0].0,
            screen: Transcript::default(),
        };
        reader
            .recording(format, description(text))
            .map_err(|cause| Damage {
                line: reader.line,
                cause,
            })
    }
}

/// The comment that follows the first line.
fn description(text: &str) -> String {
    let comment = text
        .lines()
        .skip(1)
        .map_while(|line| line.strip_prefix('#'));
    let lines: Vec<&str> = comment
        .map(|line| line.strip_prefix(' ').unwrap_or(line))
        .collect();
    plain_prose(&lines.join("\n"))
}

/// Finds the damage that would show as a misleading slip if the lines were read one by one.
/// Returns the format.
fn check_outline(lines: &[(usize, &str)]) -> Result<u64, Damage> {
    let is_marker = |text: &str| {
        CONFLICT_MARKERS
            .iter()
            .any(|marker| text.starts_with(marker))
    };
    if let Some(&(line, _)) = lines.iter().find(|(_, text)| is_marker(text)) {
        return Err(Damage {
            line,
            cause: DamageCause::Conflict,
        });
    }
    let (first_line, first) = lines.first().copied().unwrap_or((1, ""));
    let (last_line, last) = lines.last().copied().unwrap_or((1, ""));
    let format = first
        .strip_prefix("format: ")
        .and_then(|number| number.parse().ok());
    let (line, cause) = match format {
        Some(format) if format > FORMAT => (first_line, DamageCause::NewerFormat(format)),
        _ if !matches!(last, "verdict: passed" | "verdict: failed") => {
            (last_line, DamageCause::Cut)
        }
        Some(format @ 1..) => return Ok(format),
        _ => (first_line, DamageCause::NoFormat),
    };
    Err(Damage { line, cause })
}

struct RecordingReader<'t> {
    /// The lines that are left, each with its number.
    rest: &'t [(usize, &'t str)],
    /// The number of the line that was taken last.
    line: usize,
    /// The screen that the next changes apply to.
    screen: Transcript,
}

impl<'t> RecordingReader<'t> {
    /// Takes the next line if `read` makes something of it.
    fn take<T>(&mut self, read: impl Fn(&'t str) -> Option<T>) -> Option<T> {
        let (&(line, text), rest) = self.rest.split_first()?;
        let value = read(text)?;
        (self.line, self.rest) = (line, rest);
        Some(value)
    }

    /// Takes the next line if it starts with `prefix`, and returns the rest of it.
    fn take_after(&mut self, prefix: &str) -> Option<&'t str> {
        self.take(|line| line.strip_prefix(prefix))
    }

    /// Blames the next line for not being `wanted`.
    fn expected(&mut self, wanted: &str) -> DamageCause {
        self.take(Some);
        DamageCause::Expected(wanted.to_owned())
    }

    /// The JSON value on the next line, which must start with `name`.
    fn fact<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, DamageCause> {
        let Some(json) = self.take_after(&format!("{name}: ")) else {
            return Err(self.expected(&format!("`{name}`")));
        };
        serde_json::from_str(json).map_err(|_| DamageCause::BadValue(name.to_owned()))
    }

    fn heading(&mut self, format: u64, description: String) -> Result<Heading, DamageCause> {
        if format == 1 {
            return Ok(Heading {
                detail: Detail::Text,
                description,
                ..Heading::default()
            });
        }
        Ok(Heading {
            description,
            test: self.fact("test")?,
            setup: self.fact("setup")?,
            environment: Environment {
                emacs: self.fact("emacs")?,
                zone: self.fact("zone")?,
                locale: self.fact("locale")?,
            },
            detail: if self.fact("styles")? {
                Detail::Styles
            } else {
                Detail::Wraps
            },
        })
    }

    fn recording(&mut self, format: u64, description: String) -> Result<Recording, DamageCause> {
        let heading = self.heading(format, description)?;
        if self.take_after("start") != Some("") {
            return Err(self.expected("`start`"));
        }
        let start = self.moment()?;
        let mut entries = Vec::new();
        let mut last_look = None;
        let passed = loop {
            if self.take_after("last look").is_some() {
                last_look = Some(self.screen()?);
            }
            match self.take_after("verdict: ") {
                Some("passed") => break true,
                Some("failed") => break false,
                Some(_) => return Err(DamageCause::UnknownVerdict),
                None => entries.push(self.entry(entries.len() + 1)?),
            }
        };
        if !self.rest.is_empty() {
            return Err(self.expected("the end of the file"));
        }
        let recording = Recording {
            heading,
            start,
            entries,
            last_look,
            passed,
        };
        if !recording.rests_on_a_check() {
            return Err(DamageCause::UnsupportedVerdict);
        }
        Ok(recording)
    }

    fn entry(&mut self, number: usize) -> Result<RecordedStep, DamageCause> {
        let awaited = match self.take_after("wait for") {
            Some(_) => Some(self.screen()?),
            None => None,
        };
        let action = self.action(number)?;
        let status = self.status()?;
        if matches!(action, Action::Check(_)) != matches!(status, Status::Holds | Status::Fails) {
            return Err(DamageCause::MisplacedResult);
        }
        let after = self.moment()?;
        Ok(RecordedStep {
            awaited,
            action,
            status,
            after,
        })
    }

    fn action(&mut self, number: usize) -> Result<Action, DamageCause> {
        let Some(tool) = self.take_after(&format!("step {number}: ")) else {
            return Err(self.expected(&format!("step {number}")));
        };
        let mut arguments = Map::new();
        while let Some((name, json)) = self.take(argument) {
            let value =
                serde_json::from_str(json).map_err(|_| DamageCause::BadValue(name.into()))?;
            arguments.insert(name.to_owned(), value);
        }
        Ok(Action::from_parts(tool, arguments)?)
    }

    fn status(&mut self) -> Result<Status, DamageCause> {
        let Some(word) = self.take_after("  result: ") else {
            return Ok(Status::Done);
        };
        let result = RESULTS.iter().find(|(_, known)| *known == word);
        result
            .map(|(status, _)| *status)
            .ok_or(DamageCause::UnknownResult)
    }

    fn moment(&mut self) -> Result<RecordedScreen, DamageCause> {
        let mut errors = Vec::new();
        while let Some(json) = self.take_after("  lisp error: ") {
            let error = serde_json::from_str(json)
                .map_err(|_| DamageCause::BadValue("lisp error".into()))?;
            errors.push(error);
        }
        let screen = self.screen()?;
        Ok(RecordedScreen { errors, screen })
    }

    fn screen(&mut self) -> Result<Transcript, DamageCause> {
        let changes: Vec<Change> = std::iter::from_fn(|| self.take(change)).collect();
        self.screen = self
            .screen
            .apply(&changes)
            .ok_or(DamageCause::ChangesDoNotFit)?;
        Ok(self.screen.clone())
    }
}

/// The name and the JSON of a line such as `  keys: "a"`.
fn argument(line: &str) -> Option<(&str, &str)> {
    let (name, json) = line.strip_prefix("  ")?.split_once(": ")?;
    let is_word = name
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (is_word && name != "result").then_some((name, json))
}

/// The change of a line such as `     2 + | text`.
fn change(line: &str) -> Option<Change> {
    let (number, signed) = line.strip_prefix(' ')?.trim_start().split_once(' ')?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    match signed.split_once(' ')? {
        ("-", text) => Some(Change::Removed(index, text.parse().ok()?)),
        ("+", text) => Some(Change::Added(index, text.parse().ok()?)),
        _ => None,
    }
}
