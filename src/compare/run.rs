//! Compares two revisions from their starts to their differences, and makes a text and a status.

use super::blame::blame;
use super::difference::Difference;
use super::failure::CompareFailure;
use super::oracle::{DifferenceOracle, Observations};
use super::revisions::Revisions;
use super::side::Stage;
use super::telling::Teller;
use super::texts::LibraryTexts;
use crate::explore::PATIENT_TIME;
use crate::search::{Case, Repertoire, SUSPECT_TIME, Search, ShownFinding, Sighting, Symptom};
use crate::spec::Test;
use crate::starts::{ExploreFailure, ExploreOptions, GivenStarts, StartSupply};
use crate::step::Stop;
use crate::task::{TaskContext, TaskEnding};
use fastrand::Rng;
use serde::Deserialize;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

const USUAL_ACTIONS: usize = 600;
/// Most differences show within two steps, and some need a state that takes many to build.
const EPISODE_ACTIONS: &[usize] = &[10, 12, 35];
/// How many kinds of differences are traced to their changes at once, and in all.
const TRACED_AT_ONCE: usize = 4;
const MOST_TRACED: usize = 20;

/// The options of comparing, as Lisp hands them over.
#[derive(Clone, Deserialize)]
pub struct CompareOptions {
    #[serde(flatten)]
    pub exploring: ExploreOptions,
    pub revision: Option<String>,
}

/// Compares the working tree with a revision. `show` gets each difference when it is ready.
pub fn run(
    context: &TaskContext,
    options: &CompareOptions,
    tests: &[Test],
    show: &mut dyn FnMut(ShownFinding),
) -> TaskEnding {
    let mut teller = Teller::new(&options.exploring, tests, show);
    match compare(context, options, tests, &mut teller) {
        Ok(()) => teller.close(false),
        Err(CompareFailure::Stopped(Stop::Cancelled)) => teller.close(true),
        Err(failure) => TaskEnding::unfinished(&failure),
    }
}

fn compare(
    context: &TaskContext,
    CompareOptions {
        exploring,
        revision,
    }: &CompareOptions,
    tests: &[Test],
    teller: &mut Teller,
) -> Result<(), CompareFailure> {
    let given = GivenStarts::new(context, exploring, tests)?;
    let texts = LibraryTexts::read(
        given.sources(),
        &given.bare.env.project,
        revision.as_deref(),
    )?;
    let name = texts.revision.name.clone();
    (context.progress)(format!("compiling {name} and the working tree"));
    let Some(revisions) = Revisions::prepare(&given, texts)? else {
        teller.remark(format!(
            "no Lisp has changed since {name}, apart from comments, layout and docstrings"
        ));
        return Ok(());
    };
    let package = revisions.package.clone();
    let stage = Stage {
        repertoire: Arc::new(Repertoire::of(&package, exploring.avoid.as_deref())?),
        shown_time: SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs(),
        package,
    };
    let oracle = Arc::new(DifferenceOracle::new(stage, Arc::new(revisions)));
    let comparison = Comparison {
        jobs: given.bare.env.settings.jobs(false),
        oracle: &oracle,
        context,
    };
    let search = Search {
        budget: exploring.actions.unwrap_or(USUAL_ACTIONS),
        episode_actions: EPISODE_ACTIONS,
        takes_scripts_first: true,
        jobs: comparison.jobs,
        oracle: &oracle,
        context,
    };
    let mut dice = Rng::with_seed(teller.seed);
    let searched = search.run(StartSupply::new(&oracle.stage.package, &mut dice), dice);
    let observations = Arc::new(oracle.observations().clone());
    teller.begin(&oracle.revisions, &observations);
    let found = match searched {
        Err(ExploreFailure::BadStart(..)) if !observations.broken_starts.is_empty() => {
            return Ok(());
        }
        searched => searched?,
    };
    teller.note_search(found.actions, found.remarks);
    if found.was_stopped {
        return Err(Stop::Cancelled.into());
    }
    let by_change = comparison.trace(
        found.sightings.into_values().collect(),
        &observations,
        teller,
    )?;
    Ok(comparison.shrink(by_change, teller)?)
}

/// What follows the search.
struct Comparison<'c> {
    context: &'c TaskContext,
    oracle: &'c Arc<DifferenceOracle>,
    jobs: usize,
}

/// Whether a difference is no bug, and the index of the change that is its cause.
type Blame = (bool, usize);

impl Comparison<'_> {
    /// The sightings of each change that is the cause of one of `groups`.
    fn trace(
        &self,
        mut groups: Vec<Vec<Sighting<Difference>>>,
        observations: &Arc<Observations>,
        teller: &mut Teller,
    ) -> Result<BTreeMap<Blame, Vec<Sighting<Difference>>>, Stop> {
        // Where the sides have parted, the working tree may run into a bug that both have.
        groups.retain(|same| {
            let Difference {
                mishap, is_first, ..
            } = &same[0].symptom;
            let is_old = |own| observations.old_mishaps.iter().any(|old| old.is_like(own));
            *is_first || !mishap.as_ref().is_some_and(is_old)
        });
        groups.sort_by_key(|same| {
            let (symptom, steps) = (&same[0].symptom, same[0].steps.len());
            (
                symptom.mishap.is_none(),
                !symptom.is_first,
                symptom.suspects.len(),
                steps,
            )
        });
        let (mut waiting, mut by_change) =
            (VecDeque::from(groups), BTreeMap::<Blame, Vec<_>>::new());
        let likeliest = |same: &[Sighting<Difference>]| {
            let difference = &same[0].symptom;
            (
                difference.mishap.is_none(),
                observations
                    .suspects_of(difference, &self.oracle.revisions)
                    .first()
                    .copied(),
            )
        };
        let mut explained = Vec::new();
        for _ in 0..MOST_TRACED / TRACED_AT_ONCE {
            waiting.retain(|same| !explained.contains(&likeliest(same)));
            let mut wave: Vec<Vec<Sighting<Difference>>> = Vec::new();
            for _ in 0..TRACED_AT_ONCE {
                let is_unlike =
                    |same: &Vec<_>| wave.iter().all(|own| likeliest(own) != likeliest(same));
                wave.extend(
                    waiting
                        .iter()
                        .position(is_unlike)
                        .and_then(|index| waiting.remove(index)),
                );
            }
            let kinds = Vec::from_iter(wave.iter().map(|same| likeliest(same)));
            let (oracle, observations) = (self.oracle.clone(), observations.clone());
            let work = move |same: Vec<_>| blame(&oracle, &observations, &same);
            for (kind, blamed) in
                kinds.into_iter().zip(
                    self.context
                        .map("differences traced", self.jobs, wave, work),
                )
            {
                for sighting in blamed?? {
                    let index = sighting.symptom.blamed.expect("it has been blamed");
                    explained.extend([kind, (kind.0, Some(index))]);
                    by_change.entry((kind.0, index)).or_default().push(sighting);
                }
            }
        }
        waiting.retain(|same| !explained.contains(&likeliest(same)));
        if !waiting.is_empty() {
            teller.remark(format!(
                "{} more kinds of differences were not traced to a change",
                waiting.len()
            ));
        }
        // A change that breaks something is shown for that alone.
        let broken = Vec::from_iter(by_change.keys().filter(|own| !own.0).map(|own| own.1));
        by_change.retain(|(is_sound, index), _| !(*is_sound && broken.contains(index)));
        Ok(by_change)
    }

    /// Shrinks and tells one difference for each change.
    fn shrink(
        &self,
        by_change: BTreeMap<Blame, Vec<Sighting<Difference>>>,
        teller: &mut Teller,
    ) -> Result<(), Stop> {
        let oracle = self.oracle.clone();
        let work = move |same: Vec<Sighting<Difference>>| {
            let Some(mut case) = Case::confirm(&*oracle, &same)? else {
                return Ok(None);
            };
            let (shrunk, start, steps) =
                (case.symptom.clone(), case.start.clone(), case.steps.clone());
            let limit = if shrunk.is_hang() {
                PATIENT_TIME
            } else {
                SUSPECT_TIME
            };
            let is_steady = case.try_with(&*oracle, &start, &steps, limit)?
                && shrunk.is_repeated_in(&case.symptom);
            Ok::<_, Stop>(is_steady.then_some(case))
        };
        let groups = by_change.into_values().collect();
        for case in self
            .context
            .map("differences shrunk", self.jobs, groups, work)
        {
            if let Some(case) = case?? {
                teller.tell(&self.oracle.revisions, &case);
            }
        }
        Ok(())
    }
}
