//! Takes the same actions in a git revision and in the working tree, and shows what differs.

mod blame;
mod changes;
mod difference;
mod failure;
mod oracle;
mod pinned_test;
mod revisions;
mod run;
mod scan;
mod side;
mod telling;
mod texts;
mod tracing;

pub use run::{CompareOptions, run};
