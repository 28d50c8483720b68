//! A real Emacs as a [`Child`]: how it starts, is asked, is interrupted and is found dead.

use super::confinement::Rules;
use super::cpu_time::{CoreTimes, CpuStopwatch};
use super::display::{ChildOutput, Desktop, Terminal};
use super::folder::{Folder, open_unfollowed};
use super::launcher::{Child, ChildRecipe, Launcher};
use super::process::{Process, ProcessTerminal, Warden};
use super::protocol::{Interruption, Observation, ProbeReport, ProbeRequest};
use super::{clock, trampoline};
use crate::deadline::{Deadline, SLICE};
use crate::secrets::Secrets;
use crate::step::{DisplayKind, Fixtures, Stop};
use crate::text::cut;
use screen::{Grid, Point, RawReport, Size};
use std::cell::Cell;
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
/// Under a limit of CPU time, how long a request may wait for something at least.
const LEAST_IDLE_TIME: Duration = Duration::from_secs(3);
const STDERR_BYTES: i64 = 8192;
const STDERR_LINES: usize = 10;

/// Takes requests to the sockets of probes.
pub trait Courier: Send + Sync {
    /// Returns when `request` is on its way.
    fn deliver(
        &self,
        socket: PathBuf,
        request: ProbeRequest,
        deadline: &Deadline,
    ) -> Result<(), Stop>;
}

/// Starts real children.
pub struct EmacsLauncher {
    courier: Arc<dyn Courier>,
}

impl EmacsLauncher {
    pub fn new(courier: Arc<dyn Courier>) -> Self {
        Self { courier }
    }
}

impl Launcher for EmacsLauncher {
    fn launch(&self, recipe: &ChildRecipe, deadline: &Deadline) -> Result<Box<dyn Child>, Stop> {
        let mut recipe = recipe.clone();
        let folder = Folder::create().map_err(|error| recipe.cannot_start(error))?;
        let set_clock = |start| clock::set(&mut recipe.program, &folder, start);
        let clock = recipe.start_time.map(set_clock).transpose()?;
        let child = EmacsChild::spawn(recipe, self.courier.clone(), Arc::new(folder), deadline)?;
        let told_time = child.await_probe(deadline)?.clock;
        clock.iter().try_for_each(|clock| clock.verify(told_time))?;
        Ok(Box::new(child))
    }
}

/// A report, with the number of the terminal that has brought it and that terminal's cells.
type ReceivedReport = (ProbeReport, (usize, Grid));

struct EmacsChild {
    // Fields are dropped in order, and the process must go before its folder does.
    /// Absent only during a restart.
    process: Option<Process>,
    folder: Arc<Folder>,
    desktop: Desktop,
    output: Receiver<ChildOutput>,
    recipe: ChildRecipe,
    courier: Arc<dyn Courier>,
    exit_status: Cell<Option<i32>>,
}

impl EmacsChild {
    /// Starts Emacs, which takes no request before [`Self::await_probe`] has returned.
    fn spawn(
        recipe: ChildRecipe,
        courier: Arc<dyn Courier>,
        folder: Arc<Folder>,
        deadline: &Deadline,
    ) -> Result<Self, Stop> {
        let cannot_start = |error| recipe.cannot_start(error);
        for (name, bytes) in &recipe.private_files {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(folder.root())).map_err(cannot_start)?;
            fs::write(file, bytes).map_err(cannot_start)?;
        }
        let (sender, output) = channel();
        let (terminal, slave) =
            Terminal::open(0, recipe.size, sender.clone()).map_err(cannot_start)?;
        let terminal = Arc::new(terminal);
        let mut program = recipe.program.clone();
        program.probe.push(recipe.traits());
        let desktop = Desktop::prepare(
            &recipe,
            &mut program,
            &folder,
            terminal.clone(),
            sender.clone(),
        )?;
        let pty = ProcessTerminal {
            master: terminal,
            slave,
            output: sender,
        };
        let start_deadline = deadline.with_allowance(recipe.start_timeout);
        let spawned = Process::spawn(&Warden::default(), &program, &folder, pty, &start_deadline);
        let process = Some(spawned.map_err(cannot_start)?);
        Ok(Self {
            process,
            folder,
            desktop,
            output,
            recipe,
            courier,
            exit_status: Cell::default(),
        })
    }

    /// Waits for the probe's first report.
    fn await_probe(&self, deadline: &Deadline) -> Result<ProbeReport, Stop> {
        match self.receive_report(self.recipe.start_timeout, deadline)? {
            Some((report, _)) => Ok(report),
            None => Err(Stop::DeadChild(format!(
                "The child Emacs did not start within {} s (llm-test-timeout).{}",
                self.recipe.start_timeout.as_secs_f64(),
                self.end_of_stderr()
            ))),
        }
    }

    fn deliver(&self, request: ProbeRequest, deadline: &Deadline) -> Result<(), Stop> {
        self.courier
            .deliver(self.folder.join("probe"), request, deadline)
    }

    /// Sends `request`. There is no observation if the child is still busy after the timeout.
    fn exchange(
        &self,
        request: ProbeRequest,
        deadline: &Deadline,
    ) -> Result<Option<Observation>, Stop> {
        self.deliver(request, deadline)?;
        self.receive(self.recipe.request_timeout, deadline)
    }

    fn stopwatch(&self) -> CpuStopwatch {
        CpuStopwatch::start(self.process.as_ref().and_then(Process::id))
    }

    /// The observation, if it comes before Emacs has worked for `busy` or has waited for `idle`, by
    /// `stopwatch`.
    fn receive_within(
        &self,
        stopwatch: &CpuStopwatch,
        (busy, idle): (Duration, Duration),
        deadline: &Deadline,
    ) -> Result<Option<Observation>, Stop> {
        loop {
            let observation = self.receive(SLICE, deadline)?;
            if observation.is_some()
                || stopwatch.busy_time() >= busy
                || stopwatch.has_idled_for(idle)
            {
                return Ok(observation);
            }
        }
    }

    /// Waits for the request in progress, and interrupts Emacs if that takes too long. See
    /// [`Child::ask`] for `busy_limit`.
    fn await_answer(
        &self,
        busy_limit: Option<Duration>,
        deadline: &Deadline,
    ) -> Result<Observation, Stop> {
        let Some(limit) = busy_limit else {
            let observation = self.receive(self.recipe.request_timeout, deadline)?;
            return observation.map_or_else(|| self.interrupt(deadline), Ok);
        };
        let (stopwatch, limits) = (self.stopwatch(), (limit, limit.max(LEAST_IDLE_TIME)));
        if let Some(observation) = self.receive_within(&stopwatch, limits, deadline)? {
            return Ok(observation);
        }
        let was_busy = stopwatch.busy_time() >= limit;
        let mut observation = self.interrupt(deadline)?;
        if let Some(interruption) = &mut observation.interruption {
            interruption.was_busy = was_busy;
        }
        Ok(observation)
    }

    /// The same, but with `C-g` pressed if the answer has not come after `time`. Waiting for a free
    /// core does not count, or the key might come before the command has begun.
    fn await_answer_or_quit(
        &self,
        time: Duration,
        busy_limit: Option<Duration>,
        deadline: &Deadline,
    ) -> Result<Observation, Stop> {
        if let Some(observation) = self.receive_within(&self.stopwatch(), (time, time), deadline)? {
            return Ok(observation);
        }
        match &self.process {
            Some(process) if self.desktop.is_on_first_terminal() => process.quit(),
            Some(process) => (self.desktop.press_quit(process.display_number()))
                .map_err(|error| Stop::DeadChild(format!("Cannot press C-g: {error}.")))?,
            None => {}
        }
        let observation = self.await_answer(busy_limit, deadline)?;
        Ok(Observation {
            was_quit: true,
            ..observation
        })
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
                    in_request: true,
                    ..Interruption::default()
                });
                self.exchange(ProbeRequest::LOOK, deadline)?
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
    ) -> Result<Option<ReceivedReport>, Stop> {
        loop {
            let Some((report, source)) = self.receive_any_report(limit, deadline)? else {
                return Ok(None);
            };
            if let Some(primitive) = &report.trampoline {
                trampoline::provide(&self.recipe.program, primitive, &self.folder, deadline)?;
            } else if let Some(bytes) = &report.echo {
                self.desktop
                    .send(source.0, bytes.as_bytes())
                    .map_err(|error| {
                        Stop::DeadChild(format!("Cannot write to the terminal: {error}."))
                    })?;
            } else if report.gives_up_focus {
                self.take_x_focus()?;
            } else {
                return Ok(Some((report, source)));
            }
        }
    }

    fn take_x_focus(&self) -> Result<(), Stop> {
        let Some(process) = &self.process else {
            return Ok(());
        };
        self.desktop
            .take_x_focus(process.display_number())
            .map_err(|error| Stop::DeadChild(format!("Cannot reach the X server: {error}.")))
    }

    fn receive_any_report(
        &self,
        limit: Duration,
        deadline: &Deadline,
    ) -> Result<Option<ReceivedReport>, Stop> {
        let (terminal, RawReport { payload, grid }) = match deadline.receive(&self.output, limit)? {
            None => return Ok(None),
            Some(ChildOutput::Exited(status)) => return Err(self.exited(status)),
            Some(ChildOutput::Report(terminal, report)) => (terminal, report),
        };
        let secrets = &self.recipe.secrets;
        let report = ProbeReport::decode(&payload, secrets).map_err(|error| {
            Stop::DeadChild(format!("The child's report cannot be read: {error}."))
        })?;
        Ok(Some((report, (terminal, grid))))
    }

    /// Asks what the images and fringe bitmaps at `points` are called.
    fn names(&self, points: Vec<Point>, deadline: &Deadline) -> Result<Vec<Option<String>>, Stop> {
        self.deliver(ProbeRequest::Names { points }, deadline)?;
        let received = self.receive_report(self.recipe.request_timeout, deadline)?;
        let (report, _) = received.ok_or_else(|| self.unresponsive())?;
        Ok(report.names)
    }

    fn receive(&self, limit: Duration, deadline: &Deadline) -> Result<Option<Observation>, Stop> {
        let Some((report, source)) = self.receive_report(limit, deadline)? else {
            return Ok(None);
        };
        let names = |points| self.names(points, deadline);
        let screen = self
            .desktop
            .screen(source, report.layout, &self.recipe.secrets, &names)?;
        Ok(Some(Observation {
            screen,
            ..report.observation
        }))
    }

    fn unresponsive(&self) -> Stop {
        Stop::NoAnswer(format!(
            "The child Emacs did not answer within {} s (llm-test-timeout), and could not be \
             interrupted. It may be stopped, or stuck outside Lisp.",
            self.recipe.request_timeout.as_secs_f64()
        ))
    }

    /// `status` is as a shell gives it.
    fn exited(&self, status: Option<i32>) -> Stop {
        let how = match status {
            Some(status @ 129..193) => format!("was killed by signal {}", status - 128),
            Some(status) => {
                self.exit_status.set(Some(status));
                format!("exited with status {status}")
            }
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
        let text = self.recipe.secrets.hide(&String::from_utf8_lossy(&bytes));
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
    fn ask(
        &mut self,
        request: ProbeRequest,
        busy_limit: Option<Duration>,
        deadline: &Deadline,
    ) -> Result<Observation, Stop> {
        let process = self.process.as_ref().and_then(Process::id);
        let times_before = CoreTimes::of(process);
        let quit_after = match request {
            ProbeRequest::Keys { quit_after, .. } => quit_after,
            _ => None,
        };
        self.deliver(request, deadline)?;
        let mut observation = match quit_after {
            Some(time) => self.await_answer_or_quit(time, busy_limit, deadline)?,
            None => self.await_answer(busy_limit, deadline)?,
        };
        observation.busy_seconds = CoreTimes::of(process)
            .since(times_before)
            .on_a_free_core(observation.busy_seconds, observation.busy_cpu_seconds);
        Ok(observation)
    }

    fn has_drawn(&self) -> bool {
        self.desktop.has_drawn()
    }

    fn check_alive(&self) -> Result<(), Stop> {
        match self.output.try_recv() {
            Ok(ChildOutput::Exited(status)) => Err(self.exited(status)),
            _ => Ok(()),
        }
    }

    fn resize(&mut self, size: Size) -> io::Result<()> {
        self.recipe.size = size;
        self.desktop.resize(size)?;
        self.process.iter().for_each(Process::tell_of_resizing);
        Ok(())
    }

    fn prepare_frame(&mut self, display: DisplayKind) -> io::Result<ProbeRequest> {
        let size @ Size { width, height } = self.recipe.size;
        let terminal = match (display, self.recipe.display) {
            (DisplayKind::Terminal, _) => Some(self.desktop.add_terminal(size)?),
            (DisplayKind::Graphical, DisplayKind::Graphical) => None,
            (DisplayKind::Graphical, DisplayKind::Terminal) => {
                return Err(io::Error::other(
                    "A graphical frame needs `display: graphical` in the spec.",
                ));
            }
        };
        Ok(ProbeRequest::OpenFrame {
            terminal,
            width,
            height,
        })
    }

    fn write_files(&self, files: &Fixtures) -> Result<(), Stop> {
        let (folder, recipe) = (&self.folder, &self.recipe);
        let write = || folder.write_fixtures(files, recipe.fixture_time);
        if files.is_empty() || recipe.program.confinement.is_none() {
            return write();
        }
        // A spec's `env` can have the child run code by now, and so lay links that lead outside.
        let write_confined = || {
            let restrict = |rules: Option<Rules>| rules.iter().try_for_each(Rules::restrict_child);
            let restricted = recipe.program.rules(folder).and_then(restrict);
            restricted.map_err(|error| recipe.cannot_start(error))?;
            write()
        };
        let joined = std::thread::scope(|scope| scope.spawn(write_confined).join());
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn restart(&mut self, deadline: &Deadline) -> Result<(), Stop> {
        if self.exit_status().is_none() {
            self.deliver(ProbeRequest::Exit, deadline)?;
            let output = deadline.receive(&self.output, self.recipe.request_timeout)?;
            let Some(ChildOutput::Exited(_)) = output else {
                return Err(self.unresponsive());
            };
        }
        if let Some(process) = self.process.take() {
            process.end_but_keep_folder();
        }
        let cleared = self.folder.clear_for_restart();
        cleared.map_err(|error| self.recipe.cannot_start(error))?;
        *self = Self::spawn(
            self.recipe.clone(),
            self.courier.clone(),
            self.folder.clone(),
            deadline,
        )?;
        self.await_probe(deadline).map(drop)
    }

    fn root(&self) -> &Path {
        self.folder.root()
    }

    fn secrets(&self) -> &Secrets {
        &self.recipe.secrets
    }

    fn exit_status(&self) -> Option<i32> {
        self.exit_status.get()
    }
}
