//! Prints for the command. Only a terminal gets colour and a line of progress.

use crate::text::printable;
use clap::builder::styling::{AnsiColor, Style};
use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
const HEADING: Style = Style::new().bold();

const ERASE_LINE: &str = "\r\x1b[K";

/// Whether the terminal's last line is one of progress.
static SHOWS_PROGRESS: AtomicBool = AtomicBool::new(false);

fn takes_escapes(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_some_and(|name| name != "dumb")
}

/// `text` in `style`, if standard output is to have colour.
pub fn painted(text: &str, style: Style) -> String {
    let refuses_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    match takes_escapes(&stdout()) && !refuses_colour {
        true => format!("{style}{text}{style:#}"),
        false => text.to_owned(),
    }
}

/// Prints `text` as it is, in place of any line of progress. A reader that has gone is no error.
pub fn print_painted(text: &str) {
    end_progress();
    let _ = writeln!(stdout(), "{text}");
}

/// Prints the plain `message`, with its heading and the lines of its diffs set apart.
pub fn print(message: &str) {
    let message = printable(message);
    let lines = Vec::from_iter(message.lines());
    let paint = |(index, line): (usize, &&str)| {
        let has_body = lines
            .get(index + 1)
            .is_some_and(|next| next.starts_with(' '));
        match line.trim_start() {
            // This is a step for a script.
            text if text.starts_with("- check:") => line.to_string(),
            text if text.starts_with("- ") => painted(line, BAD),
            text if text.starts_with("+ ") => painted(line, GOOD),
            text if has_body && text == *line && !text.is_empty() => painted(line, HEADING),
            _ => line.to_string(),
        }
    };
    print_painted(&Vec::from_iter(lines.iter().enumerate().map(paint)).join("\n"));
}

/// Shows `line` until the next is printed.
pub fn show_progress(line: &str) {
    if takes_escapes(&stderr()) && takes_escapes(&stdout()) {
        // Wrapping is off meanwhile, since only one row can be erased.
        let line = printable(line).replace('\n', " ");
        let _ = write!(stderr(), "{ERASE_LINE}\x1b[?7l{line}\x1b[?7h");
        SHOWS_PROGRESS.store(true, Ordering::SeqCst);
    }
}

pub fn end_progress() {
    if SHOWS_PROGRESS.swap(false, Ordering::SeqCst) {
        let _ = write!(stderr(), "{ERASE_LINE}");
    }
}
