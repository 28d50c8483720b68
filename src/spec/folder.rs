//! Finds a folder's spec files and reads them all.

use super::reader::{MOST_PROBLEMS, Reader};
use super::source::{self, Position, Problem, Source};
use super::yaml::{self, Kind};
use super::{Loaded, Test};
use crate::text::printable;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Messages name files from `base`.
pub fn load_folder(folder: &Path, base: &Path) -> Loaded {
    let refusal = |cause: String| Loaded {
        errors: vec![format!("{}: {cause}", folder.display())],
        ..Loaded::default()
    };
    match spec_files(folder) {
        Err(error) => refusal(format!("the folder of specs cannot be read: {error}")),
        Ok(files) if files.is_empty() => refusal("this folder holds no .yaml or .yml file".into()),
        Ok(files) => load(&files, base),
    }
}

pub fn load_file(file: &Path, base: &Path) -> Loaded {
    load(&[file.to_owned()], base)
}

fn spec_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let litter = name.starts_with(['.', '#']) || name.starts_with("~$");
        if (name.ends_with(".yaml") || name.ends_with(".yml")) && !litter && !path.is_dir() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn load(files: &[PathBuf], base: &Path) -> Loaded {
    let mut loaded = Loaded::default();
    for path in files {
        loaded.add(path, base, source::read(path));
    }
    loaded.refuse_twins(base);
    if !loaded.errors.is_empty() {
        loaded.groups.clear();
    }
    loaded
}

impl Loaded {
    pub(super) fn add(&mut self, path: &Path, base: &Path, bytes: Result<Vec<u8>, Problem>) {
        let mut warnings = Vec::new();
        let mut errors = bytes
            .and_then(|bytes| self.read(path, &bytes, &mut warnings))
            .unwrap_or_else(|problem| vec![problem]);
        errors.sort();
        errors.dedup();
        let tell = |kind: &str, problem: &Problem| {
            printable(&format!(
                "{}: {kind}{}",
                source::location(path, base, problem.position),
                problem.message
            ))
        };
        self.errors
            .extend(errors.iter().map(|problem| tell("", problem)));
        self.warnings
            .extend(warnings.iter().map(|problem| tell("warning: ", problem)));
    }

    /// Fails if the file is not YAML, and otherwise returns what is wrong with its groups.
    fn read(
        &mut self,
        path: &Path,
        bytes: &[u8],
        warnings: &mut Vec<Problem>,
    ) -> Result<Vec<Problem>, Problem> {
        let (text, warning) = source::decode(bytes)?;
        warnings.extend(warning);
        let mut documents = yaml::parse(&text)?;
        documents.retain(|document| !matches!(document.kind, Kind::Null(_)));
        if documents.is_empty() {
            return Err(Problem::new(
                Position::START,
                "the file is empty; a spec needs `group` and `tests`",
            ));
        }
        let source = Arc::new(Source {
            path: path.to_owned(),
            text,
        });
        let mut reader = Reader::new(&source);
        self.groups.extend(
            documents
                .iter()
                .filter_map(|document| reader.group(document)),
        );
        warnings.append(&mut reader.warnings);
        Ok(reader.errors)
    }

    fn refuse_twins(&mut self, base: &Path) {
        let mut named: HashMap<&str, &Test> = HashMap::new();
        let tests = self
            .groups
            .iter()
            .filter(|(group, _)| !group.name.is_empty())
            .flat_map(|(_, tests)| tests);
        let twins = tests.filter_map(|test| Some((named.insert(&test.name, test)?, test)));
        self.errors
            .extend(twins.take(MOST_PROBLEMS).map(|(first, second)| {
                format!(
                    "{}: {} is also the name of the test at {}; rename one of the groups or tests",
                    second.location(base),
                    second.name,
                    first.location(base)
                )
            }));
    }
}
