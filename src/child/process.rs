//! The child's process, which runs under a warden that outlives a killed controller.

use super::confinement::Rules;
use super::display::{ChildOutput, Terminal};
use super::exec::{CommandLine, NewProcess, first_failure};
use super::folder::Folder;
use super::program::Program;
use super::spawning::exclusively;
use crate::deadline::Deadline;
use rustix::event::{FdSetElement, FdSetIter, fd_set_insert, fd_set_num_elements, select};
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};
use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// The shell script that a child runs under, and the shell that runs it.
pub struct Warden<'w> {
    pub shell: &'w Path,
    pub script: &'w str,
}

impl Default for Warden<'_> {
    fn default() -> Self {
        Self {
            shell: Path::new("/bin/sh"),
            script: include_str!("warden.sh"),
        }
    }
}

/// A running Emacs. Dropping it kills it and its descendants, and waits for that.
pub struct Process {
    warden: Pid,
    /// The warden cleans up when this pipe is closed.
    lifeline: Option<PipeWriter>,
    reader: Option<JoinHandle<()>>,
    pid: Option<Pid>,
}

/// The pty of a new process, and where its exit is to be reported.
pub struct ProcessTerminal {
    pub master: Arc<Terminal>,
    pub slave: OwnedFd,
    pub output: Sender<ChildOutput>,
}

impl Process {
    /// Starts Emacs under `warden`, and gives up when `deadline` passes.
    pub fn spawn(
        warden: &Warden,
        program: &Program,
        folder: &Folder,
        ProcessTerminal {
            master,
            slave,
            output,
        }: ProcessTerminal,
        deadline: &Deadline,
    ) -> io::Result<Self> {
        make_named_pipe(&folder.join("warden"))?;
        make_named_pipe(&folder.join("display"))?;
        let (input, lifeline) = exclusively(io::pipe)?;
        let (mut status, status_writer) = exclusively(io::pipe)?;
        let (failures, failure_writer) = exclusively(io::pipe)?;
        let surroundings = Surroundings {
            home: File::open(folder.home())?,
            errors: File::create(folder.join("stderr"))?,
            rules: program.rules(folder)?,
            memory_limit: program.memory_limit,
            terminal: &slave,
            input,
            output: status_writer,
        };
        let command = warden.command_line(program, folder)?;
        let mut process = Self {
            warden: surroundings.start_warden(&command, failure_writer)?,
            lifeline: Some(lifeline),
            reader: None,
            pid: None,
        };
        first_failure(failures).map_or(Ok(()), Err)?;
        process.pid = read_pid(&mut status, &mut process.lifeline, deadline)?;
        let read = move || {
            // Without an open slave, reading fails until Emacs has opened the terminal.
            let _slave = slave;
            let _ = output.send(ChildOutput::Exited(read_until_exit(&master, &mut status)));
        };
        process.reader = Some(
            std::thread::Builder::new()
                .name("llm-test-pty".into())
                .spawn(read)?,
        );
        Ok(process)
    }

    /// Ends the process as dropping it does, but leaves its folder.
    pub fn end_but_keep_folder(mut self) {
        if let Some(input) = &mut self.lifeline {
            let _ = input.write_all(b"keep\n");
        }
    }

    /// The id of Emacs, if it has started.
    pub fn id(&self) -> Option<Pid> {
        self.pid
    }

    /// The number that the warden gives to the display of its Xvfb, if it has started one.
    pub fn display_number(&self) -> u32 {
        self.warden.as_raw_nonzero().get().unsigned_abs() + 1000
    }

    /// Makes Emacs enter its debugger, even where quitting is inhibited.
    pub fn interrupt(&self) {
        self.signal(Signal::USR2);
    }

    /// Does what `C-g` on Emacs's controlling terminal does. The key would signal the warden too.
    pub fn quit(&self) {
        self.signal(Signal::INT);
    }

    /// Makes Emacs look at the sizes of its terminals. A client would pass that on only later.
    pub fn tell_of_resizing(&self) {
        self.signal(Signal::WINCH);
    }

    fn signal(&self, signal: Signal) {
        if let Some(pid) = self.pid {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.lifeline = None;
        let wait = || rustix::process::waitpid(Some(self.warden), WaitOptions::empty());
        let ending = rustix::io::retry_on_intr(wait).ok().flatten();
        let cleaned_up = ending.is_some_and(|(_, status)| status.exited());
        // The deputy of a warden that was killed needs `ps`, which may be missing.
        let still_runs = self
            .reader
            .as_ref()
            .is_some_and(|reader| !reader.is_finished());
        if let Some(pid) = self.pid.filter(|_| !cleaned_up && still_runs) {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
        let _ = self.reader.take().map(JoinHandle::join);
    }
}

impl Warden<'_> {
    /// The command that runs the warden, and the starter too, for `program` in `folder`.
    fn command_line(&self, program: &Program, folder: &Folder) -> io::Result<CommandLine> {
        let (xvfb, screen) = program.xvfb.clone().unwrap_or_default();
        let mut arguments = vec![OsString::from(self.shell)];
        arguments.extend(["-c", self.script, "llm-test-warden"].map(OsString::from));
        arguments.extend([folder.root().into(), xvfb.into(), screen.into()]);
        arguments.extend(program.own_env.iter().map(OsString::from));
        arguments.extend(["--", &program.emacs, "-Q"].map(OsString::from));
        arguments.extend(
            program
                .options
                .iter()
                .chain(&program.probe)
                .map(OsString::from),
        );
        arguments.push(folder.root().into());
        let terminal = [("TERM", "xterm-256color"), ("COLORTERM", "truecolor")];
        let variables = BTreeMap::from_iter(program.variables().chain(terminal));
        let entry = |(name, value)| OsString::from(format!("{name}={value}"));
        CommandLine::new(arguments, variables.into_iter().map(entry).collect())
    }
}

/// What the warden and the starter begin with.
struct Surroundings<'s> {
    home: File,
    input: PipeReader,
    output: PipeWriter,
    errors: File,
    terminal: &'s OwnedFd,
    rules: Option<Rules>,
    memory_limit: Option<u64>,
}

impl Surroundings<'_> {
    /// Starts `command` as the warden, and returns its id. Before its shell, the warden starts the
    /// same command as the starter: a shell could not confine the child and leave itself free.
    fn start_warden(self, command: &CommandLine, failures: PipeWriter) -> io::Result<Pid> {
        let mut warden = NewProcess::new(command, &failures);
        let mut starter = NewProcess::new(command, &failures);
        let prepare = || {
            self.prepare_warden()?;
            // SAFETY: preparing the starter takes only system calls.
            unsafe { starter.start(|| self.prepare_starter()) }.map(drop)
        };
        // SAFETY: so does preparing the warden, and starting the starter.
        exclusively(|| unsafe { warden.start(prepare) })
    }

    fn prepare_warden(&self) -> io::Result<()> {
        rustix::stdio::dup2_stdin(&self.input)?;
        rustix::stdio::dup2_stdout(&self.output)?;
        rustix::stdio::dup2_stderr(&self.errors)?;
        rustix::process::fchdir(&self.home)?;
        rustix::process::setsid()?;
        rustix::process::ioctl_tiocsctty(self.terminal)?;
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        self.rules.iter().try_for_each(Rules::restrict_warden)
    }

    fn prepare_starter(&self) -> io::Result<()> {
        rustix::stdio::dup2_stdin(self.terminal)?;
        if self.memory_limit.is_some() {
            let limit = Rlimit {
                current: self.memory_limit,
                maximum: self.memory_limit,
            };
            // This fails only where there is a lower limit already.
            let _ = rustix::process::setrlimit(Resource::Data, limit);
        }
        self.rules.iter().try_for_each(Rules::restrict_child)
    }
}

/// Reads the id of Emacs from the warden's `status`. Closes `lifeline` when `deadline` passes.
///
/// If the starter's shell fails before it has told the id, the warden keeps its output open until
/// its lifeline closes. So another thread reads, while this one keeps the time.
fn read_pid(
    status: &mut PipeReader,
    lifeline: &mut Option<PipeWriter>,
    deadline: &Deadline,
) -> io::Result<Option<Pid>> {
    let (is_reading, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let reading = std::thread::Builder::new().spawn_scoped(scope, move || {
            let _is_reading = is_reading;
            read_number(status).and_then(Pid::from_raw)
        })?;
        if deadline.receive(&ended, Duration::MAX).is_err() {
            *lifeline = None;
        }
        Ok(reading
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn make_named_pipe(path: &Path) -> io::Result<()> {
    let name = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: `name` is a valid C string. rustix has no such call for macOS.
    match unsafe { libc::mkfifo(name.as_ptr(), 0o600) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Draws the child's output until the warden reports its exit status.
fn read_until_exit(terminal: &Terminal, status: &mut PipeReader) -> Option<i32> {
    let (master, status_pipe) = (terminal.master().as_raw_fd(), status.as_raw_fd());
    let bound = master.max(status_pipe) + 1;
    loop {
        // On macOS, `poll` does not work for a terminal.
        let mut sources = vec![FdSetElement::default(); fd_set_num_elements(2, bound)];
        fd_set_insert(&mut sources, master);
        fd_set_insert(&mut sources, status_pipe);
        // SAFETY: both descriptors are borrowed for the whole call, and so stay open.
        if unsafe { select(bound, Some(&mut sources), None, None, None) }.is_err() {
            continue;
        }
        let exited = FdSetIter::new(&sources).any(|ready| ready == status_pipe);
        if exited
            || terminal
                .read()
                .is_err_and(|error| error.kind() != io::ErrorKind::Interrupted)
        {
            return read_number(status);
        }
    }
}

/// Reads one line and not a byte more, so that `select` still tells whether another follows.
fn read_number(source: &mut PipeReader) -> Option<i32> {
    let (mut line, mut byte) = (String::new(), [0]);
    while source.read_exact(&mut byte).is_ok() && byte != *b"\n" {
        line.push(byte[0].into());
    }
    line.parse().ok()
}
