//! Explores a package from its starts to its findings, and makes a text and a status of that.

use super::episode::{ExploredPackage, SUSPECT_TIME, Sighting};
use super::finding::Finding;
use super::found_file::FoundTest;
use super::mishap::Cause;
use super::moves::Repertoire;
use super::search::{Search, SearchResult};
use super::undefined_keys;
use crate::recording::Finder;
use crate::report::Reporter;
use crate::results::{Comparison, StepSource, TestResult};
use crate::run::Plan;
use crate::spec::Test;
use crate::starts::{
    self, ExploreFailure, ExploreOptions, FOUND_FILE, Inventory, PackageLibrary, Start,
};
use crate::step::{Outcome, Stop};
use crate::task::{TaskContext, TaskEnding};
use crate::text::{pattern_problem, printable};
use regex::Regex;
use serde::Serialize;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// A finding as it is shown.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct ShownFinding {
    pub text: String,
    /// The workflow command that shows the finding on GitHub.
    annotation: Option<String>,
    /// What the inspector needs to open the finding: a spec's file and text, and a script.
    spec_file: Option<PathBuf>,
    spec: Option<String>,
    script: Option<String>,
}

/// Explores from `tests`, or without any. `show` gets each finding when it is ready.
pub fn run(
    context: &TaskContext,
    options: &ExploreOptions,
    tests: &[Test],
    show: &mut dyn FnMut(ShownFinding),
) -> TaskEnding {
    let tests = &Vec::from_iter(tests.iter().filter(|test| test.is_plain()).cloned());
    let explored = Exploration::prepare(context, options, tests)
        .and_then(|exploration| exploration.run(tests, show));
    explored.unwrap_or_else(|failure| TaskEnding::unfinished(&failure))
}

/// One run of the explorer.
struct Exploration<'e> {
    context: &'e TaskContext,
    options: &'e ExploreOptions,
    package: Arc<ExploredPackage>,
    starts: Vec<Arc<Start>>,
    /// The tests that earlier findings were saved as, also those that are skipped.
    saved: Vec<Start>,
    jobs: usize,
}

/// The findings that have been shown.
struct Tally<'t> {
    show: &'t mut dyn FnMut(ShownFinding),
    reporter: Reporter,
    /// The ERT names that a new test cannot have.
    taken_names: HashSet<String>,
    /// The functions whose loops have been shown. Several commands may run into one.
    loops: HashSet<String>,
    new: usize,
    known: usize,
}

impl<'e> Exploration<'e> {
    fn prepare(
        context: &'e TaskContext,
        options: &'e ExploreOptions,
        tests: &[Test],
    ) -> Result<Self, ExploreFailure> {
        let avoid = options.avoid.as_deref().map(Regex::new).transpose();
        let avoid = avoid.map_err(|error| ExploreFailure::BadAvoid(pattern_problem(&error)))?;
        let libraries = starts::libraries(options)?;
        let (finder, mut starts, mut saved) = (Finder::default(), Vec::new(), Vec::new());
        for (test, settings) in tests.iter().zip(context.settings_of(tests)) {
            let start = Start::of_test(context, test.clone(), settings?, &finder);
            // A maintainer may have moved a finding's test to another spec.
            let last_step = start.script.steps.last();
            let is_open_finding = last_step.is_some_and(|step| step.action.asks_survival())
                && (test.is_known_bug() || test.skip().is_some());
            if is_open_finding || test.file().ends_with(FOUND_FILE) {
                saved.push(start);
            } else if Plan::reason_to_skip(test, &start.env.settings).is_none() {
                starts.push(start);
            }
        }
        let first = match starts.first() {
            Some(first) => first.clone(),
            None => Start::bare(context, options, &libraries)?,
        };
        // An extension may be for another package, which is not installed.
        let is_needed = |library: &PackageLibrary| {
            !options.libraries.is_empty() || (starts.is_empty() && !library.is_extension())
        };
        let inventory = Inventory::take(&first.env, &libraries, is_needed)?;
        if starts.is_empty() {
            starts = first.in_each_mode(&libraries, &inventory)?;
        }
        let repertoire = Repertoire::new(&inventory, avoid);
        Ok(Self {
            package: Arc::new(ExploredPackage {
                libraries,
                inventory,
                repertoire,
            }),
            starts: starts.into_iter().map(Arc::new).collect(),
            jobs: first.env.settings.jobs(false),
            context,
            options,
            saved,
        })
    }

    fn run(
        &self,
        tests: &[Test],
        show: &mut dyn FnMut(ShownFinding),
    ) -> Result<TaskEnding, ExploreFailure> {
        let seed = self
            .options
            .seed
            .unwrap_or_else(|| fastrand::u64(1..1_000_000));
        let mut tally = Tally {
            show,
            reporter: Reporter::new(&self.options.run.report),
            taken_names: tests.iter().map(|test| test.name.clone()).collect(),
            loops: HashSet::new(),
            new: 0,
            known: 0,
        };
        let known = self.known_causes()?;
        let search = Search {
            context: self.context,
            package: &self.package,
            jobs: self.jobs,
            budget: self.options.actions,
            seed,
        };
        let SearchResult {
            actions,
            commands,
            mut sightings,
            mut remarks,
            mut was_stopped,
        } = search.run(self.starts.clone())?;
        tally.known = sightings.len();
        sightings.retain(|cause, _| !known.contains(cause));
        tally.known -= sightings.len();
        let mut worst_first = Vec::from_iter(sightings.into_values());
        worst_first.sort_by_key(|same| {
            (
                same[0].mishap.cause.kind,
                !same.iter().any(|seen| seen.has_changed_text),
            )
        });
        let (mut unsteady, package) = (0, self.package.clone());
        let confirm = move |same: Vec<Sighting>| Finding::confirm(&package, &same);
        let confirmed =
            self.context
                .map("findings shrunk", self.jobs, worst_first.clone(), confirm);
        for (same, confirmed) in worst_first.iter().zip(confirmed) {
            match confirmed.and_then(|finding| finding) {
                Ok(Some(finding)) => self.tell(&finding, &mut tally),
                Ok(None) => unsteady += 1,
                Err(Stop::Cancelled) => {
                    was_stopped = true;
                    self.tell(&Finding::unconfirmed(&same[0]), &mut tally);
                }
                Err(stop) => return Err(stop.into()),
            }
        }
        if !was_stopped {
            self.tell_undefined_keys(&mut tally)?;
        }
        remarks.extend(self.package.inventory.remarks());
        remarks.extend(self.package.inventory.reach(&commands));
        if unsteady > 0 {
            remarks.push(format!(
                "llm-test: {unsteady} more did not come again in a fresh Emacs, and are left out"
            ));
        }
        let status = match tally.new {
            _ if was_stopped => {
                remarks.push("llm-test: the run was stopped".into());
                if tally.new > 0 {
                    1
                } else {
                    TaskEnding::UNFINISHED
                }
            }
            0 if commands.is_empty() => {
                remarks.push(ExploreFailure::NothingUsed.to_string());
                TaskEnding::UNFINISHED
            }
            new => u8::from(new > 0),
        };
        remarks.extend(tally.reporter.write_report(None));
        let Tally { new, known, .. } = tally;
        let counts =
            format!("findings: {new} new, {known} known, in {actions} actions, seed {seed}");
        remarks.extend(tally.reporter.write_job_summary(&counts));
        remarks.push(counts);
        Ok(TaskEnding {
            text: printable(&remarks.join("\n")),
            status,
        })
    }

    /// The causes that the saved tests show today.
    fn known_causes(&self) -> Result<Vec<Cause>, Stop> {
        let package = self.package.clone();
        let rerun = move |mut start: Start| {
            start.script.steps.pop();
            match package.rerun(&start, &start.script.steps, SUSPECT_TIME, None) {
                Ok(rerun) => Ok(rerun.mishaps),
                // A test that cannot be set up has no finding, and a replay tells of it.
                Err(Stop::SetUp(_)) => Ok(Vec::new()),
                Err(stop) => Err(stop),
            }
        };
        let mut causes = Vec::new();
        for mishaps in self.context.map(
            "saved findings replayed",
            self.jobs,
            self.saved.clone(),
            rerun,
        ) {
            causes.extend(mishaps??.into_iter().map(|(_, mishap)| mishap.cause));
        }
        Ok(causes)
    }

    fn tell_undefined_keys(&self, tally: &mut Tally) -> Result<(), Stop> {
        for finding in undefined_keys::findings(&self.package, &self.starts[0])? {
            let mut first_steps = self
                .saved
                .iter()
                .filter_map(|saved| saved.script.steps.first());
            match first_steps.any(|step| step.action == finding.steps[0].action) {
                true => tally.known += 1,
                false => self.tell(&finding, tally),
            }
        }
        Ok(())
    }

    /// Shows a new `finding`, adds it to the report, and saves it if that is wanted.
    fn tell(&self, finding: &Finding, tally: &mut Tally) {
        let culprit = finding.mishap.culprit();
        if finding.mishap.is_hang() && !tally.loops.insert(culprit.name.clone()) {
            return;
        }
        tally.new += 1;
        let found = FoundTest::new(finding, &mut tally.taken_names);
        let saving = found
            .as_ref()
            .filter(|_| self.options.saves)
            .map(FoundTest::save);
        let notes = Vec::from_iter(
            saving.map(|saved| saved.unwrap_or_else(|problem| format!("Not saved: {problem}"))),
        );
        let text = finding.text(&self.options.run.report.directory, &notes);
        let mut shown = ShownFinding {
            text: text.clone(),
            annotation: None,
            spec_file: found
                .as_ref()
                .map(|found| found.start.env.test.file().to_owned()),
            spec: found.as_ref().map(|found| found.spec.clone()),
            script: found.as_ref().map(|found| found.recording.script_text()),
        };
        if let Some(FoundTest { start, log, .. }) = found {
            let mut test = start.env.test;
            test.expected_failure = false;
            let summary = tally.reporter.add(TestResult {
                blamed_place: Some(culprit.source_line()),
                source: StepSource::Replayed(Comparison::default()),
                log: Some(log),
                ..TestResult::new(test, Outcome::Failed(text))
            });
            shown.annotation = summary.annotation;
        }
        (tally.show)(shown);
    }
}
