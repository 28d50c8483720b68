//! Turns what a model writes into keys for the child.

use crate::child::Key;
use once_cell::sync::Lazy;
use regex_lite::Regex;

/// A word that names a key. A slip such as `C-foo` counts too, so that it gets an error and is not typed.
static KEY: Lazy<Regex> = Lazy::new(|| {
    Regex::new(
        r"^(?:\d+\*)?(?:[CM]-\S+|(?:[ACHMSs]-)*(?:.|<[^<> ]+>|NUL|RET|LFD|TAB|ESC|SPC|DEL))$",
    )
    .expect("the pattern is valid")
});

/// `kbd` notation, but with the space kept between two words that name no key.
pub fn parse_keys(notation: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut after_word = false;
    for word in notation.split_ascii_whitespace() {
        let single = word.chars().count() == 1;
        let named = !single && KEY.is_match(word);
        keys.push(match (named, single) {
            (true, _) => Key::Name(as_emacs_names_it(word)),
            (false, false) if after_word => Key::Text(format!(" {word}")),
            (false, _) => Key::Text(word.to_owned()),
        });
        after_word = !named && !single;
    }
    keys
}

/// `kbd` reads `C-RET` as a key that no terminal sends and no package binds.
fn as_emacs_names_it(word: &str) -> String {
    let Some((modifiers, key)) = word.rsplit_once('-') else {
        return word.to_owned();
    };
    match (modifiers, key) {
        ("S", "TAB" | "<tab>") | ("<S", "tab>") => "<backtab>".to_owned(),
        ("M" | "C-M" | "M-C", "DEL") | ("M", _) => word.to_owned(),
        (_, "RET") => format!("{modifiers}-<return>"),
        (_, "TAB") => format!("{modifiers}-<tab>"),
        (_, "DEL") => format!("{modifiers}-<backspace>"),
        _ => word.to_owned(),
    }
}

/// Each character as it is, but a line end as `RET`.
pub fn typed_keys(text: &str) -> Vec<Key> {
    vec![Key::Text(text.replace("\r\n", "\r").replace('\n', "\r"))]
}
