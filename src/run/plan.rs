//! Decides where a test's steps will come from, and sends its job that way.

use super::job::Job;
use super::{live, replay, update};
use crate::recording;
use crate::results::TestResult;
use crate::settings::{Mode, Settings};
use crate::spec::{Test, Version};
use crate::step::Outcome;

/// What a mode means for one test.
#[derive(Debug, PartialEq)]
pub enum Plan {
    Skip(String),
    Replay,
    /// There is no recording, and none may be made.
    Missing,
    /// A model runs the test, and perhaps that is recorded.
    Live {
        records: bool,
    },
    /// The recording is brought up to date.
    Update,
}

impl Plan {
    pub fn new(test: &Test, settings: &Settings, mode: Mode) -> Self {
        if let Some(reason) = test.skip() {
            return Self::Skip(reason);
        }
        let version = settings.emacs_version.as_deref().and_then(Version::parse);
        if let (Some(needed), Some(version)) = (test.min_emacs(), version)
            && version < needed
        {
            return Self::Skip(format!("it needs Emacs {needed}, and this is {version}"));
        }
        let is_recorded = recording::path(test, settings.size())
            .symlink_metadata()
            .is_ok();
        match mode {
            Mode::Replay if !test.record() => {
                Self::Skip("it has `record: false`, so it runs only with a model".into())
            }
            Mode::Update if !test.record() => {
                Self::Skip("it has `record: false`, so there is nothing to update".into())
            }
            Mode::Update => Self::Update,
            _ if !test.record() => Self::Live { records: false },
            Mode::Live => Self::Live { records: false },
            Mode::Auto | Mode::Replay if is_recorded => Self::Replay,
            Mode::Replay => Self::Missing,
            Mode::Auto | Mode::Record => Self::Live { records: true },
        }
    }

    pub fn may_need_model(&self) -> bool {
        matches!(self, Self::Live { .. } | Self::Update)
    }
}

/// Takes the test of `job` to its result.
pub fn follow(job: &Job, plan: Plan) -> TestResult {
    job.finish(match plan {
        Plan::Skip(reason) => job.result(Outcome::Skipped(reason)),
        Plan::Replay => replay::run(job),
        Plan::Missing => replay::missing(job),
        Plan::Live { records } => live::run(job, records).explained().result,
        Plan::Update => update::run(job),
    })
}
