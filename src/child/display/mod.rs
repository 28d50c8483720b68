//! Where a child draws: on a terminal, or on an X server. Both give the same kind of screen.

mod pty;
mod surface;
mod x;

pub use pty::{ChildOutput, Terminal};
pub use surface::{Display, LiveView};
pub use x::XDisplay;
