//! The files of a report's folder.

use super::json::JsonDocument;
use super::{junit, page};
use crate::atomic::{self, WriteError};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

pub const RESULTS_FILE: &str = "results.json";
pub const JUNIT_FILE: &str = "junit.xml";
pub const PAGE_FILE: &str = "index.html";
pub const STRYKER_FILE: &str = "mutation.json";
pub const LCOV_FILE: &str = "lcov.info";

/// Writes the files of `results` into `folder`, and returns the path of the page. That has
/// `page_parts`, one for each run.
pub fn write_report(
    folder: &Path,
    results: &JsonDocument,
    page_parts: Vec<Value>,
) -> Result<PathBuf, WriteError> {
    let page_file = folder.join(PAGE_FILE);
    atomic::write(
        &folder.join(RESULTS_FILE),
        &format!("{:#}\n", json!(results)),
    )?;
    atomic::write(&folder.join(JUNIT_FILE), &junit::render(results))?;
    atomic::write(&page_file, &page::render(page_parts))?;
    Ok(page_file)
}

/// Removes an earlier run's report from `folder`, where it would pass for that of the next run.
pub fn remove_report(folder: &Path, with_mutation: bool) {
    let of_mutation = [STRYKER_FILE, LCOV_FILE]
        .into_iter()
        .filter(|_| with_mutation);
    for name in [RESULTS_FILE, JUNIT_FILE, PAGE_FILE]
        .into_iter()
        .chain(of_mutation)
    {
        let file = folder.join(name);
        // The folder may be read-only where the file is not.
        if fs::remove_file(&file).is_err() && file.is_file() {
            let _ = fs::write(file, "");
        }
    }
}
