//! Reads a graphical display.
//!
//! Its text is read from the PDF that `x-export-frames` makes of each frame, which has every glyph
//! that was drawn, with its place, font and colour. Pixels serve only pictures.

mod drawing;
mod font;
mod framebuffer;
mod pdf;
mod row;
mod window;

pub use drawing::Drawing;
pub use framebuffer::Pixels;
pub use pdf::read_pdf;
pub use window::{bitmap_points, read_windows};

#[cfg(test)]
mod tests;
