//! Runs mutation: replays the suite, lists the mutants, and tries a sample of them.

use super::failure::MutationFailure;
use super::files;
use super::options::MutationOptions;
use super::traced_test::{GreenTest, TracedTest};
use super::tracer::Tracer;
use super::trial::Trial;
use crate::report::Reporter;
use crate::results::{JudgedMutant, Library, MutantClass, MutationResults};
use crate::run::{SharedByJobs, replay_watched};
use crate::spec::Test;
use crate::task::TaskContext;
use crate::text::relative;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

/// Classifies the mutants, and gives `reporter` the results of `tests` with the unmutated package.
/// If the run is stopped, some mutants are left untried.
pub fn judge_mutants(
    context: &TaskContext,
    options: &MutationOptions,
    tests: &[Test],
    reporter: &mut Reporter,
) -> Result<MutationResults, MutationFailure> {
    let named = files::named(&options.files, &options.run.report.directory)?;
    let trace = |tracer: &Arc<Tracer>| tracer.overrides(Vec::new());
    let suite = replay_watched(
        SharedByJobs::new(context, &options.run),
        tests,
        reporter,
        trace,
    )?;
    if !suite.accounts_of_red.is_empty() {
        return Err(MutationFailure::Red(suite.accounts_of_red.join("\n")));
    } else if suite.green.is_empty() {
        return Err(MutationFailure::NoTests);
    }
    let (jobs, mut green) = (suite.jobs, Vec::new());
    for test in context.map(
        "tests loaded from source",
        jobs,
        suite.green,
        GreenTest::new,
    ) {
        green.push(Arc::new(test??));
    }
    Campaign {
        context,
        options,
        jobs,
    }
    .run(named, green)
}

/// One run of mutation.
struct Campaign<'c> {
    context: &'c TaskContext,
    options: &'c MutationOptions,
    jobs: usize,
}

impl Campaign<'_> {
    /// Tries the mutants of the `named` files, or else of all that the `green` tests load.
    fn run(
        &self,
        named: BTreeSet<PathBuf>,
        mut green: Vec<Arc<GreenTest>>,
    ) -> Result<MutationResults, MutationFailure> {
        let is_confined = green.iter().all(|test| test.env.settings.confine);
        let libraries: Arc<[Library]> = self.survey(named, &green)?.into();
        green.retain(|test| libraries.iter().any(|library| test.loads(&library.file)));
        let tests = self.trace(green, libraries.clone())?;
        let mut judged = self.list(&libraries, &tests)?;
        let was_stopped = match self.try_sample(&mut judged, libraries.clone(), tests.clone()) {
            Ok(()) => false,
            Err(MutationFailure::Stopped(_)) => true,
            Err(failure) => return Err(failure),
        };
        Ok(MutationResults {
            tests: tests.iter().map(|test| test.reach.clone()).collect(),
            is_confined,
            libraries,
            judged,
            was_stopped,
        })
    }

    /// Reads the libraries to mutate: the `named` files, or else the project's files that the tests
    /// load.
    fn survey(
        &self,
        named: BTreeSet<PathBuf>,
        green: &[Arc<GreenTest>],
    ) -> Result<Vec<Library>, MutationFailure> {
        let mut chosen = named;
        if chosen.is_empty() {
            for test in green {
                let own = |file: &PathBuf| files::own_source(file, &test.env);
                chosen.extend(test.loaded.iter().filter_map(own));
            }
        }
        if chosen.is_empty() {
            return Err(MutationFailure::NothingLoaded);
        }
        let with_loader = |file: &PathBuf| {
            let loader = green.iter().find(|test| test.loads(file));
            (file.clone(), loader.unwrap_or(&green[0]).clone())
        };
        let items = chosen.iter().map(with_loader).collect();
        let surveys = self
            .context
            .map("files read", self.jobs, items, |(file, loader)| {
                loader.survey(&file)
            });
        let mut libraries: Vec<Library> = Vec::new();
        for (file, survey) in chosen.iter().zip(surveys) {
            let name = relative(file, &self.options.run.report.directory);
            let unreadable = |problem: String| MutationFailure::Unreadable(name.clone(), problem);
            let survey = survey?.map_err(|stop| unreadable(stop.to_string()))?;
            let first_place = libraries.last().map_or(0, |last| last.place_numbers().end);
            let library = survey.and_then(|survey| Library::new(file, survey, first_place));
            libraries.push(library.ok_or_else(|| unreadable("Its survey is garbled.".into()))?);
        }
        Ok(libraries)
    }

    /// Finds what each of the `green` tests reaches of `libraries`. The quickest test comes first.
    fn trace(
        &self,
        green: Vec<Arc<GreenTest>>,
        libraries: Arc<[Library]>,
    ) -> Result<Arc<[TracedTest]>, MutationFailure> {
        let measure = move |test| TracedTest::measure(test, &libraries);
        let mut tests = Vec::new();
        for measured in self.context.map("tests traced", self.jobs, green, measure) {
            tests.push(measured??);
        }
        tests.sort_by_key(|test| test.duration);
        Ok(tests.into())
    }

    /// The mutants on the lines that were asked for, each as unreached or as not tried yet.
    fn list(
        &self,
        libraries: &[Library],
        tests: &[TracedTest],
    ) -> Result<Vec<JudgedMutant>, MutationFailure> {
        let mut listed = Vec::new();
        for (index, library) in libraries.iter().enumerate() {
            let since = |revision| files::changed_lines(&library.file, &library.text, revision);
            let changed = self.options.since.as_deref().map(since).transpose()?;
            for (number, mutant) in library.mutants.iter().enumerate() {
                let is_touched = |lines: &BTreeSet<usize>| {
                    lines.range(library.lines_of(mutant)).next().is_some()
                };
                let is_reached = tests
                    .iter()
                    .any(|test| test.reach.reaches(index, mutant.place));
                if changed.as_ref().is_none_or(is_touched) {
                    listed.push(JudgedMutant {
                        library: index,
                        mutant: number,
                        class: if is_reached {
                            MutantClass::NotTried
                        } else {
                            MutantClass::Unreached
                        },
                    });
                }
            }
        }
        Ok(listed)
    }

    /// Tries a sample of the reached mutants. Samples are consecutive slices of one fixed order, so
    /// no two samples share a mutant.
    fn try_sample(
        &self,
        all: &mut [JudgedMutant],
        libraries: Arc<[Library]>,
        tests: Arc<[TracedTest]>,
    ) -> Result<(), MutationFailure> {
        let is_reached = |entry: &&mut JudgedMutant| matches!(entry.class, MutantClass::NotTried);
        let mut reached = Vec::from_iter(all.iter_mut().filter(is_reached));
        reached.sort_by_key(|entry| libraries[entry.library].mutants[entry.mutant].rank);
        let size = self.options.sample_size.unwrap_or(reached.len());
        let skipped = size.saturating_mul(self.options.sample - 1);
        let sample = Vec::from_iter(reached.into_iter().skip(skipped).take(size));
        let indexes = sample
            .iter()
            .map(|entry| (entry.library, entry.mutant))
            .collect();
        let judge = move |(library, mutant): (usize, usize)| {
            let trial = Trial {
                libraries: &libraries,
                library,
                mutant: &libraries[library].mutants[mutant],
            };
            trial.run(&tests)
        };
        let classes = self.context.map("mutants tried", self.jobs, indexes, judge);
        for (entry, class) in sample.into_iter().zip(classes) {
            entry.class = class??;
        }
        Ok(())
    }
}
