//! The maintainer's project: where its top and its libraries are, and whether a file is its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

/// The folders of a project in which its libraries are, in the order of searching.
const LIBRARY_FOLDERS: [&str; 4] = ["", "lisp", "src", "extensions"];
const TEST_FOLDERS: [&str; 2] = ["test", "tests"];

/// The package that some specs are about.
#[derive(Debug, Default, Clone)]
pub struct Project {
    top: PathBuf,
    /// The Lisp source files in its library folders, but for generated ones.
    sources: Vec<PathBuf>,
}

impl Project {
    /// The project of the specs in `spec_folder`, for a run that has started in the folder `start`.
    ///
    /// Its top is the folder above the specs, or the one above that for `test/` and `tests/`. If
    /// that has no library and `start` has one, the specs are elsewhere, and `start` is the top.
    pub fn of(spec_folder: &Path, start: &Path) -> Self {
        let mut above = spec_folder.ancestors().skip(1);
        let parent = above.next().unwrap_or(spec_folder);
        let is_for_tests = TEST_FOLDERS.iter().any(|name| parent.ends_with(name));
        let usual = Self::at(above.next().filter(|_| is_for_tests).unwrap_or(parent));
        if usual.libraries().next().is_some() {
            return usual;
        }
        let at_start = Self::at(start);
        let has_libraries = at_start.libraries().next().is_some();
        if has_libraries { at_start } else { usual }
    }

    /// The folder from which a command that has started in `start` names the folder `specs`.
    ///
    /// It is the nearest that has the specs, or else the nearest with libraries of its own. The
    /// search ends at the top of a repository.
    pub fn folder_around(start: &Path, specs: &Path) -> PathBuf {
        let repository = start
            .ancestors()
            .position(|folder| folder.join(".git").exists());
        let folders = |most_otherwise| {
            start
                .ancestors()
                .take(repository.map_or(most_otherwise, |depth| depth + 1))
        };
        let has_specs = |folder: &&Path| specs.is_relative() && folder.join(specs).is_dir();
        let is_package = |folder: &&Path| {
            let mut inner_names = LIBRARY_FOLDERS[1..].iter().chain(&TEST_FOLDERS);
            !inner_names.any(|name| folder.ends_with(name))
                && Self::at(folder).libraries().next().is_some()
        };
        // Outside a repository, a stray library far above is no sign of a project.
        let found = folders(usize::MAX)
            .find(has_specs)
            .or_else(|| folders(2).find(is_package));
        found.unwrap_or(start).to_owned()
    }

    fn at(top: &Path) -> Self {
        let mut project = Self {
            top: top.components().collect(),
            sources: Vec::new(),
        };
        for folder in LIBRARY_FOLDERS.map(|name| top.join(name)) {
            let mut sources = files_with_extension(&folder, "el");
            sources.retain(|file| !is_generated(&library_name(file)));
            // A child may read all of its load path, so a link must not add a folder from outside.
            if !sources.is_empty() && project.encloses(&folder) {
                project.sources.append(&mut sources);
            }
        }
        project
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The names of all libraries that the project has a source file for.
    pub fn library_names(&self) -> Vec<String> {
        self.sources.iter().map(|file| library_name(file)).collect()
    }

    /// The source files of the package itself, which are those that hold no tests.
    pub fn libraries(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.iter().filter(|file| !self.holds_tests(file))
    }

    /// Whether `file` would be one of the libraries, if it were there.
    pub fn would_be_library(&self, file: &Path) -> bool {
        let is_in = |folder: &&str| file.parent() == Some(&self.top.join(folder));
        file.extension() == Some("el".as_ref())
            && LIBRARY_FOLDERS.iter().any(is_in)
            && !file.file_name().is_some_and(is_hidden)
            && !is_generated(&library_name(file))
            && !self.holds_tests(file)
    }

    /// Whether `file` is Lisp that tests the package, to judge by its name and its folder.
    pub fn holds_tests(&self, file: &Path) -> bool {
        let (name, inner) = (
            library_name(file),
            file.strip_prefix(&self.top).unwrap_or(file),
        );
        let outer_words = [name.split('-').next(), name.rsplit('-').next()];
        let is_test = |word: &str| TEST_FOLDERS.contains(&word);
        file.extension() == Some("el".as_ref())
            && (outer_words.into_iter().flatten().any(is_test)
                || TEST_FOLDERS.iter().any(|folder| inner.starts_with(folder)))
    }

    /// The project's source file of the library `name`.
    pub fn source_of(&self, name: &str) -> Option<&PathBuf> {
        self.sources.iter().find(|file| library_name(file) == name)
    }

    /// The load path `given` with the project's library folders before all that is outside it.
    ///
    /// The folders that the user has `chosen` inside the project stay first. But a compiled file
    /// that has lost its source does not beat that source, which has moved to another folder.
    pub fn load_path(&self, chosen: &[PathBuf], given: &[PathBuf]) -> Vec<PathBuf> {
        let folder_of = |file: &PathBuf| file.parent().map(Path::to_owned);
        let chosen_inside = chosen
            .iter()
            .filter(|folder| self.inner_path(folder).is_some());
        let mut inside = Vec::from_iter(
            chosen_inside
                .cloned()
                .chain(self.sources.iter().filter_map(folder_of)),
        );
        inside.dedup();
        let compiled = inside
            .iter()
            .flat_map(|folder| files_with_extension(folder, "elc"));
        let orphans = compiled.filter(|file| !file.with_extension("el").exists());
        let moved_to = orphans.filter_map(|file| folder_of(self.source_of(&library_name(&file))?));
        let mut path = Vec::new();
        for folder in moved_to.chain(inside.iter().chain(chosen).chain(given).cloned()) {
            if !path.contains(&folder) {
                path.push(folder);
            }
        }
        path
    }

    /// Whether `file` lies below the project's top, once its links have been followed.
    fn encloses(&self, file: &Path) -> bool {
        self.below_top(file).is_some()
    }

    /// The path of `file` from the project's top, if it is the project's own.
    ///
    /// Cask, Eask and Eldev install dependencies and a copy of the package into hidden folders, so
    /// those count as outside.
    pub fn inner_path(&self, file: &Path) -> Option<PathBuf> {
        self.below_top(file)
            .filter(|inner| !inner.iter().any(is_hidden))
    }

    fn below_top(&self, file: &Path) -> Option<PathBuf> {
        let (file, top) = (file.canonicalize().ok()?, self.top.canonicalize().ok()?);
        Some(file.strip_prefix(top).ok()?.to_owned())
    }

    /// The project's source of the library that the child has `loaded`, if that is another copy.
    pub fn source_passed_over(&self, loaded: &Path) -> Option<&PathBuf> {
        let own = self.source_of(&library_name(loaded))?;
        let is_own = self.inner_path(&loaded.with_extension("el")).is_some();
        (!is_own && !is_made_of(loaded, own)).then_some(own)
    }
}

/// Whether a file or a folder with `name` is hidden.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The name of the library in `file`, which may be compiled or compressed.
pub fn library_name(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".gz");
    name.rsplit_once('.')
        .map_or(name, |(stem, _)| stem)
        .to_owned()
}

/// Whether the library `name` is one that a build or an install writes.
pub fn is_generated(name: &str) -> bool {
    name.ends_with("-autoloads") || name.ends_with("-pkg")
}

/// The files in `folder` that have `extension` and are not hidden, in order.
fn files_with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files = Vec::from_iter(
        entries
            .filter(|entry| !is_hidden(&entry.file_name()))
            .map(|entry| entry.path())
            .filter(|file| file.extension() == Some(extension.as_ref()) && file.is_file()),
    );
    files.sort();
    files
}

/// Whether the Lisp file `loaded` is `source`, or was compiled or copied from it.
pub fn is_made_of(loaded: &Path, source: &Path) -> bool {
    let beside = loaded.with_extension("el");
    let read = |file: &Path| file.is_file().then(|| fs::read(file).ok()).flatten();
    beside.file_name() == source.file_name()
        && read(source).is_some_and(|text| Some(text) == read(&beside))
}

#[cfg(test)]
mod tests {
    use super::*;
    use tempfile::TempDir;

    fn folder_with(files: &[&str]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            crate::atomic::write(&folder.path().join(file), "").unwrap();
        }
        folder
    }

    #[test]
    fn the_top_is_above_the_specs_or_their_test_folder_or_else_where_the_run_starts() {
        let folder = folder_with(&[
            "pk/src/pk.el",
            "pk/test/helper.el",
            "pk/etc/pk-tests.el",
            "stray.el",
        ]);
        let at = |name: &str| folder.path().join(name);
        let top = |specs, start| Project::of(&at(specs), &at(start)).top;
        assert_eq!(top("pk/llm-tests", ""), at("pk"));
        assert_eq!(top("pk/test/ui", "pk/test"), at("pk"));
        assert_eq!(top("pk/etc/ui", "pk"), at("pk"));
        assert_eq!(top("new/llm-tests", "new"), at("new"));
    }

    #[test]
    fn library_folders_come_before_all_that_is_outside_and_before_a_stale_compiled_file() {
        let folder = folder_with(&[
            "pk/pk.el",
            "pk/extensions/pk-more.el",
            "pk/stubs/pk.el",
            "pk/.eldev/pk.el",
            "dep/pk.el",
        ]);
        let at = |name: &str| folder.path().join(name);
        let project = Project::of(&at("pk/llm-tests"), folder.path());
        let path = || project.load_path(&["dep", "pk/stubs"].map(at), &["pk/.eldev", "pk"].map(at));
        assert_eq!(
            path(),
            ["pk/stubs", "pk", "pk/extensions", "dep", "pk/.eldev"].map(at)
        );
        fs::write(at("pk/pk-more.elc"), "").unwrap();
        assert_eq!(path()[0], at("pk/extensions"));
    }
}
