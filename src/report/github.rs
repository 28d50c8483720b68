//! A failure as a workflow command, which GitHub shows at the test's line in its spec.

use super::json::spec_file;
use crate::results::TestResult;
use crate::text::{cut, printable};
use std::path::Path;

const LONGEST_MESSAGE: usize = 2000;

/// The line that tells of `result` with `reason`. GitHub names files from `workspace`.
pub fn annotation(result: &TestResult, reason: &str, workspace: &Path) -> String {
    let (_, position) = result.reported_position();
    format!(
        "::error file={},line={},col={},title={}::{}",
        property(&spec_file(result, workspace)),
        position.line,
        position.column,
        property(&result.test.name),
        data(&cut(reason, LONGEST_MESSAGE)),
    )
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
