//! The private folder that holds a child's home, temporary files and sockets.

use crate::step::{Fixture, Fixtures, Stop};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, utimensat};
use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// The file with the offset of the child's clock, which a restart keeps.
pub const CLOCK_FILE: &str = "clock";

/// A folder that is removed when it is dropped.
pub struct Folder(TempDir);

impl Folder {
    /// Creates the folder in `/tmp`, or failing that in `TMPDIR`. `/tmp` comes first since a
    /// socket's path must be short, and a path of another length would wrap differently on the
    /// screen.
    pub fn create() -> io::Result<Self> {
        let create_in = |parent: &Path| {
            let parent = parent.canonicalize()?;
            let mut builder = tempfile::Builder::new();
            builder
                .prefix(name_prefix(&parent))
                .permissions(Permissions::from_mode(0o700));
            builder.tempdir_in(parent)
        };
        let folder =
            Self(create_in(Path::new("/tmp")).or_else(|_| create_in(&std::env::temp_dir()))?);
        for inner in [folder.home(), folder.join("tmp")] {
            fs::create_dir(&inner)?;
            fs::set_permissions(&inner, Permissions::from_mode(0o755))?;
        }
        Ok(folder)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.join("home")
    }

    /// Removes everything in the folder but `home`, `tmp` and the clock. The earlier Emacs may have
    /// left a link among those other entries.
    pub fn clear_for_restart(&self) -> io::Result<()> {
        for entry in self.root().read_dir()? {
            let entry = entry?;
            match entry.file_name().to_str() {
                Some("home" | "tmp" | CLOCK_FILE) => {}
                _ if entry.file_type()?.is_dir() => fs::remove_dir_all(entry.path())?,
                _ => fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }

    /// Writes `fixtures` with modes of their own, and dates them and their folders at `time`, in
    /// seconds since 1970.
    pub fn write_fixtures(&self, fixtures: &Fixtures, time: i64) -> Result<(), Stop> {
        let home = self.home();
        let mut paths = BTreeSet::new();
        for name in fixtures.keys() {
            paths.extend(Path::new(name).ancestors());
        }
        let fixture_at = |path: &Path| path.to_str().and_then(|name| fixtures.get(name));
        let failed = |path: &Path, error| {
            Stop::SetUp(format!("Cannot write the fixture {path:?}: {error}."))
        };
        // Folders come before their entries, and one that a link stands in for is refused.
        for path in &paths {
            let fixture = fixture_at(path).unwrap_or(&Fixture::Folder);
            write(&home.join(path), fixture).map_err(|error| failed(path, error))?;
        }
        for path in &paths {
            set_time(&home.join(path), time).map_err(|error| failed(path, error))?;
        }
        if !paths.is_empty() {
            set_time(self.root(), time).map_err(|error| failed(Path::new(".."), error))?;
        }
        Ok(())
    }
}

/// The prefix of the folder's name: `llm-test-`, shortened so that the path in `parent` is as long
/// as a path in `/tmp`. On macOS, `/tmp` is a link to `/private/tmp`.
fn name_prefix(parent: &Path) -> &'static str {
    const WHOLE: &str = "llm-test-";
    let excess = parent.as_os_str().len().saturating_sub("/tmp".len());
    &WHOLE[..WHOLE.len().checked_sub(excess).unwrap_or(WHOLE.len())]
}

/// Opens a file that the child may have replaced by a link or a pipe.
pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    // Without `NONBLOCK`, opening a named pipe would wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

fn write(path: &Path, fixture: &Fixture) -> io::Result<()> {
    if path.parent().is_some_and(Path::is_symlink) {
        return Err(io::Error::other("its folder is a link"));
    }
    let executable = match fixture {
        Fixture::Link(target) => return symlink(target, path),
        Fixture::Folder => fs::create_dir_all(path).map(|()| true)?,
        Fixture::Text(text) => fs::write(path, text).map(|()| text.starts_with("#!"))?,
        Fixture::Bytes { bytes, executable } => fs::write(path, bytes).map(|()| *executable)?,
    };
    fs::set_permissions(
        path,
        Permissions::from_mode(if executable { 0o755 } else { 0o644 }),
    )
}

fn set_time(path: &Path, seconds: i64) -> io::Result<()> {
    let time = Timespec {
        tv_sec: seconds,
        tv_nsec: 0,
    };
    let times = Timestamps {
        last_access: time,
        last_modification: time,
    };
    Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folders_path_is_as_long_on_macos_as_on_linux() {
        let start = |parent| format!("{parent}/{}", name_prefix(Path::new(parent)));
        assert_eq!(start("/tmp"), "/tmp/llm-test-");
        assert_eq!(start("/private/tmp").len(), start("/tmp").len());
    }
}
