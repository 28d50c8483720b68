//! Decides where a test's steps will come from, and sends its job that way.

use super::job::Job;
use super::{live, replay, update};
use crate::recording::{Finder, RecordingFile, Whereabouts};
use crate::results::TestResult;
use crate::settings::{Mode, Settings};
use crate::spec::Test;
use crate::step::Outcome;

/// What a mode means for one test.
#[derive(Debug, PartialEq)]
pub enum Plan {
    Skip(String),
    Replay(RecordingFile),
    /// There is no recording, and none may be made.
    Missing(Whereabouts),
    /// A model runs the test, and nothing is saved.
    Live,
    /// A model runs the test, and that is saved in place of this file.
    Record(Option<RecordingFile>),
    /// The recording is brought up to date.
    Update(Whereabouts),
    /// The test has a variant, and replays the script that its plain test may yet write.
    FollowPlain,
}

impl Plan {
    pub fn new(test: &Test, settings: &Settings, mode: Mode, finder: &Finder) -> Self {
        if let Some(reason) = Self::reason_to_skip(test, settings) {
            return Self::Skip(reason);
        }
        let find = || finder.find(test, settings.size());
        match mode {
            Mode::Replay if !test.record() => {
                Self::Skip("it has `record: false`, so it runs only with a model".into())
            }
            Mode::Update if !test.record() => {
                Self::Skip("it has `record: false`, so there is nothing to update".into())
            }
            _ if !test.record() => Self::Live,
            Mode::Live => Self::Live,
            Mode::Record | Mode::Update if !test.is_plain() => Self::FollowPlain,
            Mode::Update => Self::Update(find()),
            Mode::Record => Self::Record(finder.find_replaced(test, settings.size())),
            Mode::Auto | Mode::Replay => match find() {
                Whereabouts::Current(file) => Self::Replay(file),
                other if mode == Mode::Replay => Self::Missing(other),
                _ if !test.is_plain() => Self::FollowPlain,
                Whereabouts::Nowhere if settings.names_provider => Self::Record(None),
                Whereabouts::Nowhere => Self::Missing(Whereabouts::Nowhere),
                // The old script may hold its maintainer's own checks and comments.
                reworded => Self::Update(reworded),
            },
        }
    }

    /// Why `test` is not run in any mode, if it is not.
    pub fn reason_to_skip(test: &Test, settings: &Settings) -> Option<String> {
        test.skip().or_else(|| {
            let version = settings.version()?;
            let needed = test.versions().unmet_by(&version)?;
            Some(format!("it needs {needed}, and this is {version}"))
        })
    }

    pub fn may_need_model(&self) -> bool {
        matches!(self, Self::Live | Self::Record(_) | Self::Update(_))
    }
}

/// Takes the test of `job` to its result.
pub fn follow(job: &Job, plan: Plan) -> TestResult {
    let (test, settings) = (&job.env.test, &job.env.settings);
    job.finish(match plan {
        // The run's own finder knows the folder as it was at the start.
        Plan::FollowPlain => {
            return follow(
                job,
                Plan::new(test, settings, Mode::Replay, &Finder::default()),
            );
        }
        Plan::Skip(reason) => job.result(Outcome::Skipped(reason)),
        Plan::Replay(file) => replay::run(job, &file),
        Plan::Missing(whereabouts) => replay::missing(job, &whereabouts),
        Plan::Live => live::run(job, false, None).result,
        Plan::Record(replaced) => live::run(job, true, replaced).explained().result,
        Plan::Update(whereabouts) => update::run(job, whereabouts),
    })
}
