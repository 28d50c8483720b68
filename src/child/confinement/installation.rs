//! Finds the folders that an Emacs needs in order to start.

use crate::child::spawning::exclusively;
use once_cell::sync::Lazy;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// The shared libraries of each program that has been asked about.
static LIBRARIES: Lazy<Mutex<HashMap<PathBuf, Vec<PathBuf>>>> = Lazy::new(Mutex::default);

/// Whether reading all of `folder` would lay the files in the user's `home` open.
pub fn holds_user_files(folder: &Path, home: Option<&Path>) -> bool {
    let real_home = home.and_then(|home| home.canonicalize().ok());
    real_home.is_some_and(|home| home.join(".local").starts_with(folder))
}

/// The folders in which the program `emacs` is installed.
pub fn own_folders(emacs: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let program = emacs.canonicalize().unwrap_or_else(|_| emacs.to_owned());
    let Some(prefix) = program.ancestors().nth(2) else {
        return vec![program];
    };
    if !holds_user_files(prefix, home) {
        return vec![prefix.to_owned()];
    }
    let own_parts = ["lib", "libexec", "share/emacs"].map(|part| prefix.join(part));
    own_parts.into_iter().chain([program]).collect()
}

/// The folders of the shared libraries of `emacs`. Homebrew gives each library a prefix of its own.
pub fn library_folders(emacs: &Path, home: Option<&Path>) -> BTreeSet<PathBuf> {
    let mut known = LIBRARIES.lock().unwrap_or_else(PoisonError::into_inner);
    let libraries = known.entry(emacs.to_owned());
    let folder_of = |library: &PathBuf| {
        let folder = library.parent();
        let harmless = folder.filter(|folder| !holds_user_files(folder, home));
        harmless.unwrap_or(library).to_owned()
    };
    let libraries = libraries.or_insert_with(|| shared_libraries(emacs));
    libraries.iter().map(folder_of).collect()
}

/// The shared libraries of `program`. With `LD_TRACE_LOADED_OBJECTS` set, the dynamic loader lists
/// them and does not run the program.
fn shared_libraries(program: &Path) -> Vec<PathBuf> {
    let mut command = Command::new(program);
    command
        .arg("--version")
        .env("LD_TRACE_LOADED_OBJECTS", "1")
        .stdin(Stdio::null());
    let listing = exclusively(|| command.output()).map(|output| output.stdout);
    let listing = String::from_utf8_lossy(&listing.unwrap_or_default()).into_owned();
    // A line reads `NAME => PATH (ADDRESS)`, or `PATH (ADDRESS)` for the loader itself.
    let file_of = |line: &str| {
        let (names, _address) = line.trim().rsplit_once(" (")?;
        let path = Path::new(names.rsplit(" => ").next()?);
        path.is_absolute().then(|| path.canonicalize().ok())?
    };
    listing.lines().filter_map(file_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emacs_in_the_home_folder_does_not_open_that_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let opens = |emacs: &str, file: &str| {
            let folders = own_folders(&home.join(emacs), Some(&home));
            folders.iter().any(|open| home.join(file).starts_with(open))
        };
        assert!(!opens("bin/emacs", ".ssh/id"));
        assert!(!opens(".local/bin/emacs", ".local/share/keyrings"));
        assert!(opens(".local/bin/emacs", ".local/share/emacs/30.2"));
        assert!(opens("build/src/emacs", "build/lisp"));
    }
}
