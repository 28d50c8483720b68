//! Replays a suite while a listener hears what each child does, for mutation and for coverage.

use super::job::{Job, ModelAccess};
use super::plan::{Plan, follow};
use super::shared::SharedByJobs;
use crate::recording::RecordingFile;
use crate::report::Reporter;
use crate::settings::{Mode, Settings};
use crate::spec::Test;
use crate::step::Stop;
use crate::test_env::{Overrides, TestEnv};
use std::sync::Arc;

/// A test that has replayed green, with the listener that its child has had.
pub struct WatchedTest<L> {
    pub env: TestEnv,
    pub file: RecordingFile,
    pub listener: Arc<L>,
}

/// What has come of a suite. Tests that are skipped are in neither list.
pub struct WatchedSuite<L> {
    pub green: Vec<WatchedTest<L>>,
    pub accounts_of_red: Vec<String>,
    /// How many children may be at work at once.
    pub jobs: usize,
}

/// Replays the plain ones of `tests`, each with a new listener and with the `overrides` for that
/// listener. Gives every result to `reporter`.
pub fn replay_watched<L: Default + Send + Sync + 'static>(
    shared: Arc<SharedByJobs>,
    tests: &[Test],
    reporter: &mut Reporter,
    overrides: impl Fn(&Arc<L>) -> Overrides + Send + Sync + 'static,
) -> Result<WatchedSuite<L>, Stop> {
    let context = shared.context.clone();
    let tests = &Vec::from_iter(tests.iter().filter(|test| test.is_plain()).cloned());
    let settings: Vec<_> = Result::from_iter(context.settings_of(tests))?;
    let mut suite = WatchedSuite {
        green: Vec::new(),
        accounts_of_red: Vec::new(),
        jobs: settings.first().map_or(1, |settings| settings.jobs(false)),
    };
    let replay = move |(test, settings): (Test, Arc<Settings>)| {
        let plan = Plan::new(&test, &settings, Mode::Replay, &shared.finder);
        let file = match &plan {
            Plan::Replay(file) => Some(file.clone()),
            _ => None,
        };
        let (env, listener) = (
            TestEnv::new(&shared.context, test, settings),
            Arc::default(),
        );
        let job = Job::new(
            &env.with(overrides(&listener)),
            ModelAccess::NotNeeded,
            &shared,
        );
        (
            follow(&job, plan),
            file.map(|file| WatchedTest {
                env,
                file,
                listener,
            }),
        )
    };
    let items = tests.iter().cloned().zip(settings).collect();
    let mut has_red = false;
    for replayed in context.map("tests replayed", suite.jobs, items, replay) {
        let (result, watched) = replayed?;
        let is_green = result.is_expected();
        has_red |= !is_green;
        let summary = reporter.add(result);
        match is_green {
            true => suite.green.extend(watched),
            false => suite.accounts_of_red.extend(summary.message),
        }
    }
    let shared_messages = reporter.take_shared_messages();
    if has_red {
        suite.accounts_of_red.extend(shared_messages);
    }
    Ok(suite)
}
