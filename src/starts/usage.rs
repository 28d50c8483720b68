//! What a project says of how its package is used: in its files, its tests and its README.

use super::inventory::{PackageLibrary, main_library};
use super::news::NewsBox;
use crate::child::SetUpPart;
use crate::project::{Project, is_hidden};
use crate::step::Stop;
use crate::test_env::{Overrides, TestEnv};
use crate::text::relative;
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most files of a project that are looked at, the shallowest first.
const MOST_FILES: usize = 2000;

/// Something that a package may be for, other than a file's buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Prompt,
    Windows,
    Dired,
    Grep,
    Compilation,
}

/// A text that one of the package's tests puts into a buffer.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct TestText {
    pub text: String,
    /// The test's name.
    pub test: Option<String>,
    pub mode: Option<String>,
    /// Lisp that sets the options which the test binds.
    pub settings: Vec<String>,
    /// The package's functions and variables that the test names.
    pub calls: Vec<String>,
}

/// What starts are made of.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Usage {
    pub places: BTreeSet<Place>,
    /// The major modes of others that the package names, the most named first.
    pub named_modes: Vec<String>,
    /// Each command that is plainly for one major mode, with that mode.
    pub languages: Vec<(String, String)>,
    /// The first words of the functions that it declares of libraries which are not installed.
    pub absent_prefixes: BTreeSet<String>,
    pub test_texts: Vec<TestText>,
    /// The blocks of Lisp in the README and the Commentary, with those of their forms that work.
    pub configurations: Vec<Vec<String>>,
    /// The files that the README shows, by their names in the home.
    pub configuration_files: Vec<(String, String)>,
    /// The project's files that have one of the package's modes, each with that mode.
    pub files: Vec<(String, String)>,
    /// A sentence for each of the package's `Package-Requires` that is not met.
    #[serde(skip)]
    pub unmet_requirements: Vec<String>,
}

impl Usage {
    /// Studies the project in a child of `env`, whose set-up loads `libraries`.
    pub fn take(env: &TestEnv, libraries: &[PackageLibrary]) -> Result<Self, Stop> {
        let files = project_files(&env.project, env.test.folder());
        let top = env.project.top();
        let main = main_library(libraries);
        let readmes = files.iter().filter(|file| is_readme(file, top));
        let documents =
            Vec::from_iter(readmes.chain(&main.file).map(|file| file.to_string_lossy()));
        let tests = files.iter().filter(|file| env.project.holds_tests(file));
        let mut argument = json!({
            "libraries": libraries,
            "main": main.name,
            "files": Vec::from_iter(files.iter().map(|file| relative(file, top))),
            "tests": Vec::from_iter(tests.map(|file| file.to_string_lossy())),
        });
        let without_documents = argument.clone();
        // A README's Lisp may name any folder, and is evaluated only where it can harm none.
        if env.settings.confine {
            argument["documents"] = json!(documents);
        }
        let take = |argument| {
            let news = Arc::new(NewsBox::default());
            let env = env.with(Overrides {
                last_part: Some(SetUpPart::Call {
                    library: "probe/llm-test-probe-usage",
                    function: "llm-test-probe--take-usage",
                    argument,
                }),
                listener: Some(news.clone()),
                checks_requirements: true,
                ..Overrides::default()
            });
            let log = env.open().map_err(|error| error.stop)?.close();
            Ok(Self {
                unmet_requirements: log.unmet_requirements,
                ..news.take().pop().unwrap_or_default()
            })
        };
        // An example may hang, or end Emacs.
        take(argument).or_else(|_: Stop| take(without_documents))
    }

    /// The major mode that `command` is plainly for, if it is for one.
    pub fn language_of(&self, command: &str) -> Option<&String> {
        let mut languages = self.languages.iter();
        Some(&languages.find(|(own, _)| own == command)?.1)
    }
}

fn is_readme(file: &Path, top: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("readme") && file.parent() == Some(top)
}

/// The files of `project` that are not hidden, no links, and not in `spec_folder`.
pub fn project_files(project: &Project, spec_folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = VecDeque::from([project.top().to_owned()]);
    while let Some(folder) = folders.pop_front().filter(|_| files.len() < MOST_FILES) {
        let mut entries = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten());
        entries.retain(|entry| !is_hidden(&entry.file_name()) && entry.path() != spec_folder);
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.push_back(entry.path()),
                Ok(kind) if kind.is_file() => files.push(entry.path()),
                _ => {}
            }
        }
    }
    files.truncate(MOST_FILES);
    files
}
