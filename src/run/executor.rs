//! Carries actions out in a child and logs them, whether a model or a recording chose them.

use super::Settings;
use crate::child::{Child, Report, Request, SetUpPart};
use crate::deadline::Deadline;
use crate::screen::{Screen, Size};
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::Stop;
use crate::step::{Action, Check, Log, Stage, Status, Step, parse_keys, typed_keys};
use crate::text::cut;
use std::sync::Arc;
use std::time::{Duration, Instant};

const CHECK_TIME: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// Printed beyond the limit of a result, so that a key which straddles the cut is still found.
const OVERHANG: usize = 256;
const MOST_ERRORS: usize = 20;

pub struct Executor<'a> {
    pub child: Child,
    pub log: Log,
    settings: &'a Settings,
    secrets: &'a Secrets,
    deadline: &'a Deadline,
    /// The screen as it was last reported.
    screen: Arc<Screen>,
    /// Lisp errors that no step has shown yet.
    errors: Vec<String>,
    /// Where the child was interrupted, until a step has said so.
    backtrace: Option<String>,
    working: bool,
}

type Verdict = (Status, String);

impl<'a> Executor<'a> {
    pub fn new(
        child: Child,
        settings: &'a Settings,
        secrets: &'a Secrets,
        deadline: &'a Deadline,
    ) -> Self {
        let (log, screen) = (Log::default(), Arc::default());
        Self {
            child,
            log,
            settings,
            secrets,
            deadline,
            screen,
            errors: Vec::new(),
            backtrace: None,
            working: false,
        }
    }

    pub fn set_up(&mut self, test: &Test) -> Result<(), Stop> {
        self.child.write_fixtures(&test.files())?;
        let code = |origin: &str, code: &str| SetUpPart {
            origin: origin.into(),
            feature: None,
            code: Some(code.into()),
        };
        let feature = |name: &String| SetUpPart {
            origin: "requires".into(),
            feature: Some(name.clone()),
            code: None,
        };
        let parts = (self
            .settings
            .init_forms
            .iter()
            .map(|forms| code(":init-forms", forms)))
        .chain(test.requires().into_iter().map(feature))
        .chain(test.init().into_iter().map(|init| code("init", init)));
        let report = self.ask(Request::SetUp {
            load_path_front: self.settings.load_path_front.clone(),
            load_path_back: self.settings.load_path_back.clone(),
            parts: parts.collect(),
        })?;
        self.log.start = self.screen.clone();
        self.errors.clear();
        let snapshot = self.screen.snapshot.clone();
        match (self.interruption(), report.error) {
            (Some(interruption), _) => {
                Err(Stop::SetUp(format!("Set-up did not end. {interruption}")))
            }
            (_, Some(error)) => Err(Stop::SetUp(format!("Set-up signalled an error in {error}"))),
            _ if report.waiting => Err(Stop::SetUp(format!(
                "Set-up waits for input: {}{}",
                snapshot.minibuffer.prompt, snapshot.message
            ))),
            _ => Ok(()),
        }
    }

    fn ask(&mut self, request: Request) -> Result<Report, Stop> {
        let (mut report, grid) = self.child.ask(request, self.deadline)?;
        for error in &report.errors {
            let error = cut(error, 1000);
            if self.errors.len() < MOST_ERRORS && !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
        self.screen = Arc::new(Screen::new(
            grid,
            &report.layout,
            self.errors.clone(),
            self.secrets,
        ));
        self.backtrace = report.backtrace.take().or(self.backtrace.take());
        self.working = report.working;
        Ok(report)
    }

    fn interruption(&mut self) -> Option<String> {
        let seconds = self.settings.timeout;
        let tell = |backtrace| {
            format!(
                "Emacs was still busy after {seconds} s (llm-test-timeout), and was interrupted in:\n{backtrace}"
            )
        };
        self.backtrace.take().map(tell)
    }

    /// Looks again if the child has drawn anything by itself.
    fn catch_up(&mut self) -> Result<bool, Stop> {
        self.child.check_alive()?;
        let changed = self.child.terminal().changed();
        if changed {
            self.ask(Request::LOOK)?;
        }
        Ok(changed)
    }

    fn limit(&self) -> usize {
        self.settings
            .max_tool_result_length
            .saturating_add(OVERHANG)
    }

    fn carry_out(&mut self, action: &Action) -> Result<Verdict, Stop> {
        let click = |(row, column)| Request::Click { row, column };
        let request = match action {
            Action::Check(check) => return self.check(check),
            Action::SendKeys { keys } => Ok(Request::Keys {
                keys: parse_keys(keys),
            }),
            Action::TypeText { text } => Ok(Request::Keys {
                keys: typed_keys(text),
            }),
            Action::RunCommand { command } => Ok(Request::Command {
                command: command.trim().to_owned(),
            }),
            Action::EvalElisp { code } => Ok(Request::Eval {
                code: code.clone(),
                limit: self.limit(),
            }),
            Action::Click {
                text: Some(text),
                window,
                ..
            } => self
                .screen
                .locate(text, *window)
                .map(click)
                .map_err(|error| error.to_string()),
            Action::Click {
                row,
                column,
                window,
                ..
            } => self
                .screen
                .place(row.unwrap_or(0), column.unwrap_or(0), *window)
                .map(click)
                .map_err(|error| error.to_string()),
            Action::Resize { width, height } => Size::checked(*width, *height)
                .map_err(|error| error.to_string())
                .and_then(|size| {
                    self.child
                        .terminal()
                        .resize(size)
                        .map_err(|error| error.to_string())
                })
                .map(|()| Request::LOOK),
            Action::Sleep { seconds } => {
                self.deadline.sleep(Duration::from_secs_f64(*seconds))?;
                Ok(Request::LOOK)
            }
        };
        Ok(match request.map(|request| self.ask(request)) {
            Err(problem) => (Status::Error, problem),
            Ok(report) => match report? {
                Report {
                    error: Some(error), ..
                } => (Status::Error, error),
                Report { waiting: true, .. } => {
                    (Status::Done, "The code is waiting for input.".into())
                }
                Report { value, .. } => (Status::Done, value.unwrap_or_default()),
            },
        })
    }

    fn check(&mut self, check: &Check) -> Result<Verdict, Stop> {
        let end = Instant::now() + check.timeout.map_or(CHECK_TIME, Duration::from_secs_f64);
        let mut pause = POLL;
        loop {
            let last_try = Instant::now() >= end;
            let report = self.ask(Request::Look {
                evidence: check.elisp.clone(),
                limit: self.limit(),
            })?;
            if let Some(refusal) = report.refusal {
                return Ok((Status::Error, format!("`elisp` is no evidence. {refusal}.")));
            }
            let mut objections = check.objections(&self.screen);
            if check.elisp.is_some() && !report.truthy {
                objections.push(
                    report
                        .error
                        .map_or("The elisp returned nil.".into(), |error| {
                            format!("The elisp signalled: {error}")
                        }),
                );
            }
            if objections.is_empty() {
                return Ok((Status::Holds, String::new()));
            } else if last_try || self.backtrace.is_some() {
                return Ok((Status::Fails, objections.join(" ")));
            }
            self.deadline
                .sleep(pause.min(end.saturating_duration_since(Instant::now())))?;
            pause = (pause * 2).min(POLL * 5);
        }
    }
}

impl Stage for Executor<'_> {
    fn log(&self) -> &Log {
        &self.log
    }

    fn perform(&mut self, action: Result<Action, (String, String)>) -> Result<&Step, Stop> {
        // The last step's errors are not this one's.
        if !self.catch_up()? && self.screen.snapshot.errors != self.errors {
            self.ask(Request::LOOK)?;
        }
        let before =
            Some(self.screen.clone()).filter(|screen| !Arc::ptr_eq(screen, self.log.last_screen()));
        let ended = match &action {
            Ok(action) if self.backtrace.is_none() => self.carry_out(action),
            Ok(_) => Ok((Status::Error, String::new())),
            Err((_, problem)) => Ok((Status::Error, problem.clone())),
        };
        let (status, detail) = match (self.interruption(), &ended) {
            (Some(interruption), _) => (Status::Error, interruption),
            (None, Ok((status, detail))) => {
                (*status, cut(detail, self.settings.max_tool_result_length))
            }
            (None, Err(_)) => (Status::Error, "The test ended here.".into()),
        };
        self.errors.clear();
        let action = action.map_err(|(name, _)| name);
        self.log.steps.push(Step {
            action,
            status,
            detail,
            before,
            screen: self.screen.clone(),
        });
        ended.map(|_| &self.log.steps[self.log.steps.len() - 1])
    }

    fn wait_for(
        &mut self,
        limit: Duration,
        wanted: &dyn Fn(&Screen) -> bool,
    ) -> Result<Arc<Screen>, Stop> {
        let end = Instant::now() + limit;
        let mut satisfied = wanted(&self.screen);
        while !satisfied && Instant::now() < end {
            self.deadline.sleep(POLL)?;
            satisfied = self.catch_up()? && wanted(&self.screen);
        }
        Ok(self.screen.clone())
    }

    fn is_working(&self) -> bool {
        self.working
    }

    fn check_alive(&self) -> Result<(), Stop> {
        self.child.check_alive()
    }
}
