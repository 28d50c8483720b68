//! Where a test's script belongs, and how it gets there without the loss of another.

use super::file::{
    MOST_SCREEN_BYTES, RecordingFile, SCREENS_EXTENSION, SCRIPT_EXTENSION, is_script,
};
use super::steps::{Recording, RecordingOrigin};
use crate::atomic::{self, WriteError};
use crate::spec::{MAX_FILE_BYTES, RECORDINGS_FOLDER, Test, slug};
use crate::text::digest;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use thiserror::Error;

/// The most bytes of a name in a path. File systems take 255, and a name gets some endings.
const LONGEST_NAME: usize = 120;

/// Two tests that have swapped their names each write where the other's script is.
static MOVING: Mutex<()> = Mutex::new(());

/// Why a recording was not written.
#[derive(Debug, Error)]
pub enum SaveError {
    #[error("its script would be larger than 1 MiB, or its screens than 16 MiB")]
    TooLarge,
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{} cannot be moved away: {}", .0.display(), .1)]
    Move(PathBuf, io::Error),
}

/// Where the script of `test` belongs, whether or not it exists.
pub fn script_path(test: &Test) -> PathBuf {
    let group = test
        .folder()
        .join(RECORDINGS_FOLDER)
        .join(file_name(&slug(&test.group.name)));
    group.join(format!(
        "{}.{SCRIPT_EXTENSION}",
        file_name(&test.script_name)
    ))
}

/// `slug` if it is short enough for a file, or else its start and a hash.
fn file_name(slug: &str) -> String {
    if slug.len() <= LONGEST_NAME {
        return slug.to_owned();
    }
    let start = slug
        .char_indices()
        .take_while(|(at, _)| *at < LONGEST_NAME - 20);
    format!(
        "{}-{}",
        String::from_iter(start.map(|(_, c)| c)),
        &digest(slug.as_bytes())[..12]
    )
}

/// Writes `recording` to the script `path` and to its screens, in place of the `old` recording.
///
/// Each file is replaced whole, the screens first, and `old` goes last. So after a kill there is
/// always a script, at worst with screens that do not fit it.
pub fn save(path: &Path, recording: &Recording, old: Option<&Recording>) -> Result<(), SaveError> {
    let (script, screens) = (recording.script_bytes(old), recording.screens_text());
    let has_too_many_screens = screens
        .as_ref()
        .is_some_and(|text| text.len() as u64 > MOST_SCREEN_BYTES);
    if script.len() as u64 > MAX_FILE_BYTES || has_too_many_screens {
        return Err(SaveError::TooLarge);
    }
    let _moving = MOVING.lock().unwrap_or_else(PoisonError::into_inner);
    let old = old.and_then(|old| old.origin.as_ref());
    if old.is_none_or(|old| old.file != path) {
        set_aside_another_tests(path, recording)?;
    }
    if let Some(screens) = screens {
        write_if_changed(&path.with_extension(SCREENS_EXTENSION), screens.as_bytes())?;
    }
    write_if_changed(path, &script)?;
    old.filter(|old| old.file != path).map_or(Ok(()), remove)
}

fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    match path.is_file() && fs::read(path).is_ok_and(|known| known == bytes) {
        true => Ok(()),
        false => atomic::write(path, bytes),
    }
}

/// Renames a script at `path` that has other words than `recording`. Its test finds it by them.
fn set_aside_another_tests(path: &Path, recording: &Recording) -> Result<(), SaveError> {
    let Ok(other) = RecordingFile::open(path.to_owned()).read_steps(path) else {
        return Ok(());
    };
    let prose = |script: &Recording| {
        (
            script.heading.setup.clone(),
            script.heading.description.clone(),
        )
    };
    let is_foreign = other.heading.description.is_some() && prose(&other) != prose(recording);
    let Some(origin) = other.origin.filter(|_| is_foreign) else {
        return Ok(());
    };
    let aside = place_aside(&origin);
    fs::rename(path, &aside).map_err(|error| SaveError::Move(path.to_owned(), error))?;
    // A script need not have screens.
    let _ = fs::rename(
        path.with_extension(SCREENS_EXTENSION),
        aside.with_extension(SCREENS_EXTENSION),
    );
    Ok(())
}

fn place_aside(origin: &RecordingOrigin) -> PathBuf {
    origin.file.with_extension(format!(
        "{}.{SCRIPT_EXTENSION}",
        &digest(&origin.bytes)[..8]
    ))
}

/// Removes the files of `old`, where it was read or where it has been set aside since.
fn remove(old: &RecordingOrigin) -> Result<(), SaveError> {
    let is_it = |file: &PathBuf| fs::read(file).is_ok_and(|bytes| *bytes == *old.bytes);
    let Some(file) = [old.file.clone(), place_aside(old)].into_iter().find(is_it) else {
        return Ok(());
    };
    fs::remove_file(&file).map_err(|error| SaveError::Move(file.clone(), error))?;
    if is_script(&file) {
        // There may be no screens, and the group's folder may hold other scripts.
        let _ = fs::remove_file(file.with_extension(SCREENS_EXTENSION));
        let _ = file.parent().map(fs::remove_dir);
    }
    Ok(())
}
