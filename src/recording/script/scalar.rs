//! Writes text as a YAML scalar that reads back the same, in the plainest form that is safe.

/// `text` as the value of a key whose line is indented by `indentation`, from the colon on.
pub fn value(text: &str, indentation: &str) -> String {
    if !fits_a_block(text) {
        return format!(": {}\n", on_one_line(text));
    }
    let lines = crate::text::indent(text, &format!("{indentation}  "));
    format!(": |-\n{lines}\n")
}

/// `text` on one line, in quotes if it needs them.
pub fn on_one_line(text: &str) -> String {
    if is_plain(text) {
        text.to_owned()
    } else {
        in_quotes(text)
    }
}

/// `text` on one line, in whichever quotes need fewer escapes.
pub fn in_quotes(text: &str) -> String {
    let count = |wanted: &[char]| text.matches(wanted).count();
    if text.chars().all(is_printable) && count(&['"', '\\']) > count(&['\'']) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if is_printable(character) => character.to_string(),
        _ => format!("\\u{:04x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// Whether YAML takes `character` as it is. It breaks lines at some others than `\n`.
fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(
            character,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Whether `text` needs no quotes, also for an editor that gives numbers and booleans a type.
fn is_plain(text: &str) -> bool {
    let has_a_type = text.starts_with(|c: char| c.is_ascii_digit())
        || ["true", "false", "null", "yes", "no", "on", "off", "<<"]
            .contains(&&*text.to_lowercase());
    text.starts_with(|c: char| c.is_alphanumeric() || "(</⟨".contains(c))
        && !text.ends_with(|c: char| c.is_whitespace() || c == ':')
        && text.chars().all(is_printable)
        && ![": ", " #", ":\u{a0}"]
            .iter()
            .any(|syntax| text.contains(syntax))
        && !has_a_type
}

/// Whether `text` has several lines, and survives in a block although an editor trims lines.
fn fits_a_block(text: &str) -> bool {
    let is_safe = |line: &str| line == line.trim_end() && line.chars().all(is_printable);
    text.contains('\n') && text == text.trim() && text.split('\n').all(is_safe)
}
