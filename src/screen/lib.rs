//! What a person sees: a display's cells, cut into windows by the child's layout.
//!
//! This is a crate of its own so that it can be optimised, while the rest builds quickly.

mod attributes;
mod cursor;
mod diff;
mod edits;
mod emulator;
pub mod graphical;
mod grid;
mod layout;
mod line;
mod locate;
mod narrator;
mod pane;
mod picture;
mod pin;
mod reading;
mod region;
mod rows;
#[cfg(any(test, feature = "samples"))]
pub mod samples;
mod screen;
mod search;
mod sharing;
mod size;
mod snapshot;
mod style;
mod styled_text;
pub mod text;
mod transcript;
mod wildcard;
mod words;

pub use attributes::{Attributes, UnknownAttribute};
pub use cursor::CursorShape;
pub use diff::diff;
pub use edits::edits;
pub use emulator::{Emulator, RawReport};
pub use grid::Region;
pub use grid::{Cell, Grid, Point, RowPixels};
pub use layout::{Area, FrameBox, FringeMark, Layout, PixelArea};
pub use line::{Line, LineKind};
pub use narrator::Narrator;
pub use picture::{Picture, Png, Span};
pub use pin::{BadMarks, MarkedRow, StyleLetters};
pub use region::Rows;
pub use rows::reads_as;
pub use screen::{Cells, Screen};
pub use search::View;
pub use size::Size;
pub use snapshot::Snapshot;
pub use style::{Color, Style};
pub use transcript::{Change, Detail, Transcript};
pub use wildcard::WILDCARD;
pub use words::words;

#[cfg(test)]
mod tests;
