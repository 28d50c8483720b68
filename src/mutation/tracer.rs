//! Follows what a child loads and runs under mutation, as its driver's listener.

use crate::child::SetUpPart;
use crate::driver::Listener;
use crate::results::Survey;
use crate::spec::Loading;
use crate::test_env::Overrides;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const PROBE_LIBRARY: &str = "probe/llm-test-probe-trace";

/// A child's pending work has no bearing on a step if it is due later than this many seconds.
const NEAR_SECONDS: f64 = 5.0;

/// What one report of the probe adds to a [`CodeTrace`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct TraceNews {
    loaded: Vec<PathBuf>,
    reached: Vec<(usize, u64)>,
    load_failed: bool,
    next_work: Option<f64>,
    survey: Option<Survey>,
}

/// What one replay has shown of the package's code.
#[derive(Debug, Default)]
pub struct CodeTrace {
    /// The Lisp files that the child has loaded.
    pub loaded: BTreeSet<PathBuf>,
    /// How often each counted place has run, by its number.
    pub reached: HashMap<usize, u64>,
    /// Whether a text that stood in for a library failed to load.
    pub load_failed: bool,
    /// Whether work was ever pending, so that a stall of the machine could change the result.
    pub depends_on_time: bool,
    /// The longest wait that ended in success although the child had no work pending.
    pub unexplained_wait: Duration,
    pub slowest_request: Duration,
    pub survey: Option<Survey>,
    /// From the last report, the seconds until the child next does something by itself.
    next_work: Option<f64>,
    /// Whether the wait in progress has gone on although no pending work could end it.
    has_outlasted_work: bool,
}

/// Makes the [`CodeTrace`] of one child.
#[derive(Default)]
pub struct Tracer {
    trace: Mutex<CodeTrace>,
    /// If set, a wait ends after this time once the child has no work pending.
    idle_wait: Option<Duration>,
}

impl Tracer {
    pub fn new(idle_wait: Option<Duration>) -> Self {
        Self {
            idle_wait,
            ..Self::default()
        }
    }

    /// The overrides that make a child report to this tracer. Each of `substitutes` is the child's
    /// name for a library, and the text to load in its place.
    pub fn overrides(self: &Arc<Self>, substitutes: Vec<(String, Arc<str>)>) -> Overrides {
        let (mut private_files, mut copies) = (Vec::new(), Vec::new());
        for (index, (library, text)) in substitutes.into_iter().enumerate() {
            let copy = format!("library-{index}");
            private_files.push((copy.clone(), text.into()));
            copies.push((library, copy));
        }
        Overrides {
            first_part: Some(SetUpPart::Call {
                library: PROBE_LIBRARY,
                function: "llm-test-probe--begin-trace",
                argument: json!(copies),
            }),
            listener: Some(self.clone()),
            private_files,
            loading: Some(Loading::Source),
            ..Overrides::default()
        }
    }

    /// The part of a set-up that adds the survey of `library` to the trace.
    pub fn survey_part(library: &Path) -> SetUpPart {
        SetUpPart::Call {
            library: PROBE_LIBRARY,
            function: "llm-test-probe--note-survey",
            argument: json!(library.to_string_lossy()),
        }
    }

    pub fn take_trace(&self) -> CodeTrace {
        std::mem::take(&mut self.trace())
    }

    fn trace(&self) -> MutexGuard<'_, CodeTrace> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Tracer {
    fn observed(&self, news: Value, time: Duration) {
        // A mutant may have garbled the news, and is then judged by its screens alone.
        let news: TraceNews = serde_json::from_value(news).unwrap_or_default();
        let trace = &mut *self.trace();
        trace.loaded.extend(news.loaded);
        for (place, count) in news.reached {
            *trace.reached.entry(place).or_default() += count;
        }
        trace.load_failed |= news.load_failed;
        trace.next_work = news.next_work;
        trace.depends_on_time |= news.next_work.is_some_and(|seconds| seconds < NEAR_SECONDS);
        trace.slowest_request = trace.slowest_request.max(time);
        trace.survey = news.survey.or(trace.survey.take());
    }

    fn should_keep_waiting(&self, waited: Duration, left: Duration) -> bool {
        let mut trace = self.trace();
        let is_idle = trace
            .next_work
            .is_none_or(|seconds| seconds > left.as_secs_f64());
        trace.has_outlasted_work |= is_idle;
        !is_idle || self.idle_wait.is_none_or(|idle_wait| waited < idle_wait)
    }

    fn wait_ended(&self, waited: Duration, was_rewarded: bool) {
        let mut trace = self.trace();
        if std::mem::take(&mut trace.has_outlasted_work) && was_rewarded {
            trace.unexplained_wait = trace.unexplained_wait.max(waited);
            trace.depends_on_time = true;
        }
    }
}
