//! The specs that are served, and what the server remembers of them.

use super::call::ToolError;
use super::long_work::LongWork;
use crate::mutation::MutationOptions;
use crate::recording::Recording;
use crate::results::TestResult;
use crate::spec::Test;
use crate::starts::ExploreOptions;
use crate::step::Outcome;
use crate::task::{SpecList, TaskContext};
use crate::text::{cut, did_you_mean, quoted};
use serde::Deserialize;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The server's settings, as Lisp hands them over.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ServerOptions {
    /// The options of `mutate`, which include those of every run.
    pub mutation: MutationOptions,
    /// The options of `explore` and `coverage`.
    pub exploring: ExploreOptions,
    pub spec_folders: Vec<PathBuf>,
    pub width: u16,
    pub height: u16,
    #[serde(default)]
    pub confines: bool,
    /// After how many seconds a call of long work is answered, although the work goes on.
    patience: f64,
}

/// The state that all the server's tools share: its options, and the agent's unsaved attempts.
pub struct ServedSpecs {
    pub options: ServerOptions,
    pub long_work: LongWork,
    unsaved: Mutex<HashMap<String, Recording>>,
}

impl ServedSpecs {
    pub fn new(options: ServerOptions) -> Self {
        Self {
            long_work: LongWork::new(Duration::from_secs_f64(options.patience)),
            unsaved: Mutex::default(),
            options,
        }
    }

    /// The steps of the agent's last attempt at each test, by the test's name, if that attempt left
    /// no recording.
    pub fn unsaved(&self) -> MutexGuard<'_, HashMap<String, Recording>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The specs as their files are now.
pub fn read_specs(context: &TaskContext) -> Result<SpecList, ToolError> {
    Ok(context.controller.specs(&context.until_cancelled())?)
}

/// The ERT name for the test name `given`, in which the prefix `llm-test/` is optional.
pub fn full_name(given: &str) -> String {
    format!("llm-test/{}", given.trim().trim_start_matches("llm-test/"))
}

/// The test with the name `given`.
pub fn find<'s>(specs: &'s SpecList, given: &str) -> Result<&'s Test, ToolError> {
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

/// A line with the test's name and its outcome.
pub fn verdict(result: &TestResult) -> String {
    let aside = match (&result.outcome, result.test.expected_failure) {
        (Outcome::Failed(_), true) => ", as its `expected-failure` says",
        (Outcome::Passed(_), true) => ", but has `expected-failure`",
        _ => "",
    };
    format!("{}: {}{aside}", result.test.name, result.outcome.name())
}
