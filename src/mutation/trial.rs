//! Tries one mutant against the tests that reach it, and finds its class.

use super::failure::MutationFailure;
use super::screens::ReplayScreens;
use super::suggestion;
use super::traced_test::{Limits, TracedReplay, TracedTest};
use crate::recording::step_text;
use crate::results::{Library, Mutant, MutantClass, Remedy, UncheckedChange};
use crate::step::{Action, Outcome, Status, Stop};
use screen::{Change, Screen};

const FIRST_TRY: Limits = Limits::Scaled(1);
const CONFIRMING: Limits = Limits::Scaled(3);

/// What one test made of a mutant.
enum Reaction {
    /// The test stayed green, and showed these screens.
    Green(ReplayScreens),
    Decided(MutantClass),
}

/// One mutant of the library with the index `library`.
pub struct Trial<'t> {
    pub libraries: &'t [Library],
    pub library: usize,
    pub mutant: &'t Mutant,
}

impl Trial<'_> {
    /// Replays those of `tests` that reach the mutant, in order, until one is red.
    pub fn run(&self, tests: &[TracedTest]) -> Result<MutantClass, MutationFailure> {
        let reaches = |test: &&TracedTest| test.reach.reaches(self.library, self.mutant.place);
        let mut changed = Vec::new();
        for test in tests.iter().filter(reaches) {
            match self.attempt(test)? {
                Reaction::Green(screens)
                    if screens.differences(&test.sound_screens()).is_empty() => {}
                Reaction::Green(screens) => changed.push((test, screens)),
                Reaction::Decided(class) => return Ok(class),
            }
        }
        // Only a test that passes can be given a check.
        changed.sort_by_key(|(test, _)| test.expects_failure());
        for (test, screens) in changed {
            if let Some(class) = self.confirm_change(test, &screens)? {
                return Ok(class);
            }
        }
        Ok(MutantClass::Unseen)
    }

    /// Replays `test` with the mutant, and once more if a failure may be a flake.
    fn attempt(&self, test: &TracedTest) -> Result<Reaction, MutationFailure> {
        let mut traced = self.replay_mutant(test, FIRST_TRY)?;
        if test.green_log(&traced.replayed).is_none() && may_be_flake(test, &traced) {
            traced = self.replay_mutant(test, CONFIRMING)?;
        }
        let TracedReplay { replayed, trace } = traced;
        if trace.load_failed || matches!(replayed.outcome, Outcome::Error(_)) {
            self.rule_out_the_machine(test)?;
        }
        let Some(log) = replayed.log.as_ref().filter(|_| !trace.load_failed) else {
            return Ok(Reaction::Decided(MutantClass::DoesNotLoad));
        };
        Ok(match test.green_log(&replayed) {
            Some(log) => Reaction::Green(ReplayScreens::new(log, &replayed.masks)),
            None => Reaction::Decided(MutantClass::Caught {
                test: test.reach.name.clone(),
                step: log.steps.len(),
                reason: replayed.outcome.reason(),
                timed_out: log.steps.iter().any(|step| step.hung)
                    || matches!(replayed.outcome, Outcome::Error(Stop::OutOfTime(_))),
            }),
        })
    }

    /// Fails unless `test` is still green without the mutant. A fault of the machine, such as a
    /// full disk, can stop a child just as a mutant can.
    fn rule_out_the_machine(&self, test: &TracedTest) -> Result<(), MutationFailure> {
        let sound = self.replay_sound(test, Limits::Usual)?.replayed;
        let red =
            || MutationFailure::RedWithoutMutant(test.reach.name.clone(), sound.outcome.reason());
        test.green_log(&sound).map(drop).ok_or_else(red)
    }

    /// Confirms that the mutant changes the screens of `test`. A change counts only if a new
    /// unmutated replay lacks it, and a second replay of the mutant shows it again.
    fn confirm_change(
        &self,
        test: &TracedTest,
        first: &ReplayScreens,
    ) -> Result<Option<MutantClass>, MutationFailure> {
        test.keep_if_green(&self.replay_sound(test, CONFIRMING)?.replayed);
        let second = match self.attempt(test)? {
            Reaction::Green(screens) => screens,
            Reaction::Decided(class) => return Ok(Some(class)),
        };
        let sound_runs = test.sound_screens().clone();
        let earlier = first.differences(&sound_runs);
        let mut differences = second.differences(&sound_runs);
        differences.retain(|(index, _)| earlier.iter().any(|(other, _)| other == index));
        let finding = |(index, changes): (usize, Vec<Change>)| {
            let at_that_step = sound_runs
                .iter()
                .filter_map(|screens| screens.steps.get(index));
            let sound: Vec<&Screen> = at_that_step.map(|step| &*step.screen).collect();
            let remedy = match test.expects_failure() {
                true => Remedy::AnotherTest,
                false => {
                    let (mutated, letters) = (&second.steps[index].screen, &sound_runs[0].letters);
                    let check = suggestion::check(&changes, &sound, mutated, letters);
                    check.map_or(Remedy::StrictScreens, |check| Remedy::Check {
                        lines: step_text(&Action::Check(check)),
                        location: test.location_after(index),
                    })
                }
            };
            UncheckedChange {
                test: test.reach.name.clone(),
                step: index,
                place: second.steps[index].place.clone(),
                remedy,
                changes,
            }
        };
        let findings = differences.into_iter().map(finding);
        let best = findings.min_by_key(|finding| finding.remedy.check().is_none());
        Ok(best.map(MutantClass::Unchecked))
    }

    fn replay_sound(&self, test: &TracedTest, limits: Limits) -> Result<TracedReplay, Stop> {
        test.replay(&|index| self.libraries[index].text.clone(), limits)
    }

    fn replay_mutant(&self, test: &TracedTest, limits: Limits) -> Result<TracedReplay, Stop> {
        let text_of = |index: usize| match &self.libraries[index] {
            mutated if index == self.library => mutated.text_with(self.mutant),
            sound => sound.text.clone(),
        };
        test.replay(&text_of, limits)
    }
}

/// Whether the replay `red` may have failed from a stall of the machine, or from a timeout that was
/// scaled too low.
fn may_be_flake(test: &TracedTest, red: &TracedReplay) -> bool {
    let mut steps = red.replayed.log.iter().flat_map(|log| &log.steps);
    matches!(red.replayed.outcome, Outcome::Error(_))
        || test.sound_trace.depends_on_time
        || red.trace.depends_on_time
        || steps.any(|step| step.hung || step.status == Status::Error)
}
