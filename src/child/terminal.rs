//! The pty that a child draws on, and the emulator that reads it.

use crate::screen::{Grid, Size};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroU16;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// The rows and the columns, as the emulator takes them.
fn rows_and_columns(size: Size) -> (NonZeroU16, NonZeroU16) {
    let count = |cells| NonZeroU16::new(cells).unwrap_or(NonZeroU16::MIN);
    (count(size.height), count(size.width))
}

/// What comes from a child, in order.
pub enum Output {
    /// The probe's bytes, and the cells as they were when the last of them came.
    Report(Vec<u8>, Grid),
    /// With the status as a shell gives it, unless the warden is gone too.
    Exited(Option<i32>),
}

/// Picks the probe's reports out of the child's output.
struct Listener {
    payload: Vec<u8>,
    skipped_replacement: bool,
    output: Sender<Output>,
    changed: Arc<AtomicBool>,
}

impl vt100::Callbacks for Listener {
    fn unhandled_osc(&mut self, screen: &mut vt100::Screen, parameters: &[&[u8]]) {
        match parameters {
            [b"7770", piece] => self.payload.extend_from_slice(piece),
            [b"7771"] => {
                self.changed.store(false, Ordering::SeqCst);
                let _ = self.output.send(Output::Report(
                    std::mem::take(&mut self.payload),
                    Grid::copy(screen),
                ));
            }
            _ => {}
        }
    }

    fn unhandled_char(&mut self, _: &mut vt100::Screen, c: char) {
        self.skipped_replacement |= c == char::REPLACEMENT_CHARACTER;
    }
}

/// Of a report and of U+FFFD, both of which must be dealt with before the bytes that follow.
const LAST_BYTES: [u8; 2] = [0x07, 0xbd];

/// The master side of a pty, and its cells.
pub struct Terminal {
    master: File,
    parser: Mutex<vt100::Parser<Listener>>,
    changed: Arc<AtomicBool>,
}

impl Terminal {
    /// Returns the terminal and the child's end of it. Reports go to `output`.
    pub(super) fn open(size: Size, output: Sender<Output>) -> io::Result<(Self, OwnedFd)> {
        #[cfg(target_os = "linux")]
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        #[cfg(not(target_os = "linux"))]
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).and_then(|master| {
            rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).map(|()| master)
        })?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
        let changed = Arc::new(AtomicBool::new(false));
        let (rows, columns) = rows_and_columns(size);
        let listener = Listener {
            payload: Vec::new(),
            skipped_replacement: false,
            output,
            changed: changed.clone(),
        };
        let parser = Mutex::new(vt100::Parser::new_with_callbacks(
            rows, columns, 0, listener,
        ));
        let terminal = Self {
            master: master.into(),
            parser,
            changed,
        };
        terminal.resize(size)?;
        Ok((terminal, slave))
    }

    fn parser(&self) -> MutexGuard<'_, vt100::Parser<Listener>> {
        self.parser.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn master(&self) -> &File {
        &self.master
    }

    /// Reads and draws what the child has written.
    pub fn read(&self) -> io::Result<()> {
        let mut buffer = [0; 16384];
        let count = (&self.master).read(&mut buffer)?;
        let mut parser = self.parser();
        for piece in buffer[..count].split_inclusive(|byte| LAST_BYTES.contains(byte)) {
            self.changed.store(true, Ordering::SeqCst);
            parser.process(piece);
            if std::mem::take(&mut parser.callbacks_mut().skipped_replacement) {
                parser.process(
                    Grid::REPLACEMENT_STAND_IN
                        .encode_utf8(&mut [0; 4])
                        .as_bytes(),
                );
            }
        }
        Ok(())
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.master).write_all(bytes)
    }

    pub fn resize(&self, size: Size) -> io::Result<()> {
        let (rows, columns) = rows_and_columns(size);
        self.parser().set_size(rows, columns);
        Ok(tcsetwinsize(
            &self.master,
            Winsize {
                ws_row: size.height,
                ws_col: size.width,
                ws_xpixel: 0,
                ws_ypixel: 0,
            },
        )?)
    }

    /// Whether the child has written anything since its last report.
    pub fn changed(&self) -> bool {
        self.changed.load(Ordering::SeqCst)
    }
}

/// Lets another thread watch a child, without keeping its terminal open.
#[derive(Clone, Default)]
pub struct LiveView(Arc<Mutex<Weak<Terminal>>>);

impl LiveView {
    pub(super) fn show(&self, terminal: &Arc<Terminal>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(terminal);
    }

    /// The cells at this moment, which may be in the middle of drawing.
    pub fn grid(&self) -> Option<Grid> {
        let terminal = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .upgrade()?;
        let grid = Grid::copy(terminal.parser().screen());
        Some(grid)
    }
}
