//! What a script waits for before a step: text that came or went by itself when it was recorded.

use super::arrival::await_arrival;
use super::mask::Masks;
use crate::driver::Driver;
use crate::step::Stop;
use screen::{Change, Line, Transcript};
use std::time::Duration;

/// How long a replay waits for a change that came while the model was thinking.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// The most texts of one wait.
const MOST_TEXTS: usize = 2;

/// Texts to be found, and texts not to be found, in the lines of a masked transcript.
///
/// A wait only puts a step off. If it is in vain, the step is taken all the same.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct ScriptWait {
    pub(super) shown: Vec<String>,
    pub(super) gone: Vec<String>,
}

impl ScriptWait {
    /// A short wait that ends on the screen `after`, and not on the screen `before`.
    pub(super) fn between(before: &Transcript, after: &Transcript) -> Self {
        let changes = before.changes_to(after);
        // Text survives a new theme or another Emacs better than a highlight or the cursor does.
        for wants_text in [true, false] {
            let texts_lacking_in = |other: &Transcript, are_added: bool| {
                let of_kind = |change: &&Change| {
                    change.is_added() == are_added && change.line().is_text() == wants_text
                };
                let texts = changes
                    .iter()
                    .filter(of_kind)
                    .map(|change| spelling(change.line()));
                let mut texts =
                    Vec::from_iter(texts.filter(|text| !text.is_empty() && !has(other, text)));
                texts.dedup();
                // Output that comes in parts is complete when its last lines are there.
                texts.split_off(texts.len().saturating_sub(MOST_TEXTS))
            };
            let shown = texts_lacking_in(before, true);
            let gone = if shown.is_empty() {
                texts_lacking_in(after, false)
            } else {
                Vec::new()
            };
            if !shown.is_empty() || !gone.is_empty() {
                return Self { shown, gone };
            }
        }
        Self::default()
    }

    /// Lets the child of `driver` work until the wait is over, or its time is up.
    pub(super) fn sit_out(&self, driver: &mut Driver, masks: &Masks) -> Result<(), Stop> {
        if *self != Self::default() {
            let met = masks.transcript(driver.log().last_screen());
            let is_near = |today: &Transcript| self.is_over_in_some_form(&met, today);
            await_arrival(
                driver,
                masks,
                LONGEST_WAIT,
                |today| self.is_over(today),
                is_near,
            )?;
        }
        Ok(())
    }

    pub(super) fn is_over(&self, today: &Transcript) -> bool {
        self.shown.iter().all(|text| has(today, text)) && self.is_gone_from(today)
    }

    /// Whether the wait is over, if perhaps with other digits than it has, as a time comes. `met`
    /// is the screen on which the wait began.
    pub(super) fn is_over_in_some_form(&self, met: &Transcript, today: &Transcript) -> bool {
        let has_come = |text: &String| {
            let alike = lines_like(text, today);
            has(today, text) || (!alike.is_empty() && alike != lines_like(text, met))
        };
        self.shown.iter().all(has_come) && self.is_gone_from(today)
    }

    fn is_gone_from(&self, today: &Transcript) -> bool {
        !self.gone.iter().any(|text| has(today, text))
    }
}

/// How a wait names `line`: text by itself, and all else as the file of screens spells it.
fn spelling(line: &Line) -> String {
    match line.is_text() {
        true => line.text.trim().to_owned(),
        false => line.to_string(),
    }
}

fn has(screen: &Transcript, text: &str) -> bool {
    screen.0.iter().any(|line| match line.is_text() {
        true => line.text.contains(text),
        false => line.to_string() == text,
    })
}

/// The texts of `screen` that differ from `text` in their digits at most.
fn lines_like<'s>(text: &str, screen: &'s Transcript) -> Vec<&'s Line> {
    let is_like =
        |line: &&Line| line.is_text() && line.is_alike(&Line::new(line.kind.clone(), text));
    screen.0.iter().filter(is_like).collect()
}
