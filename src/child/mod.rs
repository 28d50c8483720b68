//! A fresh Emacs on a display of its own.

mod builds;
mod clock;
mod confinement;
mod cpu_time;
mod display;
mod emacs;
mod exec;
mod folder;
pub mod home;
mod launcher;
mod process;
mod program;
mod protocol;
pub mod spawning;
mod trampoline;

pub use builds::{Builds, PrivateFiles};
pub use confinement::{Confinement, holds_user_files, kernel_support};
pub use display::LiveView;
pub use emacs::{Courier, EmacsLauncher};
pub use folder::open_unfollowed;
pub use launcher::{Child, ChildRecipe, Launcher};
pub use program::Program;
pub use protocol::{Interruption, Key, MouseEvent, ProbeReply, ProbeRequest, SetUpPart};

#[cfg(test)]
pub mod fake;
#[cfg(test)]
mod tests;
