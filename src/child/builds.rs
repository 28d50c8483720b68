//! Keeps each compiled copy of a project for the rest of a task.

use crate::step::Stop;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// Files for a child's folder, each by its name there.
pub type PrivateFiles = Vec<(String, Arc<[u8]>)>;

/// Compiled libraries, by a text that stands for all that they were compiled from.
#[derive(Default)]
pub struct Builds(Mutex<HashMap<String, Arc<Mutex<Option<PrivateFiles>>>>>);

impl Builds {
    /// The files for `key`. Only the first caller has to `compile` them, and the others wait.
    pub fn get(
        &self,
        key: String,
        compile: impl FnOnce() -> Result<PrivateFiles, Stop>,
    ) -> Result<PrivateFiles, Stop> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.entry(key).or_default().clone();
        drop(slots);
        let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*known {
            Some(files) => Ok(files.clone()),
            None => Ok(known.insert(compile()?).clone()),
        }
    }
}
