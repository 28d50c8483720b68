//! One test as mutation uses it: replayed with other text in place of the libraries'.

use super::Failure;
use super::files::{is_loaded_as, own_source};
use super::library::Library;
use super::sight::Sight;
use crate::child::Substitute;
use crate::driver::Driver;
use crate::recording::Replayed;
use crate::run::Recorded;
use crate::step::{Log, Outcome, Stop, Study, Survey};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The most bytes of data for each process of a child. Some mutants allocate for ever.
const MEMORY_LIMIT: u64 = 1 << 30;
/// A mutant's request may take so many times as long as the sound package's slowest one.
const SLOWNESS: u32 = 4;
const LEAST_TIMEOUT: Duration = Duration::from_secs(1);

/// A green test, and the Lisp files that its child has loaded.
pub struct Candidate {
    pub recorded: Recorded,
    pub loaded: BTreeSet<PathBuf>,
    /// The project's compiled libraries, each by the child's name for it, with its source's text.
    compiled: BTreeMap<String, Arc<str>>,
}

impl Candidate {
    pub fn new(recorded: Recorded, loaded: BTreeSet<PathBuf>) -> Self {
        Self {
            recorded,
            loaded,
            compiled: BTreeMap::new(),
        }
    }

    /// Has the project's compiled libraries load from source, and notes what else that loads.
    ///
    /// Compiled code holds copies of the macros and the inline functions that it uses. No mutant
    /// reaches those, and a library that has nothing else may not be loaded at all.
    pub fn without_compiled_code(mut self) -> Result<Self, Stop> {
        while self.note_compiled_libraries() {
            let replayed = replay(&self.recorded, self.compiled.clone(), None)?;
            self.loaded
                .extend(replayed.log.into_iter().flat_map(|log| log.study.loaded));
        }
        Ok(self)
    }

    /// Returns whether any was new.
    fn note_compiled_libraries(&mut self) -> bool {
        let known = self.compiled.len();
        for file in self
            .loaded
            .iter()
            .filter(|file| file.extension() == Some("elc".as_ref()))
        {
            let source = own_source(file, &self.recorded);
            if let Some(text) = source.and_then(|source| std::fs::read_to_string(source).ok()) {
                self.compiled.insert(library_name(file), text.into());
            }
        }
        self.compiled.len() > known
    }

    pub fn loads(&self, library: &Path) -> bool {
        self.loaded
            .iter()
            .any(|loaded| is_loaded_as(library, loaded))
    }

    /// Finds the mutants of `library` in a child of this test, where its macros are defined.
    pub fn survey(&self, library: &Path) -> Result<Survey, Stop> {
        let mut launcher = self.recorded.launcher.clone();
        if let Some(confinement) = &mut launcher.program.confinement {
            confinement.readable.push(library.to_owned());
        }
        let mut config = self.recorded.replayer.config.clone();
        config.launcher = Arc::new(launcher);
        config.set_up.study(Vec::new());
        Driver::open(&config)
            .map_err(|error| error.stop)?
            .survey(library)
    }
}

/// How long a replay may take.
#[derive(Debug, Clone, Copy)]
pub enum Limits {
    /// As the settings say.
    Usual,
    /// Scaled from the sound run, and then by this factor.
    Scaled(u32),
}

/// A test that loads one of the libraries, with what it does when they are sound.
pub struct Subject {
    recorded: Recorded,
    /// The index of each library that it loads, and the child's name for that without a suffix.
    loads: Vec<(usize, String)>,
    /// The project's compiled libraries, which it loads from source, as [`Candidate`] has them.
    compiled: BTreeMap<String, Arc<str>>,
    /// The first is from the run that `study` and `duration` are of.
    sights: Mutex<Vec<Sight>>,
    pub study: Study,
    pub duration: Duration,
    /// How often it runs each place. Absent if it went red when they were counted.
    pub reached: Option<HashMap<usize, u64>>,
}

impl Subject {
    /// Replays `candidate` with `libraries` as they are, and then with their places counted.
    pub fn measure(candidate: Candidate, libraries: &[Library]) -> Result<Self, Failure> {
        let mut loads = Vec::new();
        for (index, library) in libraries.iter().enumerate() {
            let files = candidate
                .loaded
                .iter()
                .filter(|file| is_loaded_as(&library.file, file));
            loads.extend(files.map(|file| (index, library_name(file))));
        }
        let mut subject = Self {
            recorded: candidate.recorded,
            loads,
            compiled: candidate.compiled,
            sights: Mutex::default(),
            study: Study::default(),
            duration: Duration::ZERO,
            reached: None,
        };
        let sound = subject.replay(&|index| libraries[index].text.clone(), Limits::Usual)?;
        let reason = sound.outcome.reason();
        let name = subject.name().to_owned();
        let log = subject
            .keep_if_green(sound)
            .ok_or(Failure::RedFromSource(name, reason))?;
        (subject.study, subject.duration) = (log.study, log.duration);
        let counted = subject.replay(&|index| libraries[index].counting_text(), Limits::Usual)?;
        if let Some(Log { study, .. }) = subject.keep_if_green(counted) {
            subject.study.unexplained_wait =
                subject.study.unexplained_wait.max(study.unexplained_wait);
            subject.study.depends_on_time |= study.depends_on_time;
            subject.reached = Some(study.reached);
        }
        // Loading a library runs its top-level places.
        let was_missed = |(index, _): &&(usize, String)| {
            let mut places = libraries[*index].place_numbers();
            !places.is_empty() && !places.any(|place| subject.reaches(*index, place))
        };
        match subject.loads.iter().find(was_missed) {
            Some((_, library)) => Err(Failure::NotSubstituted(
                subject.name().to_owned(),
                library.clone(),
            )),
            None => Ok(subject),
        }
    }

    pub fn name(&self) -> &str {
        &self.recorded.test.name
    }

    pub fn expects_failure(&self) -> bool {
        self.recorded.test.expected_failure
    }

    pub fn spec_file(&self) -> &Path {
        self.recorded.test.file()
    }

    /// Whether it runs the place with this number, of the library with the index `library`.
    pub fn reaches(&self, library: usize, place: usize) -> bool {
        match &self.reached {
            Some(reached) => reached.contains_key(&place),
            None => self.loads.iter().any(|(index, _)| *index == library),
        }
    }

    /// What the sound package has shown, each time that it was replayed.
    pub fn sights(&self) -> Vec<Sight> {
        self.sights
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// The log of `replayed`, if the test is green in it.
    pub fn green_log<'r>(&self, replayed: &'r Replayed) -> Option<&'r Log> {
        let is_green = replayed.outcome.is_expected(self.expects_failure());
        replayed.log.as_ref().filter(|_| is_green)
    }

    /// Adds `replayed`, which is of the sound package, to the sights if the test is green in it.
    pub fn keep_if_green(&self, replayed: Replayed) -> Option<Log> {
        let sight = Sight::new(self.green_log(&replayed)?, &replayed.masks);
        self.sights
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(sight);
        replayed.log
    }

    /// Replays the test with the text that `text_of` gives for each library's index.
    pub fn replay(
        &self,
        text_of: &dyn Fn(usize) -> Arc<str>,
        limits: Limits,
    ) -> Result<Replayed, Stop> {
        let mut texts = self.compiled.clone();
        for (index, library) in &self.loads {
            texts.insert(library.clone(), text_of(*index));
        }
        let time_limits = match limits {
            Limits::Usual => None,
            Limits::Scaled(factor) => Some(TimeLimits {
                request: (self.study.slowest_request * SLOWNESS).max(LEAST_TIMEOUT) * factor,
                idle_wait: self.study.unexplained_wait * 2 * factor,
            }),
        };
        replay(&self.recorded, texts, time_limits)
    }
}

/// How long a mutant's child may take.
struct TimeLimits {
    request: Duration,
    /// For a wait during which the child has no work pending.
    idle_wait: Duration,
}

/// The name by which the child knows the library in `file`.
fn library_name(file: &Path) -> String {
    file.with_extension("").display().to_string()
}

/// Replays `recorded`, with each of `texts` loaded in place of the library that it is named for.
fn replay(
    recorded: &Recorded,
    texts: BTreeMap<String, Arc<str>>,
    limits: Option<TimeLimits>,
) -> Result<Replayed, Stop> {
    recorded.replayer.config.deadline.renewed().check()?;
    let mut launcher = recorded.launcher.clone();
    let mut replayer = recorded.replayer.clone();
    launcher.program.memory_limit = Some(MEMORY_LIMIT);
    let mut substitutes = Vec::new();
    for (index, (library, text)) in texts.into_iter().enumerate() {
        let copy = format!("library-{index}");
        launcher.private_files.push((copy.clone(), text));
        substitutes.push(Substitute { library, copy });
    }
    replayer.config.set_up.study(substitutes);
    if let Some(limits) = limits {
        launcher.timeout = launcher
            .timeout
            .min(replayer.config.stretched(limits.request));
        replayer.config.action_timeout = launcher.timeout;
        replayer.config.idle_wait = Some(limits.idle_wait);
    }
    replayer.config.launcher = Arc::new(launcher);
    let replayed = replayer.replay(&recorded.recording);
    match replayed.outcome {
        Outcome::Error(Stop::Cancelled) => Err(Stop::Cancelled),
        _ => Ok(replayed),
    }
}
