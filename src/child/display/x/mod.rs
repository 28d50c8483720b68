//! A private X server as a child's display.

mod client;
mod server;

pub use server::prepare;

use super::surface::{Display, NameLookup};
use crate::child::folder::{Folder, open_unfollowed};
use crate::secrets::Secrets;
use crate::step::Stop;
pub use client::XClient;
use screen::graphical::{Drawing, Pixels, bitmap_points, read_pdf, read_windows};
use screen::{Grid, Layout, Png, Point, Screen};
use server::COOKIE_FILE;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The most bytes of a frame's PDF, or of the server's screen.
const LARGEST_FILE: u64 = 256 << 20;

/// A child's X display, which is read from the files that Xvfb and the probe write in the child's
/// folder.
pub struct XDisplay {
    root: PathBuf,
    /// Whether screens get a picture, which only a model or a report looks at.
    takes_pictures: bool,
    last: Mutex<LastFrame>,
    /// Present once the focus has been taken from Emacs.
    other_application: Mutex<Option<XClient>>,
}

/// What was on the display at the last report.
#[derive(Default)]
struct LastFrame {
    grid: Grid,
    pixels: Pixels,
    png: Option<Png>,
}

impl XDisplay {
    pub fn new(folder: &Folder, takes_pictures: bool) -> Self {
        Self {
            root: folder.root().to_owned(),
            takes_pictures,
            last: Mutex::default(),
            other_application: Mutex::default(),
        }
    }

    /// Has another application on the display with `number` do `deed`.
    pub fn as_other_application(
        &self,
        number: u32,
        deed: fn(&mut XClient) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut slot = (self.other_application.lock()).unwrap_or_else(PoisonError::into_inner);
        let client = match &mut *slot {
            Some(client) => client,
            None => slot.insert(XClient::connect(number, &self.root.join(COOKIE_FILE))?),
        };
        deed(client)
    }

    fn last(&self) -> MutexGuard<'_, LastFrame> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_pixels(&self, width: usize, height: usize) -> io::Result<Pixels> {
        Pixels::read(
            &open_unfollowed(&self.root.join("Xvfb_screen0"))?,
            width,
            height,
        )
    }

    fn read_drawing(&self, frame: usize) -> Result<Drawing, Stop> {
        let mut bytes = Vec::new();
        let file =
            open_unfollowed(&self.root.join(format!("frame-{frame}.pdf"))).map_err(unreadable)?;
        file.take(LARGEST_FILE)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        read_pdf(bytes).ok_or_else(|| unreadable(io::Error::other("its export is no PDF")))
    }
}

/// Asks the probe for the names of the bitmaps at `points`. Points without a name are left out.
fn named(points: Vec<Point>, lookup: NameLookup) -> Result<HashMap<Point, String>, Stop> {
    if points.is_empty() {
        return Ok(HashMap::new());
    }
    let names = lookup(points.clone())?;
    let pairs = points.into_iter().zip(names);
    Ok(pairs
        .filter_map(|(point, name)| Some((point, name?)))
        .collect())
}

fn unreadable(error: io::Error) -> Stop {
    Stop::DeadChild(format!(
        "The child's graphical frame cannot be read: {error}."
    ))
}

impl Display for XDisplay {
    fn screen(
        &self,
        _: Grid,
        mut layout: Layout,
        secrets: &Secrets,
        names: NameLookup,
    ) -> Result<Screen, Stop> {
        let (width, height) = layout.extent();
        let pixels = self.read_pixels(width, height).map_err(unreadable)?;
        let drawings: Vec<_> = (0..layout.frames.len())
            .map(|frame| self.read_drawing(frame))
            .collect::<Result<_, _>>()?;
        let points = bitmap_points(&drawings, &layout.frames);
        let cells = read_windows(&drawings, &mut layout, &named(points, names)?);
        let mut last = self.last();
        last.grid = cells.whole.clone();
        if self.takes_pictures && (last.png.is_none() || pixels != last.pixels) {
            last.png = Some(pixels.png());
        }
        last.pixels = pixels;
        Ok(Screen::of_cells(
            cells,
            &layout,
            secrets.keys(),
            last.png.clone(),
        ))
    }

    fn has_drawn(&self) -> bool {
        let last = self.last();
        let now = self.read_pixels(last.pixels.width, last.pixels.height);
        !now.is_ok_and(|pixels| pixels == last.pixels)
    }

    fn glance(&self) -> Grid {
        self.last().grid.clone()
    }
}
