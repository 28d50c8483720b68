//! Words what a comparison has found, for the console, the report and the job's summary.

use super::changes::CodeChange;
use super::difference::Difference;
use super::oracle::Observations;
use super::pinned_test;
use super::revisions::Revisions;
use crate::explore::backtrace_of;
use crate::project::library_name;
use crate::recording::{Recording, ScriptStep};
use crate::report::{self, Reporter};
use crate::results::{Comparison, FindingFacts, OldScreen, StepSource, TestResult};
use crate::search::{Case, NewTest, ShownFinding};
use crate::spec::Test;
use crate::starts::{ExploreOptions, Start};
use crate::step::{Action, Log, Outcome};
use crate::task::TaskEnding;
use crate::text::{cut, indent, printable};
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

const MOST_LINES: usize = 12;
/// The group that the report has its entries in.
const REPORT_GROUP: &str = "compared";

/// What has been told so far.
pub struct Teller<'t> {
    options: &'t ExploreOptions,
    show: &'t mut dyn FnMut(ShownFinding),
    reporter: Reporter,
    /// The ERT names that a new test cannot have.
    taken_names: HashSet<String>,
    pub seed: u64,
    shown: usize,
    broken: usize,
    /// A line for each change that has not run, by the change's index.
    unreached: Vec<(usize, String)>,
    changes: usize,
    actions: usize,
    remarks: Vec<String>,
}

/// One difference or break, in words.
struct Entry<'e> {
    change: usize,
    kind: &'static str,
    summary: String,
    start: &'e Start,
    keys: String,
    /// The lines after the start and the keys.
    details: Vec<String>,
    log: Option<&'e Log>,
    old_screen: Option<OldScreen>,
}

impl<'t> Teller<'t> {
    pub fn new(
        options: &'t ExploreOptions,
        tests: &[Test],
        show: &'t mut dyn FnMut(ShownFinding),
    ) -> Self {
        Self {
            reporter: Reporter::new(&options.run.report),
            taken_names: tests.iter().map(|test| test.name.clone()).collect(),
            seed: options.seed_or_new(),
            shown: 0,
            broken: 0,
            unreached: Vec::new(),
            changes: 0,
            actions: 0,
            remarks: Vec::new(),
            options,
            show,
        }
    }

    fn base(&self) -> &'t Path {
        &self.options.run.report.directory
    }

    fn location(&self, revisions: &Revisions, change: &CodeChange) -> String {
        let name = revisions.texts.shown_name(&change.file, self.base());
        format!("{name}:{}", change.line(&revisions.texts.today))
    }

    pub fn remark(&mut self, words: String) {
        self.remarks.push(format!("llm-test: {words}"));
    }

    pub fn note_search(&mut self, actions: usize, remarks: BTreeSet<String>) {
        self.actions = actions;
        self.remarks.extend(remarks);
    }

    /// Notes which changes have run, and tells what does not load or start any more.
    pub fn begin(&mut self, revisions: &Revisions, observations: &Observations) {
        let changes = &revisions.changes.all;
        self.changes = changes.len();
        for (index, change) in changes.iter().enumerate() {
            let line = format!(
                "{}: not reached: {}",
                self.location(revisions, change),
                change.name
            );
            self.unreached
                .extend((!observations.runs.contains_key(&index)).then_some((index, line)));
        }
        self.remarks.extend_from_slice(&revisions.package.remarks);
        let first_fitting = |fits: &dyn Fn(&CodeChange) -> bool| changes.iter().position(fits);
        let mut blamed = BTreeSet::new();
        let mut starts = Vec::from_iter(&observations.broken_starts);
        starts.sort_by_key(|(description, _)| description.len());
        for (_, (start, log)) in starts {
            let Some(error) = log.start_errors.last() else {
                continue;
            };
            let mut calls = error.backtrace.iter();
            let change = calls.find_map(|call| first_fitting(&|own| own.name == call.function));
            let change = change
                .or(revisions.changes.of_loading().first().copied())
                .unwrap_or(0);
            if blamed.insert(change) {
                let details = vec![format!(
                    "Backtrace:{}",
                    report::calls(&error.backtrace, self.base())
                )];
                self.tell_start(revisions, change, &error.message, start, Some(log), details);
            }
        }
        for (library, problem) in &revisions.broken_libraries {
            let is_in_it = |own: &CodeChange| library_name(Path::new(&own.file)) == *library;
            if let Some(start) = revisions
                .package
                .loaded
                .iter()
                .chain(&revisions.package.of_specs)
                .next()
            {
                let message = format!("{library} does not load: {problem}");
                self.tell_start(
                    revisions,
                    first_fitting(&is_in_it).unwrap_or(0),
                    &message,
                    start,
                    None,
                    Vec::new(),
                );
            }
        }
    }

    /// Tells that `change` has broken something before any key, with `message`.
    fn tell_start(
        &mut self,
        revisions: &Revisions,
        change: usize,
        message: &str,
        start: &Start,
        log: Option<&Log>,
        details: Vec<String>,
    ) {
        let entry = Entry {
            kind: "breaks",
            summary: cut(message.lines().next().unwrap_or_default(), 200),
            keys: String::new(),
            old_screen: None,
            change,
            start,
            details,
            log,
        };
        self.add(revisions, entry);
    }

    /// Shows `case`, adds it to the report, and saves it if that is wanted.
    pub fn tell(&mut self, revisions: &Revisions, case: &Case<Difference>) {
        let difference = &case.symptom;
        let change = difference.blamed.expect("a case has been blamed");
        let (name, revision) = (
            &revisions.changes.all[change].name,
            &revisions.texts.revision.name,
        );
        let (kind, summary, mut details) = match &difference.mishap {
            Some(mishap) => {
                let backtrace = case
                    .log
                    .as_ref()
                    .and_then(|log| backtrace_of(mishap, log, self.base()));
                ("breaks", mishap.summary(), Vec::from_iter(backtrace))
            }
            None => ("differs", name.clone(), changed_lines(difference, revision)),
        };
        details.extend(case.caveat.map(str::to_owned));
        if self.options.saves && difference.mishap.is_none() {
            let saved = pinned_test::test_of(case, name, &mut self.taken_names)
                .and_then(|(test, check)| pinned_test::save(&test, case, &check, &revisions.old));
            details.push(saved.unwrap_or_else(|problem| format!("Not saved: {problem}")));
        }
        let entry = Entry {
            start: &case.start,
            keys: case.keys(),
            log: case.log.as_ref(),
            old_screen: Some(OldScreen {
                revision: revision.clone(),
                screen: difference.old_screen.clone(),
            }),
            change,
            kind,
            summary,
            details,
        };
        self.add(revisions, entry);
    }

    fn add(&mut self, revisions: &Revisions, entry: Entry) {
        let Entry {
            kind,
            summary,
            keys,
            ..
        } = &entry;
        let (change, is_broken) = (&revisions.changes.all[entry.change], *kind == "breaks");
        *(if is_broken {
            &mut self.broken
        } else {
            &mut self.shown
        }) += 1;
        self.unreached.retain(|(index, _)| *index != entry.change);
        let mut lines = vec![format!("Start: {}", entry.start.describe())];
        lines.push(format!(
            "Keys: {}",
            if keys.is_empty() { "none" } else { keys }
        ));
        lines.extend_from_slice(&entry.details);
        let location = self.location(revisions, change);
        let text = printable(&format!(
            "{location}: {kind}: {summary}\n{}",
            indent(&lines.join("\n"), "  ")
        ));
        let mut shown = ShownFinding::of_text(&text);
        let words = (format!("{} {kind}", change.name), summary.clone());
        if let Some(test) = NewTest::new(
            entry.start,
            REPORT_GROUP,
            words,
            false,
            &mut self.taken_names,
        ) {
            let env = &test.start.env;
            let script = entry.log.map(|log| {
                let mut script = Recording::new(&env.test, log, true, &env.masks_in(log));
                // The inspector opens no script without a check.
                let check = Action::Check(pinned_test::survival());
                script.steps.push(ScriptStep::of(check));
                script
            });
            shown = ShownFinding::of_test(&text, &test, script.as_ref());
            let outcome = if is_broken {
                Outcome::Failed(text.clone())
            } else {
                Outcome::Passed(text.clone())
            };
            let line = change.line(&revisions.texts.today);
            let told = self.reporter.add_finding(TestResult {
                blamed_place: Some((revisions.texts.top().join(&change.file), line)),
                finding: Some(FindingFacts {
                    kind: (*kind).to_owned(),
                    start: entry.start.describe(),
                    keys: keys.clone(),
                    seed: self.seed,
                    function: change.name.clone(),
                    message: summary.clone(),
                    old_screen: entry.old_screen,
                }),
                source: StepSource::Replayed(Comparison::default()),
                log: entry.log.cloned(),
                ..TestResult::new(env.test.clone(), outcome)
            });
            shown.annotation = told;
        }
        (self.show)(shown);
    }

    /// The last lines and the status. A run that `was_stopped` has not compared all.
    pub fn close(mut self, was_stopped: bool) -> TaskEnding {
        let reached = self.changes - self.unreached.len();
        let mut lines = Vec::from_iter(self.unreached.into_iter().map(|(_, line)| line));
        lines.append(&mut self.remarks);
        lines.extend(was_stopped.then(|| "llm-test: the run was stopped".to_owned()));
        let counts = format!(
            "differences: {} shown, {} broken, {reached} of {} changes reached, \
             in {} actions, seed {}",
            self.shown, self.broken, self.changes, self.actions, self.seed
        );
        TaskEnding {
            text: self.reporter.close_search(lines, counts),
            status: match (self.broken, was_stopped) {
                (0, true) => TaskEnding::UNFINISHED,
                (broken, _) => u8::from(broken > 0),
            },
        }
    }
}

/// The lines of `difference`, whose earlier side is `revision`.
fn changed_lines(difference: &Difference, revision: &str) -> Vec<String> {
    let mut lines = difference.listed.clone();
    if lines.len() > MOST_LINES {
        // Both sides keep their first lines, since all that have gone come before all that are new.
        let (mut removed, mut added) = (0, 0);
        let all = lines.len();
        lines.retain(|line| {
            let count = if line.starts_with('+') {
                &mut added
            } else {
                &mut removed
            };
            *count += 1;
            *count <= MOST_LINES / 2
        });
        lines.push(format!("… and {} more lines", all - lines.len()));
    }
    [vec![format!("{revision} (-) and now (+):")], lines].concat()
}
