//! A child whose every step is judged by an oracle.

use super::mishap::Mishap;
use crate::driver::Driver;
use crate::recording::{Masks, Runner};
use crate::step::{Action, Log, Status, Step, Stop};

/// Tells which steps of one child show a bug of the package.
pub trait Oracle {
    /// The bugs that `step` shows.
    fn judge_step(&mut self, step: &Step) -> Vec<Mishap>;

    /// The bug that has ended the child of `log` with `stop`, if a bug has.
    fn judge_loss(&mut self, stop: &Stop, log: &Log) -> Option<Mishap>;
}

/// What is done next in a [`JudgedChild`].
pub enum NextStep<'n, 'r> {
    Generated(&'n Action),
    Scripted(&'n mut Runner<'r>),
    LastLook,
}

/// A child with its oracle.
pub struct JudgedChild {
    pub driver: Driver,
    pub masks: Masks,
    pub oracle: Box<dyn Oracle>,
    /// Whether the child has gone, has hung, or has left the course of its script.
    pub is_spent: bool,
}

impl JudgedChild {
    /// Takes the step `next`, and returns the bugs that it shows.
    pub fn take(&mut self, next: NextStep) -> Result<Vec<Mishap>, Stop> {
        let index = self.driver.log().steps.len();
        let taken = match next {
            NextStep::Generated(action) => self.driver.perform(action).map(drop),
            NextStep::Scripted(runner) => runner.take_next(&mut self.driver, &self.masks).map(drop),
            NextStep::LastLook => self.driver.last_look().map(drop),
        };
        let log = self.driver.log();
        if let Err(stop) = taken {
            self.is_spent = true;
            return match (self.oracle.judge_loss(&stop, log), stop) {
                (Some(mishap), _) => Ok(vec![mishap]),
                (None, Stop::OutOfTime(_) | Stop::SetUp(_)) => Ok(Vec::new()),
                (None, stop) => Err(stop),
            };
        }
        // A last look that finds nothing is no step.
        let Some(step) = log.steps.get(index) else {
            return Ok(Vec::new());
        };
        self.is_spent = step.hung || step.status == Status::Fails;
        Ok(self.oracle.judge_step(step))
    }
}
