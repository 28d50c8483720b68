//! The command `llm-test`: its arguments, its choice of tests, and what it prints.

mod answers;
mod arguments;
mod commands;
mod last_failed;
mod patterns;
mod run;
pub mod terminal;
mod watch;

pub use answers::ShellUser;
pub use arguments::{SettingOption, parse};
pub use last_failed::LastFailed;
pub use patterns::choose;
pub use run::{CommandRunOptions, run};
pub use watch::stamp;

#[cfg(test)]
mod tests;
