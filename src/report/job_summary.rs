//! The summary of a job on GitHub, which has every failure. GitHub shows only ten annotations.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

/// GitHub drops a summary of over 1 MiB whole.
const MOST_BYTES: usize = 900_000;

/// Adds a section with `headline` and with the plain texts `messages` to the Markdown in `file`.
pub fn append(file: &Path, headline: &str, messages: &[String]) -> io::Result<()> {
    let mut markdown = format!("### llm-test\n\n{}", fenced(headline));
    for (index, message) in messages.iter().enumerate() {
        let block = fenced(message);
        if markdown.len() + block.len() > MOST_BYTES {
            markdown += &format!("The log has {} more.\n", messages.len() - index);
            break;
        }
        markdown += &block;
    }
    let mut summary = OpenOptions::new().create(true).append(true).open(file)?;
    summary.write_all(markdown.as_bytes())
}

/// `text` as a block of code, whose fence no run of backquotes in it can close.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n\n")
}
