//! Finds specs in the subfolders of a spec folder, which are not registered with it.

use super::folder::spec_files;
use super::source;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// The subfolder of a spec folder that holds its scripts.
pub const RECORDINGS_FOLDER: &str = "recordings";

/// The most folders to search. The spec folder may be a whole project.
const MAX_FOLDERS: usize = 500;

/// The files below `folder`, but not in it, that look like specs. Other YAML may be a fixture.
pub fn nested_specs(folder: &Path) -> Vec<PathBuf> {
    let mut waiting = VecDeque::from(subfolders(folder));
    let mut specs = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some(subfolder) = waiting.pop_front() else {
            break;
        };
        let files = spec_files(&subfolder).unwrap_or_default();
        specs.extend(files.into_iter().filter(|file| looks_like_a_spec(file)));
        waiting.extend(subfolders(&subfolder));
    }
    specs
}

/// The subfolders of `folder` that are neither hidden, links nor recordings, sorted.
fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let has_recordings = entry.file_name() == RECORDINGS_FOLDER;
        if !is_hidden && !has_recordings && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.push(entry.path());
        }
    }
    found.sort();
    found
}

fn looks_like_a_spec(file: &Path) -> bool {
    let Ok(text) = source::read(file).and_then(|bytes| source::decode(&bytes)) else {
        return false;
    };
    let text = text.to_lowercase();
    let has_key = |key: &str| text.lines().any(|line| line.starts_with(key));
    has_key("group:") && has_key("tests:")
}
