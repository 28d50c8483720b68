//! Which file holds a test's recording.

use super::Recording;
use super::identity::identities;
use super::reader::{Damage, DamageCause};
use crate::atomic::{self, WriteError};
use crate::spec::Test;
use crate::step::Stop;
use crate::text::relative;
use once_cell::sync::Lazy;
use regex::Regex;
use screen::Size;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use thiserror::Error;

const FOLDER: &str = "recordings";
/// The most bytes of a recording.
const LARGEST: u64 = 16 << 20;

/// A recording's file name, with its test's identity as the group.
static NAME: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?-u)^([a-z0-9-]*[0-9a-f]{16})-\d+x\d+\.txt$").expect("the pattern is valid")
});

/// Why a recording was not written.
#[derive(Debug, Error)]
pub enum SaveError {
    #[error("it would be larger than 16 MiB")]
    TooLarge,
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Where the recording of `test` belongs, whether or not it exists.
pub fn path(test: &Test, usual_size: Size) -> PathBuf {
    let size = test.size(usual_size);
    let mut files = identities(test).map(|identity| {
        let name = format!("{identity}-{}x{}.txt", size.width, size.height);
        test.folder().join(FOLDER).join(name)
    });
    let exists = |file: &PathBuf| file.symlink_metadata().is_ok();
    match files.next().expect("a test has an identity") {
        usual if exists(&usual) => usual,
        usual => files.find(exists).unwrap_or(usual),
    }
}

/// Reads the recording of `test`. An error names the file from `base`, and says what to do.
pub fn load(file: &Path, test: &Test, base: &Path) -> Result<Recording, Stop> {
    read_for(file, test).map_err(|Damage { line, cause }| {
        let cause = cause.to_string();
        Stop::Recording(format!(
            "{}:{line}: this recording cannot be used: {}. Restore it, or record again.",
            relative(file, base),
            cause.trim_end_matches('.')
        ))
    })
}

fn read_for(file: &Path, test: &Test) -> Result<Recording, Damage> {
    let recording = read(file)?;
    if recording.passed == test.expected_failure {
        return Err(of_file(DamageCause::OtherVerdict));
    }
    Ok(recording)
}

fn of_file(cause: DamageCause) -> Damage {
    Damage { line: 1, cause }
}

pub(super) fn read(file: &Path) -> Result<Recording, Damage> {
    let unreadable = |error: std::io::Error| of_file(DamageCause::Unreadable(error.to_string()));
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > LARGEST {
        return Err(of_file(DamageCause::NoOrdinaryFile));
    }
    let text = std::fs::read_to_string(file).map_err(unreadable)?;
    Recording::read(&text)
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
    let (mut in_use, mut wanted) = (HashSet::new(), HashSet::new());
    for test in tests.iter().filter(|test| test.record()) {
        let file = path(test, size);
        if !file.exists() {
            wanted.extend(identities(test));
        }
        in_use.insert(file);
    }
    let mut files = all(folder);
    files.retain(|file| {
        !in_use.contains(file) && identity_of(file).is_some_and(|own| !wanted.contains(&own))
    });
    files
}

/// The recordings in the spec folder `folder`, in order.
pub(super) fn all(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .join(FOLDER)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| identity_of(file).is_some());
    files.sort();
    files
}

pub(super) fn identity_of(file: &Path) -> Option<String> {
    Some(NAME.captures(file.file_name()?.to_str()?)?[1].to_owned())
}
