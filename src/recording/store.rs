//! Which file holds a test's recording.

use super::Recording;
use super::reader::{Cause, Damage};
use crate::atomic::{self, WriteError};
use crate::screen::Size;
use crate::spec::Test;
use crate::step::{DisplayKind, Fixture, Fixtures, Stop};
use crate::text::relative;
use once_cell::sync::Lazy;
use regex_lite::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use thiserror::Error;

const FOLDER: &str = "recordings";
/// The most bytes of a recording.
const LARGEST: u64 = 16 << 20;

/// A recording's file name, with its test's identity as the group.
static NAME: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"^([a-z0-9-]*[0-9a-f]{16})-\d+x\d+\.txt$").expect("the pattern is valid")
});

/// Why a recording was not written.
#[derive(Debug, Error)]
pub enum SaveError {
    #[error("it would be larger than 16 MiB")]
    TooLarge,
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// The first words of the description, for people, and the hash of what the test is.
fn identity(test: &Test) -> String {
    let description = test.description.trim();
    let mut content = vec![
        json!(test.group.setup.trim()),
        json!(description),
        json!(test.requires()),
        fingerprint(&test.files()),
        json!(test.init()),
        json!(test.allow_eval()),
        json!(test.expected_failure),
    ];
    content.extend(later_keys(test));
    let hash = Sha256::digest(Value::from(content).to_string());
    let words = description.split(|c: char| !c.is_ascii_alphanumeric());
    let first_words = words.filter(|word| (1..20).contains(&word.len())).take(6);
    let mut parts: Vec<String> = first_words.map(str::to_ascii_lowercase).collect();
    parts.push(hex(&hash[..8]));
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
        Fixture::Bytes { bytes, executable } => json!([hex(&Sha256::digest(bytes)), executable]),
        Fixture::Folder => Value::Null,
        Fixture::Link(target) => json!({"link": target.to_string_lossy()}),
    };
    fixtures
        .iter()
        .map(|(name, fixture)| (name, of(fixture)))
        .collect()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Where the recording of `test` belongs, whether or not it exists.
pub fn path(test: &Test, usual_size: Size) -> PathBuf {
    let size = test.size(usual_size);
    let name = format!("{}-{}x{}.txt", identity(test), size.width, size.height);
    test.folder().join(FOLDER).join(name)
}

/// Reads the recording of `test`. An error names the file from `base`, and says what to do.
pub fn load(file: &Path, test: &Test, base: &Path) -> Result<Recording, Stop> {
    read(file, test).map_err(|Damage { line, cause }| {
        let cause = cause.to_string();
        Stop::Recording(format!(
            "{}:{line}: this recording cannot be used: {}. Restore it, or record again.",
            relative(file, base),
            cause.trim_end_matches('.')
        ))
    })
}

fn read(file: &Path, test: &Test) -> Result<Recording, Damage> {
    let of_file = |cause| Damage { line: 1, cause };
    let unreadable = |error: std::io::Error| of_file(Cause::Unreadable(error.to_string()));
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > LARGEST {
        return Err(of_file(Cause::NoOrdinaryFile));
    }
    let text = std::fs::read_to_string(file).map_err(unreadable)?;
    let recording = Recording::read(&text)?;
    if recording.passed == test.expected_failure {
        return Err(of_file(Cause::OtherVerdict));
    }
    Ok(recording)
}

/// Replaces `file`, whole or not at all.
pub fn save(file: &Path, recording: &Recording) -> Result<(), SaveError> {
    let text = recording.write();
    if text.len() as u64 > LARGEST {
        return Err(SaveError::TooLarge);
    }
    Ok(atomic::write(file, &text)?)
}

/// The recordings in the spec folder `folder` that none of `tests` uses.
///
/// One for another frame size stays while it is a test's only one, since the size may just not be
/// set now.
pub fn unused(folder: &Path, tests: &[Test], size: Size) -> Vec<PathBuf> {
    let recorded = tests.iter().filter(|test| test.record());
    let in_use: HashMap<String, PathBuf> = recorded
        .map(|test| (identity(test), path(test, size)))
        .collect();
    let is_unused = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(parts) = NAME.captures(&name) else {
            return false;
        };
        in_use
            .get(&parts[1])
            .is_none_or(|used| used != file && used.exists())
    };
    let Ok(entries) = folder.join(FOLDER).read_dir() else {
        return Vec::new();
    };
    let mut files: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(is_unused)
        .collect();
    files.sort();
    files
}
