//! Starts a program in a new process, without a copy of the controller's memory.
//!
//! `std::process::Command` forks as soon as there is something to do before the `exec`. To fork an
//! Emacs and drop the copy again takes a twentieth of a short test's time, and a child needs two.

use rustix::process::Pid;
use std::ffi::{CString, OsString, c_char, c_int};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::ptr::{null, null_mut};

const STACK_BYTES: usize = 256 << 10;
/// One more than the highest number of a signal on any system.
const SIGNAL_LIMIT: c_int = 65;

/// Arguments or variables, as `execve` takes them.
struct StringList {
    /// Holds the bytes that `pointers` lead to.
    _strings: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl StringList {
    fn new(texts: Vec<OsString>) -> io::Result<Self> {
        let strings: Vec<_> =
            Result::from_iter(texts.into_iter().map(|text| CString::new(text.into_vec())))?;
        let pointers = strings.iter().map(|string| string.as_ptr());
        Ok(Self {
            pointers: pointers.chain([null()]).collect(),
            _strings: strings,
        })
    }
}

/// A program with its arguments and its whole environment.
pub struct CommandLine {
    arguments: StringList,
    variables: StringList,
}

impl CommandLine {
    /// The first of `arguments` is the program's path. Each of `variables` is `NAME=value`.
    pub fn new(arguments: Vec<OsString>, variables: Vec<OsString>) -> io::Result<Self> {
        Ok(Self {
            arguments: StringList::new(arguments)?,
            variables: StringList::new(variables)?,
        })
    }

    /// Has this process become the program. Returns only if that fails.
    fn execute(&self) -> io::Error {
        let (arguments, variables) = (&self.arguments.pointers, &self.variables.pointers);
        // SAFETY: both lists end in a null pointer, and their strings live as long as `self`.
        unsafe { libc::execve(arguments[0], arguments.as_ptr(), variables.as_ptr()) };
        io::Error::last_os_error()
    }
}

/// What one new process needs until its `exec`. It is made beforehand, since the process that
/// starts another may be unable to allocate.
pub struct NewProcess<'n> {
    command: &'n CommandLine,
    /// Gets the number of an error that keeps the process from its `exec`.
    failures: &'n PipeWriter,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    stack: Box<[MaybeUninit<u128>]>,
}

impl<'n> NewProcess<'n> {
    pub fn new(command: &'n CommandLine, failures: &'n PipeWriter) -> Self {
        Self {
            command,
            failures,
            stack: Box::new_uninit_slice(STACK_BYTES / size_of::<u128>()),
        }
    }

    /// Starts the process, which calls `prepare` and then becomes the program.
    ///
    /// # Safety
    ///
    /// `prepare` may share the caller's memory. It must only make system calls, and never panic.
    pub unsafe fn start(&mut self, mut prepare: impl FnMut() -> io::Result<()>) -> io::Result<Pid> {
        let (command, mut failures) = (self.command, self.failures);
        let mut become_program = || {
            restore_default_signals();
            let error = prepare().err().unwrap_or_else(|| command.execute());
            let number = error.raw_os_error().unwrap_or(libc::EINVAL);
            let _ = failures.write_all(&number.to_ne_bytes());
            // SAFETY: this runs none of the controller's exit handlers.
            unsafe { libc::_exit(127) }
        };
        // A handler of Emacs's would run in the new process, and write to the controller's memory.
        let usual_mask = set_signal_mask(libc::sigfillset);
        // SAFETY: the caller vouches for `prepare`, and all else only makes system calls.
        let pid = unsafe { self.split(&mut become_program) };
        let error = io::Error::last_os_error();
        // SAFETY: the mask is one that the system has given.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &usual_mask, null_mut()) };
        Pid::from_raw(pid.max(0)).ok_or(error)
    }

    /// Calls `work` in a process that shares this one's memory, and waits until that has left it.
    #[cfg(target_os = "linux")]
    unsafe fn split<W: FnMut()>(&mut self, work: &mut W) -> c_int {
        extern "C" fn call<W: FnMut()>(work: *mut libc::c_void) -> c_int {
            // SAFETY: the thread that lends `work` is suspended for as long as this runs.
            unsafe { (*work.cast::<W>())() };
            0
        }
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let top = self.stack.as_mut_ptr_range().end;
        // SAFETY: the stack is aligned, and nothing else uses it.
        unsafe {
            libc::clone(
                call::<W>,
                top.cast(),
                flags,
                std::ptr::from_mut(work).cast(),
            )
        }
    }

    /// Calls `work` in a copy of this process.
    #[cfg(not(target_os = "linux"))]
    unsafe fn split(&mut self, work: &mut impl FnMut()) -> c_int {
        // SAFETY: the copy only makes system calls, and never returns from `work`.
        let pid = unsafe { libc::fork() };
        if pid == 0 {
            work();
        }
        pid
    }
}

/// The error that a [`NewProcess`] has written to `failures`, if one has. All writers must be
/// closed.
pub fn first_failure(mut failures: PipeReader) -> Option<io::Error> {
    let mut number = [0; size_of::<c_int>()];
    failures.read_exact(&mut number).ok()?;
    Some(io::Error::from_raw_os_error(c_int::from_ne_bytes(number)))
}

/// Blocks the signals that `fill` puts into a set, and returns the set that was blocked before.
fn set_signal_mask(fill: unsafe extern "C" fn(*mut libc::sigset_t) -> c_int) -> libc::sigset_t {
    let (mut new, mut old) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
    // SAFETY: a set of zeros is valid, and both calls only write to the sets.
    unsafe {
        fill(new.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, new.as_ptr(), old.as_mut_ptr());
        old.assume_init()
    }
}

/// Drops the controller's handlers, and then lets signals in.
fn restore_default_signals() {
    for signal in 1..SIGNAL_LIMIT {
        // SAFETY: no handler is installed. The call fails for a number that cannot be handled.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    set_signal_mask(libc::sigemptyset);
}
