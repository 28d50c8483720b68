//! The text of a spec file, however it was saved, and places in it.

use super::positions::{self, Position};
use crate::text::relative;
use encoding_rs::UTF_8;
use once_cell::sync::OnceCell;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The most bytes of a spec or a script.
pub const MAX_FILE_BYTES: u64 = 1 << 20;

/// A spec file and its decoded text.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// The position of each node, by its number. These are found only when one is first needed.
    positions: OnceCell<Vec<Position>>,
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Self {
        Self {
            path,
            text,
            positions: OnceCell::new(),
        }
    }

    /// Whether the scalar with this `number` is marked with `tag`, which `serde_yaml` does not say.
    pub fn has_tag(&self, number: usize, tag: &str) -> bool {
        if !self.text.contains(tag) {
            return false;
        }
        let Position { line, column } = self.position_of(number);
        let whole_line = self.text.lines().nth(line - 1).unwrap_or_default();
        let from_scalar: String = whole_line.chars().skip(column - 1).take(300).collect();
        let mut words = from_scalar.split_whitespace();
        words.find(|word| !word.starts_with('&')) == Some(tag)
    }

    /// Where the node with this `number` starts. The text must be valid YAML.
    pub fn position_of(&self, number: usize) -> Position {
        let positions = self
            .positions
            .get_or_init(|| positions::of_all_nodes(&self.text));
        positions.get(number).copied().unwrap_or(Position::START)
    }
}

/// An error or a warning about a place in a file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub position: Position,
    pub message: String,
}

impl Problem {
    pub fn new(position: Position, message: impl Into<String>) -> Self {
        Self {
            position,
            message: message.into(),
        }
    }
}

/// `file:line:column`, with the file named from `base` if it is inside.
pub fn location(path: &Path, base: &Path, position: Position) -> String {
    let file = relative(path, base);
    format!("{file}:{}:{}", position.line, position.column)
}

/// The bytes of the file at `path`, if it is an ordinary one and not too large.
pub fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let at_start = |message: &str| Problem::new(Position::START, message);
    let unreadable = |error| at_start(&format!("the file cannot be read: {error}"));
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(at_start("this is not an ordinary file"));
    }
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    let mut limited = file.take(MAX_FILE_BYTES + 1);
    limited.read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The error for a file of more than [`MAX_FILE_BYTES`].
pub fn too_large() -> Problem {
    let message = "the file is larger than 1 MiB; split it, or load large fixtures from `init`";
    Problem::new(Position::START, message)
}

/// The text of UTF-8, or of UTF-16 with a byte-order mark, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    // A byte-order mark overrides the encoding that `decode` is called on.
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let text = normalize(&text);
    // UTF-16 without its mark is valid UTF-8 in which every other character is NUL.
    let malformed = is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER));
    let Some(offset) = text.find('\0').into_iter().chain(malformed.flatten()).min() else {
        return Ok(text);
    };
    let message = format!(
        "this is not valid {}; save the file as UTF-8",
        encoding.name()
    );
    Err(Problem::new(Position::after(&text[..offset]), message))
}

/// `text` with `\n` line ends, and without the marks that editors and `cat` leave in a file.
fn normalize(text: &str) -> String {
    let text = text
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace("\n\u{feff}", "\n");
    let mut text = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\x1a', '\0'])
        .to_owned();
    // Without it, a block at the end of the file would lose its final newline.
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
