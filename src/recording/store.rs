//! Which file holds a test's recording.

use super::Recording;
use crate::atomic;
use crate::screen::Size;
use crate::spec::Test;
use once_cell::sync::Lazy;
use regex_lite::Regex;
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const FOLDER: &str = "recordings";
const LARGEST: u64 = 16 << 20;

static NAME: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"^([a-z0-9-]*[0-9a-f]{16})-\d+x\d+\.txt$").expect("the pattern is valid")
});

/// The first words of the description, for people, and the hash of what the test is.
fn identity(test: &Test) -> String {
    let description = test.description.trim();
    let content = serde_json::json!([
        test.group.setup.trim(),
        description,
        test.requires(),
        test.files(),
        test.init(),
        test.allow_eval(),
        test.expected_failure,
    ]);
    let hash = Sha256::digest(content.to_string());
    let words = description
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| (1..20).contains(&word.len()));
    let words: String = words
        .take(6)
        .map(|word| word.to_ascii_lowercase() + "-")
        .collect();
    hash[..8]
        .iter()
        .fold(words, |name, byte| format!("{name}{byte:02x}"))
}

pub fn path(test: &Test, size: Size) -> PathBuf {
    test.folder().join(FOLDER).join(format!(
        "{}-{}x{}.txt",
        identity(test),
        size.width,
        size.height
    ))
}

/// The error names the file from `base`, and says what to do.
pub fn load(file: &Path, test: &Test, base: &Path) -> Result<Recording, String> {
    let read = || {
        let whole = |error: std::io::Error| (1, error.to_string());
        let metadata = file.metadata().map_err(whole)?;
        if !metadata.is_file() || metadata.len() > LARGEST {
            return Err((1, "it is not an ordinary file of at most 16 MiB".to_owned()));
        }
        let recording = Recording::read(&std::fs::read_to_string(file).map_err(whole)?)?;
        if recording.passed == test.expected_failure {
            return Err((
                1,
                "its verdict is not the one that the test expects".to_owned(),
            ));
        }
        Ok(recording)
    };
    read().map_err(|(line, cause)| {
        let name = file.strip_prefix(base).unwrap_or(file).display();
        format!(
            "{name}:{line}: this recording cannot be used: {}. Restore it, or record again.",
            cause.trim_end_matches('.')
        )
    })
}

pub fn save(file: &Path, test: &Test, recording: &Recording) -> Result<(), String> {
    let text = recording.write(test.description.trim());
    if text.len() as u64 > LARGEST {
        return Err("it would be larger than 16 MiB".into());
    }
    atomic::write(file, &text)
}

/// The recordings in the spec folder `folder` that none of `tests` uses.
///
/// One for another frame size stays while it is a test's only one, since the size may just not be set now.
pub fn unused(folder: &Path, tests: &[&Test], size: Size) -> Vec<PathBuf> {
    let recorded = tests.iter().filter(|test| test.record());
    let current: HashMap<String, PathBuf> = recorded
        .map(|test| (identity(test), path(test, size)))
        .collect();
    let is_unused = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        NAME.captures(&name).is_some_and(|parts| {
            current
                .get(&parts[1])
                .is_none_or(|used| used != file && used.exists())
        })
    };
    let entries = folder
        .join(FOLDER)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> = entries
        .map(|entry| entry.path())
        .filter(is_unused)
        .collect();
    files.sort();
    files
}
