//! Compares the screens of a mutant's replay with those of the sound (unmutated) package.

use crate::recording::Masks;
use crate::step::Log;
use crate::text::{cut, quoted};
use screen::{Change, Line, LineKind, Screen, StyleLetters, Transcript};
use std::sync::Arc;

/// The screens of one green replay, styles included.
#[derive(Debug, Clone)]
pub struct ReplayScreens {
    pub steps: Vec<StepScreen>,
    /// The letters that styles have in the test's pins.
    pub letters: StyleLetters,
}

/// The screen after set-up, after a step, or after the last look.
#[derive(Debug, Clone)]
pub struct StepScreen {
    /// When the screen was taken, as in `after step 2, send-keys "a"`.
    pub place: String,
    pub screen: Arc<Screen>,
    pub transcript: Transcript,
    /// What the screen turned into by itself before the next step.
    pub later: Option<Transcript>,
}

impl ReplayScreens {
    pub fn new(log: &Log, masks: &Masks) -> Self {
        let masks = masks.clone().with_styles(true);
        let moment = |place: String, screen: &Arc<Screen>, next_step: usize| {
            let later = log
                .steps
                .get(next_step)
                .and_then(|step| step.before.as_ref());
            StepScreen {
                place,
                screen: screen.clone(),
                transcript: masks.transcript(screen),
                later: later.map(|screen| masks.transcript(screen)),
            }
        };
        let mut moments = vec![moment("at the start".to_owned(), &log.start, 0)];
        for (number, step) in (1..).zip(&log.steps) {
            let title = match step.check() {
                Some(check) => format!("check {}", quoted(&check.expectation)),
                None => step.title(),
            };
            let place = format!("after step {number}, {}", cut(&title, 120));
            moments.push(moment(place, &step.screen, number));
        }
        if let Some(screen) = &log.after_last_look {
            moments.push(moment(
                "once pending work has ended".to_owned(),
                screen,
                usize::MAX,
            ));
        }
        Self {
            steps: moments,
            letters: log.letters.clone(),
        }
    }

    /// The index and the changes of each screen that differs from the last of the `sound`
    /// (unmutated) replays.
    pub fn differences(&self, sound: &[ReplayScreens]) -> Vec<(usize, Vec<Change>)> {
        let differs = |(index, moment): (usize, &StepScreen)| {
            let usual: Vec<&StepScreen> = sound
                .iter()
                .filter_map(|screens| screens.steps.get(index))
                .collect();
            let changes = moment.changes_from(&usual);
            (!changes.is_empty()).then_some((index, changes))
        };
        self.steps.iter().enumerate().filter_map(differs).collect()
    }
}

impl StepScreen {
    /// How this screen differs from the last of the `sound` screens of the same step. Ignores what
    /// varies among the sound screens, and what only appeared sooner or later.
    fn changes_from(&self, sound: &[&StepScreen]) -> Vec<Change> {
        let is_like = |other: &&StepScreen| {
            self.transcript == other.transcript
                || self.later.as_ref() == Some(&other.transcript)
                || other.later.as_ref() == Some(&self.transcript)
        };
        let Some(latest) = sound.last().filter(|_| !sound.iter().any(is_like)) else {
            return Vec::new();
        };
        let mut changes = latest.transcript.changes_to(&self.transcript);
        for other in sound {
            excuse(
                &mut changes,
                &latest.transcript.changes_to(&other.transcript),
            );
        }
        changes
    }
}

/// Removes the `changes` that resemble `noise`, the difference between two unmutated replays.
fn excuse(changes: &mut Vec<Change>, noise: &[Change]) {
    if noise.is_empty() {
        return;
    }
    // The cursor's place and the wraps follow from the length of the text.
    changes.retain(|change| {
        !matches!(
            change.line().kind,
            LineKind::Cursor { .. } | LineKind::Wrap { .. }
        )
    });
    let mut others: Vec<&Line> = noise
        .iter()
        .filter(|change| change.is_added())
        .map(Change::line)
        .collect();
    for removal in noise.iter().filter(|change| !change.is_added()) {
        let line = removal.line();
        let counterpart = others.iter().position(|other| other.kind == line.kind);
        let Some(other) = counterpart.map(|index| others.remove(index)) else {
            changes.retain(|change| change != removal);
            continue;
        };
        let is_variant =
            |change: &Change| change.is_added() && varies_alike(line, other, change.line());
        if let Some(variant) = changes.iter().position(is_variant)
            && changes.contains(removal)
        {
            changes.remove(variant);
            changes.retain(|change| change != removal);
        }
    }
    changes.retain(|change| !(change.is_added() && others.contains(&change.line())));
}

/// Whether `third` starts and ends with the words that `first` and `second` both start and end
/// with.
fn varies_alike(first: &Line, second: &Line, third: &Line) -> bool {
    let [one, two, three] =
        [first, second, third].map(|line| Vec::from_iter(line.text.split_whitespace()));
    let is_shared = |(a, b): &(&&str, &&str)| a == b;
    let leading = one.iter().zip(&two).take_while(is_shared).count();
    let trailing = one
        .iter()
        .rev()
        .zip(two.iter().rev())
        .take_while(is_shared)
        .count();
    third.kind == first.kind
        && three.starts_with(&one[..leading])
        && three.ends_with(&one[one.len() - trailing..])
}
