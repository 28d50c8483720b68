//! Tries one mutant against the tests that reach it, and finds its class.

use super::Failure;
use super::library::{Library, Mutant};
use super::sight::Sight;
use super::subject::{Limits, Subject};
use super::suggestion;
use crate::recording::Replayed;
use crate::step::{Outcome, Status, Stop};
use screen::{Change, Screen};
use std::sync::Arc;

const FIRST_TRY: Limits = Limits::Scaled(1);
const CONFIRMING: Limits = Limits::Scaled(3);

/// What came of a mutant.
#[derive(Debug, Clone)]
pub enum Class {
    /// This test went red, or ran out of time.
    Caught {
        test: String,
        reason: String,
        timed_out: bool,
    },
    /// The screen changed, and every test stayed green.
    Unchecked(Finding),
    /// The code ran, and nothing that the tests look at changed.
    Unseen,
    /// No test runs the code.
    Unreached,
    DoesNotLoad,
    /// It is reached, but is outside the sample, or the run was stopped.
    NotTried,
}

/// Where an unchecked mutant shows.
#[derive(Debug, Clone)]
pub struct Finding {
    pub test: String,
    /// Counted from 1. The start is step 0, and the last look follows the last step.
    pub step: usize,
    /// As in `after step 2, send-keys "a"`.
    pub place: String,
    /// From the sound screen to the mutant's.
    pub changes: Vec<Change>,
    pub remedy: Remedy,
}

/// What would catch an unchecked mutant.
#[derive(Debug, Clone, PartialEq)]
pub enum Remedy {
    /// Holds the arguments of a check to take there, as JSON.
    Check(String),
    StrictScreens,
    /// The test expects to fail, so a check of what it shows could pin the bug.
    AnotherTest,
}

impl Remedy {
    pub fn check(&self) -> Option<&str> {
        match self {
            Self::Check(check) => Some(check),
            Self::StrictScreens | Self::AnotherTest => None,
        }
    }
}

/// What one test made of a mutant.
enum Attempt {
    /// It stayed green, and showed this.
    Green(Sight),
    Decided(Class),
}

/// One mutant of the library with the index `library`.
pub struct Trial<'t> {
    pub libraries: &'t [Library],
    pub library: usize,
    pub mutant: &'t Mutant,
}

impl Trial<'_> {
    /// Replays those of `subjects` that reach the mutant, in order, until one is red.
    pub fn run(&self, subjects: &[Subject]) -> Result<Class, Failure> {
        let mut changed = Vec::new();
        for subject in subjects {
            if !subject.reaches(self.library, self.mutant.place) {
                continue;
            }
            match self.attempt(subject)? {
                Attempt::Green(sight) if sight.differences(&subject.sights()).is_empty() => {}
                Attempt::Green(sight) => changed.push((subject, sight)),
                Attempt::Decided(class) => return Ok(class),
            }
        }
        // Only a test that passes can be given a check.
        changed.sort_by_key(|(subject, _)| subject.expects_failure());
        for (subject, sight) in changed {
            if let Some(class) = self.confirm_change(subject, &sight)? {
                return Ok(class);
            }
        }
        Ok(Class::Unseen)
    }

    /// Replays `subject` with the mutant, and again if its red may be a flake.
    fn attempt(&self, subject: &Subject) -> Result<Attempt, Failure> {
        let mut replayed = self.replay(subject, FIRST_TRY)?;
        if subject.green_log(&replayed).is_none() && may_be_flake(subject, &replayed) {
            replayed = self.replay(subject, CONFIRMING)?;
        }
        let load_failed = replayed
            .log
            .as_ref()
            .is_some_and(|log| log.study.load_failed);
        if load_failed || matches!(replayed.outcome, Outcome::Error(_)) {
            self.rule_out_the_machine(subject)?;
        }
        let Some(log) = replayed.log.as_ref().filter(|log| !log.study.load_failed) else {
            return Ok(Attempt::Decided(Class::DoesNotLoad));
        };
        Ok(match subject.green_log(&replayed) {
            Some(log) => Attempt::Green(Sight::new(log, &replayed.masks)),
            None => Attempt::Decided(Class::Caught {
                test: subject.name().to_owned(),
                reason: replayed.outcome.reason(),
                timed_out: log.steps.iter().any(|step| step.hung)
                    || matches!(replayed.outcome, Outcome::Error(Stop::OutOfTime(_))),
            }),
        })
    }

    /// Fails unless the sound package is still green. A full disk stops a child as a mutant can.
    fn rule_out_the_machine(&self, subject: &Subject) -> Result<(), Failure> {
        let sound = subject.replay(&|index| self.libraries[index].text.clone(), Limits::Usual)?;
        match subject.green_log(&sound) {
            Some(_) => Ok(()),
            None => Err(Failure::RedWithoutMutant(
                subject.name().to_owned(),
                sound.outcome.reason(),
            )),
        }
    }

    /// A change counts if a new sound run lacks it, and the mutant then shows it again.
    fn confirm_change(&self, subject: &Subject, first: &Sight) -> Result<Option<Class>, Failure> {
        let sound = subject.replay(&|index| self.libraries[index].text.clone(), CONFIRMING)?;
        subject.keep_if_green(sound);
        let second = match self.attempt(subject)? {
            Attempt::Green(sight) => sight,
            Attempt::Decided(class) => return Ok(Some(class)),
        };
        let sounds = subject.sights();
        let earlier = first.differences(&sounds);
        let mut differences = second.differences(&sounds);
        differences.retain(|(index, _)| earlier.iter().any(|(other, _)| other == index));
        let finding = |(index, changes): (usize, Vec<Change>)| {
            let moments = sounds.iter().filter_map(|sight| sight.0.get(index));
            let screens: Vec<&Screen> = moments.map(|moment| &*moment.screen).collect();
            let remedy = match subject.expects_failure() {
                true => Remedy::AnotherTest,
                false => suggestion::check(&changes, &screens, &second.0[index].screen)
                    .map_or(Remedy::StrictScreens, Remedy::Check),
            };
            Finding {
                test: subject.name().to_owned(),
                step: index,
                place: second.0[index].place.clone(),
                remedy,
                changes,
            }
        };
        let findings = differences.into_iter().map(finding);
        Ok(findings
            .min_by_key(|finding| finding.remedy.check().is_none())
            .map(Class::Unchecked))
    }

    fn replay(&self, subject: &Subject, limits: Limits) -> Result<Replayed, Stop> {
        let text_of = |index: usize| -> Arc<str> {
            match &self.libraries[index] {
                mutated if index == self.library => mutated.text_with(self.mutant),
                sound => sound.text.clone(),
            }
        };
        subject.replay(&text_of, limits)
    }
}

/// Whether a stall of the machine, or a limit that was scaled too low, could have made it red.
fn may_be_flake(subject: &Subject, red: &Replayed) -> bool {
    let Some(log) = red
        .log
        .as_ref()
        .filter(|_| !matches!(red.outcome, Outcome::Error(_)))
    else {
        return true;
    };
    subject.study.depends_on_time
        || log.study.depends_on_time
        || log
            .steps
            .iter()
            .any(|step| step.hung || step.status == Status::Error)
}
