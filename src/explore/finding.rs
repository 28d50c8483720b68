//! Makes a finding of a sighting: confirms it in a fresh child, and shrinks it.

use super::episode::{ExploredPackage, Rerun, SUSPECT_TIME, Sighting};
use super::mishap::{FindingKind, Mishap};
use super::moves::notation;
use super::shrink::shrink;
use crate::recording::{KNOWN_HANG_TIME, ScriptStep};
use crate::report;
use crate::starts::Start;
use crate::step::{Log, Stop};
use crate::text::{indent, printable};
use std::path::Path;

/// The most children that are started to shrink the steps of one finding, and its start's text.
const MOST_STEP_TRIES: usize = 80;
const MOST_TEXT_TRIES: usize = 16;

/// A bug, with the fewest steps that show it.
pub struct Finding {
    pub start: Start,
    pub steps: Vec<ScriptStep>,
    pub mishap: Mishap,
    /// What the steps have led to. Absent if the run was stopped before they were tried again.
    pub log: Option<Log>,
    /// What the reader should know of how far the steps were shrunk.
    pub caveat: Option<&'static str>,
}

impl Finding {
    /// The finding of the first of `sightings` that comes again, if one does.
    pub fn confirm(
        package: &ExploredPackage,
        sightings: &[Sighting],
    ) -> Result<Option<Self>, Stop> {
        for sighting in sightings {
            let mut finding = Self::unconfirmed(sighting);
            // Only what stays busy for as long as a replay waits is a hang.
            let rerun = package.rerun(
                &finding.start,
                &finding.steps,
                KNOWN_HANG_TIME,
                Some(&finding.mishap),
            )?;
            if finding.adopt(rerun) {
                finding.shrink(package)?;
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    pub fn unconfirmed(sighting: &Sighting) -> Self {
        Self {
            start: Start::clone(&sighting.start),
            steps: sighting.steps.clone(),
            mishap: sighting.mishap.clone(),
            log: None,
            caveat: Some("The run was stopped before this was confirmed and shrunk."),
        }
    }

    /// Takes the steps and the log of `rerun` if the bug has come in it, and says whether it has.
    fn adopt(&mut self, rerun: Rerun) -> bool {
        let same = rerun
            .mishaps
            .into_iter()
            .find(|(_, mishap)| mishap.cause == self.mishap.cause);
        let Some((count, mishap)) = same else {
            return false;
        };
        self.mishap.renew(mishap);
        self.steps.truncate(count);
        (self.log, self.caveat) = (Some(rerun.log), None);
        true
    }

    /// Tries `steps` from `start`, and takes both if the bug comes with them.
    fn try_with(
        &mut self,
        package: &ExploredPackage,
        start: &Start,
        steps: &[ScriptStep],
    ) -> Result<bool, Stop> {
        let rerun = match package.rerun(start, steps, SUSPECT_TIME / 2, Some(&self.mishap)) {
            Err(Stop::SetUp(_)) => return Ok(false),
            rerun => rerun?,
        };
        let earlier = std::mem::replace(&mut self.steps, steps.to_vec());
        let has_come = self.adopt(rerun);
        match has_come {
            true => self.start = start.clone(),
            false => self.steps = earlier,
        }
        Ok(has_come)
    }

    fn shrink(&mut self, package: &ExploredPackage) -> Result<(), Stop> {
        let mut has_met_bound = self.shrink_steps(package)?;
        if let Some(text) = self.start.sample().map(str::to_owned) {
            let (start, steps) = (self.start.clone(), self.steps.clone());
            let shows_bug = |lines: &[&str]| {
                self.try_with(package, &start.with_sample(&lines.concat())?, &steps)
            };
            shrink(
                text.split_inclusive('\n').collect(),
                MOST_TEXT_TRIES,
                shows_bug,
            )?;
            // With less text, fewer steps may do.
            if self.start.sample() != Some(&text) && !has_met_bound {
                has_met_bound = self.shrink_steps(package)?;
            }
        }
        self.caveat =
            has_met_bound.then_some("Shrinking has met its bound, so fewer steps may do.");
        Ok(())
    }

    /// Returns whether the bound was met.
    fn shrink_steps(&mut self, package: &ExploredPackage) -> Result<bool, Stop> {
        let (start, steps) = (self.start.clone(), self.steps.clone());
        let shows_bug = |steps: &[ScriptStep]| match steps {
            [] => Ok(false),
            _ => self.try_with(package, &start, steps),
        };
        Ok(shrink(steps, MOST_STEP_TRIES, shows_bug)?.has_met_bound)
    }

    /// The steps as a person types them.
    pub fn keys(&self) -> String {
        notation(self.steps.iter().map(|step| &step.action))
    }

    /// The finding as it is printed. Only its first line starts in the first column.
    pub fn text(&self, base: &Path, notes: &[String]) -> String {
        let mut lines = Vec::new();
        if self.mishap.cause.kind != FindingKind::Undefined {
            lines.push(format!("Start: {}", self.start.describe()));
            lines.push(format!("Keys: {}", self.keys()));
            lines.extend(self.backtrace(base));
        }
        lines.extend(
            self.caveat
                .map(str::to_owned)
                .into_iter()
                .chain(notes.iter().cloned()),
        );
        let headline = format!(
            "{}: {}: {}",
            self.mishap.culprit().location(base),
            self.mishap.cause.kind,
            self.mishap.summary()
        );
        printable(format!("{headline}\n{}", indent(&lines.join("\n"), "  ")).trim_end())
    }

    /// The calls that have led to the bug, out to the package's outermost.
    fn backtrace(&self, base: &Path) -> Option<String> {
        let step = self.log.as_ref()?.steps.last()?;
        let error = step
            .errors
            .iter()
            .find(|error| error.message == self.mishap.message);
        let calls = step
            .busy_calls()
            .or(error.map(|error| &error.backtrace[..]))?;
        let outermost = calls.iter().rposition(|call| call.in_package)?;
        Some(format!(
            "Backtrace:{}",
            report::calls(&calls[..=outermost], base)
        ))
    }
}
