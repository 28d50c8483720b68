//! Keeps a child, and all that it starts, away from the user's files, processes and network.

mod allowance;
mod installation;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod network;
mod programs;
#[cfg(not(target_os = "linux"))]
mod unsupported;

#[cfg(target_os = "linux")]
pub use landlock::{Rules, kernel_support};
#[cfg(not(target_os = "linux"))]
pub use unsupported::{Rules, kernel_support};

pub use allowance::Confinement;
pub use installation::holds_user_files;
