//! Tests that run side by side, and give their results in order.

use super::job::{Job, ModelAccess};
use super::plan::{self, Plan};
use super::shared::SharedByJobs;
use crate::results::TestResult;
use crate::settings::{Mode, Settings};
use crate::spec::Test;
use crate::step::{Outcome, Stop};
use crate::task::{Pending, Sharing, Turn, WorkerPool, without_panic};
use crate::test_env::{Overrides, TestEnv};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// Tests in flight. Dropping the suite returns when their children are gone.
pub struct Suite {
    pool: WorkerPool,
    shared: Arc<SharedByJobs>,
    uses_stdio: bool,
    /// The tests whose results have yet to be taken.
    pending: VecDeque<(Test, Result<Progress, Stop>)>,
}

/// How far a test is whose result has not been taken.
enum Progress {
    Submitted(Pending<TestResult>),
    /// It starts once the tests before it have ended.
    HeldBack(Box<PreparedTest>),
}

/// All that must be known of a test before any child starts.
struct PreparedTest {
    settings: Arc<Settings>,
    plan: Plan,
    access: ModelAccess,
}

impl Suite {
    /// Starts `tests`, in `mode` or else in that of their settings.
    pub fn start(shared: &Arc<SharedByJobs>, tests: &[Test], mode: Option<Mode>) -> Self {
        let with_mode = |settings: Arc<Settings>| (mode.unwrap_or(settings.mode), settings);
        Self::of(shared, tests, prepare(shared, tests, with_mode))
    }

    /// Starts `tests` on the one of the settings' further Emacsen that has `index`. They replay
    /// what a suite on the usual child has recorded or updated.
    pub fn start_on_further_emacs(
        shared: &Arc<SharedByJobs>,
        tests: &[Test],
        index: usize,
    ) -> Self {
        let adapt = |settings: Arc<Settings>| {
            let mode = if settings.mode == Mode::Live {
                Mode::Live
            } else {
                Mode::Replay
            };
            (
                mode,
                Arc::new(settings.on(&settings.further_emacsen[index])),
            )
        };
        Self::of(shared, tests, prepare(shared, tests, adapt))
    }

    fn of(
        shared: &Arc<SharedByJobs>,
        tests: &[Test],
        prepared: Vec<Result<PreparedTest, Stop>>,
    ) -> Self {
        let uses_stdio = prepared.iter().flatten().any(|test| test.access.is_stdio());
        let mut usable = prepared.iter().flatten();
        let needs_model = usable.clone().any(|test| test.access.provider().is_ok());
        let pool = WorkerPool::new(
            usable
                .next()
                .map_or(1, |test| test.settings.jobs(needs_model)),
        );
        let submit = |(test, prepared): (&Test, Result<PreparedTest, Stop>)| {
            let pending = prepared.map(|prepared| {
                if prepared.plan == Plan::FollowPlain {
                    return Progress::HeldBack(Box::new(prepared));
                }
                let is_alone = prepared.access.is_stdio();
                let sharing = if is_alone {
                    Sharing::Alone
                } else {
                    Sharing::SideBySide
                };
                let (shared, test) = (shared.clone(), test.clone());
                Progress::Submitted(pool.submit(sharing, move |turn| {
                    run(&shared, test, prepared, Some(turn))
                }))
            });
            (test.clone(), pending)
        };
        Self {
            pending: tests.iter().zip(prepared).map(submit).collect(),
            shared: shared.clone(),
            pool,
            uses_stdio,
        }
    }

    /// Whether a test's model is on standard input and output.
    pub fn uses_stdio(&self) -> bool {
        self.uses_stdio
    }

    /// Waits for the next test's result. There is none after the last, or once the run has been
    /// cancelled. `while_waiting` is called now and then.
    pub fn next_result(&mut self, while_waiting: impl FnMut()) -> Option<TestResult> {
        let (test, pending) = self.pending.pop_front()?;
        let until_cancelled = self.shared.context.until_cancelled();
        let result = pending.and_then(|progress| match progress {
            Progress::Submitted(job) => self.pool.wait_for(job, &until_cancelled, while_waiting),
            Progress::HeldBack(prepared) => {
                without_panic(|| run(&self.shared, test.clone(), *prepared, None))
            }
        });
        until_cancelled.check().ok()?;
        Some(result.unwrap_or_else(|stop| TestResult::new(test, Outcome::Error(stop))))
    }
}

/// Asks Lisp for settings and keys. A key function may take long, and no child is served meanwhile.
/// `adapt` gives the mode and the settings that a test gets in place of its own.
fn prepare(
    shared: &SharedByJobs,
    tests: &[Test],
    adapt: impl Fn(Arc<Settings>) -> (Mode, Arc<Settings>),
) -> Vec<Result<PreparedTest, Stop>> {
    let mut by_folder = HashMap::new();
    let prepare_one = |(test, settings): (&Test, Result<Arc<Settings>, Stop>)| {
        let (mode, settings) = adapt(settings?);
        let plan = Plan::new(test, &settings, mode, &shared.finder);
        let mut access = ModelAccess::NotNeeded;
        if plan.may_need_model() {
            let known = by_folder.entry(test.folder().to_owned());
            access = known
                .or_insert_with(|| ModelAccess::look_up(shared, test))
                .clone();
        }
        Ok(PreparedTest {
            settings,
            plan,
            access,
        })
    };
    tests
        .iter()
        .zip(shared.context.settings_of(tests))
        .map(prepare_one)
        .collect()
}

fn run(
    shared: &Arc<SharedByJobs>,
    test: Test,
    prepared: PreparedTest,
    turn: Option<Arc<Turn>>,
) -> TestResult {
    let env = TestEnv::new(&shared.context, test, prepared.settings).with(Overrides {
        turn,
        ..Overrides::default()
    });
    let mut result = plan::follow(&Job::new(&env, prepared.access, shared), prepared.plan);
    // A green test's screens take much memory, and only a report shows them.
    if let Some(log) = result
        .log
        .as_mut()
        .filter(|_| shared.options.report.report_folder.is_none())
        && result.outcome.is_expected(env.test.expected_failure)
    {
        log.forget_screens();
    }
    result
}
