//! The pty that a child draws on.

use super::surface::{Display, NameLookup};
use crate::child::spawning::exclusively;
use crate::secrets::Secrets;
use crate::step::Stop;
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use screen::{Emulator, Grid, Layout, RawReport, Screen, Size};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What comes from a child, in order.
pub enum ChildOutput {
    /// Holds the number of the terminal that has brought the report.
    Report(usize, RawReport),
    /// The child has exited. Holds its status as a shell gives it, or `None` if the warden is gone
    /// too.
    Exited(Option<i32>),
}

/// The master side of a pty, and its cells.
pub struct Terminal {
    number: usize,
    master: File,
    emulator: Mutex<Emulator>,
    output: Sender<ChildOutput>,
}

impl Terminal {
    /// Returns the terminal and the child's end of it. Reports go to `output`, with `number`.
    pub fn open(
        number: usize,
        size: Size,
        output: Sender<ChildOutput>,
    ) -> io::Result<(Self, OwnedFd)> {
        let master = exclusively(open_master)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        // Without `NOCTTY`, the pty could become the controller's own controlling terminal.
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
        let emulator = Mutex::new(Emulator::new(size));
        let terminal = Self {
            number,
            master: master.into(),
            emulator,
            output,
        };
        terminal.resize(size)?;
        Ok((terminal, slave))
    }

    fn emulator(&self) -> MutexGuard<'_, Emulator> {
        self.emulator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn master(&self) -> &File {
        &self.master
    }

    /// The file name of the child's end.
    pub fn path(&self) -> io::Result<PathBuf> {
        let name = pty::ptsname(&self.master, Vec::new())?;
        Ok(OsString::from_vec(name.into_bytes()).into())
    }

    /// Reads and draws what the child has written. Fails once the child's end is closed.
    pub fn read(&self) -> io::Result<()> {
        let mut buffer = [0; 16384];
        let count = (&self.master).read(&mut buffer)?;
        // Linux gives an error there, and macOS the end of the file.
        if count == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let reports = self.emulator().process(&buffer[..count]);
        for report in reports {
            let _ = self.output.send(ChildOutput::Report(self.number, report));
        }
        Ok(())
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.master).write_all(bytes)
    }

    pub fn resize(&self, size: Size) -> io::Result<()> {
        self.emulator().resize(size);
        let size = Winsize {
            ws_row: size.height,
            ws_col: size.width,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        Ok(tcsetwinsize(&self.master, size)?)
    }
}

impl Display for Terminal {
    fn screen(
        &self,
        terminal: Grid,
        layout: Layout,
        secrets: &Secrets,
        _: NameLookup,
    ) -> Result<Screen, Stop> {
        Ok(Screen::new(terminal, &layout, secrets.keys()))
    }

    fn has_drawn(&self) -> bool {
        self.emulator().has_drawn()
    }

    fn glance(&self) -> Grid {
        self.emulator().grid()
    }
}

#[cfg(target_os = "linux")]
fn open_master() -> rustix::io::Result<OwnedFd> {
    pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)
}

#[cfg(not(target_os = "linux"))]
fn open_master() -> rustix::io::Result<OwnedFd> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    // Not every system's `posix_openpt` takes `O_CLOEXEC`, so the flag is set afterwards.
    rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
    Ok(master)
}
