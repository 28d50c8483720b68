//! The package's libraries, and the commands, keys and options that they offer.

use super::failure::ExploreFailure;
use super::news::{NewsBox, probe_call};
use super::options::ExploreOptions;
use crate::project::library_name;
use crate::step::Stop;
use crate::test_env::{Overrides, TestEnv};
use crate::text::relative;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One library of the package.
#[derive(Debug, Clone, Serialize)]
pub struct PackageLibrary {
    pub name: String,
    /// Absent for a feature, which the child finds on its load path.
    pub file: Option<PathBuf>,
}

impl PackageLibrary {
    fn is_extension(&self) -> bool {
        let folder = self.file.as_deref().and_then(Path::parent);
        folder.is_some_and(|folder| folder.ends_with("extensions"))
    }
}

/// `all` but the files that provide no feature, and are not named like one that does. Those are
/// scripts, or the pieces from which a build joins a library.
fn without_scripts(all: Vec<PackageLibrary>) -> Vec<PackageLibrary> {
    let provides = |library: &&PackageLibrary| {
        let bytes = library.file.iter().flat_map(std::fs::read).next();
        String::from_utf8_lossy(&bytes.unwrap_or_default()).contains("(provide")
    };
    let providers = Vec::from_iter(all.iter().filter(provides).map(|own| own.name.clone()));
    let is_of_package = |library: &PackageLibrary| {
        let mut stems = providers.iter().map(|name| name.trim_end_matches("-mode"));
        providers.is_empty()
            || stems.any(|stem| library.name.starts_with(stem) || stem.starts_with(&library.name))
    };
    all.into_iter().filter(is_of_package).collect()
}

/// The libraries that `options` name, or else the project's own.
pub fn libraries(options: &ExploreOptions) -> Result<Vec<PackageLibrary>, ExploreFailure> {
    let base = &options.run.report.directory;
    let of_file = |file: PathBuf| PackageLibrary {
        name: library_name(&file),
        file: Some(file),
    };
    let named = |name: &String| match name.ends_with(".el") || name.contains('/') {
        false => Ok(PackageLibrary {
            name: name.clone(),
            file: None,
        }),
        true if base.join(name).is_file() => Ok(of_file(base.join(name).components().collect())),
        true => Err(ExploreFailure::NoFile(name.clone())),
    };
    if !options.libraries.is_empty() {
        return options.libraries.iter().map(named).collect();
    }
    let project = options.project();
    let own = without_scripts(project.libraries().cloned().map(of_file).collect());
    match own.is_empty() {
        true => Err(ExploreFailure::NoLibraries(
            project.top().display().to_string(),
        )),
        false => Ok(own),
    }
}

/// The library after which most of the others are named.
pub fn main_library(libraries: &[PackageLibrary]) -> &PackageLibrary {
    let rank = |library: &&PackageLibrary| {
        let stem = library.name.trim_end_matches("-mode");
        let family = libraries
            .iter()
            .filter(|other| other.name.starts_with(stem));
        (
            Reverse(family.count()),
            library.is_extension(),
            library.name.len(),
        )
    };
    libraries
        .iter()
        .min_by_key(rank)
        .expect("a package has a library")
}

/// A function or a variable, and the file that the child has loaded it from.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Definition {
    pub file: PathBuf,
    pub name: String,
    /// The line of its definition in the file's source, if the probe has found one.
    pub line: Option<usize>,
}

/// The kinds of modes. A special one is for a buffer that the package fills itself.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModeKind {
    Major,
    Minor,
    Special,
}

/// A public command.
#[derive(Debug, Clone, Deserialize)]
pub struct PackageCommand {
    #[serde(flatten)]
    pub definition: Definition,
    pub mode: Option<ModeKind>,
}

/// A key in one of the package's keymaps.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct PackageKey {
    pub keys: String,
    /// Empty if the key is bound to something that has no name.
    pub command: String,
    #[serde(default)]
    pub is_command: bool,
    /// For a binding that is no command, the first line of the keymap's file that names it.
    pub line: Option<usize>,
    pub map: Definition,
}

/// What the package offers its users.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Inventory {
    /// Each library that does not load, with the error.
    pub failures: Vec<(String, String)>,
    /// The features that are provided once the libraries have loaded.
    pub features: HashSet<String>,
    pub commands: Vec<PackageCommand>,
    pub functions: Vec<Definition>,
    pub keys: Vec<PackageKey>,
    pub options: Vec<Definition>,
    /// The commands that have an autoload cookie, and so are meant to be run from anywhere.
    pub entry_points: HashSet<String>,
}

impl Inventory {
    /// A line that says how many commands are among those that `was_run`, and names some others.
    /// A run without findings means little if it has never entered the package's mode.
    pub fn reach(&self, was_run: impl Fn(&str) -> bool) -> Option<String> {
        const MOST_NAMED: usize = 8;
        let commands = self
            .commands
            .iter()
            .filter(|command| command.mode.is_none());
        let (used, unused): (Vec<&str>, Vec<&str>) = commands
            .map(|command| command.definition.name.as_str())
            .partition(|name| was_run(name));
        let all = used.len() + unused.len();
        let mut line = format!("llm-test: {} of {all} commands were run", used.len());
        if !unused.is_empty() {
            let more = if unused.len() > MOST_NAMED {
                " and others"
            } else {
                ""
            };
            let named = unused[..unused.len().min(MOST_NAMED)].join(", ");
            line += &format!("; not {named}{more}");
        }
        (all > 0).then_some(line)
    }

    /// Loads `libraries` in a child of `env`.
    pub fn take(env: &TestEnv, libraries: &[PackageLibrary]) -> Result<Self, Stop> {
        let news = Arc::new(NewsBox::default());
        let folders = libraries
            .iter()
            .filter_map(|library| library.file.as_deref()?.parent());
        let env = env.with(Overrides {
            readable: folders.map(Path::to_owned).collect(),
            last_part: probe_call("llm-test-probe--take-inventory", json!(libraries)),
            listener: Some(news.clone()),
            ..Overrides::default()
        });
        env.open().map_err(|error| error.stop)?;
        let mut inventory: Self = news.take().pop().unwrap_or_default();
        inventory
            .commands
            .sort_by(|a, b| a.definition.cmp(&b.definition));
        inventory
            .commands
            .dedup_by(|a, b| a.definition == b.definition);
        inventory
            .keys
            .sort_by(|a, b| (&a.map, &a.keys).cmp(&(&b.map, &b.keys)));
        inventory
            .keys
            .dedup_by(|a, b| (&a.map, &a.keys) == (&b.map, &b.keys));
        inventory.options.sort();
        inventory.options.dedup();
        Ok(inventory)
    }

    /// Fails if `libraries` offer nothing, or if one does not load whose name `is_needed`.
    pub fn usable(
        self,
        libraries: &[PackageLibrary],
        is_needed: impl Fn(&str) -> bool,
    ) -> Result<Self, ExploreFailure> {
        let has_none = self.commands.is_empty() && self.keys.is_empty();
        let mut failures = self.failures.iter();
        if let Some((name, problem)) = failures.find(|(name, _)| has_none || is_needed(name)) {
            return Err(ExploreFailure::DoesNotLoad(name.clone(), problem.clone()));
        } else if has_none {
            let names = Vec::from_iter(libraries.iter().map(|library| library.name.as_str()));
            return Err(ExploreFailure::NoCommands(names.join(", ")));
        }
        Ok(self)
    }

    /// The modes of `kind` that a user turns on: those with an autoload cookie, if any mode or
    /// command has one. The main mode has the shortest name, and comes first.
    pub fn modes(&self, kind: ModeKind) -> Vec<String> {
        const MOST_MODES: usize = 8;
        let of_kind = (self.commands.iter()).filter(|command| command.mode == Some(kind));
        let mut names = Vec::from_iter(of_kind.map(|command| command.definition.name.clone()));
        names.retain(|name| self.entry_points.is_empty() || self.entry_points.contains(name));
        names.sort_by_key(String::len);
        names.truncate(MOST_MODES);
        names
    }

    pub fn loads(&self, library: &str) -> bool {
        self.failures.iter().all(|(name, _)| name != library)
    }

    /// Adds the plain commands of `other` that this lacks.
    pub fn add_missing(&mut self, other: Self) {
        let is_missing = |command: &PackageCommand| {
            command.mode.is_none() && self.line_of(&command.definition.name).is_none()
        };
        let missing = Vec::from_iter(other.commands.into_iter().filter(is_missing));
        let names = missing.iter().map(|command| &command.definition.name);
        self.entry_points.extend(
            names
                .filter(|name| other.entry_points.contains(*name))
                .cloned(),
        );
        self.commands.extend(missing);
    }

    /// The line at which the package defines the function with `name`.
    pub fn line_of(&self, name: &str) -> Option<usize> {
        self.functions.iter().find(|own| own.name == name)?.line
    }

    /// A line for each library that does not load, and that is left out.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let remark = |(name, problem): &(String, String)| {
            format!("llm-test: {name} is left out, since it does not load: {problem}")
        };
        self.failures.iter().map(remark)
    }
}

impl Definition {
    /// `file:line` for [`Self::source_line`]. The file is named from `base`.
    pub fn location(&self, base: &Path) -> String {
        let (source, line) = self.source_line();
        format!("{}:{line}", relative(&source, base))
    }

    /// The source file, and the line of the definition or else the first line.
    pub fn source_line(&self) -> (PathBuf, usize) {
        (self.file.with_extension("el"), self.line.unwrap_or(1))
    }
}
