//! What a maintainer is asked about one check that fails, and what each answer would write.

use super::replacement::{Failure, Refusal, Replacement};
use super::versions::divide;
use crate::recording::{Recording, ScriptStep};
use crate::step::{Action, Evidence, Log, Status, Version, row_diff};
use crate::test_env::TestEnv;
use crate::text::quoted;
use screen::words;

/// The steps that are to take the place of a check.
type NewSteps = Result<Vec<ScriptStep>, Refusal>;

/// A check that has failed, and the ways to follow it. Each has been tried in a fresh Emacs.
pub struct Question {
    /// The check's index in its script.
    pub index: usize,
    /// What the check expects, and what stands there now.
    pub difference: String,
    /// What else has the old text, and so may need to change too.
    pub remarks: Vec<String>,
    /// The check for all its versions of Emacs.
    pub for_all: NewSteps,
    /// The old check for other versions, and a new one for this.
    pub for_this_version: NewSteps,
}

impl Question {
    /// The question about the last step of `log`, which has the first steps of `script`.
    pub fn new(env: &TestEnv, script: &Recording, log: &Log) -> Self {
        let (masks, index) = (env.masks_in(log), log.steps.len().saturating_sub(1));
        let replacement = match env.test.is_plain() {
            true => Failure::new(script, log, &masks, env.test.words())
                .and_then(|own| own.replacement()),
            false => Err(Refusal::Variant),
        };
        let question = replacement.and_then(|new| Self::tried(env, script, index, &new, log));
        question.unwrap_or_else(|refusal| Self {
            difference: log
                .steps
                .last()
                .map(|step| step.result())
                .unwrap_or_default(),
            remarks: Vec::new(),
            for_all: Err(refusal.clone()),
            for_this_version: Err(refusal),
            index,
        })
    }

    fn tried(
        env: &TestEnv,
        script: &Recording,
        index: usize,
        replacement: &Replacement,
        log: &Log,
    ) -> Result<Self, Refusal> {
        let old = &script.steps[index];
        let mut new = old.clone();
        new.action = Action::Check(replacement.check.clone());
        let changed = script.with_checks_at(index, std::slice::from_ref(&new));
        if holds(env, &changed, index) != Some(Ok(())) {
            return Err(Refusal::StillFails);
        }
        let recorded_on = script.heading.other_emacs(&log.environment);
        let mut holders = Vec::from_iter(recorded_on.as_deref().and_then(Version::parse));
        let (mut objectors, mut has_others) = (Vec::new(), false);
        for (name, other) in env.on_other_emacsen() {
            let version = other.settings.version();
            let Some(new_holds) = holds(&other, &changed, index) else {
                continue;
            };
            has_others = true;
            // This replay is newer than the recorded screens.
            holders.retain(|known| Some(known.major()) != version.as_ref().map(Version::major));
            if holds(&other, script, index) == Some(Ok(())) {
                holders.extend(version.clone());
            }
            objectors.extend(new_holds.err().map(|reason| (name, version, reason)));
        }
        let for_steps = |steps: Vec<ScriptStep>, new: &ScriptStep| {
            let is_reached = |version: &Option<Version>| {
                version
                    .as_ref()
                    .is_none_or(|own| new.versions.unmet_by(own).is_none())
            };
            match objectors.iter().find(|(_, version, _)| is_reached(version)) {
                Some((name, _, reason)) => Err(Refusal::FailsOn(name.clone(), reason.clone())),
                None => Ok(steps),
            }
        };
        let for_this_version = match has_others && holders.is_empty() {
            true => Err(Refusal::HoldsNowhere),
            false => divided(old, &new, &log.environment.emacs, &holders),
        };
        Ok(Self {
            difference: format!(
                "It expects (-), and there is (+):{}",
                row_diff(&replacement.old_texts, &replacement.new_texts)
            ),
            remarks: remarks(env, script, replacement),
            for_all: for_steps(vec![new.clone()], &new),
            for_this_version: for_this_version.and_then(|(steps, new)| for_steps(steps, &new)),
            index,
        })
    }
}

/// Whether the check of `script` with `index` holds in `env`, or else why not, unless it is left
/// out there. What comes of the steps before it does not matter.
fn holds(env: &TestEnv, script: &Recording, index: usize) -> Option<Result<(), String>> {
    let replay = match env.replay_start(script, index + 1) {
        Ok(replay) => replay,
        Err(stop) => return Some(Err(stop.to_string())),
    };
    let steps = &replay.driver.log().steps;
    let step = steps.get(index).filter(|step| step.action().is_some())?;
    let mut errors = (1..)
        .zip(steps)
        .filter_map(|(number, own)| Some((number, own.errors.first()?)));
    Some(match (step.status, errors.next()) {
        (Status::Holds, _) => Ok(()),
        (_, Some((number, error))) => Err(format!("Step {number} signals: {}", error.message)),
        (_, None) => Err(step.detail.clone()),
    })
}

/// The steps with `old` for the versions of its `holders` and `new` for `emacs`, and that new step.
fn divided(
    old: &ScriptStep,
    new: &ScriptStep,
    emacs: &str,
    holders: &[Version],
) -> Result<(Vec<ScriptStep>, ScriptStep), Refusal> {
    let division = Version::parse(emacs).and_then(|own| divide(&old.versions, &own, holders));
    let division = division.ok_or(Refusal::NoOtherVersion)?;
    let limited = |step: &ScriptStep, versions| {
        let mut step = step.clone();
        step.versions = versions;
        step
    };
    let new = limited(new, division.own);
    let kept = [division.older, division.newer].into_iter().flatten();
    let steps = kept
        .map(|versions| limited(old, versions))
        .chain([new.clone()]);
    Ok((steps.collect(), new))
}

/// A sentence for the description, and for each check of absence, that has a word which has gone.
fn remarks(env: &TestEnv, script: &Recording, replacement: &Replacement) -> Vec<String> {
    let (old, new) = (
        replacement.old_texts.join("\n"),
        replacement.new_texts.join("\n"),
    );
    // A short word is likely to be there by chance.
    let is_gone = |word: &&str| word.chars().count() > 2 && !words(&new).contains(word);
    let gone = Vec::from_iter(words(&old).into_iter().filter(is_gone));
    let whole_texts = replacement.old_texts.iter().map(|text| text.trim());
    let whole_texts =
        Vec::from_iter(whole_texts.filter(|text| !text.is_empty() && !new.contains(text)));
    let quote_in = |text: &str| {
        let whole = whole_texts.iter().find(|own| text.contains(**own));
        whole
            .or(gone.iter().find(|word| words(text).contains(word)))
            .map(|own| quoted(own))
    };
    let mut remarks = Vec::from_iter(quote_in(&env.test.description).map(|quote| {
        let location = env.test.location(&env.settings.directory);
        format!("The description quotes {quote} too, at {location}.")
    }));
    for (number, step) in (1..).zip(&script.steps) {
        for evidence in step.check().iter().flat_map(|check| &check.evidence) {
            let quote = match evidence {
                Evidence::Hides(text) => quote_in(text),
                Evidence::Lacks(pattern) => quote_in(pattern.source()),
                _ => None,
            };
            remarks.extend(quote.map(|quote| {
                format!("Step {number} checks that {quote} is absent, which may now always be so.")
            }));
        }
    }
    remarks
}
