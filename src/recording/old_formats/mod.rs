//! Reads a recording of format 1 or 2, strictly, as a script with screens. Such a file has its
//! steps between its screens.

mod names;

pub use names::{existing_path, identities, identity_of};

use super::heading::{Heading, plain_prose};
use super::lines::{DamageCause, LineReader, numbered_lines};
use super::paths::script_path_in;
use super::steps::{RecordedScreens, Recording, ScriptStep, StepTranscripts};
use super::wait::ScriptWait;
use crate::step::{Action, Status};
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// Why a file is no recording, and the line at which that shows.
#[derive(Debug, PartialEq)]
pub struct Damage {
    pub line: usize,
    pub cause: DamageCause,
}

/// Reads the `text` of the recording in `file`. Returns it with the path that a script of its test
/// would have had then. Format 1 does not name its test, and keeps the path of `file`.
pub fn read(file: &Path, text: &str) -> Result<(Recording, PathBuf), Damage> {
    let lines = numbered_lines(text);
    let format = check_outline(&lines)?;
    let mut reader = LineReader::new(&lines[1..]);
    let read = read_heading(&mut reader, format, text).and_then(|(heading, test_name)| {
        let script_path = match Vec::from_iter(test_name.split('/'))[..] {
            [_, group, test] => script_path_in(&file.with_file_name(""), group, test),
            _ => file.to_owned(),
        };
        Ok((read_recording(&mut reader, heading)?, script_path))
    });
    read.map_err(|cause| Damage {
        line: reader.line,
        cause,
    })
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
        Some(format) if format > 2 => (first_line, DamageCause::NewerFormat(format)),
        _ if !matches!(last, "verdict: passed" | "verdict: failed") => {
            (last_line, DamageCause::Cut)
        }
        Some(format @ 1..) => return Ok(format),
        _ => (first_line, DamageCause::NoFormat),
    };
    Err(Damage { line, cause })
}

/// The heading, and the ERT name of the test, which is empty in format 1.
fn read_heading(
    reader: &mut LineReader,
    format: u64,
    text: &str,
) -> Result<(Heading, String), DamageCause> {
    let mut heading = Heading {
        description: Some(description(text)),
        ..Heading::default()
    };
    let mut test_name = String::new();
    if format == 2 {
        (test_name, heading.setup) = (reader.fact("test")?, Some(reader.fact("setup")?));
        (heading.environment, heading.detail) = reader.conditions()?;
    }
    Ok((heading, test_name))
}

fn read_recording(reader: &mut LineReader, heading: Heading) -> Result<Recording, DamageCause> {
    reader.expect("start")?;
    let mut recording = Recording {
        heading,
        start_errors: read_errors(reader)?,
        ..Recording::default()
    };
    let mut screens = RecordedScreens {
        start: reader.screen()?,
        ..RecordedScreens::default()
    };
    recording.passed = loop {
        match reader.take_after("verdict: ") {
            Some("passed") => break true,
            Some("failed") => break false,
            Some(_) => return Err(DamageCause::UnknownVerdict),
            None => {}
        }
        let awaited = reader.screen_under("wait for")?;
        let mut step = read_step(reader, recording.steps.len() + 1)?;
        if let Some(awaited) = &awaited {
            let previous = screens
                .steps
                .last()
                .map_or(&screens.start, |last| &last.after);
            step.wait = ScriptWait::between(previous, awaited);
        }
        recording.steps.push(step);
        let after = reader.screen()?;
        screens.steps.push(StepTranscripts { awaited, after });
    };
    if !reader.rest.is_empty() {
        return Err(reader.expected("the end of the file"));
    } else if !recording.rests_on_a_check() {
        return Err(DamageCause::UnsupportedVerdict);
    }
    recording.screens = Some(screens);
    Ok(recording)
}

fn read_step(reader: &mut LineReader, number: usize) -> Result<ScriptStep, DamageCause> {
    let tool = reader.expect(&format!("step {number}: "))?;
    let mut arguments = Map::new();
    while let Some((name, json)) = reader.take(argument) {
        let value = serde_json::from_str(json).map_err(|_| DamageCause::BadValue(name.into()))?;
        arguments.insert(name.to_owned(), value);
    }
    // In these formats a face stood for its attributes alone. Where those are its name, `style`
    // says the same.
    let is_attribute = |face: &Value| {
        ["bold", "italic", "underline"]
            .iter()
            .any(|name| face == name)
    };
    let has_no_style = !arguments.contains_key("style") && !arguments.contains_key("highlighted");
    if has_no_style && arguments.get("face").is_some_and(is_attribute) {
        let attribute = arguments.shift_remove("face").unwrap_or_default();
        arguments.insert("style".to_owned(), attribute);
    }
    let action = Action::from_parts(tool, arguments)?;
    let status = match reader.take_after("  result: ") {
        None => Status::Done,
        Some("error") => Status::Error,
        Some("holds") => Status::Holds,
        Some("fails") => Status::Fails,
        Some(_) => return Err(DamageCause::UnknownResult),
    };
    if matches!(action, Action::Check(_)) != matches!(status, Status::Holds | Status::Fails) {
        return Err(DamageCause::MisplacedResult);
    }
    Ok(ScriptStep {
        versions: Default::default(),
        status,
        errors: read_errors(reader)?,
        ..ScriptStep::of(action)
    })
}

fn read_errors(reader: &mut LineReader) -> Result<Vec<String>, DamageCause> {
    let lines = std::iter::from_fn(|| reader.take_after("  lisp error: "));
    let errors: Result<_, _> = lines.map(serde_json::from_str::<String>).collect();
    errors.map_err(|_| DamageCause::BadValue("lisp error".into()))
}

/// The name and the JSON of a line such as `  keys: "a"`.
fn argument(line: &str) -> Option<(&str, &str)> {
    let (name, json) = line.strip_prefix("  ")?.split_once(": ")?;
    let is_word = name
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (is_word && name != "result").then_some((name, json))
}
