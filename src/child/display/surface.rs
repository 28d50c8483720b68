//! What every kind of display can do.

use crate::secrets::Secrets;
use crate::step::Stop;
use screen::{Grid, Layout, Point, Screen};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Asks the probe for the name of the image or the fringe bitmap at each point.
pub type NameLookup<'l> = &'l dyn Fn(Vec<Point>) -> Result<Vec<Option<String>>, Stop>;

/// Something that a child draws on. A report on an X frame comes through the child's first pty.
pub trait Display: Send + Sync {
    /// The screen at a report. `terminal` holds the pty's cells at that moment.
    fn screen(
        &self,
        terminal: Grid,
        layout: Layout,
        secrets: &Secrets,
        names: NameLookup,
    ) -> Result<Screen, Stop>;

    /// Whether the child has drawn anything since its last report.
    fn has_drawn(&self) -> bool;

    /// The newest cells that can be had without asking the child.
    fn glance(&self) -> Grid;
}

/// Lets another thread watch a child, without keeping its display open.
#[derive(Clone, Default)]
pub struct LiveView(Arc<Mutex<Option<Weak<dyn Display>>>>);

impl LiveView {
    pub fn show(&self, display: &Arc<dyn Display>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::downgrade(display));
    }

    /// The cells at this moment, which may be in the middle of drawing.
    pub fn grid(&self) -> Option<Grid> {
        let display = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()?;
        Some(display.upgrade()?.glance())
    }
}
