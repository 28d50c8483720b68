//! The maintainer's project: where its source is, and whether a loaded file is that source.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

/// The folders of a project in which its libraries may be.
const SOURCE_FOLDERS: [&str; 3] = ["", "lisp", "src"];

/// The top folders of the package that a test is about, the innermost first.
#[derive(Debug, Default, Clone)]
pub struct Project(Vec<PathBuf>);

impl Project {
    /// `above_specs` is the parent of the spec folder, and `start` is where the run started.
    pub fn new(above_specs: &Path, start: &Path) -> Self {
        // Specs may be deeper in the project, as in `test/ui`, with the run started from its top.
        let top = above_specs.parent().filter(|top| *top == start);
        let roots = std::iter::once(above_specs).chain(top);
        Self(roots.map(Path::to_owned).collect())
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.0
    }

    /// The folders in which the project's libraries may be, in the order of searching.
    pub fn source_folders(&self) -> Vec<PathBuf> {
        let folders_of = |root: &PathBuf| SOURCE_FOLDERS.map(|folder| root.join(folder));
        self.0.iter().flat_map(folders_of).collect()
    }

    /// The project's source file of the library `name`.
    pub fn source_of(&self, name: &str) -> Option<PathBuf> {
        let folders = self.source_folders().into_iter();
        let mut files = folders.map(|folder| folder.join(format!("{name}.el")));
        files.find(|file| file.is_file())
    }

    /// Whether `file` lies below the project's top, once its links have been followed.
    pub fn encloses(&self, file: &Path) -> bool {
        self.below_top(file).is_some()
    }

    /// The path of `file` from the project's top, if it is the project's own.
    ///
    /// Cask, Eask and Eldev install dependencies and a copy of the package into hidden folders, so
    /// those count as outside.
    pub fn inner_path(&self, file: &Path) -> Option<PathBuf> {
        let is_hidden = |part: &OsStr| part.as_encoded_bytes().starts_with(b".");
        self.below_top(file)
            .filter(|inner| !inner.iter().any(is_hidden))
    }

    fn below_top(&self, file: &Path) -> Option<PathBuf> {
        let file = file.canonicalize().ok()?;
        let mut real_roots = self.0.iter().flat_map(|root| root.canonicalize());
        real_roots.find_map(|root| Some(file.strip_prefix(root).ok()?.to_owned()))
    }

    /// The project's source of the library `name`, if the child has `loaded` another copy instead.
    pub fn source_passed_over(&self, name: &str, loaded: &Path) -> Option<PathBuf> {
        let own = self.source_of(name)?;
        let is_own = self.inner_path(&loaded.with_extension("el")).is_some();
        (!is_own && !is_made_of(loaded, &own)).then_some(own)
    }
}

/// Whether the Lisp file `loaded` is `source`, or was compiled or copied from it.
pub fn is_made_of(loaded: &Path, source: &Path) -> bool {
    let beside = loaded.with_extension("el");
    let read = |file: &Path| file.is_file().then(|| fs::read(file).ok()).flatten();
    beside.file_name() == source.file_name()
        && read(source).is_some_and(|text| Some(text) == read(&beside))
}
