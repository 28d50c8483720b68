//! A fresh Emacs on a terminal of its own.

mod home;
mod process;
mod protocol;
mod terminal;

pub use protocol::{Key, Report, Request, SetUpPart};
pub use terminal::Terminal;

use crate::deadline::Deadline;
use crate::screen::{Grid, Size};
use crate::secrets::Secrets;
use crate::step::Stop;
use crate::text::cut;
use home::Folder;
use process::Process;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// How long an interrupted child gets to answer, each of two times.
const RECOVERY: Duration = Duration::from_millis(1500);

/// The probe waits for this byte, the first that makes the terminal's keyboard current.
const GREETING: u8 = 30;

/// How to start a child.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub emacs: String,
    /// The arguments that load and start the probe.
    pub probe: Vec<String>,
    /// `NAME=value` entries.
    pub env: Vec<String>,
}

/// Takes a request to the socket of a child's probe, and returns when it is on its way.
pub type Courier = Box<dyn Fn(PathBuf, Request, &Deadline) -> Result<(), Stop> + Send>;

enum Signal {
    Report(Vec<u8>, Grid),
    Exited(Option<i32>),
}

pub struct Child {
    // The process goes before its folder does.
    process: Process,
    folder: Folder,
    terminal: Arc<Terminal>,
    signals: Receiver<Signal>,
    courier: Courier,
    secrets: Secrets,
    /// `llm-test-timeout`.
    patience: Duration,
}

impl Child {
    /// Starts the process. [`Child::greet`] waits until it is ready.
    pub fn spawn(
        launch: &Launch,
        size: Size,
        patience: Duration,
        secrets: Secrets,
        courier: Courier,
    ) -> Result<Self, Stop> {
        let start = || {
            let folder = Folder::create()?;
            let (sender, signals) = channel();
            let (terminal, slave) = Terminal::open(size, sender.clone())?;
            let terminal = Arc::new(terminal);
            let process = Process::spawn(launch, &folder, terminal.clone(), slave, sender)?;
            Ok(Self {
                process,
                folder,
                terminal,
                signals,
                courier,
                secrets,
                patience,
            })
        };
        start().map_err(|error: std::io::Error| {
            Stop::DeadChild(format!("Cannot start {}: {error}.", launch.emacs))
        })
    }

    pub fn greet(&self, deadline: &Deadline) -> Result<(), Stop> {
        let late = || {
            let seconds = self.patience.as_secs_f64();
            Stop::DeadChild(format!(
                "The child Emacs did not start within {seconds} s (llm-test-timeout).{}",
                self.last_words()
            ))
        };
        self.receive(self.patience, deadline)?.ok_or_else(late)?;
        self.terminal
            .write(&[GREETING])
            .map_err(|error| Stop::DeadChild(format!("Cannot write to the terminal: {error}.")))?;
        self.receive(self.patience, deadline)?
            .ok_or_else(late)
            .map(drop)
    }

    /// Returns when the child has dealt with `request`, or has been interrupted.
    pub fn ask(&self, request: Request, deadline: &Deadline) -> Result<(Report, Grid), Stop> {
        (self.courier)(self.folder.join("probe"), request, deadline)?;
        match self.receive(self.patience, deadline)? {
            Some(answer) => Ok(answer),
            None => self.interrupt(deadline),
        }
    }

    fn interrupt(&self, deadline: &Deadline) -> Result<(Report, Grid), Stop> {
        let flag = self.folder.join("interrupt");
        let _ = std::fs::write(&flag, "");
        for _ in 0..2 {
            self.process.interrupt();
            if let Some(mut answer) = self.receive(RECOVERY, deadline)? {
                if answer.0.backtrace.is_none() {
                    // The request ended as the signal was sent, and the next one would be blamed.
                    answer.0.backtrace = Some("  (no backtrace)".into());
                    (self.courier)(self.folder.join("probe"), Request::LOOK, deadline)?;
                    self.receive(self.patience, deadline)?
                        .ok_or_else(|| self.unresponsive())?;
                }
                let _ = std::fs::remove_file(&flag);
                return Ok(answer);
            }
        }
        Err(self.unresponsive())
    }

    fn unresponsive(&self) -> Stop {
        Stop::DeadChild(format!(
            "The child Emacs did not answer within {} s (llm-test-timeout), and could not be interrupted. \
             It may be stopped, or stuck outside Lisp.",
            self.patience.as_secs_f64()
        ))
    }

    fn receive(
        &self,
        limit: Duration,
        deadline: &Deadline,
    ) -> Result<Option<(Report, Grid)>, Stop> {
        match deadline.receive(&self.signals, limit)? {
            None => Ok(None),
            Some(Signal::Report(payload, grid)) => match Report::decode(&payload, &self.secrets) {
                Ok(report) => Ok(Some((report, grid))),
                Err(error) => Err(Stop::DeadChild(format!(
                    "The child's report cannot be read: {error}."
                ))),
            },
            Some(Signal::Exited(status)) => Err(self.obituary(status)),
        }
    }

    /// Fails if the child has gone. Call it only between requests.
    pub fn check_alive(&self) -> Result<(), Stop> {
        match self.signals.try_recv() {
            Ok(Signal::Exited(status)) => Err(self.obituary(status)),
            _ => Ok(()),
        }
    }

    fn obituary(&self, status: Option<i32>) -> Stop {
        let how = match status {
            Some(status @ 129..193) => format!("was killed by signal {}", status - 128),
            Some(status) => format!("exited with status {status}"),
            None => "was killed".to_owned(),
        };
        Stop::DeadChild(format!("The child Emacs {how}.{}", self.last_words()))
    }

    /// The end of what the child wrote to standard error.
    fn last_words(&self) -> String {
        let mut bytes = Vec::new();
        if let Ok(mut file) = std::fs::File::open(self.folder.join("stderr")) {
            // This fails for a shorter file, which is then read whole.
            let _ = file.seek(SeekFrom::End(-8192));
            let _ = file.read_to_end(&mut bytes);
        }
        let text = self.secrets.hide(&String::from_utf8_lossy(&bytes));
        let said: Vec<&str> = text
            .lines()
            .filter(|line| !line.is_empty() && !line.contains("Emacs daemon"))
            .collect();
        said[said.len().saturating_sub(10)..]
            .iter()
            .map(|line| format!("\n{}", cut(line, 300)))
            .collect()
    }

    pub fn write_fixtures(&self, files: &BTreeMap<String, String>) -> Result<(), Stop> {
        self.folder.write_fixtures(files).map_err(Stop::SetUp)
    }

    pub fn terminal(&self) -> &Arc<Terminal> {
        &self.terminal
    }

    /// The folder that holds the child's home and temporary files.
    pub fn root(&self) -> &Path {
        self.folder.root()
    }
}
