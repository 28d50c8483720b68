//! A recorded test with all that it takes to replay it, for a client that does so many times.

use super::controller::Controller;
use super::world;
use crate::child::EmacsLauncher;
use crate::deadline::Deadline;
use crate::recording::{self, Recording, Replayer};
use crate::spec::Test;
use crate::step::Stop;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A test and its recording.
pub struct Recorded {
    pub test: Test,
    pub recording: Recording,
    /// What `replayer` starts children with, for a client that wants other ones.
    pub launcher: EmacsLauncher,
    pub replayer: Replayer,
    /// The folders that hold the test's package.
    pub projects: Vec<PathBuf>,
}

impl Recorded {
    /// Asks `controller` for the settings. Cancelling `deadline` stops the replays too.
    pub fn load(controller: &Controller, test: &Test, deadline: &Deadline) -> Result<Self, Stop> {
        let settings = controller.settings(&test.name, deadline)?;
        let file = recording::path(test, settings.size());
        let launcher = world::launcher(test, &settings, controller);
        let own_time = deadline.with_allowance(test.timeout());
        Ok(Self {
            test: test.clone(),
            recording: recording::load(&file, test, &settings.directory)?,
            replayer: world::replayer(test, &settings, Arc::new(launcher.clone()), own_time),
            launcher,
            projects: world::projects(test, &settings)
                .into_iter()
                .map(Path::to_owned)
                .collect(),
        })
    }
}
