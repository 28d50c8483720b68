//! A fresh Emacs on a terminal of its own.

mod emacs;
mod folder;
mod process;
mod protocol;
mod terminal;

pub use emacs::{Courier, EmacsLauncher};
pub use process::Program;
pub use protocol::{Interruption, Key, Reply, Request, SetUpPart};
pub use terminal::LiveView;

use crate::deadline::Deadline;
use crate::screen::{Screen, Size};
use crate::step::{LispError, Stop};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

/// What a child showed when it had dealt with a request.
#[derive(Debug, Default)]
pub struct Observation {
    pub reply: Reply,
    pub screen: Screen,
    /// The Lisp errors since the last observation.
    pub errors: Vec<LispError>,
    /// The end of `*Messages*`.
    pub messages: String,
    pub interruption: Option<Interruption>,
    pub has_subprocesses: bool,
}

/// An Emacs that takes requests. Dropping it ends it, with all that it started.
pub trait Child: Send {
    /// Returns when the child has dealt with `request`, or has been interrupted.
    fn ask(&mut self, request: Request, deadline: &Deadline) -> Result<Observation, Stop>;

    /// Whether the child has drawn anything since it was last observed.
    fn has_drawn(&self) -> bool;

    /// Fails if the child has gone.
    fn check_alive(&self) -> Result<(), Stop>;

    fn resize(&mut self, size: Size) -> io::Result<()>;

    /// Writes files into the home folder, each name with its text.
    fn write_files(&self, files: &BTreeMap<String, String>) -> Result<(), Stop>;

    /// The folder that holds the child's home and temporary files.
    fn root(&self) -> &Path;
}

/// Starts children that are all alike.
pub trait Launcher: Send + Sync {
    /// Returns when the child is ready for its first request.
    fn launch(&self, deadline: &Deadline) -> Result<Box<dyn Child>, Stop>;
}

#[cfg(test)]
pub mod fake;
#[cfg(test)]
mod tests;
