//! The plain data that every part shares: actions, evidence, steps and outcomes.

mod action;
mod by_hand;
mod check;
mod display;
mod evidence;
mod fixture;
mod folders;
mod home_glob;
mod invalid;
mod lisp_error;
mod log;
mod machine_names;
mod outcome;
mod rows;
mod stop;
mod usage;
mod version;

pub use action::{Action, Gesture, MouseTarget};
pub use check::Check;
pub use display::DisplayKind;
pub use evidence::{CheckContext, Evidence, Pattern, WantedLook};
pub use fixture::{Fixture, Fixtures};
pub use folders::NamedFolders;
pub use home_glob::{GlobPart, HomeGlob};
pub use invalid::InvalidAction;
pub use lisp_error::{BacktraceFrame, LispError, Origin};
pub use log::{Attempt, Environment, Log, Status, Step};
pub use machine_names::MachineNames;
pub use outcome::Outcome;
pub use rows::{WantedRows, row_diff};
pub use stop::Stop;
pub use usage::Usage;
pub use version::{Version, VersionRange};

#[cfg(test)]
pub mod tests;
