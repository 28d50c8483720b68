//! Holds one child, carries actions out in it and logs them, whoever chose them.

mod check;
mod config;
mod exit;
mod files;
mod keys;
mod listener;
mod mouse;
mod mouse_state;
mod set_up;
mod steps;
mod wait;

pub use config::{DriverConfig, SetUp, USUAL_CHECK_TIMEOUT};
pub use listener::Listener;
pub use set_up::OpenError;
pub use steps::Driver;

#[cfg(test)]
pub mod tests;
