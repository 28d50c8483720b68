//! Chooses the files to mutate, and the lines in them.

use super::failure::MutationFailure;
use crate::child::spawning::exclusively;
use crate::project::{is_generated, is_made_of};
use crate::test_env::TestEnv;
use crate::text::relative;
use similar::DiffTag;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The most bytes of a library.
const LARGEST: u64 = 4 << 20;

/// The files with `names`, which are given from `base`.
pub fn named(names: &[String], base: &Path) -> Result<BTreeSet<PathBuf>, MutationFailure> {
    let find = |name: &String| {
        let file: PathBuf = base.join(name).components().collect();
        let is_lisp = file.extension().is_some_and(|extension| extension == "el");
        match file.metadata() {
            Ok(found) if found.is_file() && is_lisp && found.len() <= LARGEST => Ok(file),
            _ => Err(MutationFailure::NoLibrary(relative(&file, base))),
        }
    };
    names.iter().map(find).collect()
}

/// The project's source file for the file `loaded`, which a child has loaded. Returns `None` for
/// generated files, test code, and files from other projects.
pub fn own_source(loaded: &Path, env: &TestEnv) -> Option<PathBuf> {
    let source = loaded.with_extension("el");
    let name = source.file_stem()?.to_str()?;
    if is_generated(name) || source.starts_with(env.settings.program.probe_folder.join("probe")) {
        return None;
    }
    let is_for_tests = |inner: &PathBuf| inner.iter().any(|part| part == "test" || part == "tests");
    let inner_path = env
        .project
        .inner_path(&source)
        .filter(|inner| !is_for_tests(inner));
    let in_place = inner_path.map(|_| source.clone());
    let mut candidates = in_place
        .into_iter()
        .chain(env.project.source_of(name).cloned());
    candidates.find(|file| !file.starts_with(env.test.folder()) && is_made_of(loaded, file))
}

/// The numbers of the lines in `text`, the contents of `file`, that have changed since git's
/// `revision`.
pub fn changed_lines(
    file: &Path,
    text: &str,
    revision: &str,
) -> Result<BTreeSet<usize>, MutationFailure> {
    let git = |arguments: &[&str]| -> Result<Output, MutationFailure> {
        let mut command = Command::new("git");
        command
            .arg("-C")
            .arg(file.with_file_name(""))
            .args(arguments);
        let output = exclusively(|| command.stdin(Stdio::null()).output());
        output.map_err(|error| {
            MutationFailure::Revision(revision.to_owned(), format!("git: {error}"))
        })
    };
    let commit = git(&[
        "rev-parse",
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ])?;
    if !commit.status.success() {
        let complaint = String::from_utf8_lossy(&commit.stderr).trim().to_owned();
        return Err(MutationFailure::Revision(revision.to_owned(), complaint));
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
