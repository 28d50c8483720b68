//! Joins the reports of several runs, such as shards, into one.

use super::files::{PAGE_FILE, RESULTS_FILE, write_report};
use super::json::{FORMAT, JsonDocument};
use super::junit::TestCase;
use super::page;
use crate::atomic::WriteError;
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use thiserror::Error;

/// Why reports were not merged.
#[derive(Debug, Error)]
pub enum MergeError {
    #[error("{} cannot be read: {cause}. Did that run have LLM_TEST_REPORT_DIR?", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("{} is damaged, or is not from this llm-test or an older one", .0.display())]
    NoReport(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Writes the reports of `folders` into `out` as one, and returns the name of its page.
///
/// Nothing is written unless all of them can be read. A folder that is given twice counts once.
pub fn merge(out: &Path, folders: &[PathBuf]) -> Result<PathBuf, MergeError> {
    let mut all = JsonDocument {
        format: FORMAT,
        runs: Vec::new(),
        tests: Vec::new(),
    };
    let (mut parts, mut seen) = (Vec::new(), HashSet::new());
    let is_new =
        |folder: &&PathBuf| seen.insert(folder.canonicalize().unwrap_or(folder.to_path_buf()));
    for folder in folders.iter().filter(is_new) {
        let JsonDocument {
            runs, mut tests, ..
        } = read(&folder.join(RESULTS_FILE), parse_results)?;
        let own_parts = read(&folder.join(PAGE_FILE), |text| Some(page::parts_of(text)))?;
        parts.extend(own_parts.unwrap_or_else(|| vec![page::part_without_screens(&runs, &tests)]));
        // A test that has started no child does not tell which job of a matrix it was in.
        if let Some(version) = only_emacs(&runs) {
            tests
                .iter_mut()
                .for_each(|test| test["emacs"] = version.into());
        }
        all.runs.extend(runs);
        all.tests.extend(tests);
    }
    Ok(write_report(out, &all, parts)?)
}

/// The version of Emacs in `runs`, if they name exactly one.
fn only_emacs(runs: &[Value]) -> Option<&str> {
    let lists = runs.iter().filter_map(|run| run["emacs"].as_array());
    let mut versions = lists.flatten().filter_map(Value::as_str);
    let first = versions.next()?;
    versions.all(|other| other == first).then_some(first)
}

fn parse_results(text: &str) -> Option<JsonDocument> {
    let document: JsonDocument = serde_json::from_str(text).ok()?;
    let is_result = |test: &Value| test.is_object() && TestCase::deserialize(test).is_ok();
    (document.format == FORMAT && document.tests.iter().all(is_result)).then_some(document)
}

fn read<T>(file: &Path, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, MergeError> {
    let unreadable = |cause| MergeError::Unreadable {
        file: file.to_owned(),
        cause,
    };
    let text = std::fs::read_to_string(file).map_err(unreadable)?;
    parse(&text).ok_or_else(|| MergeError::NoReport(file.to_owned()))
}
