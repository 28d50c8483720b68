//! The specs that are served, and the tools that work on all of them.

use super::call::{Call, ToolError, ToolResult};
use crate::deadline::SLICE;
use crate::mutation::{self, Ending, Mutation};
use crate::recording::{self, Recording};
use crate::report::Reporter;
use crate::run::{Controller, Mode, Specs, Suite, SuiteOptions, TestResult};
use crate::spec::Test;
use crate::step::Outcome;
use crate::text::{cut, did_you_mean, indent, printable, quoted, relative};
use screen::Size;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What Lisp says of the server's settings.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Options {
    /// Those of `mutate`, which include all that a run needs.
    pub run: mutation::Options,
    pub spec_folders: Vec<PathBuf>,
    pub width: u16,
    pub height: u16,
}

/// What every tool works with.
pub struct Project {
    pub controller: Controller,
    pub options: Options,
    unsaved: Mutex<HashMap<String, Recording>>,
}

/// The arguments of `list-tests`.
#[derive(Deserialize)]
struct NoArguments {}

/// The arguments of `run-tests`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RunArguments {
    tests: Vec<String>,
    update: bool,
}

/// The arguments of `mutate`.
#[derive(Deserialize)]
struct MutateArguments {
    files: Option<Vec<String>>,
    since: Option<String>,
    mutants: Option<usize>,
}

/// The ERT name that `given` stands for, which may lack the `llm-test/`.
pub fn full_name(given: &str) -> String {
    format!("llm-test/{}", given.trim().trim_start_matches("llm-test/"))
}

/// The test with the name `given`.
pub fn find<'s>(specs: &'s Specs, given: &str) -> Result<&'s Test, ToolError> {
    let name = full_name(given);
    let found = specs.tests.iter().find(|test| test.name == name);
    found.ok_or_else(|| {
        let name = cut(&name, 500);
        let guess = did_you_mean(&name, specs.tests.iter().map(|test| test.name.as_str()));
        ToolError::UnknownTest {
            name: quoted(&name),
            guess,
        }
    })
}

impl Project {
    pub fn new(controller: Controller, options: Options) -> Self {
        Self {
            controller,
            options,
            unsaved: Mutex::default(),
        }
    }

    /// By test, the steps of the agent's last attempt if that left no recording.
    pub fn unsaved(&self) -> MutexGuard<'_, HashMap<String, Recording>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn specs(&self, call: &Call) -> Result<Specs, ToolError> {
        Ok(self.controller.specs(&call.until_cancelled())?)
    }

    /// Where the recording of `test` belongs.
    pub fn recording(&self, test: &Test) -> PathBuf {
        let Options { width, height, .. } = self.options;
        recording::path(test, Size { width, height })
    }

    pub fn list_tests(&self, call: &mut Call) -> Result<ToolResult, ToolError> {
        let NoArguments {} = call.read_arguments()?;
        let (specs, base) = (self.specs(call)?, &self.options.run.directory);
        let folders = self.options.spec_folders.iter();
        let folders: Vec<String> = folders.map(|folder| folder.display().to_string()).collect();
        let mut lines = vec![format!(
            "The specs are the .yaml files in {}",
            folders.join(" and ")
        )];
        lines.extend(specs.warnings);
        if specs.tests.is_empty() {
            lines.push(ToolError::NoSpecs.to_string());
        }
        for test in &specs.tests {
            let file = self.recording(test);
            let state = match test.skip() {
                Some(reason) => format!("skipped: {reason}"),
                None if !test.record() => "never recorded (record: false)".to_owned(),
                None if file.exists() => format!("recorded in {}", relative(&file, base)),
                None => "no recording".to_owned(),
            };
            lines.push(format!("{}  {}  {state}", test.name, test.location(base)));
        }
        Ok(lines.join("\n").into())
    }

    pub fn run_tests(&self, call: &mut Call) -> Result<ToolResult, ToolError> {
        let RunArguments {
            tests: names,
            update,
        } = call.read_arguments()?;
        let specs = self.specs(call)?;
        if specs.tests.is_empty() {
            return Err(ToolError::NoSpecs);
        }
        for name in &names {
            find(&specs, name)?;
        }
        let is_chosen = |test: &&Test| {
            names.is_empty() || names.iter().any(|name| full_name(name) == test.name)
        };
        let mutation::Options {
            directory,
            report_folder,
            ..
        } = &self.options.run;
        let mut reporter = Reporter::new(directory.clone(), report_folder.clone());
        let options = SuiteOptions {
            mode: Some(if update { Mode::Update } else { Mode::Replay }),
            keeps_logs: reporter.writes_files(),
            ..self.options.run.suite.clone()
        };
        let mut suite = Suite::new(self.controller.clone(), options);
        let chosen = specs.tests.iter().filter(is_chosen);
        let tickets: Vec<_> = chosen.filter_map(|test| suite.submit(test)).collect();
        let (mut lines, mut red) = (Vec::new(), 0);
        for (ended, ticket) in tickets.iter().enumerate() {
            let progress = || format!("{ended} of {} tests have ended", tickets.len());
            let until_cancelled = call.until_cancelled();
            let result =
                suite.await_result(*ticket, &until_cancelled, || call.report_progress(progress))?;
            red += usize::from(!result.is_expected());
            lines.push(verdict(&result));
            if result.is_expected() && matches!(result.outcome, Outcome::Failed(_)) {
                lines.push(indent(&printable(&result.outcome.reason()), "  "));
            }
            lines.extend(reporter.add(result).details());
        }
        lines.push(format!(
            "{} as expected, {red} unexpected",
            tickets.len() - red
        ));
        lines.push(reporter.close());
        Ok(lines.join("\n").into())
    }

    pub fn mutate(&self, call: &mut Call) -> Result<ToolResult, ToolError> {
        let MutateArguments {
            files,
            since,
            mutants,
        } = call.read_arguments()?;
        let usual = self.options.run.clone();
        let options = mutation::Options {
            files: files.unwrap_or(usual.files),
            since: since.or(usual.since),
            sample_size: mutants.or(usual.sample_size),
            ..usual
        };
        let tests = self.specs(call)?.tests;
        let mut mutation = Mutation::start(self.controller.clone(), options, tests)?;
        while let Some(line) = mutation.progress() {
            call.report_progress(|| line);
            call.until_cancelled().sleep(SLICE)?;
        }
        match mutation.finish() {
            Ending {
                text,
                status: Ending::UNFINISHED,
            } => Err(ToolError::NoMutation(text)),
            Ending { text, .. } => Ok(text.into()),
        }
    }
}

/// A line with the test's name and its outcome.
pub fn verdict(result: &TestResult) -> String {
    let aside = match (&result.outcome, result.test.expected_failure) {
        (Outcome::Failed(_), true) => ", as its `expected-failure` says",
        (Outcome::Passed(_), true) => ", but has `expected-failure`",
        _ => "",
    };
    format!("{}: {}{aside}", result.test.name, result.outcome.name())
}
