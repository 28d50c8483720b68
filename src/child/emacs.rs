//! A real Emacs as a [`Child`]: how it starts, is asked, is interrupted and is found dead.

use super::confinement::Rules;
use super::display::{Display, LiveView, Output, Terminal, XDisplay};
use super::folder::{Folder, open_unfollowed};
use super::process::{Process, Program, Warden};
use super::protocol::{Interruption, Report, Request};
use super::{Child, Launcher, Observation, clock, trampoline};
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::{DisplayKind, Fixtures, Stop};
use crate::text::cut;
use screen::{Grid, Point, RawReport, Size};
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// How long an interrupted child gets to answer.
const RECOVERY_TIME: Duration = Duration::from_millis(1500);
/// The first interruption quits, and the second throws to top level.
const INTERRUPTIONS: usize = 2;
const STDERR_BYTES: i64 = 8192;
const STDERR_LINES: usize = 10;

/// Takes requests to the sockets of probes.
pub trait Courier: Send + Sync {
    /// Returns when `request` is on its way.
    fn deliver(&self, socket: PathBuf, request: Request, deadline: &Deadline) -> Result<(), Stop>;
}

/// Starts real children.
#[derive(Clone)]
pub struct EmacsLauncher {
    pub program: Program,
    pub size: Size,
    pub display: DisplayKind,
    /// Whether the screens of a graphical frame get a PNG.
    pub takes_pictures: bool,
    /// `llm-test-timeout`, for the start.
    pub start_timeout: Duration,
    /// The same for each request, unless mutation has made it shorter.
    pub timeout: Duration,
    /// Texts to write into the child's folder, beside its home, by their names.
    pub private_files: Vec<(String, Arc<str>)>,
    /// The time at which each child's clock starts, if not the real one. It and the date of
    /// fixtures are in seconds since 1970.
    pub start_time: Option<i64>,
    pub fixture_time: i64,
    pub secrets: Secrets,
    pub courier: Arc<dyn Courier>,
    /// Shows the child that was started last.
    pub view: LiveView,
    /// Why no child may start, if none may.
    pub refusal: Option<Stop>,
}

impl Launcher for EmacsLauncher {
    fn launch(&self, deadline: &Deadline) -> Result<Box<dyn Child>, Stop> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone());
        }
        let mut launcher = self.clone();
        if let Some(start) = self.start_time {
            clock::set(&mut launcher.program, start)?;
        }
        let folder = Folder::create().map_err(|error| self.cannot_start(error))?;
        let child = EmacsChild::start(launcher, Arc::new(folder), deadline)?;
        Ok(Box::new(child))
    }
}

impl EmacsLauncher {
    fn cannot_start(&self, error: io::Error) -> Stop {
        Stop::DeadChild(format!("Cannot start {}: {error}.", self.program.emacs))
    }
}

struct EmacsChild {
    // Fields are dropped in order, and the process must go before its folder does.
    /// Absent only during a restart.
    process: Option<Process>,
    folder: Arc<Folder>,
    terminal: Arc<Terminal>,
    display: Arc<dyn Display>,
    output: Receiver<Output>,
    launcher: EmacsLauncher,
}

impl EmacsChild {
    /// Returns when Emacs is ready for its first request.
    fn start(
        launcher: EmacsLauncher,
        folder: Arc<Folder>,
        deadline: &Deadline,
    ) -> Result<Self, Stop> {
        let cannot_start = |error| launcher.cannot_start(error);
        for (name, text) in &launcher.private_files {
            fs::write(folder.join(name), text.as_bytes()).map_err(cannot_start)?;
        }
        let (sender, output) = channel();
        let (terminal, slave) =
            Terminal::open(launcher.size, sender.clone()).map_err(cannot_start)?;
        let terminal = Arc::new(terminal);
        let display: Arc<dyn Display> = match launcher.display {
            DisplayKind::Terminal => terminal.clone(),
            DisplayKind::Graphical => Arc::new(XDisplay::new(&folder, launcher.takes_pictures)),
        };
        let mut program = launcher.program.clone();
        display.prepare(&mut program, &folder, launcher.size)?;
        let spawned = Process::spawn(
            &Warden::default(),
            &program,
            &folder,
            terminal.clone(),
            slave,
            sender,
        );
        let process = Some(spawned.map_err(cannot_start)?);
        let child = Self {
            process,
            folder,
            terminal,
            display,
            output,
            launcher,
        };
        child.greet(deadline)?;
        child.launcher.view.show(&child.display);
        Ok(child)
    }

    /// Waits for the probe to start, and then for it to have read from the terminal.
    fn greet(&self, deadline: &Deadline) -> Result<(), Stop> {
        let await_report = || match self.receive_report(self.launcher.start_timeout, deadline)? {
            Some(_) => Ok(()),
            None => Err(Stop::DeadChild(format!(
                "The child Emacs did not start within {} s (llm-test-timeout).{}",
                self.launcher.start_timeout.as_secs_f64(),
                self.end_of_stderr()
            ))),
        };
        await_report()?;
        let Some(greeting) = self.display.greeting() else {
            return Ok(());
        };
        self.terminal
            .write(&[greeting])
            .map_err(|error| Stop::DeadChild(format!("Cannot write to the terminal: {error}.")))?;
        await_report()
    }

    /// Sends `request`. There is no observation if the child is still busy after the timeout.
    fn exchange(&self, request: Request, deadline: &Deadline) -> Result<Option<Observation>, Stop> {
        self.launcher
            .courier
            .deliver(self.folder.join("probe"), request, deadline)?;
        self.receive(self.launcher.timeout, deadline)
    }

    fn interrupt(&self, deadline: &Deadline) -> Result<Observation, Stop> {
        // The file tells the probe that the signal is ours. Without it the child counts as dead.
        let flag = self.folder.join("interrupt");
        let _ = fs::File::create_new(&flag);
        for _ in 0..INTERRUPTIONS {
            self.process.iter().for_each(Process::interrupt);
            let Some(mut observation) = self.receive(RECOVERY_TIME, deadline)? else {
                continue;
            };
            if observation.interruption.is_none() {
                // The request ended as the signal was sent, and the next one would be blamed.
                observation.interruption = Some(Interruption {
                    backtrace: Vec::new(),
                    in_request: true,
                });
                self.exchange(Request::LOOK, deadline)?
                    .ok_or_else(|| self.unresponsive())?;
            }
            let _ = fs::remove_file(&flag);
            return Ok(observation);
        }
        Err(self.unresponsive())
    }

    /// The report on the request in progress, if it comes within `limit` of the last sign of life.
    fn receive_report(
        &self,
        limit: Duration,
        deadline: &Deadline,
    ) -> Result<Option<(Report, Grid)>, Stop> {
        loop {
            let received = self.receive_any_report(limit, deadline)?;
            let Some((
                Report {
                    trampoline: Some(primitive),
                    ..
                },
                _,
            )) = &received
            else {
                return Ok(received);
            };
            trampoline::provide(&self.launcher.program, primitive, &self.folder).map_err(
                |error| Stop::DeadChild(format!("Cannot write to the child's folder: {error}.")),
            )?;
        }
    }

    fn receive_any_report(
        &self,
        limit: Duration,
        deadline: &Deadline,
    ) -> Result<Option<(Report, Grid)>, Stop> {
        let RawReport { payload, grid } = match deadline.receive(&self.output, limit)? {
            None => return Ok(None),
            Some(Output::Exited(status)) => return Err(self.exited(status)),
            Some(Output::Report(report)) => report,
        };
        let secrets = &self.launcher.secrets;
        let report = Report::decode(&payload, secrets).map_err(|error| {
            Stop::DeadChild(format!("The child's report cannot be read: {error}."))
        })?;
        Ok(Some((report, grid)))
    }

    /// Asks what the images and fringe bitmaps at `points` are called.
    fn names(&self, points: Vec<Point>, deadline: &Deadline) -> Result<Vec<Option<String>>, Stop> {
        self.launcher.courier.deliver(
            self.folder.join("probe"),
            Request::Names { points },
            deadline,
        )?;
        let received = self.receive_report(self.launcher.timeout, deadline)?;
        let (report, _) = received.ok_or_else(|| self.unresponsive())?;
        Ok(report.names)
    }

    fn receive(&self, limit: Duration, deadline: &Deadline) -> Result<Option<Observation>, Stop> {
        let Some((report, grid)) = self.receive_report(limit, deadline)? else {
            return Ok(None);
        };
        let names = |points| self.names(points, deadline);
        let screen = self
            .display
            .screen(grid, report.layout, &self.launcher.secrets, &names)?;
        Ok(Some(Observation {
            screen,
            ..report.observation
        }))
    }

    fn unresponsive(&self) -> Stop {
        Stop::DeadChild(format!(
            "The child Emacs did not answer within {} s (llm-test-timeout), and could not be \
             interrupted. It may be stopped, or stuck outside Lisp.",
            self.launcher.timeout.as_secs_f64()
        ))
    }

    /// `status` is as a shell gives it.
    fn exited(&self, status: Option<i32>) -> Stop {
        let how = match status {
            Some(status @ 129..193) => format!("was killed by signal {}", status - 128),
            Some(status) => format!("exited with status {status}"),
            None => "was killed".to_owned(),
        };
        Stop::DeadChild(format!("The child Emacs {how}.{}", self.end_of_stderr()))
    }

    /// The last lines that the child wrote to standard error, each after a newline.
    fn end_of_stderr(&self) -> String {
        let mut bytes = Vec::new();
        if let Ok(mut file) = open_unfollowed(&self.folder.join("stderr")) {
            // This fails for a shorter file, which is then read whole.
            let _ = file.seek(SeekFrom::End(-STDERR_BYTES));
            let _ = file.read_to_end(&mut bytes);
        }
        let text = self.launcher.secrets.hide(&String::from_utf8_lossy(&bytes));
        let is_news = |line: &&str| !line.is_empty() && !line.contains("Emacs daemon");
        let lines: Vec<&str> = text.lines().filter(is_news).collect();
        let last_lines = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        last_lines
            .iter()
            .map(|line| format!("\n{}", cut(line, 300)))
            .collect()
    }
}

impl Child for EmacsChild {
    fn ask(&mut self, request: Request, deadline: &Deadline) -> Result<Observation, Stop> {
        match self.exchange(request, deadline)? {
            Some(observation) => Ok(observation),
            None => self.interrupt(deadline),
        }
    }

    fn has_drawn(&self) -> bool {
        self.display.has_drawn()
    }

    fn check_alive(&self) -> Result<(), Stop> {
        match self.output.try_recv() {
            Ok(Output::Exited(status)) => Err(self.exited(status)),
            _ => Ok(()),
        }
    }

    fn resize(&mut self, size: Size) -> io::Result<()> {
        self.launcher.size = size;
        self.terminal.resize(size)
    }

    fn write_files(&self, files: &Fixtures) -> Result<(), Stop> {
        let (folder, launcher) = (&self.folder, &self.launcher);
        let write = || folder.write_fixtures(files, launcher.fixture_time);
        if files.is_empty() || launcher.program.confinement.is_none() {
            return write();
        }
        // A spec's `env` can have the child run code by now, and so lay links that lead outside.
        let write_confined = || {
            let restrict = |rules: Option<Rules>| rules.iter().try_for_each(Rules::restrict_child);
            let restricted = launcher.program.rules(folder).and_then(restrict);
            restricted.map_err(|error| launcher.cannot_start(error))?;
            write()
        };
        let joined = std::thread::scope(|scope| scope.spawn(write_confined).join());
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn restart(&mut self, deadline: &Deadline) -> Result<(), Stop> {
        self.launcher
            .courier
            .deliver(self.folder.join("probe"), Request::Exit, deadline)?;
        let Some(Output::Exited(_)) = deadline.receive(&self.output, self.launcher.timeout)? else {
            return Err(self.unresponsive());
        };
        if let Some(process) = self.process.take() {
            process.end_but_keep_folder();
        }
        let cleared = self.folder.clear_for_restart();
        cleared.map_err(|error| self.launcher.cannot_start(error))?;
        *self = Self::start(self.launcher.clone(), self.folder.clone(), deadline)?;
        Ok(())
    }

    fn root(&self) -> &Path {
        self.folder.root()
    }
}
