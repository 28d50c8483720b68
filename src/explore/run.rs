//! Explores a package from its starts to its findings, and makes a text and a status of that.

use super::crashes::CrashOracle;
use super::finding::{Finding, Verdict};
use super::found_test::FoundTest;
use super::merge::merged;
use super::mishap::{FindingKind, Mishap};
use crate::report::Reporter;
use crate::results::{Comparison, FindingFacts, StepSource, TestResult};
use crate::search::{
    Repertoire, SUSPECT_TIME, Search, SearchResult, ShownFinding, Sighting, Symptom, rerun,
};
use crate::spec::{Test, slug};
use crate::starts::{ExploreFailure, ExploreOptions, GivenStarts, Start, StartSupply};
use crate::step::{Outcome, Stop};
use crate::task::{TaskContext, TaskEnding};
use fastrand::Rng;
use std::collections::HashSet;
use std::sync::Arc;

const USUAL_ACTIONS: usize = 2000;
/// Each kind of start gets about this many episodes, within the bounds of their length.
const EPISODES_OF_A_KIND: usize = 3;
const FEWEST_EPISODE_ACTIONS: usize = 30;
const MOST_EPISODE_ACTIONS: usize = 100;

/// Explores from `tests`, or without any. `show` gets each finding when it is ready.
pub fn run(
    context: &TaskContext,
    options: &ExploreOptions,
    tests: &[Test],
    show: &mut dyn FnMut(ShownFinding),
) -> TaskEnding {
    let explored = Exploration::prepare(context, options, tests)
        .and_then(|exploration| exploration.run(tests, show));
    explored.unwrap_or_else(|failure| TaskEnding::unfinished(&failure))
}

/// One run of the explorer.
struct Exploration<'e> {
    context: &'e TaskContext,
    options: &'e ExploreOptions,
    oracle: Arc<CrashOracle>,
    /// The tests that earlier findings were saved as, also those that are skipped.
    saved: Vec<Start>,
    jobs: usize,
    seed: u64,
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
        let given = GivenStarts::new(context, options, tests)?;
        (context.progress)("compiling the package".into());
        let build = Arc::new(given.with_dependencies(|env| env.compile(given.sources()))?);
        let package = given.study(&build)?;
        let repertoire = Repertoire::of(&package, options.avoid.as_deref())?;
        Ok(Self {
            oracle: Arc::new(CrashOracle {
                package: Arc::new(package),
                repertoire: Arc::new(repertoire),
                build: Some(build),
            }),
            jobs: given.bare.env.settings.jobs(false),
            saved: given.saved,
            seed: options.seed_or_new(),
            context,
            options,
        })
    }

    fn run(
        &self,
        tests: &[Test],
        show: &mut dyn FnMut(ShownFinding),
    ) -> Result<TaskEnding, ExploreFailure> {
        let mut tally = Tally {
            show,
            reporter: Reporter::new(&self.options.run.report),
            taken_names: tests.iter().map(|test| test.name.clone()).collect(),
            loops: HashSet::new(),
            new: 0,
            known: 0,
        };
        let known = self.known_mishaps()?;
        let (package, mut dice) = (&self.oracle.package, Rng::with_seed(self.seed));
        let supply = StartSupply::new(package, &mut dice);
        let budget = self.options.actions.unwrap_or(USUAL_ACTIONS);
        let share = budget / (EPISODES_OF_A_KIND * supply.kinds().max(1));
        let search = Search {
            context: self.context,
            oracle: &self.oracle,
            jobs: self.jobs,
            budget,
            takes_scripts_first: false,
            episode_actions: &[share.clamp(FEWEST_EPISODE_ACTIONS, MOST_EPISODE_ACTIONS)],
        };
        let SearchResult {
            actions,
            experience,
            sightings,
            remarks,
            mut was_stopped,
        } = search.run(supply, dice)?;
        let mut remarks = Vec::from_iter(remarks);
        let mut worst_first = merged(sightings.into_values());
        let is_known = |same: &mut Vec<Sighting<Mishap>>| {
            same.iter().any(|seen| self.is_known(&seen.symptom, &known))
        };
        tally.known = worst_first.extract_if(.., is_known).count();
        worst_first.sort_by_key(|same| {
            let has_changed_text = same.iter().any(|seen| seen.has_changed_text);
            (same[0].symptom.cause.kind, !has_changed_text)
        });
        let (oracle, base) = (
            self.oracle.clone(),
            self.options.run.report.directory.clone(),
        );
        let judge = move |same: Vec<Sighting<Mishap>>| Finding::judge(&oracle, &same, &base);
        let verdicts = (self.context).map("findings shrunk", self.jobs, worst_first.clone(), judge);
        for (same, verdict) in worst_first.iter().zip(verdicts) {
            match verdict.and_then(|verdict| verdict) {
                Ok(Verdict::Bug(finding)) => self.tell(&finding, &mut tally),
                Ok(Verdict::Remark(remark)) => remarks.push(remark),
                Err(Stop::Cancelled) => {
                    was_stopped = true;
                    self.tell(&Finding::unconfirmed(same), &mut tally);
                }
                Err(stop) => return Err(stop.into()),
            }
        }
        remarks.extend_from_slice(&package.remarks);
        let reach = package.inventory.reach(|name| experience.has_run(name));
        let has_used_nothing = reach.is_some() && !experience.has_run_any();
        remarks.extend(reach);
        let status = match tally.new {
            _ if was_stopped => {
                remarks.push("llm-test: the run was stopped".into());
                if tally.new > 0 {
                    1
                } else {
                    TaskEnding::UNFINISHED
                }
            }
            0 if has_used_nothing => {
                remarks.push(ExploreFailure::NothingUsed.to_string());
                TaskEnding::UNFINISHED
            }
            new => u8::from(new > 0),
        };
        let (Tally { new, known, .. }, seed) = (&tally, self.seed);
        let counts =
            format!("findings: {new} new, {known} known, in {actions} actions, seed {seed}");
        Ok(TaskEnding {
            text: tally.reporter.close_search(remarks, counts),
            status,
        })
    }

    /// The mishaps that the saved tests show today.
    fn known_mishaps(&self) -> Result<Vec<Mishap>, Stop> {
        let oracle = self.oracle.clone();
        let replay = move |mut start: Start| {
            start.script.steps.pop();
            match rerun(&*oracle, &start, &start.script.steps, SUSPECT_TIME, None) {
                Ok(rerun) => Ok(rerun.symptoms),
                // A test that cannot be set up has no finding, and a replay tells of it.
                Err(Stop::SetUp(_)) => Ok(Vec::new()),
                Err(stop) => Err(stop),
            }
        };
        let (mut known, saved) = (Vec::new(), self.saved.clone());
        for mishaps in (self.context).map("saved findings replayed", self.jobs, saved, replay) {
            known.extend(mishaps??.into_iter().map(|(_, mishap)| mishap));
        }
        Ok(known)
    }

    /// The test of an undefined key need not press it, and is then known by its name.
    fn is_known(&self, mishap: &Mishap, known: &[Mishap]) -> bool {
        let has_its_name = |saved: &Start| {
            let test = &saved.env.test;
            (test.is_known_bug() || test.skip().is_some())
                && test.script_name == slug(&mishap.test_words("").0)
        };
        known.iter().any(|own| own.is_like(mishap))
            || (mishap.cause.kind == FindingKind::Undefined && self.saved.iter().any(has_its_name))
    }

    /// Shows a new `finding`, adds it to the report, and saves it if that is wanted.
    fn tell(&self, finding: &Finding, tally: &mut Tally) {
        let mishap = &finding.case.symptom;
        let culprit = mishap.culprit();
        if mishap.is_hang() && !tally.loops.insert(culprit.name.clone()) {
            return;
        }
        tally.new += 1;
        let found = FoundTest::new(finding, &mut tally.taken_names);
        let saving = found
            .as_ref()
            .filter(|_| self.options.saves)
            .map(|found| found.test.save(&found.recording));
        let notes = Vec::from_iter(
            saving.map(|saved| saved.unwrap_or_else(|problem| format!("Not saved: {problem}"))),
        );
        let text = finding.text(&self.options.run.report.directory, &notes);
        let mut shown = ShownFinding::of_text(&text);
        if let Some(FoundTest {
            test,
            log,
            recording,
        }) = found
        {
            shown = ShownFinding::of_test(&text, &test, Some(&recording));
            let mut test = test.start.env.test;
            test.expected_failure = false;
            shown.annotation = tally.reporter.add_finding(TestResult {
                blamed_place: Some(culprit.source_line()),
                finding: Some(FindingFacts {
                    kind: mishap.cause.kind.to_string(),
                    start: finding.case.start.describe(),
                    keys: finding.case.keys(),
                    seed: self.seed,
                    function: culprit.name.clone(),
                    message: mishap.message.clone(),
                    old_screen: None,
                }),
                source: StepSource::Replayed(Comparison::default()),
                log: Some(log),
                ..TestResult::new(test, Outcome::Failed(text))
            });
        }
        (tally.show)(shown);
    }
}
