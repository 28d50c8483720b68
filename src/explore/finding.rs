//! Makes a finding of like sightings, or says why they are none.

use super::crashes::CrashOracle;
use super::mishap::Mishap;
use crate::report;
use crate::search::{Case, SUSPECT_TIME, Sighting, Symptom, rerun};
use crate::starts::{OptionalPart, Usage};
use crate::step::{Action, Log, Stop};
use crate::text::{indent, printable};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

/// The CPU time of the one longer try that a hang gets.
pub const PATIENT_TIME: Duration = Duration::from_secs(10);
/// How many of a finding's sightings are tried, until one comes again.
const MOST_TRIED: usize = 3;

/// A bug, with the fewest steps that show it.
pub struct Finding {
    pub case: Case<Mishap>,
    /// The other functions in which like mishaps have come.
    others: BTreeSet<String>,
}

/// What trying sightings again has shown.
pub enum Verdict {
    Bug(Box<Finding>),
    /// They are no finding. Holds the line that names them.
    Remark(String),
}

impl Finding {
    pub fn unconfirmed(sightings: &[Sighting<Mishap>]) -> Self {
        Self::new(Case::unconfirmed(&sightings[0]), sightings)
    }

    fn new(case: Case<Mishap>, sightings: &[Sighting<Mishap>]) -> Self {
        let culprits = sightings.iter().map(|seen| &seen.symptom.cause.culprit);
        let others = culprits
            .filter(|name| !case.symptom.calls(name) && **name != case.symptom.cause.culprit);
        Self {
            others: others.cloned().collect(),
            case,
        }
    }

    /// Confirms and shrinks one of `sightings`. A remark names its file from `base`.
    pub fn judge(
        oracle: &CrashOracle,
        sightings: &[Sighting<Mishap>],
        base: &Path,
    ) -> Result<Verdict, Stop> {
        let remark = |mishap: &Mishap, words: String| {
            let place = mishap.culprit().location(base);
            Verdict::Remark(format!("llm-test: {words}, at {place}"))
        };
        let unsteady = |mishap: &Mishap| {
            let summary = mishap.summary();
            remark(
                mishap,
                format!("this did not come again in a fresh Emacs: {summary}"),
            )
        };
        let tried = &sightings[..sightings.len().min(MOST_TRIED)];
        let Some(mut case) = Case::confirm(oracle, tried)? else {
            return Ok(unsteady(&sightings[0].symptom));
        };
        if lacks_another_package(&case, &oracle.package.usage) {
            let summary = case.symptom.summary();
            let words = format!("this needs a library that is not there: {summary}");
            return Ok(remark(&case.symptom, words));
        }
        if is_crash_of_a_resize(&case) {
            let words = format!("Emacs itself aborts after {}", case.keys());
            return Ok(remark(&case.symptom, words));
        }
        if let Some(time) = time_to_end(oracle, &case)? {
            let (command, keys) = (&case.symptom.cause.culprit, case.keys());
            let words = format!(
                "{command} is slow, and no hang: {keys} takes {:.1} s",
                time.as_secs_f64()
            );
            return Ok(remark(&case.symptom, words));
        }
        // A saved test loads the package as any test does, and source gives a whole backtrace.
        let as_tests_do = CrashOracle {
            build: None,
            ..oracle.clone()
        };
        let (start, steps) = (case.start.clone(), case.steps.clone());
        // Source is slower, and an error must have its time to come.
        let limit = if case.symptom.is_hang() {
            SUSPECT_TIME
        } else {
            PATIENT_TIME
        };
        if !case.try_with(&as_tests_do, &start, &steps, limit)? {
            let compiled = start.compiled()?;
            if !case.try_with(&as_tests_do, &compiled, &steps, limit)? {
                return Ok(unsteady(&case.symptom));
            }
        }
        Ok(Verdict::Bug(Box::new(Self::new(case, sightings))))
    }

    /// The finding as it is printed. Only its first line starts in the first column.
    pub fn text(&self, base: &Path, notes: &[String]) -> String {
        let Case {
            start,
            symptom,
            caveat,
            ..
        } = &self.case;
        let mut lines = vec![
            format!("Start: {}", start.describe()),
            format!("Keys: {}", self.case.keys()),
        ];
        lines.extend(
            self.case
                .log
                .as_ref()
                .and_then(|log| backtrace_of(symptom, log, base)),
        );
        if !self.others.is_empty() {
            let names = Vec::from_iter(self.others.iter().map(String::as_str));
            lines.push(format!("The like comes in {}.", names.join(", ")));
        }
        if start.made_up.is_some() && start.env.test.loading().is_some() {
            lines.push("It comes only with the package compiled.".to_owned());
        }
        lines.extend(
            caveat
                .map(str::to_owned)
                .into_iter()
                .chain(notes.iter().cloned()),
        );
        let headline = format!(
            "{}: {}: {}",
            symptom.culprit().location(base),
            symptom.cause.kind,
            symptom.summary()
        );
        printable(format!("{headline}\n{}", indent(&lines.join("\n"), "  ")).trim_end())
    }
}

/// The calls that have led to `mishap` at the end of `log`, out to the package's outermost.
pub fn backtrace_of(mishap: &Mishap, log: &Log, base: &Path) -> Option<String> {
    let step = log.steps.last()?;
    let error = step
        .errors
        .iter()
        .find(|error| error.message == mishap.message);
    let calls = step
        .busy_calls()
        .or(error.map(|error| &error.backtrace[..]))?;
    let outermost = calls.iter().rposition(|call| call.in_package)?;
    let mut calls = calls[..=outermost].to_vec();
    calls.dedup_by(|a, b| (&a.function, &a.arguments) == (&b.function, &b.arguments));
    Some(format!("Backtrace:{}", report::calls(&calls, base)))
}

/// How long the steps of `case` take, if it is a hang that ends well when it is given more time.
fn time_to_end(oracle: &CrashOracle, case: &Case<Mishap>) -> Result<Option<Duration>, Stop> {
    if !case.symptom.is_hang() {
        return Ok(None);
    }
    let patient = rerun(oracle, &case.start, &case.steps, PATIENT_TIME, None)?;
    let times = patient.log.steps.iter().map(|step| step.duration);
    Ok(patient.symptoms.is_empty().then(|| times.sum()))
}

/// Whether `case` misses a function or a variable of a package that is not installed. The package
/// has then declared such a function, or an example in its README has named it.
fn lacks_another_package(case: &Case<Mishap>, usage: &Usage) -> bool {
    let Mishap { cause, message, .. } = &case.symptom;
    let missing = message.rsplit(' ').next().unwrap_or_default();
    let prefix = missing.split(['-', '/']).next().unwrap_or_default();
    let mut parts = case
        .start
        .made_up
        .iter()
        .flat_map(|set_up| &set_up.optional);
    let names_it = |part: &OptionalPart| match part {
        OptionalPart::Setting(code) => code.contains(missing),
        _ => false,
    };
    cause.detail.starts_with("void-")
        && (usage.absent_prefixes.contains(prefix) || parts.any(names_it))
}

/// Whether `case` needs a resize, and ends in an abort. Redisplay fails an assertion of its own in
/// some tiny windows, whichever package has made them.
fn is_crash_of_a_resize(case: &Case<Mishap>) -> bool {
    let mut actions = case.steps.iter().map(|step| &step.action);
    (case.symptom.message).contains(&format!("signal {}", libc::SIGABRT))
        && actions.any(|action| matches!(action, Action::Resize { .. }))
}
