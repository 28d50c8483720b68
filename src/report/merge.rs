//! Joins the reports of several runs, such as shards, into one.

use super::files::{JUNIT_FILE, PAGE_FILE, RESULTS_FILE};
use super::json::{FORMAT, JsonDocument};
use super::merged_junit::MergedXml;
use super::page;
use crate::atomic::{self, WriteError};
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
    let (mut suites, mut parts) = (MergedXml::default(), Vec::new());
    let mut seen = HashSet::new();
    let is_new =
        |folder: &&PathBuf| seen.insert(folder.canonicalize().unwrap_or(folder.to_path_buf()));
    let mut reports = Vec::new();
    for folder in folders.iter().filter(is_new) {
        reports.push((folder, read(&folder.join(RESULTS_FILE), parse_results)?));
    }
    // GitLab keeps only the first test of a name, so a red one on another Emacs would be lost.
    let mut names = HashSet::new();
    let mut tests = reports.iter().flat_map(|(_, results)| &results.tests);
    let has_twins = tests.any(|test| !names.insert(test["name"].to_string()));
    for (folder, results) in reports {
        let suffix = only_emacs(&results.runs).filter(|_| has_twins);
        let suffix = suffix.map_or(String::new(), |version| format!(" (Emacs {version})"));
        read(&folder.join(JUNIT_FILE), |text| suites.add(text, &suffix))?;
        let own_parts = read(&folder.join(PAGE_FILE), |text| Some(page::parts_of(text)))?;
        parts
            .extend(own_parts.unwrap_or_else(|| {
                vec![page::part_without_screens(&results.runs, &results.tests)]
            }));
        all.runs.extend(results.runs);
        all.tests.extend(results.tests);
    }
    let page_file = out.join(PAGE_FILE);
    atomic::write(&out.join(RESULTS_FILE), &all.text())?;
    atomic::write(&out.join(JUNIT_FILE), &suites.text())?;
    atomic::write(&page_file, &page::render(parts))?;
    Ok(page_file)
}

/// The version of Emacs in `runs`, if they name exactly one.
fn only_emacs(runs: &[Value]) -> Option<&str> {
    let lists = runs.iter().filter_map(|run| run["emacs"].as_array());
    let mut versions = lists.flatten().filter_map(Value::as_str);
    let first = versions.next()?;
    versions.all(|other| other == first).then_some(first)
}

fn parse_results(text: &str) -> Option<JsonDocument<Value, Value>> {
    let document: JsonDocument<Value, Value> = serde_json::from_str(text).ok()?;
    let is_result = |test: &Value| test["name"].is_string() && test["expected"].is_boolean();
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
