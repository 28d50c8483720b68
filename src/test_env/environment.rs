//! A test with all that it takes to open its children.

use super::loading::{Build, Sources};
use super::{confine, denials, loading, recipe};
use crate::child::{Builds, ChildRecipe, Launcher, LiveView, PrivateFiles, SetUpPart};
use crate::deadline::Deadline;
use crate::driver::{Driver, DriverConfig, Listener, OpenError};
use crate::project::Project;
use crate::recording::{self, Masks, Recording, RecordingFile, Replay, Replayed, SizeMeter};
use crate::secrets::Secrets;
use crate::settings::{OtherEmacs, Settings};
use crate::spec::{Loading, Test};
use crate::step::{Log, NamedFolders, Outcome, Stop};
use crate::task::{TaskContext, Turn};
use crate::text::relative;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// How a client's children differ from the test's usual ones. The default changes nothing.
#[derive(Default)]
pub struct Overrides {
    /// The keys to hide, in place of those in the controller's environment alone.
    pub secrets: Option<Secrets>,
    /// Shows the child that was started last.
    pub view: Option<LiveView>,
    /// Whether the screens of a graphical frame get a PNG.
    pub takes_pictures: bool,
    /// A child starts at once, and is set up when this turn has come.
    pub turn: Option<Arc<Turn>>,
    /// More that a confined child may read.
    pub readable: Vec<PathBuf>,
    /// What is written into the child's folder, beside its home.
    pub private_files: PrivateFiles,
    /// How the project's libraries are loaded, whatever the test says.
    pub loading: Option<Loading>,
    /// The libraries to load, whatever `loading` says.
    pub build: Option<Arc<Build>>,
    /// The most bytes of data for Emacs, and for each process that it starts.
    pub memory_limit: Option<u64>,
    /// A shorter time for each request than `llm-test-timeout`, before it is stretched.
    pub request_timeout: Option<Duration>,
    /// Has the child compare what is installed with the project's `Package-Requires`.
    pub checks_requirements: bool,
    /// What is done before the test's own set-up, and what is done after it.
    pub first_part: Option<SetUpPart>,
    pub last_part: Option<SetUpPart>,
    pub listener: Option<Arc<dyn Listener>>,
    /// Has a replay put up with drift although the test has `strict-screens`.
    pub accepts_drift: bool,
    /// Stops a replay at the step with which its screens could no longer be saved.
    pub measures_size: bool,
}

/// Made once from a test and its settings. Every child that it opens starts out alike.
#[derive(Clone)]
pub struct TestEnv {
    pub test: Test,
    pub settings: Arc<Settings>,
    pub project: Project,
    /// Where the test's script belongs, whether or not it exists.
    pub file: PathBuf,
    launcher: Arc<dyn Launcher>,
    builds: Arc<Builds>,
    loading: Option<Loading>,
    given_build: Option<Arc<Build>>,
    recipe: ChildRecipe,
    config: DriverConfig,
    masks: Masks,
    turn: Option<Arc<Turn>>,
    refuses_drift: bool,
    measures_size: bool,
}

impl TestEnv {
    /// Cancelling the task of `context` stops whatever is done in the children.
    pub fn new(context: &TaskContext, test: Test, settings: Arc<Settings>) -> Self {
        let test = test.on_emacs(settings.version().as_ref());
        let project = Project::of(test.folder(), &settings.start_folder);
        let set_up = recipe::set_up(&test, &settings, &project);
        let folders = NamedFolders::new(test.above_specs(), settings.load_path());
        let recipe = recipe::child(&test, &settings, &set_up);
        let config = DriverConfig {
            set_up,
            display: test.display(),
            is_daemon: test.is_daemon(),
            folders: folders.clone(),
            base: settings.directory.clone(),
            deadline: Deadline::new(test.timeout(), context.cancellation.clone()),
            action_timeout: Duration::from_secs_f64(settings.timeout),
            longest_result: settings.max_tool_result_length,
            check_timeout: Duration::from_secs_f64(settings.check_timeout),
            listener: None,
        };
        Self {
            file: recording::script_path(&test),
            launcher: context.launcher.clone(),
            builds: context.builds.clone(),
            loading: test.loading(),
            given_build: None,
            recipe,
            masks: Masks::new(folders, test.masks()).with_styles(test.strict_screens()),
            turn: None,
            refuses_drift: test.strict_screens(),
            measures_size: false,
            config,
            project,
            settings,
            test,
        }
    }

    /// Asks the controller for the settings of `test`, and makes its environment.
    pub fn load(context: &TaskContext, test: Test) -> Result<Self, Stop> {
        let settings = context
            .controller
            .settings(&test.name, &context.until_cancelled())?;
        Ok(Self::new(context, test, Arc::new(settings)))
    }

    /// This environment with `overrides`. No other place changes how a child is opened.
    pub fn with(&self, overrides: Overrides) -> Self {
        let mut env = self.clone();
        let Self { recipe, config, .. } = &mut env;
        recipe.secrets = overrides.secrets.unwrap_or(self.recipe.secrets.clone());
        recipe.view = overrides.view.unwrap_or(self.recipe.view.clone());
        recipe.takes_pictures |= overrides.takes_pictures;
        recipe.private_files.extend(overrides.private_files);
        recipe.program.memory_limit = overrides.memory_limit.or(recipe.program.memory_limit);
        if let Some(confinement) = &mut recipe.program.confinement {
            confinement.readable.extend(overrides.readable);
        }
        if let Some(timeout) = overrides.request_timeout {
            recipe.request_timeout = recipe.request_timeout.min(config.stretched(timeout));
            config.action_timeout = recipe.request_timeout;
        }
        config.set_up.checks_requirements |= overrides.checks_requirements;
        config.set_up.parts.splice(0..0, overrides.first_part);
        config.set_up.parts.extend(overrides.last_part);
        config.listener = overrides.listener.or(config.listener.take());
        env.loading = overrides.loading.or(env.loading);
        env.given_build = overrides.build.or(env.given_build);
        env.turn = overrides.turn.or(env.turn);
        env.refuses_drift &= !overrides.accepts_drift;
        env.measures_size |= overrides.measures_size;
        env
    }

    /// This environment with the Emacs `other` as its child, unless the test is not for that Emacs.
    pub(super) fn on(&self, other: &OtherEmacs) -> Option<Self> {
        let settings = self.settings.on(other);
        let version = settings.version();
        let is_excluded = version
            .as_ref()
            .is_some_and(|own| self.test.versions().unmet_by(own).is_some());
        (!is_excluded).then(|| Self {
            test: self.test.clone().on_emacs(version.as_ref()),
            recipe: ChildRecipe {
                secrets: self.recipe.secrets.clone(),
                ..recipe::child(&self.test, &settings, &self.config.set_up)
            },
            settings: Arc::new(settings),
            refuses_drift: false,
            ..self.clone()
        })
    }

    /// This environment for a person, whose time has no limit.
    pub fn without_time_limit(mut self) -> Self {
        self.config.deadline = self.config.deadline.with_allowance(Duration::MAX);
        self
    }

    /// The test's whole allowance of time, counted from now.
    pub fn deadline(&self) -> Deadline {
        self.config.deadline.renewed()
    }

    /// The name of `file` for a message.
    pub fn name_of(&self, file: &Path) -> String {
        relative(file, &self.settings.directory)
    }

    /// What a recording of the steps in `log` leaves out.
    pub fn masks_in(&self, log: &Log) -> Masks {
        self.masks.with_child(&log.root)
    }

    /// A sentence for each thing that confinement has kept from the child of `log`.
    pub fn denials_in(&self, log: &Log) -> Vec<String> {
        let confinement = self.recipe.program.confinement.as_ref();
        confinement.map_or_else(Vec::new, |confinement| denials::notes(log, confinement))
    }

    /// A sentence on whether the child of `log` has loaded the package from source.
    pub fn note_on_loading(&self, log: &Log) -> Option<String> {
        loading::note(log, self.loading)
    }

    /// Starts a fresh child, and sets it up.
    pub fn open(&self) -> Result<Driver, OpenError> {
        let Some(build) = self.build()? else {
            return self.launch();
        };
        let overrides = Overrides {
            private_files: build.private_files(),
            first_part: Some(build.choosing_part()),
            ..Overrides::default()
        };
        self.with(overrides).launch()
    }

    pub fn has_given_build(&self) -> bool {
        self.given_build.is_some()
    }

    /// What a child loads, unless that is the newer file of each library.
    fn build(&self) -> Result<Option<Arc<Build>>, Stop> {
        let has_libraries = self.project.libraries().next().is_some();
        let loading = self.loading.filter(|_| has_libraries);
        let (None, Some(loading)) = (&self.given_build, loading) else {
            return Ok(self.given_build.clone());
        };
        let sources = Sources::of(&self.project);
        let compiled = match loading {
            Loading::Source => Vec::new(),
            Loading::Compiled => {
                let key = loading::build_key(&self.test, &self.project, &self.settings);
                (self.builds).get(key, || Ok(self.compile(sources.clone())?.compiled))?
            }
        };
        Ok(Some(Arc::new(Build { sources, compiled })))
    }

    /// Compiles `sources` as an install does. A child does that, since a macro may do anything.
    pub fn compile(&self, sources: Sources) -> Result<Build, Stop> {
        let mut env = self.clone();
        env.config.set_up = recipe::set_up(&self.test, &self.settings, &self.project);
        (env.config.set_up.parts).push(sources.compiling_part(&self.settings));
        (env.loading, env.given_build) = (Some(Loading::Source), None);
        (env.turn, env.config.listener) = (None, None);
        env.recipe.request_timeout = self.test.timeout();
        let stand_ins = sources.stand_ins().into_iter();
        let to_compile = stand_ins.map(|(name, text)| (format!("to-compile/{name}"), text));
        env.recipe.private_files.extend(to_compile);
        let compiled = loading::compiled_files(&env.open().map_err(|error| error.stop)?)?;
        Ok(Build { sources, compiled })
    }

    fn launch(&self) -> Result<Driver, OpenError> {
        let recipe = &self.recipe;
        if let Some(confinement) = &recipe.program.confinement {
            confine::check_copies(&self.test, confinement)?;
        }
        let await_turn = || self.turn.iter().try_for_each(|turn| turn.wait());
        // A clock that has been set must not run on while the child waits.
        if recipe.start_time.is_some() {
            await_turn()?;
        }
        let child = self.launcher.launch(recipe, &self.deadline())?;
        await_turn()?;
        Driver::open(child, &self.config)
    }

    /// Reads a recording of the test from `file`.
    pub fn read_recording(&self, file: &RecordingFile) -> Result<Recording, Stop> {
        file.read(&self.test, &self.settings.directory)
    }

    /// Opens a child for `recording`, in which no step has been taken yet.
    pub fn begin_replay<'r>(&self, recording: &'r Recording) -> Result<Replay<'r>, OpenError> {
        let driver = self.open()?;
        let masks = self.masks_in(driver.log());
        let expects_failure = self.test.expected_failure;
        let mut replay = Replay::new(
            recording,
            driver,
            masks,
            expects_failure,
            self.refuses_drift,
        );
        replay.size_meter = self.measures_size.then(SizeMeter::default);
        Ok(replay)
    }

    /// Opens a child and takes the first `count` steps of `recording`, whatever comes of them.
    pub fn replay_start<'r>(
        &self,
        recording: &'r Recording,
        count: usize,
    ) -> Result<Replay<'r>, Stop> {
        let mut replay = self.begin_replay(recording).map_err(|error| error.stop)?;
        replay.skip_ahead(count)?;
        Ok(replay)
    }

    /// Replays all of `recording` in a fresh child.
    pub fn replay(&self, recording: &Recording) -> Replayed {
        let begun = match self.refuses_drift && !recording.has_screens() {
            true => Err(OpenError::from(Stop::Recording(format!(
                "Its script has no screens that fit its steps, and strict-screens is set.\n{}",
                self.settings.hints.update.filled(&self.test.name)
            )))),
            false => self.begin_replay(recording),
        };
        match begun {
            Ok(replay) => replay.complete(),
            Err(OpenError { stop, log }) => Replayed {
                outcome: Outcome::Error(stop),
                log: log.map(|log| *log),
                masks: self.masks.clone(),
                drift: Vec::new(),
                mismatch: None,
            },
        }
    }
}
