//! The states from which the explorer sets out: the tests' set-ups, or modes in sample text.

use super::inventory::{Inventory, ModeKind, PackageLibrary};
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
pub const FOUND_FILE: &str = "found.yaml";
pub const FOUND_GROUP: &str = "found";

const SAMPLE_FILE: &str = "sample.txt";
/// Each sample text, with the major mode in which a minor mode is tried on it.
const SAMPLES: [(&str, &str); 2] = [
    (include_str!("samples/prose.txt"), "text-mode"),
    (include_str!("samples/code.txt"), "emacs-lisp-mode"),
];
const MOST_MODES: usize = 8;
/// The most bytes of data for each process of a child. Some loops allocate for ever.
const MEMORY_LIMIT: u64 = 1 << 30;

/// A set-up to explore from.
#[derive(Clone)]
pub struct Start {
    context: TaskContext,
    pub env: TestEnv,
    pub set_up: SetUpData,
    /// The test's script. An episode may begin after any of its steps.
    pub script: Recording,
    /// Whether the explorer has made this start up, and so may shorten its text.
    pub is_made_up: bool,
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

    /// A start in which nothing is loaded, for a project that has no specs.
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
        let set_up = SetUpData::default();
        let test = test_of(&options.spec_folder, &set_up)?;
        Ok(Self {
            is_made_up: true,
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
            is_made_up: false,
            readable,
        }
    }

    /// The recording of the start's test, if it has one that can be read.
    fn recording(&self, finder: &Finder) -> Option<Recording> {
        let whereabouts = finder.find(&self.env.test, self.env.settings.size());
        self.env.read_recording(whereabouts.file()?).ok()
    }

    /// This start with `test`, which has the same set-up, in place of its own.
    pub fn with_test(&self, test: Test) -> Self {
        let (settings, set_up) = (self.env.settings.clone(), self.set_up.clone());
        Self {
            is_made_up: self.is_made_up,
            ..Self::new(&self.context, test, settings, set_up, self.readable.clone())
        }
    }

    fn with_set_up(&self, set_up: SetUpData) -> Result<Self, Stop> {
        let start = self.with_test(test_of(self.env.test.folder(), &set_up)?);
        Ok(Self { set_up, ..start })
    }

    /// The sample text, if the explorer has made this start up.
    pub fn sample(&self) -> Option<&str> {
        self.set_up.test.get("files")?[SAMPLE_FILE]
            .as_str()
            .filter(|_| self.is_made_up)
    }

    pub fn with_sample(&self, text: &str) -> Result<Self, Stop> {
        let mut set_up = self.set_up.clone();
        set_up
            .test
            .insert("files".into(), json!({SAMPLE_FILE: text}));
        self.with_set_up(set_up)
    }

    /// From a [bare](Self::bare) start, one for each sample text in each mode of the package.
    pub fn in_each_mode(
        &self,
        libraries: &[PackageLibrary],
        inventory: &Inventory,
    ) -> Result<Vec<Self>, Stop> {
        let extend_path = |folder: &PathBuf| {
            format!(
                "(add-to-list 'load-path {})\n",
                quoted(&folder.to_string_lossy())
            )
        };
        let mut loading: String = self.readable.iter().map(extend_path).collect();
        let loads = |library: &&PackageLibrary| {
            inventory
                .failures
                .iter()
                .all(|(name, _)| *name != library.name)
        };
        for PackageLibrary { name, .. } in libraries.iter().filter(loads) {
            loading += &match inventory.features.contains(name) {
                true => format!("(require '{name})\n"),
                false => format!("(load {} nil t)\n", quoted(name)),
            };
        }
        let mut starts = Vec::new();
        for (text, usual_mode) in SAMPLES {
            let mut switches = Vec::from_iter(modes(inventory).map(|(name, kind)| match kind {
                ModeKind::Minor => format!("({usual_mode})\n({name} 1)"),
                ModeKind::Major | ModeKind::Special => format!("({name})"),
            }));
            // A mode that has no keys is an extra, beside commands that work anywhere.
            if switches.is_empty() || inventory.keys.is_empty() {
                switches.push(format!("({usual_mode})"));
            }
            for switch in switches {
                let init = format!("{loading}(find-file \"~/{SAMPLE_FILE}\")\n{switch}\n");
                let test = Map::from_iter([
                    ("files".into(), json!({SAMPLE_FILE: text})),
                    ("init".into(), json!(init)),
                    // A user has a shell, and a child only the variables that it is given.
                    ("env".into(), json!({"SHELL": "/bin/sh"})),
                ]);
                starts.push(self.with_set_up(SetUpData {
                    test,
                    ..SetUpData::default()
                })?);
            }
        }
        Ok(starts)
    }

    /// How a person gets to this start.
    pub fn describe(&self) -> String {
        let test = &self.env.test;
        let Some(text) = self.sample() else {
            return format!(
                "the set-up of {}, at {}",
                test.name,
                test.location(&self.env.settings.directory)
            );
        };
        format!(
            "{}, where the file holds {}",
            test.init().concat().replace('\n', " "),
            quoted(text)
        )
    }
}

/// The modes that a user turns on: those with an autoload cookie, if any has one.
fn modes(inventory: &Inventory) -> impl Iterator<Item = (&str, ModeKind)> {
    let kinds = inventory
        .commands
        .iter()
        .filter_map(|command| Some((command.definition.name.as_str(), command.mode?)));
    let mut modes = Vec::from_iter(kinds.filter(|(_, kind)| *kind != ModeKind::Special));
    if !inventory.entry_points.is_empty() {
        modes.retain(|(name, _)| inventory.entry_points.contains(*name));
    }
    // The main mode has the shortest name.
    modes.sort_by_key(|(name, _)| name.len());
    modes.into_iter().take(MOST_MODES)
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
