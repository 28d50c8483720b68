//! Sets a child's clock, with libfaketime. It moves the time by an offset, so timers run as usual.
//! The offset is in a file, which the probe changes to skip time.

use super::Program;
use super::folder::{CLOCK_FILE, Folder};
use crate::step::Stop;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

#[cfg(target_os = "macos")]
const PRELOAD: (&str, &str) = ("DYLD_INSERT_LIBRARIES", "faketime/libfaketime.1.dylib");
#[cfg(not(target_os = "macos"))]
const PRELOAD: (&str, &str) = ("LD_PRELOAD", "faketime/libfaketime.so.1");

/// A clock that libfaketime has been asked to set.
pub struct SetClock {
    library: PathBuf,
    /// In seconds since 1970.
    start: i64,
    set_at: Instant,
}

impl SetClock {
    /// Fails unless the child, which has just told the time `told`, runs on this clock. The dynamic
    /// loader only warns of a library that it cannot preload.
    pub fn verify(&self, told: f64) -> Result<(), Stop> {
        // The offset is in whole seconds.
        let plausible = -1.0..self.set_at.elapsed().as_secs_f64() + 2.0;
        if plausible.contains(&(told - self.start as f64)) {
            return Ok(());
        }
        Err(Stop::SetUp(format!(
            "`now` has not set the child's clock, since {} does not work in this Emacs. Install a \
             libfaketime that is built for it.",
            self.library.display()
        )))
    }
}

/// Makes the clock of `program`, which runs in `folder`, begin at `start`, in seconds since 1970.
pub fn set(program: &mut Program, folder: &Folder, start: i64) -> Result<SetClock, Stop> {
    let set_at = Instant::now();
    let (preload, file) = PRELOAD;
    let mut candidates = library_folders(program.path())
        .into_iter()
        .map(|folder| folder.join(file));
    let library = candidates
        .find(|library| library.is_file())
        .ok_or_else(|| {
            Stop::SetUp("`now` needs libfaketime. Install the package libfaketime.".to_owned())
        })?;
    let real = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    let offset_file = folder.join(CLOCK_FILE);
    std::fs::write(&offset_file, format!("{:+}", start - real.as_secs() as i64))
        .map_err(|error| Stop::SetUp(format!("Cannot set the child's clock: {error}.")))?;
    program.own_env.extend([
        format!("{preload}={}", library.display()),
        format!("FAKETIME_TIMESTAMP_FILE={}", offset_file.display()),
        "FAKETIME_NO_CACHE=1".to_owned(),
        // Fixtures keep their dates, and waits their lengths.
        "NO_FAKE_STAT=1".to_owned(),
        "FAKETIME_DONT_FAKE_MONOTONIC=1".to_owned(),
        // An offset needs no shared memory, which a child that is killed would leave behind.
        "FAKETIME_DISABLE_SHM=1".to_owned(),
    ]);
    if cfg!(target_os = "macos") {
        // Otherwise Emacs stays bound to the system's own functions.
        program
            .own_env
            .push("DYLD_FORCE_FLAT_NAMESPACE=1".to_owned());
    }
    if let Some(confinement) = &mut program.confinement {
        confinement.readable.push(library.clone());
    }
    Ok(SetClock {
        library,
        start,
        set_at,
    })
}

/// The folders in which to look for libfaketime: the library folders beside each folder of `path`,
/// and under `/usr`.
fn library_folders(path: &str) -> Vec<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let prefixes = path
        .split(':')
        .filter_map(|folder| Path::new(folder).parent());
    let mut folders = Vec::new();
    for prefix in prefixes
        .chain([Path::new("/usr")])
        .filter(|prefix| prefix.is_absolute())
    {
        folders.extend([multiarch.as_str(), "lib64", "lib"].map(|inner| prefix.join(inner)));
    }
    folders
}
