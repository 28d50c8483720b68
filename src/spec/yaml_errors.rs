//! Turns the YAML parser's errors into messages that name the mistake and its remedy.

use super::positions::Position;
use super::source::Problem;

// The messages with which our own visitor stops the parser.
pub const TOO_DEEP: &str = "lists and mappings are nested more than 32 deep";
pub const TOO_LARGE: &str =
    "the file holds more than 200,000 values or 8 MiB of text once its aliases are expanded";
pub const HAS_TAG: &str = "YAML tag";

const QUOTE_IT: &str = "put the text in quotes, or on its own lines after `|`";

/// Where in `source` the parser met `error`.
pub fn position(source: &str, error: &serde_yaml::Error) -> Position {
    let Some(location) = error.location() else {
        return Position::START;
    };
    let reported = Position {
        line: location.line(),
        column: location.column(),
    };
    // A character that YAML forbids comes with an offset only.
    if reported == Position::START
        && let Some((_, offset)) = error.to_string().rsplit_once(" at position ")
        && let Ok(offset) = offset.parse::<usize>()
        && let Some(before) = source.get(..offset)
    {
        return Position::after(before);
    }
    reported
}

/// The most likely mistake behind `error`.
pub fn explain(source: &str, error: &serde_yaml::Error) -> Problem {
    let position = position(source, error);
    let message = error.to_string();
    let cause = without_position(&message);
    if let Some(limit) = exceeded_limit(cause) {
        return Problem::new(position, limit);
    }
    if let Some(problem) = stray_characters(source, position, cause) {
        return problem;
    }
    if let Some(advice) = quoting_advice(cause) {
        return Problem::new(position, advice);
    }
    if cause.contains("end of stream")
        && let Some(opening) = Position::ending(&message)
    {
        return Problem::new(opening, "this quote is never closed");
    }
    Problem::new(position, cause)
}

fn without_position(message: &str) -> &str {
    let markers = [" at line ", " at position "];
    let starts = markers.iter().filter_map(|marker| message.find(marker));
    &message[..starts.min().unwrap_or(message.len())]
}

/// The message for a limit, whether ours or the parser's own.
fn exceeded_limit(cause: &str) -> Option<&'static str> {
    if cause.contains(TOO_DEEP) || cause.contains("recursion limit") {
        Some(TOO_DEEP)
    } else if cause.contains(TOO_LARGE) || cause.contains("repetition limit") {
        Some(TOO_LARGE)
    } else {
        None
    }
}

/// Looks in `source` for what an editor, a merge or a paste left there.
fn stray_characters(source: &str, position: Position, cause: &str) -> Option<Problem> {
    let line = source.lines().nth(position.line - 1).unwrap_or_default();
    let indentation: String = line.chars().take_while(|c| c.is_whitespace()).collect();
    let conflict_markers = ["\n<<<<<<<", "\n=======", "\n>>>>>>>"];
    let message = if indentation.contains('\t') || cause.contains("tab character") {
        "a tab is used to indent; YAML needs spaces"
    } else if indentation.contains(|c| c != ' ') {
        "a no-break space is used to indent; YAML needs ordinary spaces"
    } else if conflict_markers.iter().any(|mark| source.contains(mark)) {
        "the file holds merge-conflict markers; resolve the conflict"
    } else if line.starts_with("```") {
        "this is a Markdown code fence; remove the lines with backquotes"
    } else {
        return no_break_space_after_colon(source, position.line);
    };
    Some(Problem::new(position, message))
}

/// Finds the first no-break space after a colon, if it stands no later than `last_line`.
fn no_break_space_after_colon(source: &str, last_line: usize) -> Option<Problem> {
    let colon = source.find(":\u{a0}")?;
    let position = Position::after(&source[..=colon]);
    let message = "a no-break space follows the colon; YAML needs an ordinary space";
    (position.line <= last_line).then(|| Problem::new(position, message))
}

/// The message for a `cause` that comes of text which YAML takes for syntax.
fn quoting_advice(cause: &str) -> Option<String> {
    let mentions = |phrase: &str| cause.contains(phrase);
    let advice = if mentions("mapping values are not allowed") {
        format!(
            "a colon and a space start a new key here; {QUOTE_IT}. \
             If this is a key, check its indentation"
        )
    } else if mentions("unknown anchor") || mentions("alphabetic or numeric") {
        format!(
            "text that starts with `*` or `&` is read as an alias or an anchor ({cause}); \
             {QUOTE_IT}"
        )
    } else if mentions(HAS_TAG) {
        format!("text that starts with `!` is read as a YAML tag; {QUOTE_IT}")
    } else if mentions("unknown escape") {
        "a backslash in double quotes starts an escape; double it, or use single quotes".to_owned()
    } else if mentions("did not find expected") || mentions("could not find expected") {
        format!(
            "{cause}; check the indentation, and if text starts with a quote or a bracket, \
             {QUOTE_IT}"
        )
    } else if mentions("cannot start any token") {
        format!("{cause}; {QUOTE_IT}")
    } else {
        return None;
    };
    Some(advice)
}
