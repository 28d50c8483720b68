//! One test, from its plan to its result.

use super::executor::Executor;
use super::observer::Observer;
use super::{Plan, Settings};
use crate::agent::{Agent, Host};
use crate::child::Child;
use crate::deadline::Deadline;
use crate::provider::{Brief, Connections, Conversation, Provider};
use crate::recording::{self, Masks, Recording};
use crate::spec::Test;
use crate::step::Stop;
use crate::step::Usage;
use crate::step::{Outcome, Source, TestResult};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

pub struct Job {
    pub test: Test,
    pub settings: Settings,
    pub observer: Arc<Observer>,
    pub connections: Arc<Connections>,
    pub cancelled: Arc<AtomicBool>,
    /// Closes when it is this test's turn. Until then only its child starts.
    pub turn: Receiver<()>,
}

impl Job {
    pub fn run(&mut self) -> TestResult {
        let mut result = TestResult::new(self.test.clone(), Outcome::Error(String::new()));
        let stdio = matches!(self.settings.provider, Some(Provider::Stdio));
        self.settings.agent.review &= !stdio;
        result.outcome = self.decide(&mut result).unwrap_or_else(Outcome::from);
        self.observer
            .debug(&|| format!("{}: {}", result.outcome.name(), result.outcome.reason()));
        result.notes.extend(self.observer.note.clone());
        result
    }

    fn decide(&self, result: &mut TestResult) -> Result<Outcome, Stop> {
        let hint = &self.settings.record_hint;
        match Plan::new(&self.test, self.settings.mode, self.settings.size()) {
            Plan::Skip(reason) => Ok(Outcome::Skipped(reason)),
            Plan::Missing(file) => {
                let name = file
                    .strip_prefix(&self.settings.directory)
                    .unwrap_or(&file)
                    .display();
                Err(Stop::Recording(format!(
                    "There is no recording {name}; the test is new, or was changed.\n{hint}"
                )))
            }
            Plan::Replay(file) => {
                let recording = recording::load(&file, &self.test, &self.settings.directory);
                let outcome = self.replay(
                    &recording.map_err(|problem| Stop::Recording(format!("{problem}\n{hint}")))?,
                    result,
                )?;
                result.source = Some(Source::Replayed);
                if !outcome.is_expected(self.test.expected_failure) && result.mismatch.is_some() {
                    result.notes.push(hint.clone());
                }
                Ok(outcome)
            }
            Plan::Live(file) => self.live(file.as_deref(), result),
        }
    }

    /// Runs `play` in a fresh child that has been set up, and keeps the log in `result` however that ends.
    fn in_child<T>(
        &self,
        result: &mut TestResult,
        play: impl FnOnce(&mut Executor, &Masks, &Deadline, &mut TestResult) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (settings, secrets) = (&self.settings, &self.observer.secrets);
        let patience = Duration::from_secs_f64(settings.timeout);
        let child = Child::spawn(
            &settings.launch,
            settings.size(),
            patience,
            secrets.clone(),
            self.observer.courier(),
        )?;
        let deadline = Deadline::new(self.test.timeout(), self.cancelled.clone());
        child.greet(&deadline)?;
        Deadline::new(Duration::MAX, self.cancelled.clone()).receive(&self.turn, Duration::MAX)?;
        let (start, deadline) = (Instant::now(), deadline.renewed());
        self.observer.show(child.terminal());
        let masks = self.masks(child.root());
        let mut executor = Executor::new(child, settings, secrets, &deadline);
        let played = executor
            .set_up(&self.test)
            .and_then(|()| play(&mut executor, &masks, &deadline, result));
        result.log = Some(executor.log).filter(|log| !log.start.picture.rows.is_empty());
        result.seconds = start.elapsed().as_secs_f64();
        played
    }

    fn masks(&self, child: &Path) -> Masks {
        let folder = self.test.folder();
        let places = [
            ("child", child),
            ("project", folder.parent().unwrap_or(folder)),
        ];
        // The other folders of the load path are named by their last part, which is the same on other machines.
        let libraries = self
            .settings
            .load_path_front
            .iter()
            .chain(&self.settings.load_path_back)
            .map(Path::new);
        let libraries: Vec<&Path> = libraries
            .filter(|library| !library.starts_with(places[1].1))
            .collect();
        let names: Vec<String> = libraries
            .iter()
            .map(|library| {
                library
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into()
            })
            .collect();
        Masks::new(
            places
                .into_iter()
                .chain(names.iter().map(String::as_str).zip(libraries)),
            self.test.masks(),
        )
    }

    fn replay(&self, recording: &Recording, result: &mut TestResult) -> Result<Outcome, Stop> {
        self.in_child(result, |executor, masks, _, result| {
            let replayed =
                recording::replay(recording, executor, masks, self.test.strict_screens());
            (result.drift, result.mismatch) = (replayed.drift, replayed.mismatch);
            Ok(replayed.outcome)
        })
    }

    fn live(&self, file: Option<&Path>, result: &mut TestResult) -> Result<Outcome, Stop> {
        result.source = Some(Source::Live);
        let (outcome, recording) = self.in_child(result, |executor, masks, deadline, result| {
            self.progress("reading the task", Usage::default());
            let mut agent = Agent::new(&self.test, &self.settings.agent, self, deadline);
            let outcome = agent.run(executor);
            (result.usage, result.suggestions) = (agent.usage, agent.suggestions);
            let passed = matches!(outcome, Ok(Outcome::Passed(_)));
            Ok((
                outcome?,
                file.map(|_| Recording::new(&executor.log, passed, masks)),
            ))
        })?;
        if let Some((file, recording)) = file.zip(recording) {
            self.progress("replaying before the recording is saved", result.usage);
            result
                .notes
                .push(match self.save(file, &recording, &outcome) {
                    Ok(()) => format!(
                        "Recorded {}",
                        file.strip_prefix(&self.settings.directory)
                            .unwrap_or(file)
                            .display()
                    ),
                    Err(cause) => format!("The recording was not saved: {cause}"),
                });
        }
        Ok(outcome)
    }

    fn save(&self, file: &Path, recording: &Recording, outcome: &Outcome) -> Result<(), String> {
        if !outcome.is_expected(self.test.expected_failure) {
            return Err("the verdict is not the expected one.".into());
        } else if !recording.rests_on_a_check() {
            return Err("an expected failure needs a check that fails.".into());
        }
        let mut trial = TestResult::new(self.test.clone(), outcome.clone());
        let again = self
            .replay(recording, &mut trial)
            .unwrap_or_else(Outcome::from);
        if again.name() != outcome.name() {
            return Err(format!(
                "a replay in a fresh Emacs did not agree. {}",
                again.reason()
            ));
        }
        recording::save(file, &self.test, recording).map_err(|error| error.to_string())
    }
}

impl Host for Job {
    fn converse(&self, brief: Brief) -> Result<Box<dyn Conversation>, Stop> {
        let provider = self.settings.provider.as_ref().ok_or(Stop::Recording(
            "The recording vanished as the test started.".into(),
        ))?;
        provider.converse(brief, &self.connections, &self.observer.secrets)
    }

    fn progress(&self, doing: &str, usage: Usage) {
        let mut progress = self.observer.progress();
        (progress.doing, progress.usage) = (Some(doing.to_owned()), usage);
    }

    fn debug(&self, text: &dyn Fn() -> String) {
        self.observer.debug(text);
    }
}
