//! Takes a check: looks again and again until its evidence holds or its time is up.

use super::files::FileObjections;
use super::steps::{Driver, StepEnding};
use super::wait::Wait;
use crate::child::{ProbeReply, ProbeRequest};
use crate::step::{Action, Check, CheckContext, Evidence, Status, Step, Stop, WantedRows};
use crate::text::quoted;
use screen::View;
use serde_json::json;
use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

impl Driver {
    /// Whether `check`, which must have no pin, holds now. This is not logged.
    pub fn holds_now(&mut self, check: &Check) -> Result<bool, Stop> {
        Ok(self.check_once(check)?.status == Status::Holds)
    }

    /// The names of the faces that Emacs has applied to `text`. This is not logged.
    pub fn faces_of(&mut self, text: &str) -> Result<Vec<String>, Stop> {
        self.ask(ProbeRequest::Look {
            evidence: None,
            face: None,
            faces_of: Some(text.to_owned()),
        })?;
        Ok(std::mem::take(&mut self.faces))
    }

    pub(super) fn check(&mut self, check: &Check) -> Result<StepEnding, Stop> {
        let timeout = match check.timeout {
            Some(seconds) => self.config.stretched(Duration::from_secs_f64(seconds)),
            None => self.config.check_timeout,
        };
        if check.evidence.contains(&Evidence::Survives)
            && let Some(mishap) = self.mishap()?
        {
            return Ok(StepEnding::new(Status::Fails, mishap));
        }
        if let Some(ending) = check.evidence.iter().find_map(|item| self.slowness(item)) {
            return Ok(ending);
        }
        let wait = Wait::new(timeout);
        let mut pause = FIRST_PAUSE;
        loop {
            let is_last_try = wait.left().is_zero();
            let ending = self.check_once(check)?;
            // A face may yet be defined, or be changed by a theme.
            let awaits_face = ending.status == Status::Error && check.face().is_some();
            let is_final = ending.status != Status::Fails && !awaits_face;
            let was_interrupted = self.interruption.is_some();
            if is_final || is_last_try || was_interrupted || !self.should_keep_waiting(&wait) {
                self.end_wait(&wait, is_final);
                return Ok(ending);
            }
            if let Some(cancelled) = self.pause(pause.min(wait.left()))? {
                return Ok(cancelled);
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// The check's ending if `evidence` is a limit of time that the last action has not kept.
    fn slowness(&self, evidence: &Evidence) -> Option<StepEnding> {
        let Evidence::FasterThan(seconds) = evidence else {
            return None;
        };
        let Some(taken) = self.last_action_seconds else {
            return Some(StepEnding::new(
                Status::Error,
                "`faster_than` needs an action before it.",
            ));
        };
        let limit = self
            .stretched(Duration::from_secs_f64(*seconds))
            .as_secs_f64();
        (taken >= limit).then(|| {
            let reason =
                format!("The action kept Emacs busy for {taken:.3} s, and the limit is {limit} s.");
            StepEnding::new(Status::Fails, reason)
        })
    }

    /// What has gone wrong in the last action, or in the work that it has left pending.
    fn mishap(&mut self) -> Result<Option<String>, Stop> {
        self.ask(ProbeRequest::LastLook)?;
        let is_action = |step: &Step| step.action().is_some_and(Action::is_input);
        let start = self.log.steps.iter().rposition(is_action).unwrap_or(0);
        let steps = &self.log.steps[start..];
        if self.interruption.is_some() || steps.iter().any(|step| step.hung) {
            return Ok(Some("Emacs hung, and had to be interrupted.".to_owned()));
        }
        let mut errors = steps
            .iter()
            .flat_map(|step| &step.errors)
            .chain(&self.errors);
        let error = errors.find(|error| !error.is_user_error());
        Ok(error.map(|error| format!("An error was signalled: {}", error.message)))
    }

    fn check_once(&mut self, check: &Check) -> Result<StepEnding, Stop> {
        let request = ProbeRequest::Look {
            evidence: self.with_paths(check).elisp().cloned(),
            face: check.face().cloned(),
            faces_of: None,
        };
        let reply = match check.needs_no_emacs() {
            true => self.ask_unless_exited(request)?.unwrap_or_default(),
            false => self.ask(request)?,
        };
        let lisp_objection = match reply {
            ProbeReply::True => None,
            ProbeReply::Refusal { text } => {
                return Ok(StepEnding::new(
                    Status::Error,
                    format!("`elisp` is no evidence. {text}."),
                ));
            }
            ProbeReply::Error { text, .. } => Some(format!("The elisp signalled: {text}")),
            _ => Some("The elisp returned nil.".to_owned()),
        };
        if let Some(problem) = check.face().and_then(|face| self.face_problem(face)) {
            return Ok(StepEnding::new(Status::Error, problem));
        }
        let check = self.with_paths(check);
        let screen = self.screen.clone();
        let view = match screen.view(check.window) {
            Ok(view) => view,
            Err(problem) => return Ok(StepEnding::new(Status::Fails, problem)),
        };
        let context = CheckContext {
            lisp_objection,
            face: self.face.unwrap_or_default(),
            letters: self.given_letters.clone(),
            cursor_shape: screen.cursor_shape,
        };
        let FileObjections {
            texts: mut objections,
            nearest: file,
        } = match self.objections_of_files(&check) {
            Ok(objections) => objections,
            Err(problem) => return Ok(StepEnding::new(Status::Error, problem)),
        };
        let is_of_file = |item: &Evidence| item.is_of_text() && check.file().is_some();
        let others = check.evidence.iter().filter(|item| !is_of_file(item));
        objections.extend(others.filter_map(|item| item.objection(&view, &context)));
        if check.evidence.contains(&Evidence::Exits) {
            match &mut self.exit {
                Some(exit) => exit.expect(),
                None => objections.push("Emacs is still running.".into()),
            }
        }
        if !objections.is_empty() {
            let reason = objections.join(if check.rows().is_some() { "\n" } else { " " });
            return Ok(StepEnding {
                file,
                ..StepEnding::new(Status::Fails, reason)
            });
        }
        let caveat = check.evidence.iter().find_map(|item| item.caveat(&view));
        let mut ending = StepEnding::new(Status::Holds, caveat.unwrap_or_default());
        if let Some(pinned) = check.rows().and_then(|rows| self.pin(rows, &view)) {
            if matches!(check.rows(), Some(WantedRows::ToPin(_))) {
                let rows = json!(pinned.as_written());
                ending.detail = format!("Pinned {rows}. {}", ending.detail)
                    .trim_end()
                    .into();
            }
            let logged = Action::Check(check.with_rows(&pinned));
            ending.logged = Some(Box::new(self.folders.hide_in_action(&logged)));
        }
        Ok(ending)
    }

    /// Binds the letters of `rows`, which hold in `view`. Returns them with the log's own letters,
    /// unless they have no pin.
    fn pin(&mut self, rows: &WantedRows, view: &View) -> Option<WantedRows> {
        let drawn = rows.find(view, &self.given_letters)?;
        match rows {
            WantedRows::Texts(_) => return None,
            WantedRows::ToPin(_) => {}
            WantedRows::Pinned { rows: given, .. } => {
                drop(self.given_letters.letter(&drawn, given))
            }
        }
        Some(rows.fitted_to(&drawn, &mut self.log.letters))
    }

    /// `check` with paths in place of the names of folders, spelled as on the latest screen.
    fn with_paths(&self, check: &Check) -> Check {
        let named = Action::Check(check.clone());
        match self.folders.restore_in_action(&named, &self.screen) {
            Action::Check(restored) => restored,
            _ => unreachable!("an action keeps its tool"),
        }
    }

    /// Why the face `name` cannot serve as evidence: it does not exist, or it looks like `default`.
    /// The last request must have asked for that face.
    fn face_problem(&self, name: &str) -> Option<String> {
        let Some(attributes) = &self.face else {
            return Some(format!("There is no face {}.", quoted(name)));
        };
        let looks_plain = self.screen.whole_view().describe(attributes).is_none();
        looks_plain.then(|| {
            format!(
                "The face {} looks like `default` here, so it proves nothing.",
                quoted(name)
            )
        })
    }
}
