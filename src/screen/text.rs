//! Escapes and quotes text for transcripts and messages.

/// `text` with everything that a terminal or XML would not take as text spelled out.
pub fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        let hidden = c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        if hidden && c != '\n' && c != '\t' {
            result.extend(c.escape_unicode());
        } else {
            result.push(c);
        }
    }
    result
}

/// `text` in double quotes, on one line, as JSON writes it.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
