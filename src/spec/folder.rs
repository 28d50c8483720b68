//! Finds a folder's spec files and reads them all.

use super::positions::Position;
use super::reader::{LispCheck, MAX_PROBLEMS, SpecReader};
use super::script_names;
use super::source::{self, Problem, Source};
use super::test::{Group, Test};
use super::yaml::{self, NodeKind};
use crate::text::printable;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of reading spec files. `groups` is empty if there is any error.
#[derive(Default)]
pub struct LoadedSpecs {
    pub groups: Vec<(Arc<Group>, Vec<Test>)>,
    /// Each error and each warning has the form `file:line:column: message`.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

/// Reads every spec file in `folder`. Messages name files from `base`.
pub fn load_folder(folder: &Path, base: &Path, check_lisp: LispCheck) -> LoadedSpecs {
    let cause = match spec_files(folder) {
        Ok(files) if !files.is_empty() => return load(&files, base, check_lisp),
        Ok(_) => "this folder holds no .yaml or .yml file".to_owned(),
        Err(error) => format!("the folder of specs cannot be read: {error}"),
    };
    LoadedSpecs {
        errors: vec![printable(&format!("{}: {cause}", folder.display()))],
        ..LoadedSpecs::default()
    }
}

/// Reads one spec file. Messages name it from `base`.
pub fn load_file(file: &Path, base: &Path, check_lisp: LispCheck) -> LoadedSpecs {
    load(&[file.to_owned()], base, check_lisp)
}

/// The YAML files directly in `folder`, in order.
pub(super) fn spec_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_yaml = name.ends_with(".yaml") || name.ends_with(".yml");
        // Emacs names its lock files `.#NAME` and its auto-save files `#NAME#`.
        let is_hidden_or_temporary = name.starts_with(['.', '#']) || name.starts_with("~$");
        let path = entry.path();
        if is_yaml && !is_hidden_or_temporary && !path.is_dir() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn load(files: &[PathBuf], base: &Path, check_lisp: LispCheck) -> LoadedSpecs {
    let mut loaded = LoadedSpecs::default();
    for path in files {
        let contents = match source::read(path) {
            Ok(bytes) => FileContents::parse(path, &bytes, check_lisp),
            Err(problem) => FileContents::unreadable(problem),
        };
        loaded.add(contents, path, base);
    }
    loaded.report_duplicate_names(base);
    if !loaded.errors.is_empty() {
        loaded.groups.clear();
    }
    script_names::assign(loaded.groups.iter_mut().flat_map(|(_, tests)| tests));
    loaded
}

/// The groups and the problems of one file.
#[derive(Default)]
pub(super) struct FileContents {
    groups: Vec<(Arc<Group>, Vec<Test>)>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl FileContents {
    /// What the file at `path` holds, given its `bytes`.
    pub(super) fn parse(path: &Path, bytes: &[u8], check_lisp: LispCheck) -> Self {
        let mut contents = Self::default();
        if let Err(problem) = contents.read_documents(path, bytes, check_lisp) {
            contents.errors.push(problem);
        }
        contents.errors.sort();
        contents.errors.dedup();
        contents
    }

    fn unreadable(problem: Problem) -> Self {
        Self {
            errors: vec![problem],
            ..Self::default()
        }
    }

    /// Adds the groups in `bytes` and their problems. Fails if there is no YAML document to read.
    fn read_documents(
        &mut self,
        path: &Path,
        bytes: &[u8],
        check_lisp: LispCheck,
    ) -> Result<(), Problem> {
        let (text, encoding_warning) = source::decode(bytes)?;
        self.warnings.extend(encoding_warning);
        let mut documents = yaml::parse(&text)?;
        documents.retain(|document| !matches!(document.kind, NodeKind::Null(_)));
        if documents.is_empty() {
            let message = "the file is empty; a spec needs `group` and `tests`";
            return Err(Problem::new(Position::START, message));
        }
        let path = path.to_owned();
        let source = Arc::new(Source::new(path, text));
        let mut reader = SpecReader::new(&source, check_lisp);
        for document in &documents {
            self.groups.extend(reader.group(document));
        }
        self.errors.extend(reader.errors);
        self.warnings.extend(reader.warnings);
        Ok(())
    }
}

impl LoadedSpecs {
    /// Adds the `contents` of the file at `path`, which messages name from `base`.
    pub(super) fn add(&mut self, contents: FileContents, path: &Path, base: &Path) {
        let location = |position| source::location(path, base, position);
        for Problem { position, message } in contents.errors {
            let line = format!("{}: {message}", location(position));
            self.errors.push(printable(&line));
        }
        for Problem { position, message } in contents.warnings {
            let line = format!("{}: warning: {message}", location(position));
            self.warnings.push(printable(&line));
        }
        self.groups.extend(contents.groups);
    }

    /// Reports tests that share a name, since ERT would silently keep only the last of them.
    fn report_duplicate_names(&mut self, base: &Path) {
        let mut by_name: HashMap<&str, &Test> = HashMap::new();
        let mut duplicates = Vec::new();
        for test in self.groups.iter().flat_map(|(_, tests)| tests) {
            if let Some(earlier) = by_name.insert(&test.name, test) {
                duplicates.push((earlier, test));
            }
        }
        for (earlier, later) in duplicates.into_iter().take(MAX_PROBLEMS) {
            self.errors.push(format!(
                "{}: {} is also the name of the test at {}; rename one of the groups or tests",
                later.location(base),
                later.name,
                earlier.location(base)
            ));
        }
    }
}
