//! Finds the change that is the cause of a difference, by taking each suspect back in turn.

use super::difference::{Difference, SignedLine, signed};
use super::oracle::{DifferenceOracle, Observations};
use super::revisions::Revisions;
use crate::search::{Case, NextStep, SUSPECT_TIME, Sighting, Symptom, rerun};
use crate::step::Stop;
use crate::test_env::Build;
use screen::Transcript;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The most changes that are taken back for one difference.
const MOST_SUSPECTS: usize = 4;

impl Observations {
    /// The changes that may have caused `difference`. First come those that have run in its step,
    /// and of those the ones that have seldom run without making a difference. Where that is alike,
    /// a function comes before what it reads, and a command before what it calls.
    pub fn suspects_of(&self, difference: &Difference, revisions: &Revisions) -> Vec<usize> {
        let harmless_share = |index: &usize| {
            let (runs, differences) = self.runs.get(index).copied().unwrap_or((1, 0));
            1000 * (runs - differences) / runs
        };
        let ranked = |indexes: &BTreeSet<usize>| {
            let mut indexes = Vec::from_iter(indexes.iter().copied());
            indexes.sort_by_key(|index| {
                let change = &revisions.changes.all[*index];
                let mut commands = revisions.package.inventory.commands.iter();
                let is_command = commands.any(|own| own.definition.name == change.name);
                (harmless_share(index), !change.is_function, !is_command)
            });
            indexes
        };
        [ranked(&difference.suspects), ranked(&difference.earlier)].concat()
    }
}

/// The first of `sightings` that comes again, once for each change that is a cause of it.
pub fn blame(
    oracle: &DifferenceOracle,
    observations: &Observations,
    sightings: &[Sighting<Difference>],
) -> Result<Vec<Sighting<Difference>>, Stop> {
    for sighting in sightings {
        let mut case = Case::unconfirmed(sighting);
        if case.try_with(oracle, &sighting.start, &sighting.steps, SUSPECT_TIME)? {
            let blamed = |(index, lines)| {
                let mut sighting = sighting.clone();
                (sighting.symptom.blamed, sighting.symptom.new_lines) = (Some(index), lines);
                sighting
            };
            let suspects = observations.suspects_of(&case.symptom, &oracle.revisions);
            return Ok(Vec::from_iter(
                causes(oracle, &case, &suspects)?.into_iter().map(blamed),
            ));
        }
    }
    Ok(Vec::new())
}

/// `case` up to the first step in which its change makes a difference. Behind the difference of
/// another change, shrinking keeps the very lines, and so cannot drop a repeated key.
pub fn earliest(
    oracle: &DifferenceOracle,
    case: Case<Difference>,
) -> Result<Case<Difference>, Stop> {
    let is_behind = |own: &Difference| !own.is_first && own.mishap.is_none();
    let Some(blamed) = case.symptom.blamed.filter(|_| is_behind(&case.symptom)) else {
        return Ok(case);
    };
    let all = rerun(oracle, &case.start, &case.steps, SUSPECT_TIME, None)?;
    for (count, mut symptom) in all.symptoms {
        if count < case.steps.len() && is_behind(&symptom) && symptom.suspects.contains(&blamed) {
            symptom.blamed = Some(blamed);
            let mut shorter = Case {
                symptom,
                ..case.clone()
            };
            if shorter.try_with(oracle, &case.start, &case.steps[..count], SUSPECT_TIME)?
                && !causes(oracle, &shorter, &[blamed])?.is_empty()
            {
                return Ok(shorter);
            }
        }
    }
    Ok(case)
}

/// Those of `suspects` that are causes of `case`, each with the lines that it has made differ.
fn causes(
    oracle: &DifferenceOracle,
    case: &Case<Difference>,
    suspects: &[usize],
) -> Result<Vec<(usize, BTreeSet<SignedLine>)>, Stop> {
    let (difference, revisions) = (&case.symptom, &oracle.revisions);
    let log = case.log.as_ref().expect("the case has been tried");
    let masks = case.start.env.masks_in(log).with_styles(true);
    let today = masks.transcript(&difference.screen);
    let (mut causes, mut undecided): (Vec<(usize, BTreeSet<SignedLine>)>, _) =
        (Vec::new(), Vec::new());
    let mut unexplained = difference.new_lines.clone();
    for index in suspects.iter().copied().take(MOST_SUSPECTS) {
        let change = &revisions.changes.all[index];
        let text = change.reverted(&revisions.texts.today);
        let build = text.map(|text| Arc::new(revisions.today.with_text(&change.file, text)));
        let ending = build
            .map(|build| last_screen(oracle, case, &build))
            .transpose()?;
        let Some(without_it) = ending.flatten() else {
            undecided.push(index);
            continue;
        };
        let own_lines = &signed(&without_it.changes_to(&today)) & &difference.new_lines;
        if difference.mishap.is_some() || own_lines == difference.new_lines {
            return Ok(vec![(index, difference.new_lines.clone())]);
        } else if !own_lines.is_empty() && own_lines.is_subset(&unexplained) {
            unexplained = &unexplained - &own_lines;
            causes.push((index, own_lines));
        }
    }
    // Changes may need each other, or each may do alone. Where the sides had parted before, or no
    // change has run, the difference may as well come of something else, such as a docstring.
    let likely = undecided.first().or(suspects
        .first()
        .filter(|own| difference.suspects.contains(own)));
    if causes.is_empty() && (difference.is_first || difference.mishap.is_some()) {
        let likely = likely.copied().or(difference.mishap.as_ref().map(|_| 0));
        causes.extend(likely.map(|index| (index, unexplained)));
    }
    Ok(causes)
}

/// The screen after the steps of `case` under `build`, unless that has a bug which the revision has
/// not.
fn last_screen(
    oracle: &DifferenceOracle,
    case: &Case<Difference>,
    build: &Arc<Build>,
) -> Result<Option<Transcript>, Stop> {
    let mut side = match oracle.stage.open(&case.start, build) {
        Ok(side) => side,
        Err(error) if error.stop == Stop::Cancelled => return Err(error.stop),
        Err(_) => return Ok(None),
    };
    side.child().driver.limit_busy_time(Some(SUSPECT_TIME));
    let mut mishaps = side.settle()?;
    for step in &case.steps {
        if side.child().is_spent {
            return Ok(None);
        }
        mishaps = side.take(NextStep::Generated(&step.action))?;
        mishaps.extend(side.settle()?);
    }
    let is_sound = mishaps.is_empty() || (case.symptom.is_mended_bug && !case.symptom.is_hang());
    Ok(is_sound.then(|| side.transcript()))
}
