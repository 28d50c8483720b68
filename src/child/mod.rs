//! A fresh Emacs on a display of its own.

mod clock;
mod confinement;
mod display;
mod emacs;
mod folder;
mod process;
mod protocol;
pub mod spawning;
mod trampoline;

pub use confinement::{Confinement, holds_user_files, kernel_support};
pub use display::LiveView;
pub use emacs::{Courier, EmacsLauncher};
pub use process::Program;
pub use protocol::{
    Interruption, Key, MouseEvent, Observation, Reply, Request, SetUpPart, Substitute,
};

use crate::deadline::Deadline;
use crate::step::{Fixtures, Stop};
use screen::Size;
use std::io;
use std::path::Path;

/// An Emacs that takes requests. Dropping it ends it, with all that it started.
pub trait Child: Send {
    /// Returns when the child has dealt with `request`, or has been interrupted.
    fn ask(&mut self, request: Request, deadline: &Deadline) -> Result<Observation, Stop>;

    /// Whether the child has drawn anything since it was last observed.
    fn has_drawn(&self) -> bool;

    /// Fails if the child has gone.
    fn check_alive(&self) -> Result<(), Stop>;

    /// Resizes the pty. A graphical frame needs [`Request::Resize`] too.
    fn resize(&mut self, size: Size) -> io::Result<()>;

    /// Writes into the home folder.
    fn write_files(&self, files: &Fixtures) -> Result<(), Stop>;

    /// Ends Emacs without its hooks, and starts another in the same folder.
    fn restart(&mut self, deadline: &Deadline) -> Result<(), Stop>;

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
