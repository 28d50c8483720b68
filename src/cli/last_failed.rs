//! Remembers, outside the project, which tests were red when they last ran.

use crate::atomic;
use crate::text::digest;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Where the names of one project's red tests are kept.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct LastFailed {
    /// The user's folder for llm-test's state.
    state_folder: PathBuf,
    spec_folders: Vec<PathBuf>,
}

impl LastFailed {
    fn file(&self) -> PathBuf {
        let real = |folder: &PathBuf| folder.canonicalize().unwrap_or(folder.clone());
        let folders = Vec::from_iter(self.spec_folders.iter().map(real));
        let name = digest(format!("{folders:?}").as_bytes());
        self.state_folder.join("last-failed").join(name)
    }

    pub fn names(&self) -> BTreeSet<String> {
        let text = std::fs::read_to_string(self.file()).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    /// Notes that the tests `judged` have run, and that those in `red` were red. The others stay.
    pub fn note(&self, judged: &BTreeSet<String>, red: &BTreeSet<String>) {
        let earlier = self.names();
        let names = &(&earlier - judged) | red;
        if names != earlier {
            let text: String = names.iter().map(|name| format!("{name}\n")).collect();
            // A home folder that cannot be written, as in some builds, must not fail the run.
            let _ = atomic::write(&self.file(), &text);
        }
    }
}
