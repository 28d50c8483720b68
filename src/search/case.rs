//! Confirms a sighting in a fresh child, and cuts its steps and its start down to what it needs.

use super::episode::{SUSPECT_TIME, Sighting, rerun};
use super::notation::notation;
use super::oracle::{Oracle, Symptom};
use super::shrink::shrink;
use crate::recording::ScriptStep;
use crate::starts::{MadeUpSetUp, MarkedText, OptionalPart, Start};
use crate::step::{Action, Log, Stop};
use std::sync::Arc;
use std::time::Duration;

/// The most children that are started to shrink the steps of one case, and each part of its start.
const MOST_STEP_TRIES: usize = 80;
const MOST_START_TRIES: usize = 16;
const SHRINKING_BUSY_LIMIT: Duration = SUSPECT_TIME.checked_div(2).expect("two is not zero");

/// A symptom, with a start and steps that show it.
#[derive(Clone)]
pub struct Case<S> {
    pub start: Start,
    pub steps: Vec<ScriptStep>,
    pub symptom: S,
    /// What the steps have led to. Absent until they have been tried again.
    pub log: Option<Log>,
    /// What the reader should know of how far the steps were shrunk.
    pub caveat: Option<&'static str>,
}

impl<S: Symptom> Case<S> {
    pub fn unconfirmed(sighting: &Sighting<S>) -> Self {
        Self {
            start: Start::clone(&sighting.start),
            steps: sighting.steps.clone(),
            symptom: sighting.symptom.clone(),
            log: None,
            caveat: Some("The run was stopped before this was confirmed and shrunk."),
        }
    }

    /// The shrunk case of the first of `sightings` that comes again, if one does.
    pub fn confirm<O: Oracle<Symptom = S>>(
        oracle: &O,
        sightings: &[Sighting<S>],
    ) -> Result<Option<Self>, Stop> {
        for sighting in sightings {
            let mut case = Self::unconfirmed(sighting);
            if case.try_cheapest_first(oracle, sighting)? {
                case.shrink(oracle)?;
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// Tries `sighting` without what can hardly matter, and then whole.
    fn try_cheapest_first<O: Oracle<Symptom = S>>(
        &mut self,
        oracle: &O,
        sighting: &Sighting<S>,
    ) -> Result<bool, Stop> {
        let Sighting { start, steps, .. } = sighting;
        for back in [0, 2, 8] {
            let shortcut = sighting.shortcuts.iter().nth_back(back);
            let Some((set_up, (contents, index))) = start.made_up.as_ref().zip(shortcut) else {
                break;
            };
            let later_start = start.with_set_up(MadeUpSetUp {
                contents: MarkedText::clone(contents),
                ..set_up.clone()
            });
            // A buffer may hold what no spec can.
            let Ok(later_start) = later_start else {
                continue;
            };
            let (earlier, last) = steps.split_at(*index);
            let switches = switches(earlier, &sighting.shortcuts);
            let with_switches = [&switches, last].concat();
            if self.try_with(oracle, &later_start, last, SHRINKING_BUSY_LIMIT)?
                || (!switches.is_empty()
                    && self.try_with(oracle, &later_start, &with_switches, SHRINKING_BUSY_LIMIT)?)
            {
                return Ok(true);
            }
        }
        let numbered = steps.iter().enumerate();
        let busy = numbered.filter(|(index, _)| !sighting.idle_steps.contains(index));
        let busy = Vec::from_iter(busy.map(|(_, step)| step.clone()));
        Ok((busy.len() + 2 < steps.len()
            && self.try_with(oracle, start, &busy, SHRINKING_BUSY_LIMIT)?)
            || self.try_with(oracle, start, steps, SHRINKING_BUSY_LIMIT)?)
    }

    /// Tries `steps` from `start`, and takes both if the symptom comes with them.
    pub fn try_with<O: Oracle<Symptom = S>>(
        &mut self,
        oracle: &O,
        start: &Start,
        steps: &[ScriptStep],
        busy_limit: Duration,
    ) -> Result<bool, Stop> {
        let rerun = match rerun(oracle, start, steps, busy_limit, Some(&self.symptom)) {
            Err(Stop::SetUp(_) | Stop::DeadChild(_) | Stop::NoAnswer(_)) => return Ok(false),
            rerun => rerun?,
        };
        let mut symptoms = rerun.symptoms.into_iter();
        let Some((count, later)) = symptoms.find(|(_, own)| self.symptom.recurs_in(own)) else {
            return Ok(false);
        };
        self.symptom.renew(later);
        (self.start, self.steps) = (start.clone(), steps[..count].to_vec());
        (self.log, self.caveat) = (Some(rerun.log), self.caveat.filter(|_| self.log.is_some()));
        Ok(true)
    }

    /// Tries the steps from the start as `change` leaves it. That is no try if nothing changes.
    fn try_set_up<O: Oracle<Symptom = S>>(
        &mut self,
        oracle: &O,
        change: impl FnOnce(&mut MadeUpSetUp),
    ) -> Result<bool, Stop> {
        let mut set_up = self.start.made_up.clone().unwrap_or_default();
        change(&mut set_up);
        if self.start.made_up.as_ref() == Some(&set_up) {
            return Ok(true);
        }
        let (start, steps) = (self.start.with_set_up(set_up)?, self.steps.clone());
        self.try_with(oracle, &start, &steps, SHRINKING_BUSY_LIMIT)
    }

    fn shrink<O: Oracle<Symptom = S>>(&mut self, oracle: &O) -> Result<(), Stop> {
        let mut has_met_bound = self.shrink_steps(oracle)?;
        self.shorten_pastes(oracle)?;
        if let Some(before) = self.start.made_up.clone() {
            self.shrink_parts(oracle)?;
            self.shrink_text(oracle, &before.contents)?;
            // With less text, fewer steps may do.
            if self.start.made_up != Some(before) && !has_met_bound && self.steps.len() > 2 {
                has_met_bound = self.shrink_steps(oracle)?;
            }
        }
        self.caveat =
            has_met_bound.then_some("Shrinking has met its bound, so fewer steps may do.");
        Ok(())
    }

    /// Returns whether the bound was met.
    fn shrink_steps<O: Oracle<Symptom = S>>(&mut self, oracle: &O) -> Result<bool, Stop> {
        let (start, mut earlier) = (self.start.clone(), self.steps.clone());
        let last = Vec::from_iter(earlier.pop());
        let shows_it = |earlier: &[ScriptStep]| {
            self.try_with(
                oracle,
                &start,
                &[earlier, &last].concat(),
                SHRINKING_BUSY_LIMIT,
            )
        };
        let has_met_bound = shrink(earlier, MOST_STEP_TRIES, shows_it)?.has_met_bound;
        // What a timer does comes without the step in which it was seen.
        if let [earlier @ .., _] = &self.steps.clone()[..]
            && !earlier.is_empty()
        {
            self.try_with(oracle, &start, earlier, SHRINKING_BUSY_LIMIT)?;
        }
        Ok(has_met_bound)
    }

    /// Tries one word in place of each pasted text of several lines.
    fn shorten_pastes<O: Oracle<Symptom = S>>(&mut self, oracle: &O) -> Result<(), Stop> {
        for index in 0..self.steps.len() {
            let (start, mut steps) = (self.start.clone(), self.steps.clone());
            if let Some(Action::Paste { text }) = steps.get_mut(index).map(|step| &mut step.action)
                && text.contains('\n')
            {
                *text = "word".into();
                self.try_with(oracle, &start, &steps, SHRINKING_BUSY_LIMIT)?;
            }
        }
        Ok(())
    }

    fn shrink_parts<O: Oracle<Symptom = S>>(&mut self, oracle: &O) -> Result<(), Stop> {
        let symptom = self.symptom.clone();
        let is_idle_library =
            |part: &OptionalPart| part.library().is_some_and(|name| !symptom.involves(name));
        let is_likely = |part: &OptionalPart| match part {
            OptionalPart::File(..) | OptionalPart::Setting(_) => false,
            OptionalPart::Library(..) | OptionalPart::Mode(_) => !is_idle_library(part),
        };
        if !self.try_set_up(oracle, |own| own.optional.retain(is_likely))? {
            self.try_set_up(oracle, |own| {
                own.optional.retain(|part| !is_idle_library(part))
            })?;
        }
        let parts = self.start.made_up.clone().unwrap_or_default().optional;
        let shows_it =
            |parts: &[OptionalPart]| self.try_set_up(oracle, |own| own.optional = parts.to_vec());
        shrink(parts, MOST_START_TRIES, shows_it).map(drop)
    }

    fn shrink_text<O: Oracle<Symptom = S>>(
        &mut self,
        oracle: &O,
        whole: &MarkedText,
    ) -> Result<(), Stop> {
        let (at_point, count) = (whole.line_of_point(), whole.line_count());
        let around = |reach: usize| {
            Vec::from_iter(at_point.saturating_sub(reach)..count.min(at_point + reach + 1))
        };
        let mut shows_it =
            |lines: &[usize]| self.try_set_up(oracle, |own| own.contents = whole.with_lines(lines));
        // Most commands look no further than the lines around point.
        let mut kept = around(count);
        for guess in [Vec::new(), around(0), around(2)] {
            if shows_it(&guess)? {
                kept = guess;
                break;
            }
        }
        if kept.len() > 1 {
            shrink(kept, MOST_START_TRIES, shows_it)?;
        }
        let only_text = |own: &mut MadeUpSetUp| {
            own.contents = MarkedText {
                text: own.contents.text.clone(),
                ..MarkedText::default()
            };
        };
        if !self.try_set_up(oracle, only_text)? {
            self.try_set_up(oracle, |own| own.contents.mark = None)?;
            self.try_set_up(oracle, |own| own.contents.narrowing = None)?;
        }
        Ok(())
    }

    /// The steps as a person types them.
    pub fn keys(&self) -> String {
        notation(self.steps.iter().map(|step| &step.action))
    }
}

/// Those of `steps` whose moves have left the file as it stood, by `shortcuts`. They may have
/// switched something on, which no shortcut holds.
pub(super) fn switches<T: Clone>(steps: &[T], shortcuts: &[(Arc<MarkedText>, usize)]) -> Vec<T> {
    let unchanged = shortcuts.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    let moves = unchanged.filter_map(|pair| steps.get(pair[0].1..pair[1].1));
    moves.flatten().cloned().collect()
}
