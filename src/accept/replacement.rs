//! Works out the check that says of today's screen what a failing check said of the recorded one.

use super::places::{Successors, are_akin};
use crate::recording::{Masks, Recording};
use crate::step::{Action, Check, Evidence, Log, Status, WantedRows};
use screen::{MarkedRow, Screen, Transcript, View, WILDCARD, reads_as};
use thiserror::Error;

/// Why what stands on the screen now cannot go into a check.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum Refusal {
    #[error("Only a check that has just failed can be accepted, and never a Lisp error or a hang.")]
    NoFailedCheck,
    #[error("What fails is not a row or a text that has changed.")]
    NoText,
    #[error("No recorded screen shows where its text stood.")]
    NoPlace,
    #[error("Nothing has taken the place of its text.")]
    NothingInPlace,
    #[error("What stands there now would prove nothing, since it is there without the action too.")]
    ProvesNothing,
    #[error("With what stands there now it fails too, in a fresh Emacs.")]
    StillFails,
    #[error("With what stands there now it would fail on {0} (llm-test-other-emacsen). {1}")]
    FailsOn(String, String),
    #[error("It holds on none of llm-test-other-emacsen either.")]
    HoldsNowhere,
    #[error("It is for this version of Emacs alone already.")]
    NoOtherVersion,
    #[error("It fails only under this variant. Give it a wildcard, or the test `skip-variants`.")]
    Variant,
}

/// A new check, and its texts against the old one's.
pub struct Replacement {
    pub check: Check,
    pub old_texts: Vec<String>,
    pub new_texts: Vec<String>,
}

/// A check that has failed in the last step of a log, with the screens around it.
pub struct Failure<'f> {
    /// The check, with this machine's paths.
    check: Check,
    log: &'f Log,
    masks: &'f Masks,
    /// What the check has looked at, which may be a file.
    seen: &'f Screen,
    recorded: Option<Transcript>,
    /// Today's screen before the last action, and the recorded one, if there has been an action.
    before: Option<(&'f Screen, Option<Transcript>)>,
    test_words: String,
}

impl<'f> Failure<'f> {
    /// `log` has the steps of `script` up to the one that has failed, and no others.
    pub fn new(
        script: &Recording,
        log: &'f Log,
        masks: &'f Masks,
        test_words: String,
    ) -> Result<Self, Refusal> {
        let step = log.steps.last().ok_or(Refusal::NoFailedCheck)?;
        let has_only_failed = step.status == Status::Fails && !step.hung && step.errors.is_empty();
        let action = step
            .action()
            .filter(|_| has_only_failed)
            .ok_or(Refusal::NoFailedCheck)?;
        let Action::Check(check) = masks.restore_paths(action, &step.screen) else {
            return Err(Refusal::NoFailedCheck);
        };
        let is_of_screen = check.file().is_none();
        let recorded = |taken| {
            script
                .screen_after(taken)
                .filter(|_| is_of_screen)
                .map(|screen| masks.again(screen))
        };
        let last_action = log
            .steps
            .iter()
            .rposition(|step| step.action().is_some_and(Action::is_input));
        Ok(Self {
            seen: match is_of_screen {
                true => &step.screen,
                false => step.file.as_deref().ok_or(Refusal::NothingInPlace)?,
            },
            recorded: recorded(log.steps.len()),
            before: (last_action.filter(|_| is_of_screen))
                .map(|index| (&**log.screen_before(index), recorded(index))),
            check,
            log,
            masks,
            test_words,
        })
    }

    /// The check with what stands there now in place of each of its texts that has gone.
    pub fn replacement(&self) -> Result<Replacement, Refusal> {
        let view = self
            .seen
            .view(self.check.window)
            .map_err(|_| Refusal::NothingInPlace)?;
        let today = self.masks.transcript(self.seen);
        let successors = self
            .recorded
            .as_ref()
            .map(|recorded| Successors::new(recorded, &today));
        let (mut check, mut old_texts, mut new_texts) =
            (self.check.clone(), Vec::new(), Vec::new());
        for evidence in &mut check.evidence {
            if let Evidence::Rows(rows) = evidence
                && rows.find(&view, &self.log.letters).is_none()
            {
                old_texts.extend(rows.as_written());
                *rows = self.new_rows(rows, &view, successors.as_ref())?;
                new_texts.extend(rows.as_written());
            }
            for text in evidence
                .wanted_texts()
                .into_iter()
                .filter(|text| !view.shows(text))
            {
                let new = self.new_text(text, successors.as_ref().ok_or(Refusal::NoPlace)?)?;
                check.expectation = check.expectation.replace(text.as_str(), &new);
                new_texts.push(new.clone());
                old_texts.push(std::mem::replace(text, new));
            }
        }
        let hide = |texts: Vec<String>| {
            Vec::from_iter(texts.iter().map(|text| self.masks.hide_paths_in(text)))
        };
        match self.masks.hide_paths(&Action::Check(check)) {
            Action::Check(check) if !old_texts.is_empty() => Ok(Replacement {
                check,
                old_texts: hide(old_texts),
                new_texts: hide(new_texts),
            }),
            _ => Err(Refusal::NoText),
        }
    }

    fn new_text(&self, old: &str, successors: &Successors) -> Result<String, Refusal> {
        let old = self.masks.hide_paths_in(old);
        let has = |screen: &Transcript, text: &str| {
            (screen.0.iter()).any(|line| line.is_text() && line.text.contains(text.trim_end()))
        };
        let recorded = self
            .recorded
            .as_ref()
            .filter(|screen| has(screen, &old))
            .ok_or(Refusal::NoPlace)?;
        // What the recorded screen had too is only what is left of the text, or stands elsewhere.
        let new = successors.of_part(&old).filter(|new| !has(recorded, new));
        let new = new
            .filter(|new| !self.masks.has_masked(new))
            .ok_or(Refusal::NothingInPlace)?;
        match &self.before {
            Some((today, Some(recorded)))
                if has(&self.masks.transcript(today), new) && !has(recorded, &old) =>
            {
                Err(Refusal::ProvesNothing)
            }
            _ => Ok(new.to_owned()),
        }
    }

    fn new_rows(
        &self,
        old: &WantedRows,
        view: &View,
        successors: Option<&Successors>,
    ) -> Result<WantedRows, Refusal> {
        let old_texts = old.texts();
        // A row that has been reworded as a whole is found only by its place.
        let successor = |text: &String| successors?.of_row(text).map(str::to_owned);
        let sought = Vec::from_iter(
            old_texts
                .iter()
                .map(|text| successor(text).unwrap_or(text.clone())),
        );
        let nearest = view.nearest_rows(&sought);
        let texts = Vec::from_iter(nearest.iter().map(MarkedRow::text));
        let has_descent = |row: &String| {
            let own = row.replace(WILDCARD, "");
            !own.trim().is_empty()
                && sought
                    .iter()
                    .any(|text| are_akin(&text.replace(WILDCARD, ""), &own))
        };
        if !texts.iter().any(has_descent) {
            return Err(Refusal::NothingInPlace);
        }
        let portable = self.log.machine_names.hidden_in(&texts, &self.test_words);
        let found = (portable != texts).then(|| view.find_rows(&portable).into_iter().next());
        let new = old.fitted_to(
            &found.flatten().unwrap_or(nearest),
            &mut self.log.letters.clone(),
        );
        match self.stood_there_before(&new, &old_texts) {
            true => Err(Refusal::ProvesNothing),
            false => Ok(new),
        }
    }

    /// Whether the `new` rows were there before the last action, although the recording shows that
    /// the action brought the `old` ones.
    fn stood_there_before(&self, new: &WantedRows, old: &[String]) -> bool {
        let Some((today, Some(recorded))) = &self.before else {
            return false;
        };
        let has_row = |text: &String| {
            text.trim().is_empty() || recorded.0.iter().any(|line| reads_as(&line.text, text))
        };
        let has_lost_its_effect = self.recorded.as_ref() != Some(recorded)
            && self.masks.transcript(today) == self.masks.transcript(self.seen);
        let view = today.view(self.check.window);
        view.is_ok_and(|view| new.find(&view, &self.log.letters).is_some())
            && (has_lost_its_effect || !old.iter().all(has_row))
    }
}
