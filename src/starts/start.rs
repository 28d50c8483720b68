//! A state from which the explorer sets out: a spec's set-up, or one that is made up.

use super::inventory::PackageLibrary;
use super::made_up::MadeUpSetUp;
use super::options::ExploreOptions;
use crate::recording::{Finder, Recording};
use crate::settings::Settings;
use crate::spec::{SetUpData, Test, load_text};
use crate::step::Stop;
use crate::task::TaskContext;
use crate::test_env::{Overrides, TestEnv};
use crate::text::quoted;
use serde_json::{Map, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The spec that saved findings go to, and their group.
pub(super) const FOUND_FILE: &str = "found.yaml";
pub const FOUND_GROUP: &str = "found";

/// The most bytes of data for each process of a child. Some loops allocate for ever.
const MEMORY_LIMIT: u64 = 1 << 30;

/// What is worth trying from a start.
#[derive(Default, Clone)]
pub struct StartHints {
    /// The package's functions that the start's text is meant for.
    pub functions: Vec<String>,
    /// Some texts like the start's, which may be among them.
    pub other_texts: Vec<String>,
}

/// A set-up to explore from.
#[derive(Clone)]
pub struct Start {
    context: TaskContext,
    pub env: TestEnv,
    pub set_up: SetUpData,
    /// The test's script. An episode may begin after any of its steps.
    pub script: Recording,
    /// Present if no spec gives this start, which may then be shrunk.
    pub made_up: Option<MadeUpSetUp>,
    pub hints: StartHints,
    /// The folders of libraries that are outside the load path.
    readable: Vec<PathBuf>,
}

impl Start {
    /// The start that the set-up of `test` is. `finder` finds its script.
    pub fn of_test(
        context: &TaskContext,
        test: Test,
        settings: Arc<Settings>,
        finder: &Finder,
    ) -> Self {
        let set_up = SetUpData::of(&test);
        let mut start = Self::new(context, test, settings, set_up, Vec::new());
        start.script = start.recording(finder).unwrap_or_default();
        let count = start.script.step_count();
        let exit = (0..count).find(|index| start.script.expects_exit(*index));
        start.script.steps.truncate(exit.unwrap_or(count));
        start
    }

    /// A start in which nothing is loaded, and in which `libraries` can be.
    pub fn bare(
        context: &TaskContext,
        options: &ExploreOptions,
        libraries: &[PackageLibrary],
    ) -> Result<Self, Stop> {
        let settings = context
            .controller
            .settings("", &context.until_cancelled())?;
        let folders = libraries
            .iter()
            .filter_map(|library| library.file.as_deref()?.parent());
        let mut outside = Vec::from_iter(folders.map(Path::to_owned));
        let project = options.project();
        let known = project.load_path(
            &[],
            &Vec::from_iter(settings.load_path().map(Path::to_owned)),
        );
        outside.retain(|folder| !known.contains(folder));
        outside.dedup();
        let extend_path = |folder: &PathBuf| {
            let name = quoted(&folder.to_string_lossy());
            format!("(add-to-list 'load-path {name})")
        };
        let made_up = MadeUpSetUp {
            loading: outside.iter().map(extend_path).collect(),
            ..MadeUpSetUp::default()
        };
        let set_up = made_up.data();
        let test = test_of(&options.spec_folder, &set_up)?;
        Ok(Self {
            made_up: Some(made_up),
            ..Self::new(context, test, Arc::new(settings), set_up, outside)
        })
    }

    fn new(
        context: &TaskContext,
        test: Test,
        settings: Arc<Settings>,
        set_up: SetUpData,
        readable: Vec<PathBuf>,
    ) -> Self {
        let env = TestEnv::new(context, test, settings).with(Overrides {
            readable: readable.clone(),
            memory_limit: Some(MEMORY_LIMIT),
            accepts_drift: true,
            ..Overrides::default()
        });
        Self {
            context: context.clone(),
            env,
            set_up,
            script: Recording::default(),
            made_up: None,
            hints: StartHints::default(),
            readable,
        }
    }

    /// The recording of the start's test, if it has one that can be read.
    fn recording(&self, finder: &Finder) -> Option<Recording> {
        let test = Some(&self.env.test).filter(|test| !test.is_start)?;
        let whereabouts = finder.find(test, self.env.settings.size());
        self.env.read_recording(whereabouts.file()?).ok()
    }

    /// This start with `test`, which has the same set-up, in place of its own.
    pub fn with_test(&self, test: Test) -> Self {
        let (settings, set_up) = (self.env.settings.clone(), self.set_up.clone());
        Self {
            made_up: self.made_up.clone(),
            ..Self::new(&self.context, test, settings, set_up, self.readable.clone())
        }
    }

    /// This start with the set-up `made_up`.
    pub fn with_set_up(&self, made_up: MadeUpSetUp) -> Result<Self, Stop> {
        let start = self.with_data(made_up.data())?;
        Ok(Self {
            made_up: Some(made_up),
            ..start
        })
    }

    /// This start with the package compiled, as it is when a user has installed it.
    pub fn compiled(&self) -> Result<Self, Stop> {
        let mut set_up = self.set_up.clone();
        set_up.test.insert("loading".into(), json!("compiled"));
        self.with_data(set_up)
    }

    fn with_data(&self, set_up: SetUpData) -> Result<Self, Stop> {
        let start = self.with_test(test_of(self.env.test.folder(), &set_up)?);
        Ok(Self { set_up, ..start })
    }

    pub(super) fn with_hints(self, hints: StartHints) -> Self {
        Self { hints, ..self }
    }

    /// How a person gets to this start.
    pub fn describe(&self) -> String {
        let test = &self.env.test;
        let of_spec = || {
            let location = test.location(&self.env.settings.directory);
            format!("the set-up of {}, at {location}", test.name)
        };
        (self.made_up.as_ref()).map_or_else(of_spec, MadeUpSetUp::describe)
    }
}

fn test_of(spec_folder: &Path, set_up: &SetUpData) -> Result<Test, Stop> {
    let own = Map::from_iter([
        ("name".into(), json!("start")),
        ("description".into(), json!("Explore.")),
    ]);
    load_text(
        &spec_folder.join(FOUND_FILE),
        &set_up.spec_text(FOUND_GROUP, own),
    )
    .map_err(Stop::SetUp)
}
