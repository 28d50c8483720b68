//! Chooses the files to mutate, and the lines in them.

use super::failure::MutationFailure;
use crate::git::Revision;
use crate::project::{is_generated, is_made_of};
use crate::test_env::TestEnv;
use crate::text::relative;
use similar::DiffTag;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let old = Revision::find(&file.with_file_name(""), revision).and_then(|own| own.text_of(&name));
    let old = old.map_err(|cause| MutationFailure::Revision(revision.to_owned(), cause))?;
    // A file that is new since then gives no text.
    let old_lines = Vec::from_iter(old.iter().flat_map(|text| text.lines()));
    let mut changed = BTreeSet::new();
    for operation in screen::edits(&old_lines, &Vec::from_iter(text.lines())) {
        let (tag, _, new_lines) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            changed.extend(new_lines.map(|index| index + 1));
        }
    }
    Ok(changed)
}
