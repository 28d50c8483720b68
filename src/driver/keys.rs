//! Turns what a model writes into keys for the child.

use crate::child::Key;
use once_cell::sync::Lazy;
use regex::Regex;

/// A word that names a key. A slip such as `C-foo` counts too, so that it is not typed as text.
static KEY_NAME: Lazy<Regex> = Lazy::new(|| {
    let names = "<[^<> ]+>|NUL|RET|LFD|TAB|ESC|SPC|DEL";
    let pattern = format!(r"^(?:[0-9]+\*)?(?:[CM]-.+|(?:[ACHMSs]-)*(?:.|{names}))$");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Parses `kbd` notation. Unlike `kbd`, this keeps the space between two words that name no key.
pub fn parse(notation: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut follows_text = false;
    for word in notation.split_ascii_whitespace() {
        let is_character = word.chars().count() == 1;
        let is_name = !is_character && KEY_NAME.is_match(word);
        let is_text = !is_character && !is_name;
        keys.push(if is_name {
            Key::Name(as_emacs_names_it(word))
        } else if is_text && follows_text {
            Key::Text(format!(" {word}"))
        } else {
            Key::Text(word.to_owned())
        });
        follows_text = is_text;
    }
    keys
}

/// Respells a modified `RET`, `TAB` or `DEL` as the key that packages bind, such as `C-<return>`.
/// `kbd` reads `C-RET` as a key that no terminal sends and no package binds.
fn as_emacs_names_it(word: &str) -> String {
    let Some((modifiers, key)) = word.rsplit_once('-') else {
        return word.to_owned();
    };
    match (modifiers, key) {
        // Emacs calls Shift-Tab `<backtab>`.
        ("S", "TAB" | "<tab>") | ("<S", "tab>") => "<backtab>".to_owned(),
        // Emacs binds these under their ASCII names, since a terminal sends Meta as `ESC`.
        ("M" | "C-M" | "M-C", "DEL") | ("M", _) => word.to_owned(),
        (_, "RET") => format!("{modifiers}-<return>"),
        (_, "TAB") => format!("{modifiers}-<tab>"),
        (_, "DEL") => format!("{modifiers}-<backspace>"),
        _ => word.to_owned(),
    }
}

/// The keys that type `text`: each character as it is, but a line end as `RET`.
pub fn typed(text: &str) -> Vec<Key> {
    vec![Key::Text(text.replace("\r\n", "\r").replace('\n', "\r"))]
}
