//! What a maintainer reads after a test and after a run.

mod account;
mod backtrace;
mod console;
mod files;
mod github;
mod job_summary;
mod json;
mod junit;
mod lcov;
mod merge;
mod mutants;
mod page;
mod repeats;
mod reporter;
mod stryker;
mod totals;

pub use account::backtraces;
pub use backtrace::calls;
pub use files::remove_report;
pub use merge::merge;
pub use mutants::render as mutants;
pub use reporter::{ReportOptions, Reporter};

#[cfg(test)]
mod tests;
