//! What a driver remembers of the mouse between steps.

use screen::Point;
use std::time::Instant;

/// Where the mouse is, and what is held.
#[derive(Default)]
pub(super) struct Mouse {
    pub point: Option<Point>,
    pub held: Option<Press>,
}

/// A button that is down, with where and when it was pressed.
#[derive(Clone, Copy)]
pub(super) struct Press {
    pub button: u64,
    pub point: Point,
    pub time: Instant,
}
