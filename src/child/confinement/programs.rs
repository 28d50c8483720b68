//! Finds the files that the programs on the `PATH` need in order to run.

use super::installation::holds_user_files;
use once_cell::sync::Lazy;
use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// The folders whose programs a distribution has installed, with all that they need, under `/usr`.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

/// A folder with one of these is one installation: a virtual environment of Python or of conda,
/// Homebrew, or Java.
const INSTALLATION_MARKS: [&str; 4] = ["pyvenv.cfg", "conda-meta", "Cellar", "release"];

/// A folder of programs, and when it was last changed.
type FolderState = (PathBuf, Option<SystemTime>);

/// Following every link in a large folder takes milliseconds, so each is searched once.
static SEARCHED: Lazy<Mutex<HashMap<FolderState, BTreeSet<PathBuf>>>> = Lazy::new(Mutex::default);

/// The folders in `path`, which is `PATH`, and what the programs there need.
pub fn needed_by_path(path: &str, home: Option<&Path>) -> Vec<PathBuf> {
    let mut searched = SEARCHED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut needed = Vec::new();
    for folder in std::env::split_paths(path).filter(|folder| folder.is_absolute()) {
        let changed = folder.metadata().and_then(|facts| facts.modified()).ok();
        let of_folder = searched
            .entry((folder.clone(), changed))
            .or_insert_with(|| {
                let mut found = BTreeSet::new();
                add_folder(folder, home, &mut found);
                found
            });
        needed.extend(of_folder.iter().cloned());
    }
    needed
}

/// Adds the `folder` of programs, what is installed beside it, and the same for where its links
/// lead: npm, pipx and uv install programs by links, and a virtual environment links to its Python.
fn add_folder(folder: PathBuf, home: Option<&Path>, found: &mut BTreeSet<PathBuf>) {
    let Ok(folder) = folder.canonicalize() else {
        return;
    };
    if SYSTEM_FOLDERS.iter().any(|own| folder == Path::new(own)) || !found.insert(folder.clone()) {
        return;
    }
    found.extend(installed_beside(&folder, home));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    for program in links.flat_map(|link| link.path().canonicalize()) {
        let is_program =
            |facts: std::fs::Metadata| facts.is_file() && facts.permissions().mode() & 0o111 != 0;
        let is_npms = |above: &&Path| above.ends_with("node_modules");
        match (program.ancestors().filter(is_npms).last(), program.parent()) {
            _ if !program.metadata().is_ok_and(is_program) => {}
            (Some(packages), _) => drop(found.insert(packages.to_owned())),
            (_, Some(other)) if other.ends_with("bin") => add_folder(other.to_owned(), home, found),
            _ => drop(found.insert(program)),
        }
    }
}

/// The libraries and the data of the programs in `folder`. The folder above it may be the user's
/// own, as `~/.cargo` with its credentials is, so it is opened whole only where that is safe.
fn installed_beside(folder: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let Some(prefix) = folder.parent().filter(|prefix| Some(*prefix) != home) else {
        return Vec::new();
    };
    // A version manager, such as pyenv, has its shims beside the versions that they start.
    let is_installation = folder.ends_with("shims")
        || INSTALLATION_MARKS
            .iter()
            .any(|mark| prefix.join(mark).exists());
    let parts: &[&str] = match holds_user_files(prefix, home) {
        true => &["lib", "libexec"],
        false if is_installation => &[""],
        false => &["lib", "lib64", "libexec", "share"],
    };
    parts
        .iter()
        .map(|part| prefix.join(part))
        .filter(|part| part.exists())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use std::os::unix::fs::symlink;

    #[test]
    fn a_programs_installation_is_opened_and_the_users_files_beside_it_are_not() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let open = [
            ".local/lib/python3/site.py",
            ".local/pipx/tool/pyvenv.cfg",
            ".local/pipx/tool/bin/tool",
            "python/bin/python3",
            "python/lib/os.py",
            "src/mine/script",
            ".pyenv/shims/python",
            ".pyenv/versions/3/bin/python",
            ".cargo/bin/rg",
            "npm/node_modules/server/main.js",
            "npm/node_modules/dependency/index.js",
        ];
        let closed = [
            ".local/share/keyrings",
            "src/mine/notes",
            ".cargo/credentials.toml",
            ".ssh/id",
        ];
        for file in open.iter().chain(&closed) {
            crate::atomic::write(&home.join(file), "").unwrap();
        }
        fs::create_dir(home.join(".local/bin")).unwrap();
        for (link, target) in [
            (".local/bin/tool", ".local/pipx/tool/bin/tool"),
            (".local/pipx/tool/bin/python", "python/bin/python3"),
            (".local/bin/script", "src/mine/script"),
            (".local/bin/server", "npm/node_modules/server/main.js"),
        ] {
            fs::set_permissions(home.join(target), fs::Permissions::from_mode(0o755)).unwrap();
            symlink(home.join(target), home.join(link)).unwrap();
        }
        symlink(home.join(".ssh/id"), home.join(".local/bin/key")).unwrap();
        let path = std::env::join_paths(
            [".local/bin", ".pyenv/shims", ".cargo/bin"].map(|name| home.join(name)),
        );
        let needed = needed_by_path(path.unwrap().to_str().unwrap(), Some(&home));
        let is_open = |file: &str| needed.iter().any(|own| home.join(file).starts_with(own));
        assert_eq!(
            (open.map(is_open), closed.map(is_open)),
            ([true; 11], [false; 4])
        );
    }
}
