//! What a run of mutation has found.

use super::library::{Library, Mutant};
use screen::Change;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

/// The mutants on the lines that were asked for, with their classes.
pub struct MutationResults {
    pub libraries: Arc<[Library]>,
    /// The tests that load one of the libraries, the quickest first.
    pub tests: Vec<TestReach>,
    /// The mutants with their classes, in the order of the source.
    pub judged: Vec<JudgedMutant>,
    pub is_confined: bool,
    pub was_stopped: bool,
}

/// A mutant, by the index of its library and its own index there, and its class.
pub struct JudgedMutant {
    pub library: usize,
    pub mutant: usize,
    pub class: MutantClass,
}

impl MutationResults {
    /// The library's index, the mutant and its class, for each mutant in the order of the source.
    pub fn mutants(&self) -> impl Iterator<Item = (usize, &Mutant, &MutantClass)> {
        self.judged.iter().map(|judged| {
            let mutant = &self.libraries[judged.library].mutants[judged.mutant];
            (judged.library, mutant, &judged.class)
        })
    }

    /// The first lines of the functions that some test runs, in the library with index `library`.
    pub fn lines_of_run_functions(&self, library: usize) -> HashSet<usize> {
        let is_run = |place: &usize| self.tests.iter().any(|test| test.reaches(library, *place));
        let functions = self.libraries[library].functions().into_iter();
        functions
            .filter_map(|(line, (_, places))| places.iter().any(is_run).then_some(line))
            .collect()
    }

    /// How many mutants have a class that satisfies `is_counted`.
    pub fn count(&self, is_counted: impl Fn(&MutantClass) -> bool) -> usize {
        let classes = self.judged.iter().map(|judged| &judged.class);
        classes.filter(|class| is_counted(class)).count()
    }
}

/// Which of the libraries' code one test runs.
#[derive(Clone)]
pub struct TestReach {
    pub name: String,
    pub spec_file: PathBuf,
    /// The indexes of the libraries that the test loads.
    pub libraries: Vec<usize>,
    /// How often the test runs each place. Absent if it went red when they were counted.
    pub counts: Option<HashMap<usize, u64>>,
}

impl TestReach {
    /// Whether the test runs the place with this number, of the library with the index `library`.
    pub fn reaches(&self, library: usize, place: usize) -> bool {
        match &self.counts {
            Some(counts) => counts.contains_key(&place),
            None => self.libraries.contains(&library),
        }
    }
}

/// What came of a mutant.
#[derive(Debug, Clone)]
pub enum MutantClass {
    /// This test went red, or ran out of time.
    Caught {
        test: String,
        /// The step at which the replay has ended, counted from 1.
        step: usize,
        reason: String,
        timed_out: bool,
    },
    /// The screen changed, and every test stayed green.
    Unchecked(UncheckedChange),
    /// The code ran, and nothing that the tests look at changed.
    Unseen,
    /// No test runs the code.
    Unreached,
    DoesNotLoad,
    /// A test reaches the mutant, but the mutant is outside the sample, or the run was stopped.
    NotTried,
}

/// Where an unchecked mutant shows.
#[derive(Debug, Clone)]
pub struct UncheckedChange {
    pub test: String,
    /// The step whose screen differs, counted from 1. The start is step 0, and the last look
    /// follows the last step.
    pub step: usize,
    /// The same step in words, as in `after step 2, send-keys "a"`.
    pub place: String,
    /// The changes from the unmutated screen to the mutant's screen.
    pub changes: Vec<Change>,
    pub remedy: Remedy,
}

/// What would catch an unchecked mutant.
#[derive(Debug, Clone, PartialEq)]
pub enum Remedy {
    /// A check after the step that differs.
    Check {
        /// The lines to add to the script.
        lines: String,
        /// `file:line` of the line that they go before, unless the recording has an older format.
        location: Option<String>,
    },
    StrictScreens,
    /// The test expects to fail, so a check of what it shows could pin the bug.
    AnotherTest,
}

impl Remedy {
    pub fn check(&self) -> Option<&str> {
        match self {
            Self::Check { lines, .. } => Some(lines),
            Self::StrictScreens | Self::AnotherTest => None,
        }
    }
}
