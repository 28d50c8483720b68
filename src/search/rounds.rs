//! Spends the budget of actions on episodes, and keeps the best sightings of each cause.

use super::episode::{EpisodeResult, Sighting, explore};
use super::experience::Experience;
use super::oracle::{Oracle, Symptom};
use crate::starts::{DrawnStart, ExploreFailure, StartSupply};
use crate::step::Stop;
use crate::task::{TaskContext, time_left};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

/// Episodes run in rounds, and learn only from earlier rounds. So no result depends on how many run
/// at once. The rounds grow from the first size to the last.
const FIRST_ROUND: usize = 4;
const LARGEST_ROUND: usize = 16;
/// How many sightings of one cause are kept, in case the best does not come again.
const MOST_SIGHTINGS: usize = 3;
/// A search ends after this many rounds in a row in which no action could be taken.
const MOST_IDLE_ROUNDS: usize = 3;

/// What the episodes have done and seen.
pub struct SearchResult<S: Symptom> {
    pub actions: usize,
    pub experience: Experience,
    /// For each cause, the best first.
    pub sightings: BTreeMap<S::Cause, Vec<Sighting<S>>>,
    /// A line for each of the specs' starts that has failed.
    pub remarks: BTreeSet<String>,
    pub was_stopped: bool,
}

/// One search of a package.
pub struct Search<'s, O> {
    pub context: &'s TaskContext,
    pub oracle: &'s Arc<O>,
    pub jobs: usize,
    pub budget: usize,
    /// The most actions in one child, for each episode in turn. A longer episode saves a start, and
    /// is harder to shrink.
    pub episode_actions: &'s [usize],
    /// Whether each script of the specs is taken whole, before any move and outside the budget.
    pub takes_scripts_first: bool,
}

impl<O: Oracle> Search<'_, O> {
    /// Explores from the starts of `supply`, until the budget is spent or the run is stopped.
    pub fn run(
        &self,
        mut supply: StartSupply,
        mut dice: Rng,
    ) -> Result<SearchResult<O::Symptom>, ExploreFailure> {
        let mut found = SearchResult {
            actions: 0,
            experience: Experience::default(),
            sightings: BTreeMap::new(),
            remarks: BTreeSet::new(),
            was_stopped: false,
        };
        let quiet = TaskContext {
            progress: Arc::new(|_| ()),
            ..self.context.clone()
        };
        let (mut round_size, mut idle_rounds, began) = (FIRST_ROUND, 0, Instant::now());
        let mut scripts =
            Vec::from_iter(supply.with_scripts().filter(|_| self.takes_scripts_first));
        let (mut lengths, mut last_failure) = (self.episode_actions.iter().cycle(), None);
        while found.actions < self.budget && idle_rounds < MOST_IDLE_ROUNDS {
            let (before, mut left) = (found.actions, self.budget - found.actions);
            let mut round = Vec::from_iter(scripts.drain(..).map(|drawn| (drawn, dice.fork(), 0)));
            for length in lengths.by_ref().take(round_size) {
                let budget = left.min(*length);
                if budget == 0 {
                    break;
                }
                left -= budget;
                round.extend(
                    supply
                        .draw(&mut dice)?
                        .map(|drawn| (drawn, dice.fork(), budget)),
                );
            }
            let (oracle, known) = (self.oracle.clone(), found.experience.clone());
            let work = move |(drawn, dice, budget): (DrawnStart, _, _)| {
                (explore(&*oracle, &drawn.start, dice, budget, &known), drawn)
            };
            for ended in quiet.map("episodes", self.jobs, round, work) {
                match ended {
                    Ok((Ok(episode), drawn)) => supply.note(&drawn, Some(found.add(episode))),
                    Ok((Err(Stop::Cancelled), _)) | Err(Stop::Cancelled) => {
                        found.was_stopped = true;
                        return Ok(found);
                    }
                    Ok((Err(stop), drawn)) => {
                        supply.note(&drawn, None);
                        last_failure = Some(found.note_failure(&drawn, stop)?);
                    }
                    Err(stop) => return Err(stop.into()),
                }
                (self.context.progress)(format!(
                    "{} of {} actions, {} findings{}",
                    found.actions,
                    self.budget,
                    found.sightings.len(),
                    time_left(found.actions, self.budget, began.elapsed())
                ));
            }
            idle_rounds = if found.actions == before {
                idle_rounds + 1
            } else {
                0
            };
            round_size = LARGEST_ROUND.min(2 * round_size);
        }
        match last_failure.filter(|_| found.actions == 0 && found.sightings.is_empty()) {
            Some(failure) => Err(failure),
            None => Ok(found),
        }
    }
}

impl<S: Symptom> SearchResult<S> {
    /// Adds `episode`, and returns how many new things it has met.
    fn add(&mut self, episode: EpisodeResult<S>) -> usize {
        self.actions += episode.actions;
        let causes_before = self.sightings.len();
        for sighting in episode.sightings {
            let same = self.sightings.entry(sighting.symptom.cause()).or_default();
            same.push(sighting);
            same.sort_by_key(Sighting::rank);
            same.truncate(MOST_SIGHTINGS);
        }
        self.experience.add(episode.experience) + self.sightings.len() - causes_before
    }

    /// Notes that the start `drawn` has ended with `stop`. Fails unless the start is to blame.
    fn note_failure(
        &mut self,
        drawn: &DrawnStart,
        stop: Stop,
    ) -> Result<ExploreFailure, ExploreFailure> {
        let is_its_fault = matches!(
            stop,
            Stop::SetUp(_) | Stop::DeadChild(_) | Stop::NoAnswer(_)
        );
        let name = match drawn.start.made_up {
            Some(_) => "The package".to_owned(),
            None => drawn.start.env.test.name.clone(),
        };
        let failure = ExploreFailure::BadStart(name, stop);
        if drawn.start.made_up.is_none() {
            self.remarks
                .insert(format!("llm-test: a start is left out. {failure}"));
        }
        if is_its_fault {
            Ok(failure)
        } else {
            Err(failure)
        }
    }
}
