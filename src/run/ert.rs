//! The task behind ERT's test bodies, each of which asks for the next result.

use super::shared::{RunOptions, SharedByJobs};
use super::suite::Suite;
use crate::report::Reporter;
use crate::spec::Test;
use crate::task::{NoticeKind, TaskContext, TaskEnding};
use serde::Deserialize;
use serde_json::json;
use std::sync::mpsc::Receiver;
use std::time::Duration;

/// What a test's body asks for: the result of the next test.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ResultRequest {
    /// How many more tests to start first. Nobody would serve a child during an ERT test of another
    /// kind, so the tests after one are started only when ERT has come to them.
    start: usize,
    /// Whether the user watches the running test's screen.
    #[serde(default)]
    is_watched: bool,
}

/// Runs `tests` as `requests` come for them, until the task is cancelled. Then writes the report.
pub fn serve_ert(
    context: &TaskContext,
    options: &RunOptions,
    tests: &[Test],
    requests: &Receiver<ResultRequest>,
) -> TaskEnding {
    let (shared, mut reporter) = (
        SharedByJobs::new(context, options),
        Reporter::new(&options.report),
    );
    let (mut suite, mut unstarted) = (None, tests);
    while let Ok(Some(request)) = context.until_cancelled().receive(requests, Duration::MAX) {
        if request.start > 0 {
            let batch = unstarted.split_off(..request.start).unwrap_or_default();
            suite = Some(Suite::start(&shared, batch, None));
        }
        let show_progress = || {
            if let Some(line) = shared.monitor.progress(tests.len()) {
                (context.progress)(line);
            }
            if let Some(picture) = request
                .is_watched
                .then(|| shared.monitor.picture())
                .flatten()
            {
                context
                    .controller
                    .notify(NoticeKind::Picture, json!(picture));
            }
        };
        if let Some(result) = suite
            .as_mut()
            .and_then(|suite| suite.next_result(show_progress))
        {
            context
                .controller
                .notify(NoticeKind::Result, json!(reporter.add(result)));
        }
    }
    drop(suite);
    TaskEnding {
        text: reporter.close(),
        ..TaskEnding::default()
    }
}
