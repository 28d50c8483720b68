//! Where a child draws: on a terminal, or on an X server. Both give the same kind of screen.

mod desktop;
mod pty;
mod surface;
mod x;

pub use desktop::Desktop;
pub use pty::{ChildOutput, Terminal};
pub use surface::LiveView;
