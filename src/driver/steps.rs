//! Takes a step: carries an action out, observes the child, and logs both.

use super::config::DriverConfig;
use super::exit::Exit;
use super::keys;
use super::mouse_state::Mouse;
use crate::child::{Child, Interruption, Key, ProbeReply, ProbeRequest};
use crate::deadline::Deadline;
use crate::step::{
    Action, Attempt, LispError, Log, NamedFolders, Origin, Status, Step, Stop, VersionRange,
};
use crate::text::cut;
use screen::{Attributes, Screen, Size, StyleLetters};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How many characters the child prints beyond a result's limit, so that an API key which straddles
/// the cut is still found and hidden.
const EXTRA_CHARACTERS: usize = 256;
/// An action that keeps Emacs busy for this many seconds gets a remark.
const FREEZE_SECONDS: f64 = 2.0;
const MOST_ERRORS: usize = 20;
const MOST_REFUSALS: usize = 100;
const LONGEST_ERROR: usize = 1000;

/// A child that has been set up, and the log of what was done in it. Dropping it ends the child.
pub struct Driver {
    pub(super) config: DriverConfig,
    pub(super) child: Box<dyn Child>,
    pub(super) folders: NamedFolders,
    pub(super) deadline: Deadline,
    pub(super) log: Log,
    /// The screen as it was last observed.
    pub(super) screen: Arc<Screen>,
    /// Lisp errors that no step has shown yet.
    pub(super) errors: Vec<LispError>,
    /// An interruption that no step has told of yet.
    pub(super) interruption: Option<Interruption>,
    pub(super) has_subprocesses: bool,
    /// The attributes of the face that the last request named.
    pub(super) face: Option<Attributes>,
    /// The faces of the text that the last request named.
    pub(super) faces: Vec<String>,
    /// The command that `M-x` has read last.
    pub(super) extended_command: Option<String>,
    /// Whether `C-g` was pressed during the last request.
    pub(super) was_quit: bool,
    pub(super) allows_exit: bool,
    /// Present from an allowed exit until the next restart.
    pub(super) exit: Option<Exit>,
    pub(super) mouse: Mouse,
    pub(super) busy_limit: Option<Duration>,
    /// For how long the step in progress has kept Emacs busy.
    pub(super) busy_seconds: f64,
    /// The same for the last action that was input, if there has been one.
    pub(super) last_action_seconds: Option<f64>,
    /// The styles that the letters in given pins have stood for. The log has letters of its own,
    /// since new pins may come between the steps of a script.
    pub(super) given_letters: StyleLetters,
}

/// How an attempt ended: the status and the detail of its [`Step`].
pub(super) struct StepEnding {
    pub(super) status: Status,
    pub(super) detail: String,
    /// The action to log in place of the given one: a check with the marks of its pin.
    pub(super) logged: Option<Box<Action>>,
    pub(super) file: Option<Arc<Screen>>,
}

impl StepEnding {
    pub(super) fn new(status: Status, detail: impl ToString) -> Self {
        Self {
            status,
            detail: detail.to_string(),
            logged: None,
            file: None,
        }
    }
}

impl Driver {
    /// Ends the child, and returns what happened in it.
    pub fn close(mut self) -> Log {
        self.log.duration = self.deadline.elapsed();
        self.log
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    /// See [`DriverConfig::stretched`].
    pub fn stretched(&self, wait: Duration) -> Duration {
        self.config.stretched(wait)
    }

    /// Whether the child had subprocesses when it was last observed.
    pub fn has_subprocesses(&self) -> bool {
        self.has_subprocesses
    }

    /// From now on, counts an action as a hang once Emacs has worked on it for `limit`, stretched.
    /// With `None`, `llm-test-timeout` decides again.
    pub fn limit_busy_time(&mut self, limit: Option<Duration>) {
        self.busy_limit = limit.map(|limit| self.stretched(limit));
    }

    /// Carries `action` out. The step is logged even if the test stops in it.
    pub fn perform(&mut self, action: &Action) -> Result<&Step, Stop> {
        self.take_step(Attempt::Action(action.clone()), |driver| {
            driver.carry_out(action)
        })
    }

    /// The same if the child's Emacs is one of `versions`. Otherwise `action` is logged as left
    /// out.
    pub fn perform_on(&mut self, versions: &VersionRange, action: &Action) -> Result<&Step, Stop> {
        let index = self.log.steps.len();
        let taken = match self.log.environment.unmet(versions) {
            None => self.perform(action).map(drop),
            Some(needed) => {
                let ending = StepEnding::new(Status::Done, format!("Left out: it needs {needed}."));
                (self.take_step(Attempt::LeftOut(action.clone()), |_| Ok(ending))).map(drop)
            }
        };
        if let Some(step) = self.log.steps.get_mut(index) {
            step.versions = versions.clone();
        }
        taken.map(|()| &self.log.steps[index])
    }

    /// Observes the screen as it is now. This is logged, but it is no action.
    pub fn look(&mut self) -> Result<&Step, Stop> {
        self.take_step(Attempt::Look, |driver| driver.request(ProbeRequest::LOOK))
    }

    /// Logs a model's call that made no action, so that a failure's account has it.
    pub fn note_bad_call(&mut self, tool: &str, problem: &str) -> Result<&Step, Stop> {
        let attempt = Attempt::BadCall {
            tool: tool.to_owned(),
        };
        self.take_step(attempt, |_| Ok(StepEnding::new(Status::Error, problem)))
    }

    /// Lets the work that the steps left pending go on, for up to a second.
    ///
    /// This last look is logged and returned as a step only if it finds an error, a hang or an
    /// exit.
    pub fn last_look(&mut self) -> Result<Option<&Step>, Stop> {
        self.log.after_last_look = None;
        let step = self.take_step(Attempt::LastLook, |driver| {
            // No check can follow, to expect an exit.
            driver.allows_exit = false;
            driver.request(ProbeRequest::LastLook)
        })?;
        if step.status == Status::Done && step.errors.is_empty() {
            self.log.after_last_look = self.log.steps.pop().map(|step| step.screen);
            return Ok(None);
        }
        Ok(self.log.steps.last())
    }

    /// The screen as it is now. This is not logged.
    pub fn glance(&mut self) -> Result<Arc<Screen>, Stop> {
        self.catch_up()?;
        Ok(self.screen.clone())
    }

    /// Drops the last step if it is a check that changed nothing, and says whether it was.
    pub fn forget_last_check(&mut self) -> bool {
        let is_idle_check = |step: &mut Step| {
            matches!(step.action(), Some(Action::Check(_))) && step.errors.is_empty() && !step.hung
        };
        self.log.steps.pop_if(is_idle_check).is_some()
    }

    /// Adds `remark` to the result of the last step.
    pub fn remark_on_last_step(&mut self, remark: &str) {
        if let Some(step) = self.log.steps.last_mut() {
            step.detail = format!("{} {remark}", step.detail).trim_start().to_owned();
        }
    }

    /// Has the check that is the log's step `index` count as failed after all, for `reason`.
    pub fn overrule_check(&mut self, index: usize, reason: &str) {
        let step = &mut self.log.steps[index];
        (step.status, step.detail) = (Status::Fails, reason.to_owned());
    }

    fn take_step(
        &mut self,
        attempt: Attempt,
        act: impl FnOnce(&mut Self) -> Result<StepEnding, Stop>,
    ) -> Result<&Step, Stop> {
        let start = Instant::now();
        self.catch_up_before_step()?;
        let changed_by_itself = !Arc::ptr_eq(&self.screen, self.log.last_screen());
        let before = changed_by_itself.then(|| self.screen.clone());
        self.busy_seconds = 0.0;
        // After an interruption, the action would meet a child in a state that nobody has seen.
        let preempted = match self.interruption {
            None => self.exit.as_ref().and_then(|exit| exit.preempt(&attempt)),
            Some(_) => Some(Ok(StepEnding::new(Status::Error, ""))),
        };
        let acted = preempted.unwrap_or_else(|| act(self));
        if matches!(&attempt, Attempt::Action(action) if action.is_input()) {
            self.last_action_seconds = Some(self.busy_seconds);
        }
        let runs_lisp = matches!(&attempt, Attempt::Action(action) if action.runs_lisp());
        let is_own_loop = |interruption: &Interruption| runs_lisp && interruption.in_request;
        let hung = self
            .interruption
            .as_ref()
            .is_some_and(|interruption| !is_own_loop(interruption));
        let (interrupted_calls, was_busy) = (self.interruption.as_ref())
            .map(|interruption| (interruption.backtrace.clone(), interruption.was_busy))
            .unwrap_or_default();
        let asks_survival = matches!(&attempt, Attempt::Action(action) if action.asks_survival());
        let (status, detail) = match (self.take_interruption(), &acted) {
            (Some(interruption), _) if asks_survival => (Status::Fails, interruption),
            (Some(interruption), _) => (Status::Error, interruption),
            (None, Ok(ending)) => (
                ending.status,
                cut(&ending.detail, self.config.longest_result),
            ),
            (None, Err(_)) => (Status::Error, "The test ended here.".to_owned()),
        };
        let mut errors = std::mem::take(&mut self.errors);
        // A check's Lisp may signal until its evidence has come.
        errors.retain(|error| error.origin != Origin::Request || status != Status::Holds);
        let screen = self.screen.clone();
        let index = self.log.steps.len();
        let uses_mouse = matches!(
            attempt,
            Attempt::Action(Action::Click { .. } | Action::Mouse { .. })
        );
        let logged = acted.as_ref().ok().and_then(|ending| ending.logged.clone());
        self.log.steps.push(Step {
            duration: start.elapsed(),
            pointer: self
                .mouse
                .point
                .filter(|_| uses_mouse && status == Status::Done),
            attempt: logged.map_or(attempt, |action| Attempt::Action(*action)),
            versions: VersionRange::default(),
            extended_command: self.extended_command.clone(),
            status,
            detail,
            before,
            file: acted.as_ref().ok().and_then(|ending| ending.file.clone()),
            screen,
            errors,
            hung,
            interrupted_calls,
            was_busy,
        });
        acted?;
        Ok(&self.log.steps[index])
    }

    /// Gets a screen that is up to date, and that no longer has the last step's errors.
    fn catch_up_before_step(&mut self) -> Result<(), Stop> {
        let looked_again = self.catch_up()?;
        if !looked_again && self.screen.snapshot.errors != self.error_messages() {
            self.ask_unless_exited(ProbeRequest::LOOK)?;
        }
        Ok(())
    }

    fn carry_out(&mut self, action: &Action) -> Result<StepEnding, Stop> {
        let restored = match action {
            // A check looks at many screens, and a path in keys must not be split into words.
            Action::Check(_) | Action::SendKeys { .. } => action,
            _ => &self.folders.restore_in_action(action, &self.screen),
        };
        let request = match restored {
            Action::Check(check) => return self.check(check),
            Action::SendKeys { keys, quit_after } => {
                let restore = |key| match key {
                    Key::Text(text) => Key::Text(self.folders.restore(&text, &self.screen)),
                    name => name,
                };
                ProbeRequest::Keys {
                    keys: keys::parse(keys).into_iter().map(restore).collect(),
                    quit_after: quit_after
                        .map(|seconds| self.stretched(Duration::from_secs_f64(seconds))),
                }
            }
            Action::TypeText { text } => ProbeRequest::Keys {
                keys: keys::typed(text),
                quit_after: None,
            },
            Action::RunCommand { command } => ProbeRequest::Command {
                command: command.trim().to_owned(),
            },
            Action::EvalElisp { code } => ProbeRequest::Eval {
                code: code.clone(),
                limit: self.config.longest_result.saturating_add(EXTRA_CHARACTERS),
            },
            Action::Click {
                place,
                button,
                count,
            } => return self.click(place, button.unwrap_or(1), count.unwrap_or(1)),
            Action::Mouse {
                action,
                place,
                button,
            } => return self.gesture(*action, place, button.unwrap_or(1)),
            Action::Paste { text } => ProbeRequest::Paste { text: text.clone() },
            Action::Focus { frame, .. } => ProbeRequest::Focus { frame: *frame },
            Action::OpenFrame { display } => match self
                .child
                .prepare_frame(display.unwrap_or(self.config.display))
            {
                Ok(request) => request,
                Err(problem) => return Ok(StepEnding::new(Status::Error, problem)),
            },
            Action::SkipTime { seconds } => ProbeRequest::SkipTime { seconds: *seconds },
            Action::RestartEmacs {} => return self.restart(),
            Action::Resize { width, height } => return self.resize(*width, *height),
            Action::Sleep { seconds } => match self.pause(Duration::from_secs_f64(*seconds))? {
                Some(cancelled) => return Ok(cancelled),
                None => ProbeRequest::LOOK,
            },
        };
        self.request(request)
    }

    fn resize(&mut self, width: u64, height: u64) -> Result<StepEnding, Stop> {
        let size = match Size::checked(width, height) {
            Ok(size) => size,
            Err(problem) => return Ok(StepEnding::new(Status::Error, problem)),
        };
        match self.child.resize(size) {
            Ok(()) => self.request(ProbeRequest::Resize {
                width: size.width,
                height: size.height,
            }),
            Err(problem) => Ok(StepEnding::new(Status::Error, problem)),
        }
    }

    /// Asks the child, and takes its reply as the end of the step.
    pub(super) fn request(&mut self, request: ProbeRequest) -> Result<StepEnding, Stop> {
        let Some(reply) = self.ask_unless_exited(request)? else {
            return Ok(self
                .exit
                .as_ref()
                .map(Exit::ending)
                .expect("Emacs has exited"));
        };
        Ok(match reply {
            ProbeReply::Done if self.was_quit => {
                StepEnding::new(Status::Done, "Emacs was still busy, and C-g was pressed.")
            }
            ProbeReply::Done if self.busy_seconds >= FREEZE_SECONDS => {
                let remark = format!("Emacs was busy for {:.1} s.", self.busy_seconds);
                StepEnding::new(Status::Done, remark)
            }
            ProbeReply::Done | ProbeReply::True => StepEnding::new(Status::Done, ""),
            ProbeReply::Value { text } => StepEnding::new(Status::Done, text),
            ProbeReply::Waiting => StepEnding::new(Status::Done, "The code is waiting for input."),
            ProbeReply::Error { text, .. } | ProbeReply::Refusal { text } => {
                StepEnding::new(Status::Error, text)
            }
        })
    }

    /// The same as [`Self::ask`], but that there is no reply once Emacs has made an allowed exit.
    pub(super) fn ask_unless_exited(
        &mut self,
        request: ProbeRequest,
    ) -> Result<Option<ProbeReply>, Stop> {
        if self.exit.is_some() {
            return Ok(None);
        }
        let reply = self.ask(request);
        self.unless_exited(reply)
    }

    /// Asks the child, and keeps what it showed.
    pub(super) fn ask(&mut self, request: ProbeRequest) -> Result<ProbeReply, Stop> {
        if let Some(exit) = &self.exit {
            return Err(exit.stop());
        }
        let start = Instant::now();
        let mut observation = self.child.ask(request, self.busy_limit, &self.deadline)?;
        if let (Some(listener), Some(news)) = (&self.config.listener, observation.news) {
            listener.observed(news, start.elapsed());
        }
        if let ProbeReply::Error {
            text,
            backtrace,
            loading,
        } = &observation.reply
            && !backtrace.is_empty()
        {
            let (message, backtrace) = (text.clone(), backtrace.clone());
            self.keep_error(LispError {
                message,
                origin: Origin::Request,
                conditions: Vec::new(),
                loading: loading.clone(),
                backtrace,
            });
        }
        for error in observation.errors {
            self.keep_error(error);
        }
        observation.screen.snapshot.errors = self.error_messages();
        observation.screen.share_rows_with(&self.screen);
        self.screen = Arc::new(observation.screen);
        self.log.messages = observation.messages;
        if self.log.refusals.len() < MOST_REFUSALS {
            self.log.refusals.extend(observation.refusals);
        }
        if observation.interruption.is_some() {
            self.interruption = observation.interruption;
        }
        (self.face, self.faces) = (observation.face, observation.faces);
        self.extended_command = observation.extended_command;
        self.was_quit = observation.was_quit;
        self.busy_seconds += observation.busy_seconds;
        if let Some(environment) = observation.environment {
            self.log.environment = environment;
        }
        if let Some(names) = observation.machine_names {
            self.log.machine_names = names;
        }
        if let Some(unmet) = observation.unmet_requirements {
            self.log.unmet_requirements = unmet;
        }
        self.has_subprocesses = observation.has_subprocesses;
        (observation.library_files.iter()).try_for_each(|loaded| self.refuse_other_copy(loaded))?;
        self.log.library_files.extend(observation.library_files);
        Ok(observation.reply)
    }

    /// Looks again if the child has drawn anything by itself, and returns whether it had.
    pub(super) fn catch_up(&mut self) -> Result<bool, Stop> {
        self.unless_exited(self.child.check_alive())?;
        Ok(self.child.has_drawn() && self.ask_unless_exited(ProbeRequest::LOOK)?.is_some())
    }

    fn keep_error(&mut self, mut error: LispError) {
        error.message = cut(&error.message, LONGEST_ERROR);
        let is_same =
            |kept: &LispError| kept.message == error.message && kept.origin == error.origin;
        if self.errors.len() < MOST_ERRORS && !self.errors.iter().any(is_same) {
            self.errors.push(error);
        }
    }

    /// The errors that no step has shown yet, as a snapshot lists them.
    fn error_messages(&self) -> Vec<String> {
        let unhandled = self
            .errors
            .iter()
            .filter(|error| error.origin != Origin::Request);
        unhandled.map(|error| error.message.clone()).collect()
    }

    /// The account of an interruption that no step has told of yet.
    pub(super) fn take_interruption(&mut self) -> Option<String> {
        let Interruption {
            backtrace,
            was_busy,
            ..
        } = self.interruption.take()?;
        let limit = match self.busy_limit.filter(|_| was_busy) {
            Some(limit) => format!("{} s of CPU time", limit.as_secs_f64()),
            None => format!(
                "{} s (llm-test-timeout)",
                self.config.action_timeout.as_secs_f64()
            ),
        };
        let mut account = format!("Emacs was still busy after {limit}, and was interrupted");
        account += if backtrace.is_empty() { "." } else { " in:" };
        for call in backtrace {
            account += &format!("\n  {call}");
        }
        Some(account)
    }
}
