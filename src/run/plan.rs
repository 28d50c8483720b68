//! Decides where a test's actions will come from.

use super::settings::{Mode, Settings};
use crate::recording;
use crate::spec::{Test, Version};
use std::path::PathBuf;

/// What a mode means for one test.
#[derive(Debug, PartialEq)]
pub enum Plan {
    Skip(String),
    Replay(PathBuf),
    /// There is no recording, and none may be made.
    Missing(PathBuf),
    /// A model runs the test. Holds the file to record to, if any.
    Live(Option<PathBuf>),
    /// The recording that belongs in this file is brought up to date.
    Update(PathBuf),
}

impl Plan {
    pub fn new(test: &Test, settings: &Settings) -> Self {
        if let Some(reason) = test.skip() {
            return Self::Skip(reason);
        }
        let version = settings.emacs_version.as_deref().and_then(Version::parse);
        if let (Some(needed), Some(version)) = (test.min_emacs(), version)
            && version < needed
        {
            return Self::Skip(format!("it needs Emacs {needed}, and this is {version}"));
        }
        let file = recording::path(test, settings.size());
        let is_recorded = file.symlink_metadata().is_ok();
        match settings.mode {
            Mode::Replay if !test.record() => {
                Self::Skip("it has `record: false`, so it runs only with a model".into())
            }
            Mode::Update if !test.record() => {
                Self::Skip("it has `record: false`, so there is nothing to update".into())
            }
            Mode::Update => Self::Update(file),
            _ if !test.record() => Self::Live(None),
            Mode::Live => Self::Live(None),
            Mode::Auto | Mode::Replay if is_recorded => Self::Replay(file),
            Mode::Replay => Self::Missing(file),
            Mode::Auto | Mode::Record => Self::Live(Some(file)),
        }
    }
}
