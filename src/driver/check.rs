//! Takes a check: looks again and again until its evidence holds or its time is up.

use super::{Driver, Ending};
use crate::child::{Reply, Request};
use crate::step::{Check, Status, Stop};
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

impl Driver {
    pub(super) fn check(&mut self, check: &Check) -> Result<Ending, Stop> {
        let timeout = match check.timeout {
            Some(seconds) => self.config.stretched(Duration::from_secs_f64(seconds)),
            None => self.config.check_timeout,
        };
        let end = Instant::now() + timeout;
        let mut pause = FIRST_PAUSE;
        loop {
            let is_last_try = Instant::now() >= end;
            let ending = self.check_once(check)?;
            let was_interrupted = self.interruption.is_some();
            if ending.status != Status::Fails || is_last_try || was_interrupted {
                return Ok(ending);
            }
            let time_left = end.saturating_duration_since(Instant::now());
            self.deadline.sleep(pause.min(time_left))?;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn check_once(&mut self, check: &Check) -> Result<Ending, Stop> {
        let reply = self.ask(Request::Look {
            evidence: check.elisp.clone(),
        })?;
        let mut objections = check.objections(&self.screen);
        match reply {
            _ if check.elisp.is_none() => {}
            Reply::True => {}
            Reply::Refusal { text } => {
                return Ok(Ending::new(
                    Status::Error,
                    format!("`elisp` is no evidence. {text}."),
                ));
            }
            Reply::Error { text, .. } => objections.push(format!("The elisp signalled: {text}")),
            _ => objections.push("The elisp returned nil.".to_owned()),
        }
        let status = if objections.is_empty() {
            Status::Holds
        } else {
            Status::Fails
        };
        Ok(Ending::new(status, objections.join(" ")))
    }
}
