//! Studies a package in a few children, before any episode.

use super::aim::Aim;
use super::failure::ExploreFailure;
use super::inventory::{self, Inventory, PackageLibrary, main_library};
use super::made_up::OptionalPart;
use super::options::ExploreOptions;
use super::start::{FOUND_FILE, Start};
use super::usage::Usage;
use crate::recording::Finder;
use crate::run::Plan;
use crate::spec::Test;
use crate::step::Stop;
use crate::task::TaskContext;
use crate::test_env::{Build, Overrides, Sources, TestEnv};
use crate::text::quoted;
use std::path::PathBuf;
use std::sync::Arc;

/// The package's libraries, and the starts that its specs give.
pub struct GivenStarts {
    pub libraries: Vec<PackageLibrary>,
    of_specs: Vec<Start>,
    /// The tests that earlier findings were saved as, also those that are skipped.
    pub saved: Vec<Start>,
    /// A start in which nothing is loaded.
    pub bare: Start,
    /// Whether each library must load, since the user has named them.
    needs_each_library: bool,
    makes_starts_up: bool,
}

/// A package with all that is known of it before any episode.
pub struct StudiedPackage {
    pub libraries: Vec<PackageLibrary>,
    pub inventory: Inventory,
    pub usage: Usage,
    pub of_specs: Vec<Start>,
    /// The start that only loads the package, if starts are made up.
    pub loaded: Option<Start>,
    /// Present if the package is compared with a revision.
    pub aim: Option<Aim>,
    /// What has been left out.
    pub remarks: Vec<String>,
}

impl GivenStarts {
    pub fn new(
        context: &TaskContext,
        options: &ExploreOptions,
        tests: &[Test],
    ) -> Result<Self, ExploreFailure> {
        let libraries = inventory::libraries(options)?;
        let tests = Vec::from_iter(tests.iter().filter(|test| test.is_plain()).cloned());
        let (finder, mut of_specs, mut saved) = (Finder::default(), Vec::new(), Vec::new());
        for (test, settings) in tests.iter().zip(context.settings_of(&tests)) {
            let start = Start::of_test(context, test.clone(), settings?, &finder);
            // A maintainer may have moved a finding's test to another spec.
            let last_step = start.script.steps.last();
            let is_open_finding = last_step.is_some_and(|step| step.action.asks_survival())
                && (test.is_known_bug() || test.skip().is_some());
            if is_open_finding || test.file().ends_with(FOUND_FILE) {
                saved.push(start);
            } else if Plan::reason_to_skip(test, &start.env.settings).is_none() {
                of_specs.push(start);
            }
        }
        Ok(Self {
            bare: Start::bare(context, options, &libraries)?,
            needs_each_library: !options.libraries.is_empty(),
            makes_starts_up: !options.has_chosen_tests || of_specs.is_empty(),
            libraries,
            of_specs,
            saved,
        })
    }

    /// The source files to compile: the project's, or else those of the libraries outside it.
    pub fn sources(&self) -> Sources {
        let env = &self.bare.env;
        let on_load_path = |name: &str| {
            let mut files =
                (env.settings.load_path()).map(|folder| folder.join(format!("{name}.el")));
            let file = files.find(|file| file.is_file())?;
            (!file.with_extension("elc").exists()).then_some(file)
        };
        let file_of = |library: &PackageLibrary| {
            let own = library
                .file
                .as_ref()
                .or(env.project.source_of(&library.name));
            own.cloned().or_else(|| on_load_path(&library.name))
        };
        let files: Vec<PathBuf> = self.libraries.iter().filter_map(file_of).collect();
        match files.first().and_then(|first| first.parent()) {
            Some(folder) if !folder.starts_with(env.project.top()) => {
                Sources::below(folder, &files)
            }
            _ => Sources::of(&env.project),
        }
    }

    /// The result of `work` in the first spec's set-up, which may bring the package's dependencies.
    /// If there is none, or that set-up fails, it is done with nothing loaded.
    pub fn with_dependencies<T>(
        &self,
        work: impl Fn(&TestEnv) -> Result<T, Stop>,
    ) -> Result<T, ExploreFailure> {
        match self.of_specs.first().map(|first| work(&first.env)) {
            None | Some(Err(Stop::SetUp(_))) => Ok(work(&self.bare.env)?),
            Some(result) => Ok(result?),
        }
    }

    /// The inventory of the package as `build` has it.
    pub fn inventory(&self, build: &Arc<Build>) -> Result<Inventory, ExploreFailure> {
        let take = |env: &TestEnv| Inventory::take(&with_build(env, build), &self.libraries);
        let inventory = self.with_dependencies(take)?;
        let main = &main_library(&self.libraries).name;
        inventory.usable(&self.libraries, |name| {
            self.needs_each_library || name == main
        })
    }

    /// Studies the package as `build` has it.
    pub fn study(&self, build: &Arc<Build>) -> Result<StudiedPackage, ExploreFailure> {
        let inventory = self.inventory(build)?;
        let mut remarks = Vec::from_iter(inventory.remarks());
        let loaded = self.loaded(&inventory)?;
        let (usage, loaded) = match Usage::take(&with_build(&loaded.env, build), &self.libraries) {
            Ok(usage) => (usage, Some(loaded)),
            Err(Stop::SetUp(problem)) if !self.of_specs.is_empty() => {
                let reason = problem.lines().next().unwrap_or_default();
                remarks.push(format!("llm-test: only the specs give starts. {reason}"));
                (Usage::default(), None)
            }
            Err(stop) => return Err(ExploreFailure::BadStart("The package".into(), stop)),
        };
        let unmet = usage.unmet_requirements.iter();
        remarks.extend(unmet.map(|sentence| format!("llm-test: {sentence}")));
        Ok(StudiedPackage {
            libraries: self.libraries.clone(),
            of_specs: self.of_specs.clone(),
            loaded: loaded.filter(|_| self.makes_starts_up),
            aim: None,
            inventory,
            usage,
            remarks,
        })
    }

    /// The start that loads each library which can be loaded.
    fn loaded(&self, inventory: &Inventory) -> Result<Start, Stop> {
        let mut set_up = self.bare.made_up.clone().unwrap_or_default();
        let main = &main_library(&self.libraries).name;
        for PackageLibrary { name, .. } in &self.libraries {
            let code = match inventory.features.contains(name) {
                true => format!("(require '{name})"),
                false => format!("(load {} nil t)", quoted(name)),
            };
            if name == main {
                set_up.loading.push(code);
            } else if inventory.loads(name) {
                set_up
                    .optional
                    .push(OptionalPart::Library(name.clone(), code));
            }
        }
        self.bare.with_set_up(set_up)
    }
}

fn with_build(env: &TestEnv, build: &Arc<Build>) -> TestEnv {
    env.with(Overrides {
        build: Some(build.clone()),
        ..Overrides::default()
    })
}
