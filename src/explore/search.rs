//! Spends the budget of actions on episodes, and keeps the best sightings of each cause.

use super::episode::{ExploredPackage, Sighting};
use super::mishap::Cause;
use crate::starts::{ExploreFailure, Start};
use crate::step::Stop;
use crate::task::{TaskContext, time_left};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Instant;

/// The most actions in one child. A longer episode saves a start, and is harder to shrink.
const EPISODE_ACTIONS: usize = 50;
/// Episodes run in rounds, and learn only from earlier rounds. So no result depends on how many run
/// at once. The rounds grow from the first size to the last.
const FIRST_ROUND: usize = 4;
const LARGEST_ROUND: usize = 32;
/// How many sightings of one cause are kept, in case the shortest does not come again.
const MOST_SIGHTINGS: usize = 3;

/// What the episodes have done and seen.
#[derive(Default)]
pub struct SearchResult {
    pub actions: usize,
    /// The package's commands that moves have run.
    pub commands: BTreeSet<String>,
    /// For each cause, the shortest first.
    pub sightings: BTreeMap<Cause, Vec<Sighting>>,
    pub remarks: Vec<String>,
    pub was_stopped: bool,
}

/// One search of a package.
pub struct Search<'s> {
    pub context: &'s TaskContext,
    pub package: &'s Arc<ExploredPackage>,
    pub jobs: usize,
    pub budget: usize,
    pub seed: u64,
}

impl Search<'_> {
    /// Explores from each of `starts` in turn, until the budget is spent or the run is stopped.
    pub fn run(&self, mut starts: Vec<Arc<Start>>) -> Result<SearchResult, ExploreFailure> {
        let (mut found, mut hanging) = (SearchResult::default(), HashSet::new());
        let (mut dice, began) = (Rng::with_seed(self.seed), Instant::now());
        dice.shuffle(&mut starts);
        let (mut round_size, mut episodes) = (FIRST_ROUND, 0);
        let quiet = TaskContext {
            progress: Arc::new(|_| ()),
            ..self.context.clone()
        };
        while found.actions < self.budget && !starts.is_empty() {
            let (before, left) = (found.actions, self.budget - found.actions);
            let budgets = (0..left)
                .step_by(EPISODE_ACTIONS)
                .map(|spent| EPISODE_ACTIONS.min(left - spent));
            let plan = |budget| {
                episodes += 1;
                (
                    starts[episodes % starts.len()].clone(),
                    dice.u64(..),
                    budget,
                )
            };
            let round = Vec::from_iter(budgets.take(round_size).map(plan));
            let (package, known) = (self.package.clone(), hanging.clone());
            let explore = move |(start, seed, budget): (Arc<Start>, _, _)| {
                (package.explore(&start, seed, budget, &known), start)
            };
            let start_count = starts.len();
            for ended in quiet.map("episodes", self.jobs, round, explore) {
                let episode = match ended {
                    Ok((Ok(episode), _)) => episode,
                    Ok((Err(Stop::Cancelled), _)) | Err(Stop::Cancelled) => {
                        found.was_stopped = true;
                        return Ok(found);
                    }
                    // A mode that the explorer has tried in the wrong kind of buffer may refuse.
                    Ok((Err(Stop::SetUp(problem)), start)) if start.is_made_up => {
                        starts.retain(|other| !Arc::ptr_eq(other, &start));
                        found
                            .remarks
                            .push(format!("llm-test: a start is left out. {problem}"));
                        continue;
                    }
                    Ok((Err(stop), start)) => {
                        return Err(ExploreFailure::BadStart(start.env.test.name.clone(), stop));
                    }
                    Err(stop) => return Err(stop.into()),
                };
                found.actions += episode.actions;
                found.commands.extend(episode.commands);
                hanging.extend(episode.hanging_command);
                episode
                    .sightings
                    .into_iter()
                    .for_each(|sighting| found.add(sighting));
                (self.context.progress)(format!(
                    "{} of {} actions, {} findings{}",
                    found.actions,
                    self.budget,
                    found.sightings.len(),
                    time_left(found.actions, self.budget, began.elapsed())
                ));
            }
            if found.actions == before && starts.len() == start_count {
                break;
            }
            round_size = LARGEST_ROUND.min(2 * round_size);
        }
        found.remarks.sort();
        found.remarks.dedup();
        Ok(found)
    }
}

impl SearchResult {
    fn add(&mut self, sighting: Sighting) {
        let same = self
            .sightings
            .entry(sighting.mishap.cause.clone())
            .or_default();
        same.push(sighting);
        same.sort_by_key(|sighting| sighting.steps.len());
        same.truncate(MOST_SIGHTINGS);
    }
}
