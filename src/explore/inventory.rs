//! The package's libraries, and the commands, keys and options that they offer.

use super::failure::ExploreFailure;
use super::options::ExploreOptions;
use super::situation::{NewsBox, probe_call};
use crate::project::{Project, library_name};
use crate::report::definition_line;
use crate::test_env::{Overrides, TestEnv};
use crate::text::relative;
use once_cell::sync::Lazy;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An autoload cookie, with the name that the next form defines as the group.
static COOKIE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?m)^;;;###autoload\s*(?:\(autoload )?\(?[^\s()]*[ ']+([^\s()]+)")
        .expect("the pattern is valid")
});

/// One library of the package.
#[derive(Debug, Clone, Serialize)]
pub struct PackageLibrary {
    pub name: String,
    /// Absent for a feature, which the child finds on its load path.
    pub file: Option<PathBuf>,
}

impl PackageLibrary {
    pub fn is_extension(&self) -> bool {
        let folder = self.file.as_deref().and_then(Path::parent);
        folder.is_some_and(|folder| folder.ends_with("extensions"))
    }
}

/// The libraries that `options` name, or else the project's own.
pub fn libraries(options: &ExploreOptions) -> Result<Vec<PackageLibrary>, ExploreFailure> {
    let base = &options.run.directory;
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
    let project = Project::of(&options.spec_folder, base);
    let own = Vec::from_iter(project.libraries().cloned().map(of_file));
    match own.is_empty() {
        true => Err(ExploreFailure::NoLibraries(
            project.top().display().to_string(),
        )),
        false => Ok(own),
    }
}

/// A function or a variable, and the file that the child has loaded it from.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Definition {
    pub file: PathBuf,
    pub name: String,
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
    pub map: Definition,
}

/// What the package offers its users.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Inventory {
    /// Each library that does not load, with the error.
    pub failures: Vec<(String, String)>,
    /// The features that are provided once the libraries have loaded.
    pub features: HashSet<String>,
    pub commands: Vec<PackageCommand>,
    pub keys: Vec<PackageKey>,
    pub options: Vec<Definition>,
    /// The commands that have an autoload cookie, and so are meant to be run from anywhere.
    #[serde(skip)]
    pub entry_points: HashSet<String>,
}

impl Inventory {
    /// A line that says how many commands are among those that were `run`, and names some others.
    /// A run without findings means little if it has never entered the package's mode.
    pub fn reach(&self, run: &BTreeSet<String>) -> Option<String> {
        const MOST_NAMED: usize = 8;
        let commands = self
            .commands
            .iter()
            .filter(|command| command.mode.is_none());
        let (used, unused): (Vec<&str>, Vec<&str>) = commands
            .map(|command| command.definition.name.as_str())
            .partition(|name| run.contains(*name));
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

    /// Loads `libraries` in a child of `env`. Each one that `is_needed` must load.
    pub fn take(
        env: &TestEnv,
        libraries: &[PackageLibrary],
        is_needed: impl Fn(&PackageLibrary) -> bool,
    ) -> Result<Self, ExploreFailure> {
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
        env.open()
            .map_err(|error| ExploreFailure::BadStart(env.test.name.clone(), error.stop))?;
        let mut inventory: Self = news.take().pop().unwrap_or_default();
        let has_none = inventory.commands.is_empty() && inventory.keys.is_empty();
        let is_fatal = |(name, _): &&(String, String)| {
            has_none
                || libraries
                    .iter()
                    .any(|library| library.name == *name && is_needed(library))
        };
        if let Some((name, problem)) = inventory.failures.iter().find(is_fatal) {
            return Err(ExploreFailure::DoesNotLoad(name.clone(), problem.clone()));
        } else if has_none {
            let names = Vec::from_iter(libraries.iter().map(|library| library.name.as_str()));
            return Err(ExploreFailure::NoCommands(names.join(", ")));
        }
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
        inventory.note_entry_points();
        Ok(inventory)
    }

    fn note_entry_points(&mut self) {
        let files: BTreeSet<_> = self
            .commands
            .iter()
            .map(|command| &command.definition.file)
            .collect();
        for source in files
            .into_iter()
            .filter_map(|file| std::fs::read(file.with_extension("el")).ok())
        {
            let text = String::from_utf8_lossy(&source);
            self.entry_points.extend(
                COOKIE
                    .captures_iter(&text)
                    .map(|cookie| cookie[1].to_owned()),
            );
        }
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
    /// `file:line` for [`Self::place`]. The file is named from `base`.
    pub fn location(&self, base: &Path) -> String {
        let (source, line) = self.place();
        format!("{}:{line}", relative(&source, base))
    }

    /// The source file, and the line of the definition or else of the first mention.
    pub fn place(&self) -> (PathBuf, usize) {
        let source = self.file.with_extension("el");
        let first_mention = || {
            let text = String::from_utf8_lossy(&std::fs::read(&source).ok()?).into_owned();
            Some(text.lines().position(|line| line.contains(&self.name))? + 1)
        };
        let line = definition_line(&source, &self.name).or_else(first_mention);
        (source, line.unwrap_or(1))
    }
}
