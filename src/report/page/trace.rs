//! One test as the page shows it.

use super::pools::{PooledScreen, Pools};
use crate::recording::Mismatch;
use crate::report::account;
use crate::report::backtrace::{TracedError, traces};
use crate::report::json::{JsonTest, rounded};
use crate::results::TestResult;
use crate::step::{Action, Evidence, Log, Outcome, Status, Step};
use screen::{Change, Point, Region};
use serde::Serialize;
use std::path::Path;

/// The most places that are marked for one check.
const MOST_MARKS: usize = 60;

/// A line of a difference: `-`, `+` or a space, and the text.
pub type SignedLine = (char, String);

/// A test with its steps. `data.js` says what each field is for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace<'a> {
    result: JsonTest<'a>,
    setup: &'a str,
    description: &'a str,
    notes: &'a [String],
    command: &'a Option<String>,
    frames: Vec<TraceFrame<'a>>,
    opens_at: usize,
    mismatch: Option<Vec<SignedLine>>,
    errors: Vec<TracedError>,
    messages: Vec<String>,
    revision: Option<(&'a str, PooledScreen)>,
}

/// One screen in a test's trace: the screen after set-up, or after a step.
#[derive(Serialize)]
struct TraceFrame<'a> {
    title: String,
    status: &'static str,
    answer: &'a str,
    errors: &'a [String],
    seconds: Option<f64>,
    screen: PooledScreen,
    before: Option<PooledScreen>,
    marks: Vec<TraceMark>,
    pointer: Option<Point>,
    drift: Vec<SignedLine>,
}

/// Where a check's text stands.
#[derive(Serialize)]
struct TraceMark {
    region: Region,
    /// Whether the check wants the text to be absent, as with `hides` and `lacks`.
    unwanted: bool,
}

impl<'a> Trace<'a> {
    pub fn new(result: &'a TestResult, base: &Path, pools: &mut Pools<'a>) -> Self {
        let log = result.log.as_ref();
        let mut frames = log.map(|log| frames(log, pools)).unwrap_or_default();
        for drift in result.drift() {
            if let Some(frame) = frames.get_mut(drift.step) {
                frame.drift.extend(signed(&drift.changes));
            }
        }
        let old = result
            .finding
            .as_ref()
            .and_then(|own| own.old_screen.as_ref());
        Self {
            revision: old.map(|old| (old.revision.as_str(), pools.add(&old.screen))),
            result: JsonTest::new(result, base),
            setup: result.test.group.setup.trim(),
            description: result.test.description.trim(),
            notes: &result.notes,
            command: &result.command,
            frames,
            opens_at: log.map_or(0, |log| telling_step(result, log)),
            mismatch: result.mismatch().and_then(whole_difference),
            errors: log.map(|log| traces(log, base)).unwrap_or_default(),
            messages: log.and_then(account::messages).unwrap_or_default(),
        }
    }
}

/// The number of the step that shows why a test did not pass. It is 0, the start, for an expected
/// pass.
fn telling_step(result: &TestResult, log: &Log) -> usize {
    let mut latest_checks = log.latest_checks().into_iter();
    let failing_check = latest_checks.find(|index| log.steps[*index].status == Status::Fails);
    let last_error = log
        .steps
        .iter()
        .rposition(|step| step.hung || !step.errors.is_empty());
    match result.outcome {
        Outcome::Passed(_) if result.is_expected() && result.finding.is_none() => 0,
        Outcome::Failed(_) if result.mismatch().is_none() => failing_check
            .or(last_error)
            .map_or(log.steps.len(), |index| index + 1),
        _ => log.steps.len(),
    }
}

fn frames<'a>(log: &'a Log, pools: &mut Pools<'a>) -> Vec<TraceFrame<'a>> {
    let mut frames = vec![TraceFrame {
        title: "start".to_owned(),
        status: "done",
        answer: "",
        errors: &log.start.snapshot.errors,
        seconds: None,
        screen: pools.add(&log.start),
        before: None,
        marks: Vec::new(),
        pointer: None,
        drift: Vec::new(),
    }];
    let steps = log.steps.iter().zip(pointers(&log.steps));
    frames.extend(steps.map(|(step, pointer)| TraceFrame {
        title: step.title(),
        status: match step.status {
            Status::Done => "done",
            Status::Error => "error",
            Status::Holds => "holds",
            Status::Fails => "fails",
        },
        answer: &step.detail,
        errors: &step.screen.snapshot.errors,
        seconds: Some(rounded(step.duration.as_secs_f64())),
        screen: pools.add(&step.screen),
        before: step.before.as_ref().map(|screen| pools.add(screen)),
        marks: marks(step),
        pointer,
        drift: Vec::new(),
    }));
    frames
}

/// Where the mouse is marked after each of `steps`. The mark stays through the checks and the waits
/// that follow a mouse step, since they look at what the mouse has done.
fn pointers(steps: &[Step]) -> impl Iterator<Item = Option<Point>> {
    steps.iter().scan(None, |last, step| {
        let only_looks_or_waits = matches!(
            step.action(),
            None | Some(Action::Check(_) | Action::Sleep { .. } | Action::SkipTime { .. })
        );
        if !only_looks_or_waits {
            *last = step.pointer;
        }
        Some(*last)
    })
}

fn marks(step: &Step) -> Vec<TraceMark> {
    let Some(check) = step.check().filter(|check| check.file().is_none()) else {
        return Vec::new();
    };
    let of_evidence = |evidence: &Evidence| {
        let unwanted = evidence.is_of_absence();
        let regions = evidence.regions(&step.screen, check.window).into_iter();
        regions.map(move |region| TraceMark { region, unwanted })
    };
    check
        .evidence
        .iter()
        .flat_map(of_evidence)
        .take(MOST_MARKS)
        .collect()
}

/// `changes` as the lines of a difference.
pub fn signed(changes: &[Change]) -> Vec<SignedLine> {
    let line = |change: &Change| {
        (
            if change.is_added() { '+' } else { '-' },
            change.line().to_string(),
        )
    };
    changes.iter().map(line).collect()
}

/// Every line of the recorded screen and of today's. The page folds those that they share.
fn whole_difference(mismatch: &Mismatch) -> Option<Vec<SignedLine>> {
    let (recorded, today) = (mismatch.recorded.as_ref()?, &mismatch.today);
    let mut lines = Vec::new();
    let (mut recorded_index, mut today_index) = (0, 0);
    for change in recorded.changes_to(today) {
        let shared = match change {
            Change::Removed(index, _) => index - recorded_index,
            Change::Added(index, _) => index - today_index,
        };
        lines.extend(
            recorded.0[recorded_index..][..shared]
                .iter()
                .map(|line| (' ', line.to_string())),
        );
        recorded_index += shared + usize::from(!change.is_added());
        today_index += shared + usize::from(change.is_added());
        lines.extend(signed(&[change]));
    }
    lines.extend(
        recorded.0[recorded_index..]
            .iter()
            .map(|line| (' ', line.to_string())),
    );
    Some(lines)
}
