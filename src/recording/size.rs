//! Tells at which step a recording outgrows its files, long before it would be saved.

use super::file::MOST_SCREEN_BYTES;
use super::lines::changes_text;
use super::mask::Masks;
use super::script::step_text;
use crate::spec::MAX_FILE_BYTES;
use crate::step::{Step, Stop};
use screen::Transcript;

/// Adds up what the steps so far take in a script, and in its file of screens.
#[derive(Default)]
pub struct SizeMeter {
    steps: usize,
    script_bytes: u64,
    screen_bytes: u64,
    last_screen: Transcript,
}

impl SizeMeter {
    /// Counts `step` if it is an action, and fails once the recording could not be saved.
    pub fn count(&mut self, step: &Step, masks: &Masks) -> Result<(), Stop> {
        let Some(action) = step.action() else {
            return Ok(());
        };
        let screen = masks.transcript(&step.screen);
        self.steps += 1;
        self.script_bytes += step_text(action).len() as u64;
        self.screen_bytes += changes_text(&self.last_screen, &screen).len() as u64;
        self.last_screen = screen;
        let outgrown = if self.script_bytes > MAX_FILE_BYTES {
            "script passes 1 MiB"
        } else if self.screen_bytes > MOST_SCREEN_BYTES {
            "screens pass 16 MiB"
        } else {
            return Ok(());
        };
        Err(Stop::Recording(format!(
            "The test cannot be recorded: its {outgrown} at step {}. Split it into shorter tests.",
            self.steps
        )))
    }
}
