//! Saves a test's script without the loss of another.

use super::file::{MOST_SCREEN_BYTES, RecordingFile};
use super::paths::{SCREENS_EXTENSION, SCRIPT_EXTENSION};
use super::steps::Recording;
use crate::atomic::{LockedFolder, WriteError, holds};
use crate::spec::MAX_FILE_BYTES;
use crate::text::digest;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use thiserror::Error;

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

/// Writes `recording` to the script `path` and to its screens, in place of the `old` file. Returns
/// the new script. Nothing is written if `old` has changed since it was read, or if a script for
/// the same words has appeared at `path`.
///
/// Each file is replaced whole, the screens first, and `old` goes last. So after a kill there is
/// always a script, at worst with screens that do not fit it.
pub fn save(
    path: &Path,
    recording: &Recording,
    old: Option<&RecordingFile>,
) -> Result<RecordingFile, SaveError> {
    let old_steps = old.and_then(|old| old.read_steps(path).ok());
    let (script, screens) = (
        recording.script_bytes(old_steps.as_ref()),
        recording.screens_text(),
    );
    let has_too_many_screens = screens
        .as_ref()
        .is_some_and(|text| text.len() as u64 > MOST_SCREEN_BYTES);
    if script.len() as u64 > MAX_FILE_BYTES || has_too_many_screens {
        return Err(SaveError::TooLarge);
    }
    let _moving = MOVING.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = LockedFolder::of(path)?;
    let (in_place, elsewhere) = (
        old.filter(|old| old.path == path),
        old.filter(|old| old.path != path),
    );
    let moved = elsewhere.map(present_path).transpose()?;
    if in_place.is_none() {
        set_aside_another_tests(path, recording)?;
    }
    let is_saved = holds(path, Some(&script));
    let is_unreadable = in_place.is_some_and(|old| old.bytes().is_none());
    let as_read = in_place.and_then(RecordingFile::bytes);
    if !(is_saved || is_unreadable || holds(path, as_read)) {
        return Err(WriteError::Changed(path.to_owned()).into());
    }
    let screens_path = path.with_extension(SCREENS_EXTENSION);
    if let Some(screens) = screens.filter(|text| !holds(&screens_path, Some(text.as_bytes()))) {
        folder.write(&screens_path, screens.as_bytes())?;
    }
    if is_unreadable {
        folder.write(path, &script)?;
    } else if !is_saved {
        folder.replace(path, as_read, &script)?;
    }
    moved.iter().try_for_each(|file| remove(file))?;
    Ok(RecordingFile::with_bytes(path.to_owned(), &script))
}

/// Renames a script at `path` that has other words than `recording`. Its test finds it by them.
fn set_aside_another_tests(path: &Path, recording: &Recording) -> Result<(), SaveError> {
    let file = RecordingFile::open(path.to_owned());
    let prose = |script: &Recording| {
        (
            script.heading.setup.clone(),
            script.heading.description.clone(),
        )
    };
    let is_foreign =
        |other: Recording| other.heading.description.is_some() && prose(&other) != prose(recording);
    if !file.read_steps(path).is_ok_and(is_foreign) {
        return Ok(());
    }
    let aside = place_aside(&file);
    fs::rename(path, &aside).map_err(|error| SaveError::Move(path.to_owned(), error))?;
    // A script need not have screens.
    let _ = fs::rename(
        path.with_extension(SCREENS_EXTENSION),
        aside.with_extension(SCREENS_EXTENSION),
    );
    Ok(())
}

fn place_aside(file: &RecordingFile) -> PathBuf {
    let hash = digest(file.bytes().unwrap_or_default());
    file.path
        .with_extension(format!("{}.{SCRIPT_EXTENSION}", &hash[..8]))
}

/// Where `old` is now, unchanged: where it was read, or where it has been set aside since.
fn present_path(old: &RecordingFile) -> Result<PathBuf, WriteError> {
    let mut places = [old.path.clone(), place_aside(old)].into_iter();
    let found = places.find(|place| old.bytes().is_none_or(|bytes| holds(place, Some(bytes))));
    found.ok_or_else(|| WriteError::Changed(old.path.clone()))
}

/// Removes the recording in `file`, with its screens.
fn remove(file: &Path) -> Result<(), SaveError> {
    fs::remove_file(file).map_err(|error| SaveError::Move(file.to_owned(), error))?;
    // There may be no screens, and the folder may hold other scripts.
    let _ = fs::remove_file(file.with_extension(SCREENS_EXTENSION));
    let _ = file.parent().map(fs::remove_dir);
    Ok(())
}
