//! Decides where a test's actions will come from.

use super::settings::Mode;
use crate::recording;
use crate::screen::Size;
use crate::spec::Test;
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
}

impl Plan {
    pub fn new(test: &Test, mode: Mode, size: Size) -> Self {
        if let Some(reason) = test.skip() {
            return Self::Skip(reason);
        }
        let file = recording::path(test, size);
        let is_recorded = file.symlink_metadata().is_ok();
        match mode {
            Mode::Replay if !test.record() => {
                Self::Skip("it has `record: false`, so it runs only with a model".into())
            }
            _ if !test.record() => Self::Live(None),
            Mode::Live => Self::Live(None),
            Mode::Auto | Mode::Replay if is_recorded => Self::Replay(file),
            Mode::Replay => Self::Missing(file),
            Mode::Auto | Mode::Record => Self::Live(Some(file)),
        }
    }
}
