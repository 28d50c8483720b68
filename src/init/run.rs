//! Writes those of a project's first files that it lacks, and says what to do next.

use super::first_test::FirstTest;
use super::workflow::{self, Workflow};
use crate::atomic::{LockedFolder, WriteError};
use crate::spec::Test;
use crate::starts::{self, ExploreFailure, ExploreOptions, Start, main_library};
use crate::task::{TaskContext, TaskEnding};
use crate::test_env::NotSaved;
use crate::text::{printable, relative};
use serde::Deserialize;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use thiserror::Error;

const ATTRIBUTES_LINE: &str = "*.screens linguist-generated";

/// What Lisp says of `init`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct InitOptions {
    #[serde(flatten)]
    exploring: ExploreOptions,
    /// The address from which llm-test was cloned, if it was.
    origin: Option<String>,
    /// The shell's commands that explore, and that run the tests.
    explore_command: String,
    run_command: String,
}

/// Why `init` could not finish.
#[derive(Debug, Error)]
enum InitFailure {
    #[error(transparent)]
    Package(#[from] ExploreFailure),
    #[error("The first test was not saved: {0}")]
    NotSaved(#[from] NotSaved),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{} cannot be read: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
}

/// Sets up the project, which has `tests` so far.
pub fn run(context: &TaskContext, options: &InitOptions, tests: &[Test]) -> TaskEnding {
    let mut lines = Vec::new();
    let failure = write_files(context, options, tests, &mut lines).err();
    lines.extend(failure.as_ref().map(InitFailure::to_string));
    TaskEnding {
        text: printable(&lines.join("\n")),
        status: failure.map_or(0, |_| TaskEnding::UNFINISHED),
    }
}

/// Adds to `lines` what it has done.
fn write_files(
    context: &TaskContext,
    options: &InitOptions,
    tests: &[Test],
    lines: &mut Vec<String>,
) -> Result<(), InitFailure> {
    let exploring = &options.exploring;
    let base = &exploring.run.report.directory;
    let libraries = starts::libraries(exploring)?;
    let main = main_library(&libraries);
    let start = Start::bare(context, exploring, &libraries).map_err(ExploreFailure::from)?;
    let spec_file = match tests.first() {
        Some(test) => test.file().to_owned(),
        None => exploring.spec_folder.join(format!("{}.yaml", main.name)),
    };
    let spec_name = relative(&spec_file, base);
    if spec_file.symlink_metadata().is_ok() {
        lines.push(format!("Kept {spec_name}"));
    } else {
        let first = FirstTest::find(context, &start, &libraries, main, &spec_file)?;
        first.env.save(&first.recording, None)?;
        LockedFolder::of(&spec_file)?.replace(&spec_file, None, first.spec.as_bytes())?;
        lines.push(format!(
            "Wrote {spec_name}, with a green test: {}",
            first.env.test.description
        ));
        lines.push(format!(
            "Wrote {}, its script",
            relative(&first.env.file, base)
        ));
    }
    let project = exploring.project();
    let workflow = Workflow {
        project: project.top(),
        spec_folder: &exploring.spec_folder,
        main_file: main.file.as_deref(),
        emacs_version: start.env.settings.emacs_version.as_deref(),
        origin: options.origin.as_deref(),
    };
    let (workflow_file, text) = (workflow.file(), workflow.text());
    let workflow_name = relative(&workflow_file, base);
    if workflow_file.symlink_metadata().is_ok() {
        lines.push(format!("Kept {workflow_name}"));
    } else {
        LockedFolder::of(&workflow_file)?.replace(&workflow_file, None, text.as_bytes())?;
        let caveat = match text.contains(workflow::UNKNOWN_ACTION) {
            true => "; in it, replace OWNER with whoever you take llm-test from",
            false => "",
        };
        lines.push(format!("Wrote {workflow_name}{caveat}"));
    }
    let attributes = project.top().join(".gitattributes");
    if add_attributes_line(&attributes)? {
        lines.push(format!(
            "Added a line to {}, which folds screens away in reviews",
            relative(&attributes, base)
        ));
    }
    lines.push(format!(
        "\nNext:\n  1. Look for crashes, which needs no test and no model:\n       {}\n  \
         2. Describe a test of your own in {spec_name}, as its comment shows, and run:\n       {}",
        options.explore_command, options.run_command
    ));
    Ok(())
}

/// Adds the line for screens to `file`, and says whether it was missing.
fn add_attributes_line(file: &Path) -> Result<bool, InitFailure> {
    let old = match std::fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => Some(read.map_err(|cause| InitFailure::Read(file.to_owned(), cause))?),
    };
    let mut new = old.clone().unwrap_or_default();
    if String::from_utf8_lossy(&new)
        .lines()
        .any(|line| line.starts_with("*.screens"))
    {
        return Ok(false);
    }
    new.extend(new.last().filter(|last| **last != b'\n').map(|_| b'\n'));
    new.extend(format!("{ATTRIBUTES_LINE}\n").bytes());
    LockedFolder::of(file)?.replace(file, old.as_deref(), &new)?;
    Ok(true)
}
