//! Calls the probe's libraries for exploring, and keeps what they tell.

use crate::child::SetUpPart;
use crate::driver::Listener;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Keeps what one of the probe's libraries has told, until it is taken.
#[derive(Default)]
pub struct NewsBox(Mutex<Vec<Value>>);

impl NewsBox {
    /// The news since the last call. A package that is wrong may garble some, which is dropped.
    pub fn take<T: DeserializeOwned>(&self) -> Vec<T> {
        let news = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        news.into_iter()
            .filter_map(|item| serde_json::from_value(item).ok())
            .collect()
    }
}

impl Listener for NewsBox {
    fn observed(&self, news: Value, _: Duration) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(news);
    }

    fn should_keep_waiting(&self, _: Duration, _: Duration) -> bool {
        true
    }

    fn wait_ended(&self, _: Duration, _: bool) {}
}

/// The part of a set-up that calls `function` of the probe's library for exploring.
pub fn probe_call(function: &'static str, argument: Value) -> Option<SetUpPart> {
    let library = "probe/llm-test-probe-explore";
    Some(SetUpPart::Call {
        library,
        function,
        argument,
    })
}
