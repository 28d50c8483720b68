//! Reads a recording of any format from its file.

use super::paths::{SCREENS_EXTENSION, is_script};
use super::steps::{Recording, RecordingOrigin};
use super::{old_formats, script};
use crate::spec::{MAX_FILE_BYTES, Problem, Test};
use crate::step::Stop;
use crate::text::{printable, relative};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most bytes of a file of screens, or of a recording of format 1 or 2.
pub(super) const MOST_SCREEN_BYTES: u64 = 16 << 20;

/// A recording's file as it was when it was found. Another test's update may move it afterwards.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordingFile {
    pub path: PathBuf,
    /// The file's bytes, or why it cannot be read.
    bytes: Result<Arc<[u8]>, String>,
}

impl RecordingFile {
    pub(super) fn open(path: PathBuf) -> Self {
        let limit = if is_script(&path) {
            MAX_FILE_BYTES
        } else {
            MOST_SCREEN_BYTES
        };
        let bytes = read_at_most(&path, limit)
            .map(Arc::from)
            .map_err(|error| error.to_string());
        Self { path, bytes }
    }

    /// A file with `bytes`, as if those had been read from `path`.
    pub fn with_bytes(path: PathBuf, bytes: &[u8]) -> Self {
        Self {
            path,
            bytes: Ok(bytes.into()),
        }
    }

    /// What the file held, if it could be read.
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref().ok()
    }

    /// Reads the recording for `test`, with screens that fit it. Messages name files from `base`.
    pub fn read(&self, test: &Test, base: &Path) -> Result<Recording, Stop> {
        let mut recording = self.read_steps(base).map_err(Stop::Recording)?;
        if !recording.is_allowed_in(test) {
            return Err(Stop::Recording(format!(
                "{} evaluates Lisp, which the test's `allow-eval` forbids.",
                relative(&self.path, base)
            )));
        }
        let screens = self.path.with_extension(SCREENS_EXTENSION);
        if let Ok(bytes) = read_at_most(&screens, MOST_SCREEN_BYTES) {
            recording.add_screens(&String::from_utf8_lossy(&bytes));
        }
        // A variant is there to look different.
        recording.screens.take_if(|_| !test.is_plain());
        Ok(recording)
    }

    /// The recording in this file alone, or the message that says what is wrong with it.
    pub(super) fn read_steps(&self, base: &Path) -> Result<Recording, String> {
        let name = relative(&self.path, base);
        let unusable = |line: usize, cause: &str| {
            let cause = cause.trim_end_matches('.');
            format!(
                "{name}:{line}: this recording cannot be used: {cause}. \
                 Restore it, or record again."
            )
        };
        let bytes = self.bytes.clone().map_err(|cause| unusable(1, &cause))?;
        let (mut recording, script_path, script) = if is_script(&self.path) {
            let with_place = |Problem { position, message }: &Problem| {
                printable(&format!(
                    "{name}:{}:{}: {message}",
                    position.line, position.column
                ))
            };
            let in_lines =
                |problems: Vec<Problem>| Vec::from_iter(problems.iter().map(with_place)).join("\n");
            let (recording, places) = script::read(&self.path, &bytes).map_err(in_lines)?;
            (recording, self.path.clone(), Some(places))
        } else {
            let text = str::from_utf8(&bytes).map_err(|error| unusable(1, &error.to_string()))?;
            let (recording, script_path) = old_formats::read(&self.path, text)
                .map_err(|damage| unusable(damage.line, &damage.cause.to_string()))?;
            (recording, script_path, None)
        };
        let file = self.path.clone();
        recording.origin = Some(RecordingOrigin {
            file,
            name,
            bytes,
            script_path,
            script,
        });
        Ok(recording)
    }
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > limit {
        let megabytes = limit >> 20;
        return Err(io::Error::other(format!(
            "it is not an ordinary file of at most {megabytes} MiB"
        )));
    }
    std::fs::read(path)
}
