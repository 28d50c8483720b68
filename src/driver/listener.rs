//! Lets a client follow what a child reports, and cut the driver's waits short.

use serde_json::Value;
use std::time::Duration;

/// An observer that is told of one driver's requests and waits, and can end a wait early.
pub trait Listener: Send + Sync {
    /// Called when the child has answered a request, which took `time`. `news` comes from the probe
    /// library that the listener had loaded during set-up.
    fn observed(&self, news: Value, time: Duration);

    /// Whether to go on with a wait that has lasted for `waited`, and has the time `left` to go.
    fn should_keep_waiting(&self, waited: Duration, left: Duration) -> bool;

    /// Called when a wait ends after `waited`. `was_rewarded` is true if the awaited condition came
    /// true.
    fn wait_ended(&self, waited: Duration, was_rewarded: bool);
}
