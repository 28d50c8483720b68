//! Lets a client follow what a child reports, and cut the driver's waits short.

use serde_json::Value;
use std::time::Duration;

/// Hears of all that one driver observes and waits for.
pub trait Listener: Send + Sync {
    /// A request has been answered after `time`. `news` comes from the client's own part of the
    /// probe, which it has had loaded in the set-up.
    fn observed(&self, news: Value, time: Duration);

    /// Whether a wait should go on, which has lasted for `waited` and has `left`.
    fn should_keep_waiting(&self, waited: Duration, left: Duration) -> bool;

    /// A wait has ended after `waited`. `was_rewarded` says that what it was for has come.
    fn wait_ended(&self, waited: Duration, was_rewarded: bool);
}
