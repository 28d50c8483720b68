//! Reads the pixels of the file in which Xvfb keeps its screen.

use crate::Png;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

/// Xvfb's file starts with a header of big-endian 32-bit numbers. This constant and the next five
/// are indexes into that header.
const HEADER_BYTES: usize = 0;
const WIDTH: usize = 4;
const HEIGHT: usize = 5;
const BYTE_ORDER: usize = 7;
const ROW_BYTES: usize = 12;
const COLORS: usize = 19;
/// The size of an entry in the colour table, which lies between the header and the pixel rows.
const COLOR_BYTES: usize = 12;
const PIXEL_BYTES: usize = 4;
/// No screen that llm-test starts is wider or higher.
const MOST_PIXELS: usize = 8192;

/// The top left part of the screen.
#[derive(Default, PartialEq)]
pub struct Pixels {
    pub width: usize,
    pub height: usize,
    is_big_endian: bool,
    bytes: Vec<u8>,
}

impl Pixels {
    /// Reads the top left `width` by `height` pixels, or fewer if the screen is smaller.
    pub fn read(file: &File, width: usize, height: usize) -> io::Result<Self> {
        let mut header = [0; 4 * (COLORS + 1)];
        file.read_exact_at(&mut header, 0)?;
        let (numbers, _) = header.as_chunks();
        let number = |index: usize| u32::from_be_bytes(numbers[index]) as usize;
        let width = width.min(number(WIDTH)).clamp(1, MOST_PIXELS);
        let height = height.min(number(HEIGHT)).clamp(1, MOST_PIXELS);
        let first_row = number(HEADER_BYTES) + number(COLORS) * COLOR_BYTES;
        let mut bytes = vec![0; width * height * PIXEL_BYTES];
        for (index, row) in bytes.chunks_mut(width * PIXEL_BYTES).enumerate() {
            file.read_exact_at(row, (first_row + index * number(ROW_BYTES)) as u64)?;
        }
        Ok(Self {
            width,
            height,
            is_big_endian: number(BYTE_ORDER) == 1,
            bytes,
        })
    }

    pub fn png(&self) -> Png {
        let (pixels, _) = self.bytes.as_chunks::<PIXEL_BYTES>();
        let mut colors = Vec::with_capacity(pixels.len() * 3);
        for &[first, second, third, fourth] in pixels {
            colors.extend(if self.is_big_endian {
                [second, third, fourth]
            } else {
                [third, second, first]
            });
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Balanced);
        // Filters pay for photographs, and not for text on a flat ground.
        encoder.set_filter(png::Filter::NoFilter);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&colors));
        written.expect("the size fits the pixels, and writing to memory cannot fail");
        Png::new(bytes)
    }
}
