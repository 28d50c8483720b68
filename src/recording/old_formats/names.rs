//! The file names of formats 1 and 2, which hold a hash of the test's prose and set-up.

use crate::recording::heading::without_trailing_space;
use crate::spec::{RECORDINGS_FOLDER, Test};
use crate::step::{DisplayKind, Fixture, Fixtures};
use crate::text::digest;
use once_cell::sync::Lazy;
use regex::Regex;
use screen::Size;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The places of `files` and `init` in what is hashed.
const BLOCKS: [usize; 2] = [3, 4];

static NAME: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?-u)^([a-z0-9-]*[0-9a-f]{16})-\d+x\d+\.txt$").expect("the pattern is valid")
});

/// The recording of format 1 or 2 that was made for `test` as it is, if there is one.
pub fn existing_path(test: &Test, usual_size: Size) -> Option<PathBuf> {
    let size = test.size(usual_size);
    let mut files = identities(test).map(|identity| {
        let name = format!("{identity}-{}x{}.txt", size.width, size.height);
        test.folder().join(RECORDINGS_FOLDER).join(name)
    });
    files.find(|file| file.symlink_metadata().is_ok())
}

/// The part of the name of `file` before the frame's size, if it is named as a recording of format
/// 1 or 2 is.
pub fn identity_of(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str()?;
    Some(NAME.captures(name)?.get(1)?.as_str())
}

/// The identity under which `test` was recorded, and then others that stand for the same test.
///
/// The others are for white space at the ends of its lines, which the first release hashed, and
/// for a spec that has gained or lost its last newline, which may be that of a block of text.
pub fn identities(test: &Test) -> impl Iterator<Item = String> {
    let usual = content(test, without_trailing_space);
    let others = std::iter::once_with(|| {
        let contents = [without_trailing_space, |text: &str| text.trim().to_owned()]
            .map(|prose| content(test, prose));
        let variants = contents
            .iter()
            .flat_map(|content| with_one_newline_toggled(content));
        variants.chain([contents[1].clone()]).collect::<Vec<_>>()
    });
    let contents = std::iter::once(usual).chain(others.flatten());
    contents.map(|content| name(test, content))
}

fn content(test: &Test, prose: fn(&str) -> String) -> Vec<Value> {
    let mut content = vec![
        json!(prose(&test.group.setup)),
        json!(prose(&test.description)),
        json!(test.requires()),
        fingerprint(&test.files()),
        json!(test.init()),
        json!(test.allow_eval()),
        json!(test.expected_failure),
    ];
    content.extend(later_keys(test));
    content
}

fn with_one_newline_toggled(content: &[Value]) -> Vec<Vec<Value>> {
    let mut variants = Vec::new();
    for block in BLOCKS {
        for index in 0.. {
            let mut variant = content.to_vec();
            let text = match &mut variant[block] {
                Value::Array(texts) => texts.get_mut(index),
                Value::Object(texts) => texts.values_mut().nth(index),
                _ => None,
            };
            match text {
                None => break,
                Some(Value::String(text)) if text.ends_with('\n') => text.truncate(text.len() - 1),
                Some(Value::String(text)) => text.push('\n'),
                Some(_) => continue,
            }
            variants.push(variant);
        }
    }
    variants
}

/// The first words of the description, for people, and the hash of `content`.
fn name(test: &Test, content: Vec<Value>) -> String {
    let hash = digest(Value::from(content).to_string().as_bytes());
    let words = test.description.split(|c: char| !c.is_ascii_alphanumeric());
    let first_words = words.filter(|word| (1..20).contains(&word.len())).take(6);
    let mut parts: Vec<String> = first_words.map(str::to_ascii_lowercase).collect();
    parts.push(hash[..16].to_owned());
    parts.join("-")
}

/// The keys that came after the first release. Only those that are set count, so that the names of
/// older recordings stay.
fn later_keys(test: &Test) -> Vec<Value> {
    let mut copies = test.copies();
    // Git keeps no empty folder, so one would be on some machines only.
    copies.retain(|_, fixture| *fixture != Fixture::Folder);
    let keys = [
        ("env", json!(test.env())),
        ("now", json!(test.now())),
        ("copy", fingerprint(&copies)),
        ("autoloads", json!(test.autoloads())),
        ("display", json!(test.display())),
    ];
    let unset = [
        Value::Null,
        json!({}),
        json!([]),
        json!(DisplayKind::Terminal),
    ];
    let set = keys.into_iter().filter(|(_, value)| !unset.contains(value));
    set.map(|(key, value)| json!([key, value])).collect()
}

fn fingerprint(fixtures: &Fixtures) -> Value {
    let of = |fixture: &Fixture| match fixture {
        Fixture::Text(text) => json!(text),
        Fixture::Bytes { bytes, executable } => json!([digest(bytes), executable]),
        Fixture::Folder => Value::Null,
        Fixture::Link(target) => json!({"link": target.to_string_lossy()}),
    };
    fixtures
        .iter()
        .map(|(name, fixture)| (name, of(fixture)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::identities;
    use crate::spec::tests::one_test;

    #[test]
    fn an_old_file_name_belongs_to_the_prose_and_the_set_up_and_not_to_the_tests_name() {
        let identity = |keys: &str| {
            identities(&one_test(&format!("description: Look.\n{keys}")))
                .next()
                .unwrap()
        };
        assert_eq!(identity(""), "look-68f124385dded1b6");
        assert_eq!(
            identity(""),
            identity("name: other\ntags: [a]\ntimeout: 9\nmask: x\nstrict-screens: true")
        );
        for keys in [
            "requires: [a]",
            "autoloads: [a]",
            "env: {A: b}",
            "now: 2031-03-04",
            "files: {a/: }",
            "files: {a: b}",
            "init: (a)",
            "allow-eval: false",
            "expected-failure: true",
        ] {
            assert_ne!(identity(""), identity(keys));
        }
    }
}
