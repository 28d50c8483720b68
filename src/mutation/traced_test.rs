//! One test as mutation uses it: replayed with other text in place of the libraries'.

use super::failure::MutationFailure;
use super::files::own_source;
use super::screens::ReplayScreens;
use super::tracer::{CodeTrace, Tracer};
use crate::project::is_made_of;
use crate::recording::{Recording, Replayed};
use crate::results::{Library, Survey, TestReach};
use crate::run::WatchedTest;
use crate::step::{Log, Outcome, Stop};
use crate::test_env::{Overrides, TestEnv};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The most bytes of data for each process of a child. Some mutants allocate for ever.
const MEMORY_LIMIT: u64 = 1 << 30;
/// A mutant's request may take so many times as long as the sound package's slowest one.
const SLOWNESS: u32 = 4;
const LEAST_TIMEOUT: Duration = Duration::from_secs(1);

/// Texts to load in place of libraries, each by the child's name for its library.
type Substitutes = BTreeMap<String, Arc<str>>;

/// A green test, and the Lisp files that its child has loaded.
pub struct GreenTest {
    pub env: TestEnv,
    recording: Recording,
    pub loaded: BTreeSet<PathBuf>,
    /// The source of each of the project's libraries that the test loads compiled.
    sources: Substitutes,
}

/// A replay, and what it has shown of the package's code.
pub struct TracedReplay {
    pub replayed: Replayed,
    pub trace: CodeTrace,
}

impl GreenTest {
    /// Has the project's compiled libraries that the test has loaded load from source from now on.
    ///
    /// Compiled code holds copies of the macros and the inline functions that it uses. No mutant
    /// reaches those, and a library that has nothing else may not be loaded at all.
    pub fn new(
        WatchedTest {
            env,
            file,
            listener,
        }: WatchedTest<Tracer>,
    ) -> Result<Self, Stop> {
        let mut test = Self {
            recording: env.read_recording(&file)?,
            sources: Substitutes::new(),
            loaded: listener.take_trace().loaded,
            env,
        };
        while test.note_compiled_libraries() {
            let TracedReplay { trace, .. } = test.replay(Substitutes::new(), None, None)?;
            test.loaded.extend(trace.loaded);
        }
        Ok(test)
    }

    /// Adds the source of each compiled project library in `loaded` to `sources`. Returns whether
    /// any library was new.
    fn note_compiled_libraries(&mut self) -> bool {
        let known = self.sources.len();
        let is_compiled = |file: &&PathBuf| file.extension() == Some("elc".as_ref());
        for file in self.loaded.iter().filter(is_compiled) {
            let source = own_source(file, &self.env);
            if let Some(text) = source.and_then(|source| std::fs::read_to_string(source).ok()) {
                self.sources.insert(library_name(file), text.into());
            }
        }
        self.sources.len() > known
    }

    pub fn loads(&self, library: &Path) -> bool {
        self.loaded.iter().any(|loaded| is_made_of(loaded, library))
    }

    /// Finds the mutants of `library` in a child of this test, where its macros are defined.
    pub fn survey(&self, library: &Path) -> Result<Option<Survey>, Stop> {
        let tracer = Arc::new(Tracer::default());
        let env = self.env.with(Overrides {
            readable: vec![library.to_owned()],
            last_part: Some(Tracer::survey_part(library)),
            ..tracer.overrides(Vec::new())
        });
        env.open().map_err(|error| error.stop)?;
        Ok(tracer.take_trace().survey)
    }

    /// Replays the test with `texts`. `idle_wait` is as for [`Tracer::new`].
    fn replay(
        &self,
        texts: Substitutes,
        request_timeout: Option<Duration>,
        idle_wait: Option<Duration>,
    ) -> Result<TracedReplay, Stop> {
        self.env.deadline().check()?;
        let mut substitutes = self.sources.clone();
        substitutes.extend(texts);
        let tracer = Arc::new(Tracer::new(idle_wait));
        let env = self.env.with(Overrides {
            memory_limit: Some(MEMORY_LIMIT),
            request_timeout,
            ..tracer.overrides(Vec::from_iter(substitutes))
        });
        let replayed = env.replay(&self.recording);
        if replayed.outcome == Outcome::Error(Stop::Cancelled) {
            return Err(Stop::Cancelled);
        }
        let trace = tracer.take_trace();
        Ok(TracedReplay { replayed, trace })
    }
}

/// The name by which the child knows the library in `file`.
fn library_name(file: &Path) -> String {
    file.with_extension("").display().to_string()
}

/// How long a replay may take.
#[derive(Debug, Clone, Copy)]
pub enum Limits {
    /// The timeouts of the user's settings.
    Usual,
    /// Timeouts that are derived from the unmutated replay, and then multiplied by this factor.
    Scaled(u32),
}

/// A test that loads a library under mutation, with what the test does when nothing is mutated.
pub struct TracedTest {
    green: Arc<GreenTest>,
    /// The index of each library that the test loads, and the child's name for that library.
    loads: Vec<(usize, String)>,
    /// What the sound package has shown, each time that it was replayed.
    sound_screens: Mutex<Vec<ReplayScreens>>,
    pub sound_trace: CodeTrace,
    pub duration: Duration,
    pub reach: TestReach,
}

impl TracedTest {
    /// Replays `green` twice: with `libraries` unchanged, and then with a counter around each form.
    pub fn measure(green: Arc<GreenTest>, libraries: &[Library]) -> Result<Self, MutationFailure> {
        let mut loads = Vec::new();
        for (index, library) in libraries.iter().enumerate() {
            let files = green
                .loaded
                .iter()
                .filter(|file| is_made_of(file, &library.file));
            loads.extend(files.map(|file| (index, library_name(file))));
        }
        let name = green.env.test.name.clone();
        let mut test = Self {
            reach: TestReach {
                name: name.clone(),
                spec_file: green.env.test.file().to_owned(),
                libraries: loads.iter().map(|(index, _)| *index).collect(),
                counts: None,
            },
            green,
            loads,
            sound_screens: Mutex::default(),
            sound_trace: CodeTrace::default(),
            duration: Duration::ZERO,
        };
        let sound = test.replay(&|index| libraries[index].text.clone(), Limits::Usual)?;
        let Some(log) = test.keep_if_green(&sound.replayed) else {
            return Err(MutationFailure::RedFromSource(
                name,
                sound.replayed.outcome.reason(),
            ));
        };
        (test.duration, test.sound_trace) = (log.duration, sound.trace);
        let counted = test.replay(&|index| libraries[index].counting_text(), Limits::Usual)?;
        if test.keep_if_green(&counted.replayed).is_some() {
            let (sound, counted) = (&mut test.sound_trace, counted.trace);
            sound.unexplained_wait = sound.unexplained_wait.max(counted.unexplained_wait);
            sound.depends_on_time |= counted.depends_on_time;
            test.reach.counts = Some(counted.reached);
        }
        // Loading a library runs its top-level places.
        let was_missed = |(index, _): &&(usize, String)| {
            let mut places = libraries[*index].place_numbers();
            !places.is_empty() && !places.any(|place| test.reach.reaches(*index, place))
        };
        match test.loads.iter().find(was_missed) {
            Some((_, library)) => Err(MutationFailure::NotSubstituted(name, library.clone())),
            None => Ok(test),
        }
    }

    /// `file:line` of the script's line before which a step is put in to follow step `number`.
    pub fn location_after(&self, number: usize) -> Option<String> {
        self.green.recording.location_of(number + 1)
    }

    pub fn expects_failure(&self) -> bool {
        self.green.env.test.expected_failure
    }

    pub fn sound_screens(&self) -> MutexGuard<'_, Vec<ReplayScreens>> {
        self.sound_screens
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// The log of `replayed`, if the test is green in it.
    pub fn green_log<'r>(&self, replayed: &'r Replayed) -> Option<&'r Log> {
        let is_green = replayed.outcome.is_expected(self.expects_failure());
        replayed.log.as_ref().filter(|_| is_green)
    }

    /// Like [`Self::green_log`], for a replay of the unmutated package. A green replay's screens
    /// are kept for comparison with mutants.
    pub fn keep_if_green<'r>(&self, replayed: &'r Replayed) -> Option<&'r Log> {
        let log = self.green_log(replayed)?;
        self.sound_screens()
            .push(ReplayScreens::new(log, &replayed.masks));
        Some(log)
    }

    /// Replays the test with the text that `text_of` gives for each library's index.
    pub fn replay(
        &self,
        text_of: &dyn Fn(usize) -> Arc<str>,
        limits: Limits,
    ) -> Result<TracedReplay, Stop> {
        let substitute = |(index, name): &(usize, String)| (name.clone(), text_of(*index));
        let texts = self.loads.iter().map(substitute).collect();
        let Limits::Scaled(factor) = limits else {
            return self.green.replay(texts, None, None);
        };
        let sound = &self.sound_trace;
        let request_timeout = (sound.slowest_request * SLOWNESS).max(LEAST_TIMEOUT) * factor;
        let idle_wait = sound.unexplained_wait * 2 * factor;
        self.green
            .replay(texts, Some(request_timeout), Some(idle_wait))
    }
}
