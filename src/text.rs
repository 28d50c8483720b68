//! Small operations on text that several parts share.

pub use screen::text::{printable, quoted};
use sha2::{Digest, Sha256};
use std::path::Path;

/// The first `limit` characters of `text`, with a mark if there were more.
pub fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}… (cut)", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` with `prefix` before each line.
pub fn indent(text: &str, prefix: &str) -> String {
    let lines = text
        .lines()
        .map(|line| format!("{prefix}{line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates
        .into_iter()
        .map(|known| (strsim::jaro_winkler(word, known), known));
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}

/// A sentence to add, with its leading space, if `word` is near one of `candidates`.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let question = nearest(word, candidates).map(|meant| format!(" Did you mean {meant}?"));
    question.unwrap_or_default()
}

/// The name of `path` on one printable line, from `base` if it is inside.
pub fn relative(path: &Path, base: &Path) -> String {
    let name = path.strip_prefix(base).unwrap_or(path).to_string_lossy();
    printable(&name).replace('\n', "\\n")
}

/// What is wrong with a regular expression, on one line. The error itself draws a diagram first.
pub fn pattern_problem(error: &regex::Error) -> String {
    let message = error.to_string();
    let last_line = message.lines().last().unwrap_or_default();
    last_line.trim_start_matches("error: ").to_owned()
}

/// The SHA-256 hash of `bytes`, in 64 hexadecimal digits.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
