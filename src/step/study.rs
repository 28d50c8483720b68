//! What a child tells under mutation only.

use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

/// Work that is due later than this has no bearing on a step.
const NEAR_SECONDS: f64 = 5.0;

/// What one report adds to a [`Study`].
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct StudyNews {
    loaded: Vec<PathBuf>,
    reached: Vec<(usize, u64)>,
    load_failed: bool,
    next_work: Option<f64>,
    survey: Option<Survey>,
}

/// What a run has shown of the package's code.
#[derive(Debug, Default, Clone)]
pub struct Study {
    /// The Lisp files that the child has loaded.
    pub loaded: BTreeSet<PathBuf>,
    /// How often each counted place has run, by its number.
    pub reached: HashMap<usize, u64>,
    /// Whether a text that stood in for a library failed to load.
    pub load_failed: bool,
    /// From the last report, the seconds until the child next does something by itself.
    pub next_work: Option<f64>,
    /// Whether work was ever pending, so that a stall of the machine could change the result.
    pub depends_on_time: bool,
    /// The longest wait that was rewarded although the child had no work pending.
    pub unexplained_wait: Duration,
    pub slowest_request: Duration,
    pub survey: Option<Survey>,
}

impl Study {
    /// Adds the `news` of a request that took `time`.
    pub fn add(&mut self, news: StudyNews, time: Duration) {
        self.loaded.extend(news.loaded);
        for (place, count) in news.reached {
            *self.reached.entry(place).or_default() += count;
        }
        self.load_failed |= news.load_failed;
        self.next_work = news.next_work;
        self.depends_on_time |= news.next_work.is_some_and(|seconds| seconds < NEAR_SECONDS);
        self.slowest_request = self.slowest_request.max(time);
        self.survey = news.survey.or(self.survey.take());
    }

    /// Whether the child will do nothing by itself for `time`, as far as it knows.
    pub fn is_idle_for(&self, time: Duration) -> bool {
        self.next_work
            .is_none_or(|seconds| seconds > time.as_secs_f64())
    }
}

/// A library as the probe has read it. Positions count the characters of `text` from 0.
#[derive(Debug, Default, Clone, Deserialize)]
pub struct Survey {
    pub text: String,
    /// The start and the end of each form that a counter can go around, outer ones first.
    pub places: Vec<(usize, usize)>,
    pub mutants: Vec<SurveyedMutant>,
}

/// One small change to a library.
#[derive(Debug, Clone, Deserialize)]
pub struct SurveyedMutant {
    pub start: usize,
    pub end: usize,
    pub replacement: String,
    /// What it does, as in `negate a test`.
    pub kind: String,
    /// The index of the innermost place that holds it.
    pub place: usize,
}
