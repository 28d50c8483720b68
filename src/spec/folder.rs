//! Finds a folder's spec files and reads them all.

use super::positions::Position;
use super::reader::{LispCheck, MAX_PROBLEMS, SpecReader};
use super::script_names;
use super::source::{self, Problem, Source};
use super::test::{Group, Test, slug};
use super::variants::with_variants;
use super::yaml::{self, NodeKind};
use crate::text::printable;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of reading spec files. `groups` is empty if there is any error.
#[derive(Default)]
pub struct LoadedSpecs {
    pub groups: Vec<(Arc<Group>, Vec<Test>)>,
    /// The groups without `tests`.
    pub starts: Vec<Test>,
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
    for (_, tests) in &mut loaded.groups {
        *tests = tests.drain(..).flat_map(with_variants).collect();
    }
    loaded
}

/// The errors and the warnings that the spec at `path` would have with this `text`.
pub fn problems(path: &Path, text: &str, check_lisp: LispCheck) -> (Vec<Problem>, Vec<Problem>) {
    let FileContents {
        groups,
        mut errors,
        warnings,
    } = FileContents::parse(path, text.as_bytes(), check_lisp);
    let twins = tests_of_one_name(&groups).into_iter();
    errors.extend(twins.map(|(earlier, later)| {
        Problem::new(
            later.position(),
            name_clash(earlier, path.parent().unwrap_or(path)),
        )
    }));
    (errors, warnings)
}

/// Each test that has the name of an earlier one, after that earlier one.
fn tests_of_one_name(groups: &[(Arc<Group>, Vec<Test>)]) -> Vec<(&Test, &Test)> {
    let mut by_name: HashMap<&str, &Test> = HashMap::new();
    let tests = (groups.iter().flat_map(|(_, tests)| tests)).filter(|test| !test.is_start);
    let twins = tests.filter_map(|test| Some((by_name.insert(&test.name, test)?, test)));
    twins.take(MAX_PROBLEMS).collect()
}

/// The error for a test that has the name of the `earlier` one.
fn name_clash(earlier: &Test, base: &Path) -> String {
    format!(
        "{} is also the name of the test at {}; rename one of the groups or tests",
        earlier.name,
        earlier.location(base)
    )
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
        let text = source::decode(bytes)?;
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
        for (group, mut tests) in contents.groups {
            match tests.pop_if(|test| test.is_start) {
                Some(start) => self.add_start(start),
                None => self.groups.push((group, tests)),
            }
        }
    }

    /// Several documents may have one group name, so a later start gets a number.
    fn add_start(&mut self, mut start: Test) {
        let is_namesake = |other: &&Test| slug(&other.group.name) == slug(&start.group.name);
        let earlier = self.starts.iter().filter(is_namesake).count();
        if earlier > 0 {
            start.name += &format!("~{}", earlier + 1);
        }
        self.starts.push(start);
    }

    /// Reports tests that share a name, since ERT would silently keep only the last of them.
    fn report_duplicate_names(&mut self, base: &Path) {
        for (earlier, later) in tests_of_one_name(&self.groups) {
            let (location, message) = (later.location(base), name_clash(earlier, base));
            self.errors.push(format!("{location}: {message}"));
        }
    }
}
