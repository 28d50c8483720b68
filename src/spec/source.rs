//! The text of a spec file, however it was saved, and places in it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// A spec file and its decoded text.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A line and a column, which both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position of the character that follows `before`.
    pub fn after(before: &str) -> Self {
        let last = before.rsplit('\n').next().unwrap_or_default();
        Self {
            line: before.matches('\n').count() + 1,
            column: last.chars().count() + 1,
        }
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
    let file = path.strip_prefix(base).unwrap_or(path).display();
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
        let message = "the file is larger than 1 MiB; split it, or load large fixtures from `init`";
        return Err(at_start(message));
    }
    Ok(bytes)
}

/// The text with `\n` line ends, and a warning if its encoding was a guess.
pub fn decode(bytes: &[u8]) -> Result<(String, Option<Problem>), Problem> {
    let unreadable = |good: &str, name: &str| {
        Problem::new(
            Position::after(good),
            format!("this is not valid {name}; save the file as UTF-8"),
        )
    };
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(Problem::new(
            Position::START,
            "the file is in UTF-32; save it as UTF-8",
        ));
    }
    let declared = match bytes {
        [1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
    };
    let mut warning = None;
    let text = match (declared, std::str::from_utf8(bytes)) {
        (Some(encoding), _) => match encoding.decode_with_bom_removal(bytes) {
            (text, false) => text,
            (text, true) => {
                return Err(unreadable(
                    text.split('\u{fffd}').next().unwrap_or_default(),
                    encoding.name(),
                ));
            }
        },
        (None, Ok(text)) => text.into(),
        (None, Err(error)) => {
            let good = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
            // Text that is UTF-8 in part is damaged, not in another encoding.
            if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
                return Err(unreadable(&good, "UTF-8"));
            }
            let message =
                "this is not UTF-8, so the file was read as Windows-1252; save it as UTF-8";
            warning = Some(Problem::new(Position::after(&good), message));
            WINDOWS_1252.decode_without_bom_handling(bytes).0
        }
    };
    Ok((normalize(&text), warning))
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
