//! A font of an exported frame: the character and the width that each of its codes stands for.

use hayro_syntax::object::{Array, Dict, Name, Stream};
use std::collections::HashMap;

/// The part of one font that Cairo has put into a PDF.
#[derive(Default)]
pub struct Font {
    pub bold: bool,
    pub italic: bool,
    /// The bytes in each character code: one for Latin text, and two for other text.
    code_bytes: usize,
    texts: HashMap<usize, String>,
    first_code: usize,
    /// The width of each code from `first_code` on, in thousandths of the font's size.
    widths: Vec<f32>,
}

impl Font {
    pub fn read(font: &Dict) -> Self {
        let name = font
            .get::<Name>("BaseFont")
            .map(|name| name.as_str().to_owned())
            .unwrap_or_default();
        let map = font
            .get::<Stream>("ToUnicode")
            .and_then(|stream| stream.decoded().ok())
            .unwrap_or_default();
        // A PDF font with two-byte codes keeps its widths in a descendant font.
        let wide = font
            .get::<Array>("DescendantFonts")
            .and_then(|fonts| fonts.iter::<Dict>().next());
        let widths = match &wide {
            Some(descendant) => wide_widths(descendant),
            None => font.get::<Array>("Widths"),
        };
        Self {
            bold: name.contains("Bold"),
            italic: name.contains("Oblique") || name.contains("Italic"),
            code_bytes: if wide.is_some() { 2 } else { 1 },
            texts: String::from_utf8_lossy(&map)
                .lines()
                .filter_map(mapping)
                .collect(),
            first_code: font.get("FirstChar").unwrap_or(0),
            widths: widths
                .map(|widths| widths.iter().collect())
                .unwrap_or_default(),
        }
    }

    /// The text of each glyph in `string`, and its width for a size of 1.
    pub fn glyphs(&self, string: &[u8]) -> impl Iterator<Item = (&str, f32)> {
        string.chunks(self.code_bytes.max(1)).map(|bytes| {
            let code = bytes
                .iter()
                .fold(0, |code, byte| code * 256 + usize::from(*byte));
            let width = code
                .checked_sub(self.first_code)
                .and_then(|index| self.widths.get(index));
            let text = self.texts.get(&code).map_or("\u{fffd}", String::as_str);
            (text, width.unwrap_or(&0.0) / 1000.0)
        })
    }
}

/// The glyph widths of a font with two-byte codes. Cairo writes them as `[0 [WIDTH...]]`.
fn wide_widths<'a>(descendant: &Dict<'a>) -> Option<Array<'a>> {
    let mut parts = descendant.get::<Array>("W")?.flex_iter();
    parts.next::<usize>()?;
    parts.next()
}

/// The code and the text of a line such as `<62> <0062>`, whose second part is UTF-16.
fn mapping(line: &str) -> Option<(usize, String)> {
    let (code, text) = line
        .strip_prefix('<')?
        .strip_suffix('>')?
        .split_once("> <")?;
    let unit = |digits: &[u8]| u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let units: Vec<u16> = text
        .as_bytes()
        .chunks_exact(4)
        .map(unit)
        .collect::<Option<_>>()?;
    let code = usize::from_str_radix(code, 16).ok()?;
    (!units.is_empty()).then(|| (code, String::from_utf16_lossy(&units)))
}
