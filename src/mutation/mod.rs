//! Breaks a package in small ways, and finds what its tests would let through.

mod campaign;
mod files;
mod library;
mod progress;
mod sight;
mod subject;
mod suggestion;
mod trial;

pub use library::{Library, Mutant};
pub use trial::{Class, Finding, Remedy};

use crate::deadline::Deadline;
use crate::report::{self, Reporter};
use crate::run::{Controller, SuiteOptions};
use crate::spec::Test;
use crate::step::Stop;
use crate::text::printable;
use campaign::Campaign;
use progress::Progress;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;
use subject::Subject;
use thiserror::Error;

/// What to mutate, and how much of it.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Options {
    pub suite: SuiteOptions,
    /// Files are named from here.
    pub directory: PathBuf,
    pub report_folder: Option<PathBuf>,
    /// If there are none, the project's own libraries that the tests load.
    pub files: Vec<String>,
    /// The most reached mutants to try. Absent for all.
    pub sample_size: Option<usize>,
    /// Which sample of that size, from 1.
    pub sample: usize,
    /// A revision of git's. Only lines that have changed since then are mutated.
    pub since: Option<String>,
}

/// Why no mutant was tried.
#[derive(Debug, Error)]
pub enum Failure {
    /// Holds the accounts of the red tests.
    #[error("{0}\nThe suite is red to begin with, so no mutant was tried.")]
    Red(String),
    #[error(
        "{0} is green, but went red when its libraries were loaded from source, with 1 GiB of \
         memory, as mutants are.\n{1}"
    )]
    RedFromSource(String, String),
    #[error("{0} has gone red without any mutant, so no result can be trusted.\n{1}")]
    RedWithoutMutant(String, String),
    #[error("{0} loads {1} without `file-name-handler-alist`, by which mutants are loaded.")]
    NotSubstituted(String, String),
    #[error("There is no recorded test to replay.")]
    NoTests,
    #[error("The tests load none of the project's libraries. Name files in LLM_TEST_MUTATE.")]
    NothingLoaded,
    #[error("{0} cannot be mutated (LLM_TEST_MUTATE): it must be an .el file of at most 4 MiB.")]
    NoLibrary(String),
    #[error("{0} cannot be read for mutation. {1}")]
    Unreadable(String, Stop),
    #[error("{0:?} cannot be used as a revision (LLM_TEST_SINCE). {1}")]
    Revision(String, String),
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// The mutants on the lines that were asked for, with their classes.
pub struct Results {
    pub libraries: Vec<Library>,
    /// The quickest first.
    pub subjects: Vec<Subject>,
    tried: Vec<Tried>,
    pub is_confined: bool,
    pub was_stopped: bool,
}

/// A mutant by its indexes, and its class.
struct Tried {
    library: usize,
    mutant: usize,
    class: Class,
}

/// Why a run that came to its end has judged no mutant.
#[derive(Debug, Clone, Copy, PartialEq, Error)]
enum Idleness {
    #[error("no line with code has changed since the revision (LLM_TEST_SINCE)")]
    NoCodeChanged,
    #[error("the files hold no code to change")]
    NoCode,
    #[error("no test reaches any")]
    NoneReached,
    #[error("those of the sample do not load")]
    NoneLoads,
    #[error("the size of the sample is 0")]
    EmptySample,
    #[error("the samples before number {0} take all that are reached (LLM_TEST_SAMPLE)")]
    SampleBeyondTheLast(usize),
}

impl Results {
    fn why_none_was_judged(&self, options: &Options) -> Option<Idleness> {
        let is_judged = |class: &Class| {
            matches!(
                class,
                Class::Caught { .. } | Class::Unchecked(_) | Class::Unseen
            )
        };
        if self.was_stopped || self.count(is_judged) > 0 {
            return None;
        }
        Some(if self.tried.is_empty() && options.since.is_some() {
            Idleness::NoCodeChanged
        } else if self.tried.is_empty() {
            Idleness::NoCode
        } else if self.count(|class| matches!(class, Class::DoesNotLoad)) > 0 {
            Idleness::NoneLoads
        } else if self.count(|class| matches!(class, Class::NotTried)) == 0 {
            Idleness::NoneReached
        } else if options.sample_size == Some(0) {
            Idleness::EmptySample
        } else {
            Idleness::SampleBeyondTheLast(options.sample)
        })
    }

    /// Each mutant in the order of the source, after the index of its library.
    pub fn mutants(&self) -> impl Iterator<Item = (usize, &Mutant, &Class)> {
        self.tried.iter().map(|tried| {
            (
                tried.library,
                &self.libraries[tried.library].mutants[tried.mutant],
                &tried.class,
            )
        })
    }

    /// How many mutants have a class that satisfies `is_counted`.
    pub fn count(&self, is_counted: impl Fn(&Class) -> bool) -> usize {
        self.tried
            .iter()
            .filter(|tried| is_counted(&tried.class))
            .count()
    }
}

/// What a run prints, and its exit status.
#[derive(Debug, Serialize)]
pub struct Ending {
    pub text: String,
    pub status: u8,
}

impl Ending {
    const ALL_CHECKED: u8 = 0;
    const SOME_UNCHECKED: u8 = 1;
    pub const UNFINISHED: u8 = 2;

    fn unfinished(reason: &dyn std::fmt::Display) -> Self {
        Self {
            text: printable(&reason.to_string()),
            status: Self::UNFINISHED,
        }
    }
}

/// A run in progress, whose controller Lisp must serve. Dropping it stops it.
pub struct Mutation {
    /// Absent once it has been finished.
    thread: Option<JoinHandle<Ending>>,
    cancelled: Arc<AtomicBool>,
    progress: Arc<Progress>,
}

impl Mutation {
    pub fn start(controller: Controller, options: Options, tests: Vec<Test>) -> Result<Self, Stop> {
        let (cancelled, progress) = (Arc::<AtomicBool>::default(), Arc::<Progress>::default());
        let until_cancelled = Deadline::new(Duration::MAX, cancelled.clone());
        let own_progress = progress.clone();
        let run = move || {
            let campaign = Campaign {
                controller: &controller,
                options: &options,
                until_cancelled: &until_cancelled,
                progress: &own_progress,
            };
            run_and_report(&campaign, &tests)
        };
        let thread = std::thread::Builder::new()
            .name("llm-test-mutate".into())
            .spawn(run);
        Ok(Self {
            thread: Some(thread.map_err(Stop::no_thread)?),
            cancelled,
            progress,
        })
    }

    /// A line on how far it is, until it has ended.
    pub fn progress(&self) -> Option<String> {
        let is_running = self
            .thread
            .as_ref()
            .is_some_and(|thread| !thread.is_finished());
        is_running.then(|| self.progress.line())
    }

    /// Stops it unless it has ended, and returns when its children are gone.
    pub fn finish(&mut self) -> Ending {
        self.cancelled.store(true, Ordering::Relaxed);
        match self.thread.take().map(JoinHandle::join) {
            Some(Ok(ending)) => ending,
            Some(Err(panic)) => Ending::unfinished(&Stop::of_panic(&*panic)),
            None => Ending::unfinished(&Stop::Cancelled),
        }
    }
}

impl Drop for Mutation {
    fn drop(&mut self) {
        self.finish();
    }
}

fn run_and_report(campaign: &Campaign, tests: &[Test]) -> Ending {
    let Options {
        directory,
        report_folder,
        ..
    } = campaign.options;
    let mut reporter = Reporter::new(directory.clone(), report_folder.clone());
    let results = match campaign.run(tests, &mut reporter) {
        Ok(results) => results,
        Err(failure @ Failure::Red(_)) => {
            let report = reporter.write_report(None).map(|line| format!("\n{line}"));
            return Ending::unfinished(&format!("{failure}{}", report.unwrap_or_default()));
        }
        Err(failure) => return Ending::unfinished(&failure),
    };
    let report_line = reporter.write_report(Some(&results));
    let idleness = results.why_none_was_judged(campaign.options);
    let status = match results.count(|class| matches!(class, Class::Unchecked(_))) {
        _ if results.was_stopped => Ending::UNFINISHED,
        // A change that has touched no code leaves nothing to doubt.
        _ if idleness.is_some_and(|idleness| idleness != Idleness::NoCodeChanged) => {
            Ending::UNFINISHED
        }
        0 => Ending::ALL_CHECKED,
        _ => Ending::SOME_UNCHECKED,
    };
    let idle_line =
        idleness.map(|idleness| format!("llm-test: no mutant was judged, since {idleness}"));
    let more_lines = idle_line.into_iter().chain(report_line).collect();
    Ending {
        text: report::mutants(&results, more_lines, directory),
        status,
    }
}

#[cfg(test)]
mod tests;
