//! Makes a finding of a sighting: confirms it in a fresh child, and shrinks it.

use super::cause::{Cause, FindingKind, Mishap};
use super::episode::{ExploredPackage, Rerun, SUSPECT_TIME, Sighting};
use super::inventory::{Definition, PackageKey};
use super::moves::notation;
use super::shrink::shrink;
use super::start::Start;
use crate::recording::KNOWN_HANG_TIME;
use crate::report;
use crate::step::{Action, Log, Stop};
use crate::text::{cut, indent, printable, quoted};
use std::path::Path;

/// The most children that are started to shrink the steps of one finding, and its start's text.
const MOST_STEP_TRIES: usize = 80;
const MOST_TEXT_TRIES: usize = 16;

/// A bug, with the fewest steps that show it.
pub struct Finding {
    pub start: Start,
    pub actions: Vec<Action>,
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
                &finding.actions,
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
            actions: sighting.actions.clone(),
            mishap: sighting.mishap.clone(),
            log: None,
            caveat: Some("The run was stopped before this was confirmed and shrunk."),
        }
    }

    /// The finding for `key`, which is bound to something that is no command.
    pub fn of_undefined(
        package: &ExploredPackage,
        start: &Start,
        key: &PackageKey,
    ) -> Result<Self, Stop> {
        let (map, binding) = (
            &key.map,
            if key.command.is_empty() {
                "something"
            } else {
                &key.command
            },
        );
        let library = map.file.file_stem().unwrap_or_default().to_string_lossy();
        let code = format!(
            "(unless (boundp '{0})\n  (load {1} nil t))\n\
             (let ((binding (lookup-key {0} (kbd {2}))))\n  \
             (unless (or (null binding) (numberp binding) (commandp binding))\n    \
             (error \"%S is no command\" binding)))",
            map.name,
            quoted(&library),
            quoted(&key.keys),
        );
        let actions = vec![Action::EvalElisp { code }];
        Ok(Self {
            log: Some(package.rerun(start, &actions, SUSPECT_TIME, None)?.log),
            start: start.clone(),
            mishap: Mishap {
                cause: Cause {
                    kind: FindingKind::Undefined,
                    culprit: map.name.clone(),
                    detail: key.keys.clone(),
                },
                message: format!(
                    "{} in {} is bound to {binding}, which is no command",
                    key.keys, map.name
                ),
                functions: vec![Definition {
                    name: if key.command.is_empty() {
                        &map.name
                    } else {
                        &key.command
                    }
                    .clone(),
                    file: map.file.clone(),
                }],
            },
            caveat: None,
            actions,
        })
    }

    /// Takes the steps and the log of `rerun` if the bug has come in it, and says whether it has.
    fn adopt(&mut self, rerun: Rerun) -> bool {
        let same = rerun
            .mishaps
            .into_iter()
            .find(|(_, mishap)| mishap.cause == self.mishap.cause);
        let Some((count, mut mishap)) = same else {
            return false;
        };
        if mishap.cause.kind == FindingKind::Hang {
            // The loop is in the innermost function that every interruption has met.
            mishap
                .functions
                .retain(|function| self.mishap.functions.contains(function));
        }
        self.actions.truncate(count);
        (self.mishap, self.log, self.caveat) = (mishap, Some(rerun.log), None);
        true
    }

    /// Tries `actions` from `start`, and takes both if the bug comes with them.
    fn try_with(
        &mut self,
        package: &ExploredPackage,
        start: &Start,
        actions: &[Action],
    ) -> Result<bool, Stop> {
        let rerun = match package.rerun(start, actions, SUSPECT_TIME / 2, Some(&self.mishap)) {
            Err(Stop::SetUp(_)) => return Ok(false),
            rerun => rerun?,
        };
        let earlier = std::mem::replace(&mut self.actions, actions.to_vec());
        let has_come = self.adopt(rerun);
        match has_come {
            true => self.start = start.clone(),
            false => self.actions = earlier,
        }
        Ok(has_come)
    }

    fn shrink(&mut self, package: &ExploredPackage) -> Result<(), Stop> {
        let mut has_met_bound = self.shrink_steps(package)?;
        if let Some(text) = self.start.sample().map(str::to_owned) {
            let (start, actions) = (self.start.clone(), self.actions.clone());
            let shows_bug = |lines: &[&str]| {
                self.try_with(package, &start.with_sample(&lines.concat())?, &actions)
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
        let (start, actions) = (self.start.clone(), self.actions.clone());
        let shows_bug = |actions: &[Action]| match actions {
            [] => Ok(false),
            _ => self.try_with(package, &start, actions),
        };
        Ok(shrink(actions, MOST_STEP_TRIES, shows_bug)?.has_met_bound)
    }

    /// The function at which to look for the bug.
    pub fn culprit(&self) -> &Definition {
        &self.mishap.functions[0]
    }

    /// What goes wrong, on one line.
    pub fn summary(&self) -> String {
        let message = cut(self.mishap.message.lines().next().unwrap_or_default(), 160);
        match self.mishap.cause.kind {
            FindingKind::Undefined => message,
            _ => format!(
                "{}, in {}",
                message.trim_end_matches('.'),
                self.culprit().name
            ),
        }
    }

    /// The finding as it is printed. Only its first line starts in the first column.
    pub fn text(&self, base: &Path, notes: &[String]) -> String {
        let mut lines = Vec::new();
        if self.mishap.cause.kind != FindingKind::Undefined {
            lines.push(format!("Start: {}", self.start.describe()));
            lines.push(format!("Keys: {}", notation(&self.actions)));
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
            self.culprit().location(base),
            self.mishap.cause.kind,
            self.summary()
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
