//! Replaces a file whole or not at all, and never while another llm-test does.

use rustix::fs::{FlockOperation, flock};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use thiserror::Error;

/// The name that a new file has for the moment before it takes the old one's place. If a kill
/// leaves it behind, the next write in that folder takes it away.
const STAGED_NAME: &str = ".llm-test-new";

/// A file that could not be replaced. The old one is as it was.
#[derive(Debug, Error)]
pub enum WriteError {
    #[error("{} cannot be written: {}", .0.display(), .1)]
    Failed(PathBuf, io::Error),
    #[error("{} has changed since it was read, and was left as it is", .0.display())]
    Changed(PathBuf),
}

/// Writes `contents` to `path`, and creates the file's folder too.
pub fn write(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), WriteError> {
    LockedFolder::of(path)?.write(path, contents.as_ref())
}

/// A folder in which no other thread or run of llm-test writes, until this is dropped.
pub struct LockedFolder {
    path: PathBuf,
    handle: File,
}

impl LockedFolder {
    /// Creates the folder of `file`, and waits for its lock.
    pub fn of(file: &Path) -> Result<Self, WriteError> {
        let path = file.parent().unwrap_or(Path::new(".")).to_owned();
        let opened = fs::create_dir_all(&path).and_then(|()| File::open(&path));
        let handle = opened.map_err(|cause| WriteError::Failed(file.to_owned(), cause))?;
        // Some network file systems cannot lock a folder, and writing must work there too.
        let _ = rustix::io::retry_on_intr(|| flock(&handle, FlockOperation::LockExclusive));
        Ok(Self { path, handle })
    }

    /// Writes `contents` to `file`, which is in this folder.
    pub fn write(&self, file: &Path, contents: &[u8]) -> Result<(), WriteError> {
        self.write_if(file, contents, || true)
    }

    /// The same, unless `file` is no longer as it was `read`. `None` stands for no file.
    pub fn replace(
        &self,
        file: &Path,
        read: Option<&[u8]>,
        contents: &[u8],
    ) -> Result<(), WriteError> {
        self.write_if(file, contents, || holds(file, read))
    }

    /// An editor takes no lock, so `is_unchanged` is asked after the slow part, the writing.
    fn write_if(
        &self,
        file: &Path,
        contents: &[u8],
        is_unchanged: impl Fn() -> bool,
    ) -> Result<(), WriteError> {
        let failed = |cause| WriteError::Failed(file.to_owned(), cause);
        let staged = self.path.join(STAGED_NAME);
        let _ = fs::remove_file(&staged);
        let outcome = match stage(&staged, contents) {
            Ok(()) if is_unchanged() => fs::rename(&staged, file).map_err(failed),
            Ok(()) => Err(WriteError::Changed(file.to_owned())),
            Err(cause) => Err(failed(cause)),
        };
        outcome.inspect_err(|_| drop(fs::remove_file(&staged)))
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        // A child that is being forked shares the descriptor, so closing it may not unlock.
        let _ = flock(&self.handle, FlockOperation::Unlock);
    }
}

/// Whether `file` has the contents `expected`, or with `None` does not exist.
pub fn holds(file: &Path, expected: Option<&[u8]>) -> bool {
    match expected {
        None => file.symlink_metadata().is_err(),
        // Opening a pipe would wait for ever.
        Some(bytes) => file.is_file() && fs::read(file).is_ok_and(|found| found == bytes),
    }
}

/// Makes the new file `staged`. Where the system can, the file gets its name only once it is on the
/// disk, so that a kill meanwhile leaves nothing behind.
fn stage(staged: &Path, contents: &[u8]) -> io::Result<()> {
    let fill = |mut file: &File| file.write_all(contents).and_then(|()| file.sync_all());
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        use std::os::fd::AsRawFd;
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(nameless) = open(staged.with_file_name(""), flags, Mode::from(0o666)) {
            let (own_path, file) = (
                format!("/proc/self/fd/{}", nameless.as_raw_fd()),
                nameless.into(),
            );
            fill(&file)?;
            if linkat(CWD, own_path, CWD, staged, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(());
            }
        }
    }
    fill(&File::create_new(staged)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().unwrap().flatten();
        entries
            .map(|entry| entry.file_name().into_string().unwrap())
            .collect()
    }

    #[test]
    fn a_file_that_has_changed_or_come_since_it_was_read_stays() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a");
        let locked = LockedFolder::of(&file).unwrap();
        locked.replace(&file, None, b"mine").unwrap();
        for read in [None, Some(&b"older"[..])] {
            assert!(matches!(
                locked.replace(&file, read, b"new"),
                Err(WriteError::Changed(_))
            ));
        }
        assert_eq!(names_in(folder.path()), ["a"]);
        locked.replace(&file, Some(b"mine"), b"new").unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }

    #[test]
    fn what_a_kill_has_left_goes_with_the_next_write() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(STAGED_NAME), "half").unwrap();
        write(&folder.path().join("a"), "new").unwrap();
        assert_eq!(names_in(folder.path()), ["a"]);
    }
}
