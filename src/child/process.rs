//! The child's process, which runs under a warden that outlives a killed controller.

use super::confinement::Rules;
use super::display::{ChildOutput, Terminal};
use super::folder::Folder;
use super::program::Program;
use super::spawning::exclusively;
use crate::deadline::Deadline;
use rustix::event::{FdSetElement, FdSetIter, fd_set_insert, fd_set_num_elements, select};
use rustix::process::{Pid, Resource, Rlimit, Signal};
use std::ffi::CString;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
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
    warden: std::process::Child,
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
        let rules = program.rules(folder)?;
        let (xvfb, screen) = program.xvfb.clone().unwrap_or_default();
        let (warden_input, lifeline) = exclusively(io::pipe)?;
        let mut command = Command::new(warden.shell);
        command
            .args(["-c", warden.script, "llm-test-warden"])
            .arg(folder.root())
            .arg(xvfb)
            .arg(screen)
            .args(&program.own_env)
            .args(["--", &program.emacs, "-Q"])
            .args(&program.options)
            .args(&program.probe)
            .arg(folder.root())
            .current_dir(folder.home())
            .env_clear()
            .envs(program.variables())
            .envs([("TERM", "xterm-256color"), ("COLORTERM", "truecolor")])
            .stdin(warden_input)
            .stdout(Stdio::piped())
            .stderr(File::create(folder.join("stderr"))?);
        let controlling = slave.try_clone()?;
        let memory_limit = program.memory_limit;
        let prepare = move || prepare_warden(&controlling, rules.as_ref(), memory_limit);
        // SAFETY: between fork and exec the closure only makes system calls.
        unsafe { command.pre_exec(prepare) };
        let mut lifeline = Some(lifeline);
        let (warden, mut status, pid) = start_warden(command, &mut lifeline, deadline)?;
        let mut process = Self {
            warden,
            lifeline,
            reader: None,
            pid,
        };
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
        self.warden.id() + 1000
    }

    /// Makes Emacs enter its debugger, even where quitting is inhibited.
    pub fn interrupt(&self) {
        self.signal(Signal::USR2);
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
        let cleaned_up = self
            .warden
            .wait()
            .is_ok_and(|status| status.code().is_some());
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

/// Returns the warden, its output, and the id of Emacs. Closes `lifeline` when `deadline` passes.
///
/// If the starter fails before its `exec`, `Command::spawn` waits for the warden to exit, and the
/// warden waits for its lifeline to close. So another thread spawns, while this one keeps the time.
fn start_warden(
    mut command: Command,
    lifeline: &mut Option<PipeWriter>,
    deadline: &Deadline,
) -> io::Result<(std::process::Child, ChildStdout, Option<Pid>)> {
    let (is_starting, ended) = channel::<()>();
    let start = move || {
        let _is_starting = is_starting;
        let mut warden = exclusively(|| command.spawn())?;
        let mut status = warden.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let pid = read_number(&mut status).and_then(Pid::from_raw);
        Ok((warden, status, pid))
    };
    let starting = std::thread::Builder::new().spawn(start)?;
    if deadline.receive(&ended, Duration::MAX).is_err() {
        *lifeline = None;
    }
    starting
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs in the new process, before its shell. It forks the starter, and so returns twice: a shell
/// could not confine the child and leave itself free.
fn prepare_warden(
    terminal: &OwnedFd,
    rules: Option<&Rules>,
    memory_limit: Option<u64>,
) -> io::Result<()> {
    rustix::process::setsid()?;
    rustix::process::ioctl_tiocsctty(terminal)?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    rules.map_or(Ok(()), Rules::restrict_warden)?;
    // SAFETY: this process has one thread, and both sides go on to exec.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            rustix::stdio::dup2_stdin(terminal)?;
            if memory_limit.is_some() {
                let limit = Rlimit {
                    current: memory_limit,
                    maximum: memory_limit,
                };
                // This fails only where there is a lower limit already.
                let _ = rustix::process::setrlimit(Resource::Data, limit);
            }
            rules.map_or(Ok(()), Rules::restrict_child)
        }
        _ => Ok(()),
    }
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
fn read_until_exit(terminal: &Terminal, status: &mut ChildStdout) -> Option<i32> {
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
fn read_number(source: &mut ChildStdout) -> Option<i32> {
    let (mut line, mut byte) = (String::new(), [0]);
    while source.read_exact(&mut byte).is_ok() && byte != *b"\n" {
        line.push(byte[0].into());
    }
    line.parse().ok()
}
