//! Runs tests: decides what each needs, and takes it from its plan to its result.

mod debug_log;
mod ert;
mod job;
mod listing;
mod live;
mod monitor;
mod plan;
mod replay;
mod shared;
mod suite;
mod update;
mod watched;

pub use ert::serve_ert;
pub use job::{Job, ModelAccess};
pub use listing::list;
pub use live::{Saving, conclude, unopened};
pub use plan::{Plan, follow};
pub use shared::{RunOptions, SharedByJobs};
pub use suite::Suite;
pub use watched::{WatchedTest, replay_watched};

#[cfg(test)]
mod tests;
