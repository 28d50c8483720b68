//! The files of a report's folder.

use std::fs;
use std::path::Path;

pub const RESULTS_FILE: &str = "results.json";
pub const JUNIT_FILE: &str = "junit.xml";
pub const PAGE_FILE: &str = "index.html";
pub const STRYKER_FILE: &str = "mutation.json";
pub const LCOV_FILE: &str = "lcov.info";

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
