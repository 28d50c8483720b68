//! Reads the files of a git revision. It changes nothing in the repository.

use crate::child::spawning::exclusively;
use crate::text::quoted;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use thiserror::Error;

/// The mode that git has for a symbolic link.
const LINK_MODE: &str = "120000";

/// Why there is no revision to read.
#[derive(Debug, Error)]
pub enum GitFailure {
    #[error("git cannot be run: {0}.")]
    CannotRun(#[from] std::io::Error),
    #[error("{} is in no git repository that can be read. git says: {complaint}", folder.display())]
    NoRepository { folder: PathBuf, complaint: String },
    #[error("git knows no commit {}.", quoted(.0))]
    Unknown(String),
    #[error(
        "This clone is shallow, and lacks the commit {}. Run `git fetch --unshallow`, or give \
         actions/checkout `fetch-depth: 0`.",
        quoted(.0)
    )]
    Shallow(String),
}

/// One commit, as it is seen from a folder of the working tree.
pub struct Revision {
    /// What the user has called it.
    pub name: String,
    commit: String,
    folder: PathBuf,
}

/// What git prints for `arguments` in `folder`, or else the first line of its complaint.
fn git(folder: &Path, arguments: &[&str]) -> Result<Result<Vec<u8>, String>, GitFailure> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments);
    let output = exclusively(|| command.stdin(Stdio::null()).output())?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    Ok(match output.status.success() {
        true => Ok(output.stdout),
        false => Err(complaint.lines().next().unwrap_or_default().to_owned()),
    })
}

impl Revision {
    pub fn find(folder: &Path, name: &str) -> Result<Self, GitFailure> {
        let is_shallow = git(folder, &["rev-parse", "--is-shallow-repository"])?;
        let is_shallow = is_shallow.map_err(|complaint| GitFailure::NoRepository {
            folder: folder.to_owned(),
            complaint,
        })?;
        let wanted = format!("{name}^{{commit}}");
        match git(
            folder,
            &["rev-parse", "--verify", "--end-of-options", &wanted],
        )? {
            Ok(commit) => Ok(Self {
                name: name.to_owned(),
                commit: String::from_utf8_lossy(&commit).trim().to_owned(),
                folder: folder.to_owned(),
            }),
            Err(_) if is_shallow.starts_with(b"true") => Err(GitFailure::Shallow(name.to_owned())),
            Err(_) => Err(GitFailure::Unknown(name.to_owned())),
        }
    }

    /// The names of its files below the folder, each with whether it is a link.
    pub fn files(&self) -> Result<Vec<(String, bool)>, GitFailure> {
        let listing =
            git(&self.folder, &["ls-tree", "-r", "-z", &self.commit])?.unwrap_or_default();
        let entry = |line: &str| {
            Some((
                line.split_once('\t')?.1.to_owned(),
                line.starts_with(LINK_MODE),
            ))
        };
        Ok(Vec::from_iter(
            String::from_utf8_lossy(&listing)
                .split('\0')
                .filter_map(entry),
        ))
    }

    /// The text of its file with `name` below the folder, unless it has no such file.
    pub fn text_of(&self, name: &str) -> Result<Option<String>, GitFailure> {
        let object = format!("{}:./{name}", self.commit);
        let bytes = git(&self.folder, &["cat-file", "blob", &object])?.ok();
        Ok(bytes.as_deref().map(plain_text))
    }
}

/// `bytes` as text that is the same however a checkout has ended its lines.
pub fn plain_text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
