//! What every task works with: the controller's Lisp, a launcher, and its own cancellation.

use super::pool::{Sharing, Turn, WorkerPool};
use crate::child::{Builds, Launcher};
use crate::deadline::{Cancellation, Deadline};
use crate::provider::Provider;
use crate::settings::Settings;
use crate::spec::Test;
use crate::step::Stop;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What only the controller's Lisp knows or can do.
pub trait Controller: Send + Sync {
    /// The settings as they are now, for the test with the name `test`.
    fn settings(&self, test: &str, deadline: &Deadline) -> Result<Settings, Stop>;

    /// The model for the test with the name `test`. Finding its key may prompt the user, and no
    /// child is served meanwhile.
    fn provider(&self, test: &str, deadline: &Deadline) -> Result<Provider, Stop>;

    /// Asks Lisp to read and register the specs again, and returns them.
    fn specs(&self, deadline: &Deadline) -> Result<SpecList, Stop>;

    /// Sends Lisp a notice to show, without waiting for Lisp.
    fn notify(&self, kind: NoticeKind, value: Value);
}

/// What a task has for Lisp to show.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NoticeKind {
    /// A line for `*Messages*`.
    Log,
    /// A line on how far the task is.
    Progress,
    /// The name and the screen of a running test.
    Picture,
    /// The summary of a test that has ended.
    Result,
    /// A text for a listing, such as a bug that the explorer has found.
    Finding,
    /// A question of `accept`, whose answer the task waits for.
    Prompt,
    /// The checks that fit a text which has been marked for recording by hand.
    Offers,
    /// What the inspector draws.
    View,
    /// The task's work has ended.
    Ended,
}

/// The registered specs, as their files are now.
pub struct SpecList {
    pub tests: Vec<Test>,
    /// The groups without `tests`.
    pub starts: Vec<Test>,
    pub warnings: Vec<String>,
}

/// The surroundings of one task. Unit tests fill it with a fake controller and a fake launcher.
#[derive(Clone)]
pub struct TaskContext {
    pub controller: Arc<dyn Controller>,
    pub launcher: Arc<dyn Launcher>,
    pub builds: Arc<Builds>,
    pub cancellation: Cancellation,
    /// Called with each line that says how far the task is.
    pub progress: Arc<dyn Fn(String) + Send + Sync>,
}

impl TaskContext {
    /// A deadline that only cancelling ends.
    pub fn until_cancelled(&self) -> Deadline {
        Deadline::new(Duration::MAX, self.cancellation.clone())
    }

    /// The settings of each of `tests`, or why Lisp refuses them.
    pub fn settings_of(&self, tests: &[Test]) -> Vec<Result<Arc<Settings>, Stop>> {
        let mut known = HashMap::new();
        let settings_of = |test: &Test| {
            // Lisp works the settings out from these alone, so it is asked once for most folders.
            let key = (
                test.folder().to_owned(),
                test.env().remove("TZ"),
                test.now(),
            );
            let ask = || {
                self.controller
                    .settings(&test.name, &self.until_cancelled())
            };
            known
                .entry(key)
                .or_insert_with(|| ask().map(Arc::new))
                .clone()
        };
        tests.iter().map(settings_of).collect()
    }

    /// The value of `work` for each of `items` in order, with `jobs` of them at work at once.
    ///
    /// The progress counts them as `what`, such as `mutants tried`. Dropping the iterator drops the
    /// items that have not been started.
    pub fn map<T: Send + 'static, R: Send + 'static>(
        &self,
        what: &'static str,
        jobs: usize,
        items: Vec<T>,
        work: impl Fn(T) -> R + Send + Sync + 'static,
    ) -> impl Iterator<Item = Result<R, Stop>> {
        let (pool, work) = (WorkerPool::new(jobs), Arc::new(work));
        let submit = |item: T| {
            let work = work.clone();
            let in_turn = move |turn: Arc<Turn>| turn.wait().map(|()| work(item));
            pool.submit(Sharing::SideBySide, in_turn)
        };
        let all: Vec<_> = items.into_iter().map(submit).collect();
        let (total, start) = (all.len(), Instant::now());
        all.into_iter().enumerate().map(move |(done, pending)| {
            let left = time_left(done, total, start.elapsed());
            (self.progress)(format!("{done} of {total} {what}{left}"));
            pool.wait_for(pending, &self.until_cancelled(), || ())?
        })
    }
}

/// The words that end a line of progress, on how long the rest of `total` is likely to take.
pub fn time_left(done: usize, total: usize, elapsed: Duration) -> String {
    let seconds_each = elapsed.as_secs_f64() / done.max(1) as f64;
    match (seconds_each * total.saturating_sub(done) as f64).ceil() {
        _ if done == 0 => String::new(),
        seconds @ ..90.0 => format!(", about {seconds} s left"),
        seconds => format!(", about {:.0} min left", seconds / 60.0),
    }
}
