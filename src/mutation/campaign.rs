//! From a suite to the class of each mutant.

use super::library::Library;
use super::progress::Progress;
use super::subject::{Candidate, Subject};
use super::trial::{Class, Trial};
use super::{Failure, Options, Results, Tried, files};
use crate::deadline::Deadline;
use crate::report::Reporter;
use crate::run::{Controller, Mode, Recorded, Suite, SuiteOptions};
use crate::spec::Test;
use crate::step::{Outcome, Stop};
use crate::text::relative;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// One run of mutation, on a thread of its own.
pub struct Campaign<'c> {
    pub controller: &'c Controller,
    pub options: &'c Options,
    pub until_cancelled: &'c Deadline,
    pub progress: &'c Progress,
}

impl Campaign<'_> {
    /// Gives `reporter` the results of the sound package. After a stop, some mutants are not tried.
    pub fn run(&self, tests: &[Test], reporter: &mut Reporter) -> Result<Results, Failure> {
        let named = files::named(&self.options.files, &self.options.directory)?;
        let green = self.replay_suite(tests, reporter)?;
        let from_source = self.side_by_side(green, Candidate::without_compiled_code);
        let mut candidates = from_source.into_iter().collect::<Result<Vec<_>, _>>()?;
        let libraries = self.survey(named, &candidates)?;
        let is_confined = candidates[0]
            .recorded
            .launcher
            .program
            .confinement
            .is_some();
        candidates.retain(|candidate| {
            libraries
                .iter()
                .any(|library| candidate.loads(&library.file))
        });
        let mut tried = self.list(&libraries)?;
        self.progress.begin("tests traced", candidates.len());
        let measure = |candidate| Subject::measure(candidate, &libraries);
        let measured = self.side_by_side(candidates, measure);
        let mut subjects = measured.into_iter().collect::<Result<Vec<_>, _>>()?;
        subjects.sort_by_key(|subject| subject.duration);
        for entry in &mut tried {
            let place = libraries[entry.library].mutants[entry.mutant].place;
            if subjects
                .iter()
                .any(|subject| subject.reaches(entry.library, place))
            {
                entry.class = Class::NotTried;
            }
        }
        let was_stopped = match self.try_sample(&mut tried, &libraries, &subjects) {
            Ok(()) => false,
            Err(Failure::Stopped(_)) => true,
            Err(failure) => return Err(failure),
        };
        Ok(Results {
            libraries,
            subjects,
            tried,
            is_confined,
            was_stopped,
        })
    }

    /// Replays `tests` as any run does. There is at least one candidate.
    fn replay_suite(
        &self,
        tests: &[Test],
        reporter: &mut Reporter,
    ) -> Result<Vec<Candidate>, Failure> {
        let options = SuiteOptions {
            mode: Some(Mode::Replay),
            keeps_logs: true,
            studies: true,
            ..self.options.suite.clone()
        };
        let mut suite = Suite::new(self.controller.clone(), options);
        let tickets: Vec<_> = tests.iter().filter_map(|test| suite.submit(test)).collect();
        self.progress.begin("tests replayed", tickets.len());
        let (mut candidates, mut accounts) = (Vec::new(), Vec::new());
        for ticket in tickets {
            let result = suite.await_result(ticket, self.until_cancelled, || ())?;
            self.progress.advance();
            if !result.is_expected() {
                accounts.extend(reporter.add(result).details());
                continue;
            }
            if let Some(log) = result
                .log
                .as_ref()
                .filter(|_| !matches!(result.outcome, Outcome::Skipped(_)))
            {
                let recorded = Recorded::load(self.controller, &result.test, self.until_cancelled)?;
                candidates.push(Candidate::new(recorded, log.study.loaded.clone()));
            }
            reporter.add(result);
        }
        match (accounts.is_empty(), candidates.is_empty()) {
            (false, _) => Err(Failure::Red(accounts.join("\n"))),
            (true, true) => Err(Failure::NoTests),
            (true, false) => Ok(candidates),
        }
    }

    /// Reads the files that are `named`, or else the project's own that the tests load.
    fn survey(
        &self,
        named: BTreeSet<PathBuf>,
        candidates: &[Candidate],
    ) -> Result<Vec<Library>, Failure> {
        let mut chosen = named;
        if chosen.is_empty() {
            for Candidate {
                recorded, loaded, ..
            } in candidates
            {
                chosen.extend(
                    loaded
                        .iter()
                        .filter_map(|file| files::own_source(file, recorded)),
                );
            }
        }
        if chosen.is_empty() {
            return Err(Failure::NothingLoaded);
        }
        self.progress.begin("files read", chosen.len());
        let surveys = self.side_by_side(Vec::from_iter(&chosen), |file| {
            let loader = candidates.iter().find(|candidate| candidate.loads(file));
            loader.unwrap_or(&candidates[0]).survey(file)
        });
        let mut libraries: Vec<Library> = Vec::new();
        for (file, survey) in chosen.iter().zip(surveys) {
            let first_place = libraries.last().map_or(0, |last| last.place_numbers().end);
            let survey = survey.map_err(|stop| self.unreadable(file, stop))?;
            let garbled =
                || self.unreadable(file, Stop::DeadChild("Its survey is garbled.".into()));
            libraries.push(Library::new(file, survey, first_place).ok_or_else(garbled)?);
        }
        Ok(libraries)
    }

    fn unreadable(&self, file: &Path, stop: Stop) -> Failure {
        match stop {
            Stop::Cancelled => stop.into(),
            _ => Failure::Unreadable(relative(file, &self.options.directory), stop),
        }
    }

    /// The mutants on the lines that were asked for, each as unreached so far.
    fn list(&self, libraries: &[Library]) -> Result<Vec<Tried>, Failure> {
        let mut tried = Vec::new();
        for (index, library) in libraries.iter().enumerate() {
            let since = |revision| files::changed_lines(&library.file, &library.text, revision);
            let changed = self.options.since.as_deref().map(since).transpose()?;
            for (number, mutant) in library.mutants.iter().enumerate() {
                let is_touched = |lines: &BTreeSet<usize>| {
                    lines.range(library.lines_of(mutant)).next().is_some()
                };
                if changed.as_ref().is_none_or(is_touched) {
                    tried.push(Tried {
                        library: index,
                        mutant: number,
                        class: Class::Unreached,
                    });
                }
            }
        }
        Ok(tried)
    }

    /// Tries a sample of the reached mutants. The samples are consecutive stretches of one order,
    /// so no two of them share a mutant.
    fn try_sample(
        &self,
        all: &mut [Tried],
        libraries: &[Library],
        subjects: &[Subject],
    ) -> Result<(), Failure> {
        let mut reached: Vec<&mut Tried> = all
            .iter_mut()
            .filter(|entry| matches!(entry.class, Class::NotTried))
            .collect();
        reached.sort_by_key(|entry| libraries[entry.library].mutants[entry.mutant].rank);
        let size = self.options.sample_size.unwrap_or(reached.len());
        let skipped = size.saturating_mul(self.options.sample - 1);
        let sample: Vec<&mut Tried> = reached.into_iter().skip(skipped).take(size).collect();
        self.progress.begin("mutants tried", sample.len());
        let endings = self.side_by_side(sample, |entry| {
            let trial = Trial {
                libraries,
                library: entry.library,
                mutant: &libraries[entry.library].mutants[entry.mutant],
            };
            entry.class = trial.run(subjects)?;
            Ok(())
        });
        endings.into_iter().collect()
    }

    /// The value of `work` for each of `items`, in order, with as many at once as there are jobs.
    fn side_by_side<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let workers = self.options.suite.jobs.min(items.len());
        let waiting = Mutex::new(items.into_iter().enumerate());
        let next = || {
            waiting
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
        };
        let do_one = |(index, item)| {
            let value = work(item);
            self.progress.advance();
            (index, value)
        };
        let worker = || Vec::from_iter(std::iter::from_fn(next).map(do_one));
        let mut values: Vec<(usize, R)> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .flat_map(|values| values.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        values.sort_by_key(|(index, _)| *index);
        values.into_iter().map(|(_, value)| value).collect()
    }
}
