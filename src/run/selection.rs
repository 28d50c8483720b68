//! Which of the submitted tests this machine runs.

use serde::Deserialize;

/// `LLM_TEST_ONLY` and `LLM_TEST_SHARD`, of which the first wins.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub only: Option<String>,
    pub shard: Option<Shard>,
}

/// One of several machines that share a run. `part` counts from 1.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Shard {
    pub part: usize,
    pub parts: usize,
}

impl Selection {
    /// Whether the test `name` runs here, after `index` others have been submitted.
    pub fn includes(&self, index: usize, name: &str) -> bool {
        match (&self.only, self.shard) {
            (Some(only), _) => only == name,
            (None, Some(Shard { part, parts })) => index % parts + 1 == part,
            (None, None) => true,
        }
    }
}
