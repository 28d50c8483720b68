//! Notices that a file has been saved on which the tests depend.

use crate::project::{Project, is_hidden};
use crate::text::digest;
use std::path::{Path, PathBuf};

/// How deep a script, and most fixtures, lie below the folder of their specs.
const DEPTH: usize = 4;

/// A text that changes when a library, a spec, a script or a fixture of the specs in `spec_folders`
/// does. The run has started in the folder `start`.
pub fn stamp(spec_folders: &[PathBuf], start: &Path) -> String {
    let mut files = Vec::new();
    for folder in spec_folders {
        files.extend(Project::of(folder, start).libraries().cloned());
        collect(folder, DEPTH, &mut files);
    }
    files.sort();
    let facts = |file: PathBuf| {
        let metadata = file.metadata().ok()?;
        Some((file, metadata.len(), metadata.modified().ok()))
    };
    digest(format!("{:?}", Vec::from_iter(files.into_iter().filter_map(facts))).as_bytes())
}

fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        // An editor's lock files, backups and auto-saves come while a file is only being edited.
        let text = name.to_string_lossy();
        if is_hidden(&name) || text.ends_with(['~', '#']) || text.ends_with(".screens") {
            continue;
        }
        match path.is_dir() {
            true if depth > 1 => collect(&path, depth - 1, files),
            true => {}
            false => files.push(path),
        }
    }
}
