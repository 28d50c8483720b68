//! Chooses the files to mutate, and the lines in them.

use super::Failure;
use crate::child::spawning::exclusively;
use crate::run::{Recorded, source_places};
use crate::text::relative;
use similar::DiffTag;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The most bytes of a library.
const LARGEST: u64 = 4 << 20;

/// The files with `names`, which are given from `base`.
pub fn named(names: &[String], base: &Path) -> Result<BTreeSet<PathBuf>, Failure> {
    let find = |name: &String| {
        let file: PathBuf = base.join(name).components().collect();
        let is_lisp = file.extension().is_some_and(|extension| extension == "el");
        match file.metadata() {
            Ok(found) if found.is_file() && is_lisp && found.len() <= LARGEST => Ok(file),
            _ => Err(Failure::NoLibrary(relative(&file, base))),
        }
    };
    names.iter().map(find).collect()
}

/// The source in the project of `recorded` that the child's file `loaded` was made of, if any.
pub fn own_source(loaded: &Path, recorded: &Recorded) -> Option<PathBuf> {
    let source = loaded.with_extension("el");
    let name = source.file_name()?.to_str()?;
    let is_generated = name.ends_with("-autoloads.el") || name.ends_with("-pkg.el");
    let probe_folder = recorded.launcher.program.probe_folder.join("probe");
    if is_generated || source.starts_with(probe_folder) {
        return None;
    }
    let mut candidates = Vec::new();
    for project in &recorded.projects {
        // Build tools install dependencies, and a copy of the package, into hidden folders.
        let is_foreign = |part: &str| part.starts_with('.') || ["test", "tests"].contains(&part);
        let inner = source.strip_prefix(project).ok().and_then(Path::to_str);
        if inner.is_some_and(|inner| !inner.split('/').any(is_foreign)) {
            candidates.push(source.clone());
        }
        candidates.extend(source_places(project, name));
    }
    let is_helper = |file: &Path| file.starts_with(recorded.test.folder());
    candidates
        .into_iter()
        .find(|file| !is_helper(file) && is_loaded_as(file, loaded))
}

/// Whether the child's file `loaded` is `library`, or was compiled or copied from it.
pub fn is_loaded_as(library: &Path, loaded: &Path) -> bool {
    let source = loaded.with_extension("el");
    let read = |file: &Path| file.is_file().then(|| fs::read(file).ok()).flatten();
    source.file_name() == library.file_name()
        && read(library).is_some_and(|text| Some(text) == read(&source))
}

/// The lines of `text`, which is that of `file`, that are not as they were at git's `revision`.
pub fn changed_lines(file: &Path, text: &str, revision: &str) -> Result<BTreeSet<usize>, Failure> {
    let git = |arguments: &[&str]| -> Result<Output, Failure> {
        let mut command = Command::new("git");
        command
            .arg("-C")
            .arg(file.with_file_name(""))
            .args(arguments);
        let output = exclusively(|| command.stdin(Stdio::null()).output());
        output.map_err(|error| Failure::Revision(revision.to_owned(), format!("git: {error}")))
    };
    let commit = git(&[
        "rev-parse",
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ])?;
    if !commit.status.success() {
        let complaint = String::from_utf8_lossy(&commit.stderr).trim().to_owned();
        return Err(Failure::Revision(revision.to_owned(), complaint));
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let object = format!(
        "{}:./{name}",
        String::from_utf8_lossy(&commit.stdout).trim()
    );
    // A file that is new since then gives no text.
    let old_bytes = git(&["cat-file", "blob", &object])?.stdout;
    let old_text = String::from_utf8_lossy(&old_bytes);
    let old_lines: Vec<&str> = old_text.trim_start_matches('\u{feff}').lines().collect();
    let mut changed = BTreeSet::new();
    for operation in screen::edits(&old_lines, &Vec::from_iter(text.lines())) {
        let (tag, _, new_lines) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            changed.extend(new_lines.map(|index| index + 1));
        }
    }
    Ok(changed)
}
