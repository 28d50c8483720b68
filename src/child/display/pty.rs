//! The pty that a child draws on.

use super::surface::{Display, NameLookup};
use crate::child::folder::Folder;
use crate::child::program::Program;
use crate::child::spawning::exclusively;
use crate::secrets::Secrets;
use crate::step::Stop;
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use screen::{Emulator, Grid, Layout, RawReport, Screen, Size};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What comes from a child, in order.
pub enum ChildOutput {
    Report(RawReport),
    /// The child has exited. Holds its status as a shell gives it, or `None` if the warden is gone
    /// too.
    Exited(Option<i32>),
}

/// The master side of a pty, and its cells.
pub struct Terminal {
    master: File,
    emulator: Mutex<Emulator>,
    output: Sender<ChildOutput>,
}

impl Terminal {
    /// Returns the terminal and the child's end of it. Reports go to `output`.
    pub fn open(size: Size, output: Sender<ChildOutput>) -> io::Result<(Self, OwnedFd)> {
        let master = exclusively(open_master)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        // Without `NOCTTY`, the pty could become the controller's own controlling terminal.
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
        let emulator = Mutex::new(Emulator::new(size));
        let terminal = Self {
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

    /// Reads and draws what the child has written.
    pub fn read(&self) -> io::Result<()> {
        let mut buffer = [0; 16384];
        let count = (&self.master).read(&mut buffer)?;
        let reports = self.emulator().process(&buffer[..count]);
        for report in reports {
            let _ = self.output.send(ChildOutput::Report(report));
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
    fn prepare(&self, program: &mut Program, folder: &Folder, _: Size) -> Result<(), Stop> {
        let daemon = format!("--fg-daemon={}", folder.join("server").display());
        program.options.push(daemon);
        Ok(())
    }

    // The first byte makes the terminal's keyboard the daemon's current one.
    fn greeting(&self) -> Option<u8> {
        Some(30)
    }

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
