//! The interface of a child for its driver, and the recipe from which a child is started.

use super::builds::PrivateFiles;
use super::display::LiveView;
use super::program::Program;
use super::protocol::{Observation, ProbeRequest};
use crate::deadline::Deadline;
use crate::secrets::Secrets;
use crate::step::{DisplayKind, Fixtures, Stop};
use screen::Size;
use std::io;
use std::path::Path;
use std::time::Duration;

/// An Emacs that takes requests. Dropping it ends it, with all that it started.
pub trait Child: Send {
    /// Returns when the child has dealt with `request`, or has been interrupted.
    ///
    /// With a `busy_limit`, it is interrupted once Emacs has worked for that long, by its CPU time,
    /// or has waited for some seconds. Otherwise the timeout of the recipe counts.
    fn ask(
        &mut self,
        request: ProbeRequest,
        busy_limit: Option<Duration>,
        deadline: &Deadline,
    ) -> Result<Observation, Stop>;

    /// Whether the child has drawn anything since it was last observed.
    fn has_drawn(&self) -> bool;

    /// Fails if the child has gone.
    fn check_alive(&self) -> Result<(), Stop>;

    /// The request with which a client opens a frame on `display`. A terminal gets its pty now.
    fn prepare_frame(&mut self, display: DisplayKind) -> io::Result<ProbeRequest>;

    /// Resizes the pty that has the focus. A graphical frame needs [`ProbeRequest::Resize`] too.
    fn resize(&mut self, size: Size) -> io::Result<()>;

    /// Writes into the home folder.
    fn write_files(&self, files: &Fixtures) -> Result<(), Stop>;

    /// Ends Emacs without its hooks, and starts another in the same folder.
    fn restart(&mut self, deadline: &Deadline) -> Result<(), Stop>;

    /// The folder that holds the child's home and temporary files.
    fn root(&self) -> &Path;

    /// The keys that must not show in anything that is read from the child.
    fn secrets(&self) -> &Secrets;

    /// The status with which Emacs has been seen to end by itself, and not by a signal.
    fn exit_status(&self) -> Option<i32>;
}

/// Starts children: real ones, or fake ones in unit tests.
pub trait Launcher: Send + Sync {
    /// Returns when the child is ready for its first request.
    fn launch(&self, recipe: &ChildRecipe, deadline: &Deadline) -> Result<Box<dyn Child>, Stop>;
}

/// How to start a child.
#[derive(Clone)]
pub struct ChildRecipe {
    pub program: Program,
    pub size: Size,
    pub display: DisplayKind,
    /// Whether Emacs starts as a daemon, and has no frame until a client opens one.
    pub is_daemon: bool,
    /// Whether the screens of a graphical frame get a PNG.
    pub takes_pictures: bool,
    /// The time limit for the start of Emacs.
    pub start_timeout: Duration,
    /// The time limit for each request: `llm-test-timeout`, unless mutation has made it shorter.
    pub request_timeout: Duration,
    /// What is written into the child's folder, beside its home.
    pub private_files: PrivateFiles,
    /// The time at which each child's clock starts, if not the real one, in seconds since 1970.
    pub start_time: Option<i64>,
    /// The modification time of fixtures, in seconds since 1970.
    pub fixture_time: i64,
    pub secrets: Secrets,
    /// Shows the child that was started last.
    pub view: LiveView,
}

impl ChildRecipe {
    /// The list that tells the probe what kind of child this is, as Lisp.
    pub(super) fn traits(&self) -> String {
        let traits = [
            ("graphical", self.display == DisplayKind::Graphical),
            ("daemon", self.is_daemon),
        ];
        let names = traits
            .iter()
            .filter_map(|(name, applies)| applies.then_some(*name));
        format!("({})", Vec::from_iter(names).join(" "))
    }

    pub(super) fn cannot_start(&self, error: io::Error) -> Stop {
        Stop::DeadChild(format!("Cannot start {}: {error}.", self.program.emacs))
    }
}
