//! Takes what a search has seen to one shrunk difference for each change.

use super::blame::{blame, earliest};
use super::difference::Difference;
use super::oracle::{DifferenceOracle, Observations};
use super::telling::Teller;
use crate::explore::PATIENT_TIME;
use crate::search::{Case, SUSPECT_TIME, Sighting, Symptom};
use crate::step::Stop;
use crate::task::TaskContext;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many kinds of differences are traced to their changes at once, and in all.
const TRACED_AT_ONCE: usize = 4;
const MOST_TRACED: usize = 20;

/// Sightings of one kind, the best first.
type Group = Vec<Sighting<Difference>>;

/// A change that is, or may be, the cause of a difference. Those that break something sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Blame {
    only_differs: bool,
    change: Option<usize>,
}

/// What follows the search.
pub struct Tracing<'t> {
    pub context: &'t TaskContext,
    pub oracle: &'t Arc<DifferenceOracle>,
    pub observations: Arc<Observations>,
    pub jobs: usize,
}

impl Tracing<'_> {
    /// Tells one difference for each change that is the cause of one of `groups`.
    pub fn tell(&self, groups: Vec<Group>, teller: &mut Teller) -> Result<(), Stop> {
        let mut waiting = self.best_first(groups);
        let by_change = self.trace(&mut waiting)?;
        if !waiting.is_empty() {
            let count = waiting.len();
            teller.remark(format!(
                "{count} more kinds of differences were not traced to a change"
            ));
        }
        let (oracle, revisions) = (self.oracle.clone(), &self.oracle.revisions);
        let (blames, groups): (Vec<Blame>, Vec<Group>) = by_change.into_iter().unzip();
        let shrink = move |same: Group| steady_case(&oracle, &same);
        let cases = (self.context).map("differences shrunk", self.jobs, groups, shrink);
        let mut told = Vec::new();
        for (Blame { change, .. }, case) in blames.into_iter().zip(cases) {
            match (case??, change) {
                // A change that breaks something is shown for that alone.
                _ if told.contains(&change) => {}
                (Some(case), _) => {
                    teller.tell(revisions, &case);
                    told.push(change);
                }
                (None, index) => {
                    let name = &revisions.changes.all[index.expect("it has been blamed")].name;
                    teller.remark(format!("a difference at {name} did not come each time"));
                }
            }
        }
        Ok(())
    }

    fn best_first(&self, mut groups: Vec<Group>) -> Vec<Group> {
        // Where the sides have parted, the working tree may run into a bug that both have.
        groups.retain(|same| {
            let difference = &same[0].symptom;
            let is_old = |own| {
                self.observations
                    .old_mishaps
                    .iter()
                    .any(|old| old.is_like(own))
            };
            difference.is_first || !difference.mishap.as_ref().is_some_and(is_old)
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
        groups
    }

    fn likeliest_cause(&self, same: &Group) -> Blame {
        let difference = &same[0].symptom;
        let suspects = self
            .observations
            .suspects_of(difference, &self.oracle.revisions);
        Blame {
            only_differs: difference.mishap.is_none(),
            change: suspects.first().copied(),
        }
    }

    /// The sightings of each change that is a cause. The groups that are neither traced nor
    /// explained by those stay in `waiting`.
    fn trace(&self, waiting: &mut Vec<Group>) -> Result<BTreeMap<Blame, Group>, Stop> {
        let (mut by_change, mut explained) = (BTreeMap::<Blame, Group>::new(), Vec::new());
        for _ in 0..MOST_TRACED / TRACED_AT_ONCE {
            let mut guesses = Vec::new();
            let is_in_wave = |same: &mut Group| {
                let guess = self.likeliest_cause(same);
                let is_taken = guesses.len() < TRACED_AT_ONCE && !guesses.contains(&guess);
                guesses.extend(is_taken.then_some(guess));
                is_taken
            };
            let wave = Vec::from_iter(waiting.extract_if(.., is_in_wave));
            let (oracle, observations) = (self.oracle.clone(), self.observations.clone());
            let work = move |same: Group| blame(&oracle, &observations, &same);
            let traced = (self.context).map("differences traced", self.jobs, wave, work);
            for (guess, blamed) in guesses.into_iter().zip(traced) {
                for sighting in blamed?? {
                    let change = sighting.symptom.blamed;
                    let cause = Blame { change, ..guess };
                    explained.extend([guess, cause]);
                    by_change.entry(cause).or_default().push(sighting);
                }
            }
            waiting.retain(|same| !explained.contains(&self.likeliest_cause(same)));
        }
        Ok(by_change)
    }
}

/// The shrunk case of `same`, if that comes once more exactly as it is.
fn steady_case(oracle: &DifferenceOracle, same: &Group) -> Result<Option<Case<Difference>>, Stop> {
    let Some(shrunk) = Case::confirm(oracle, same)? else {
        return Ok(None);
    };
    let mut case = earliest(oracle, shrunk)?;
    let Case {
        symptom,
        start,
        steps,
        ..
    } = case.clone();
    let limit = if symptom.is_hang() {
        PATIENT_TIME
    } else {
        SUSPECT_TIME
    };
    let has_come = case.try_with(oracle, &start, &steps, limit)?;
    Ok((has_come && symptom.is_repeated_in(&case.symptom)).then_some(case))
}
