//! Reads and writes screens as numbered changes of lines. Every format holds its screens so.

use crate::step::{Environment, InvalidAction};
use screen::{Change, Detail, Transcript};
use serde::de::DeserializeOwned;
use thiserror::Error;

/// What is wrong with a file of screens, or with a recording of format 1 or 2.
#[derive(Debug, PartialEq, Error)]
pub enum DamageCause {
    #[error("it holds merge-conflict markers")]
    Conflict,
    #[error("it has format {0}, which needs a newer llm-test than this one")]
    NewerFormat(u64),
    #[error("it does not start with `format: 1` or `format: 2`")]
    NoFormat,
    #[error("it is cut short: its last line is not a whole verdict")]
    Cut,
    #[error("{0} should be here")]
    Expected(String),
    #[error("the verdict is neither `passed` nor `failed`")]
    UnknownVerdict,
    #[error("its checks do not bear its verdict out")]
    UnsupportedVerdict,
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

/// The lines of `text` that are neither empty nor comments, each with its number.
pub fn numbered_lines(text: &str) -> Vec<(usize, &str)> {
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_end);
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .collect()
}

/// Takes the lines of a file one by one.
pub struct LineReader<'t> {
    /// The lines that are left, each with its number.
    pub rest: &'t [(usize, &'t str)],
    /// The number of the line that was taken last.
    pub line: usize,
    /// The screen that the next changes apply to.
    screen: Transcript,
}

impl<'t> LineReader<'t> {
    pub fn new(lines: &'t [(usize, &'t str)]) -> Self {
        Self {
            rest: lines,
            line: 1,
            screen: Transcript::default(),
        }
    }

    /// Takes the next line if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl Fn(&'t str) -> Option<T>) -> Option<T> {
        let (&(line, text), rest) = self.rest.split_first()?;
        let value = read(text)?;
        (self.line, self.rest) = (line, rest);
        Some(value)
    }

    /// Takes the next line if it starts with `prefix`, and returns the rest of it.
    pub fn take_after(&mut self, prefix: &str) -> Option<&'t str> {
        self.take(|line| line.strip_prefix(prefix))
    }

    /// Takes the next line, which must start with `prefix`, and returns the rest of it.
    pub fn expect(&mut self, prefix: &str) -> Result<&'t str, DamageCause> {
        self.take_after(prefix)
            .ok_or_else(|| self.expected(prefix.trim_end_matches([':', ' '])))
    }

    /// Blames the next line for not being `wanted`.
    pub fn expected(&mut self, wanted: &str) -> DamageCause {
        self.take(Some);
        DamageCause::Expected(wanted.to_owned())
    }

    /// The JSON value on the next line, which must start with `name`.
    pub fn fact<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, DamageCause> {
        let json = self.expect(&format!("{name}: "))?;
        serde_json::from_str(json).map_err(|_| DamageCause::BadValue(name.to_owned()))
    }

    /// Takes the lines that say what drew the screens, and how much those tell.
    pub fn conditions(&mut self) -> Result<(Environment, Detail), DamageCause> {
        let environment = Environment {
            emacs: self.fact("emacs")?,
            zone: self.fact("zone")?,
            locale: self.fact("locale")?,
        };
        let detail = if self.fact("styles")? {
            Detail::Styles
        } else {
            Detail::Plain
        };
        Ok((environment, detail))
    }

    /// Takes the changes that come next, and returns the screen after them.
    pub fn screen(&mut self) -> Result<Transcript, DamageCause> {
        let changes: Vec<Change> = std::iter::from_fn(|| self.take(change)).collect();
        self.screen = self
            .screen
            .apply(&changes)
            .ok_or(DamageCause::ChangesDoNotFit)?;
        Ok(self.screen.clone())
    }

    /// The screen under the next line, if that line is `title`.
    pub fn screen_under(&mut self, title: &str) -> Result<Option<Transcript>, DamageCause> {
        self.take_after(title).map(|_| self.screen()).transpose()
    }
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

/// The lines from which [`LineReader::screen`] makes `after` of `before`.
pub fn changes_text(before: &Transcript, after: &Transcript) -> String {
    let line = |change: Change| {
        let (Change::Removed(index, _) | Change::Added(index, _)) = change;
        format!("  {:>4} {}\n", index + 1, change.signed())
    };
    before.changes_to(after).into_iter().map(line).collect()
}
