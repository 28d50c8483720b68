//! The private folder that holds a child's home, temporary files and sockets.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

/// Fixtures date from 2020-01-15, 12:00 UTC, so that listings of them read the same in every run.
const FIXTURE_TIME: Duration = Duration::from_secs(1_579_089_600);

/// A folder that is removed when it is dropped.
pub struct Folder(TempDir);

impl Folder {
    /// `TMPDIR` is only the second choice: a socket's path must be short, and a path of another
    /// length would wrap differently on the screen.
    pub fn create() -> io::Result<Self> {
        let create_in = |parent: &Path| {
            let mut builder = tempfile::Builder::new();
            builder
                .prefix("llm-test-")
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent.canonicalize()?)
        };
        let folder =
            Self(create_in(Path::new("/tmp")).or_else(|_| create_in(&std::env::temp_dir()))?);
        fs::create_dir(folder.home())?;
        fs::create_dir(folder.join("tmp"))?;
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

    /// Writes the file `name` in the home folder, and dates it and its folders.
    pub fn write_fixture(&self, name: &str, text: &str) -> io::Result<()> {
        let path = self.home().join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&path, text)?;
        let mut written = path
            .ancestors()
            .take_while(|path| path.starts_with(self.root()));
        written.try_for_each(|path| {
            File::open(path)?.set_modified(SystemTime::UNIX_EPOCH + FIXTURE_TIME)
        })
    }
}
