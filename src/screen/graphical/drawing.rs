//! What Emacs drew in one frame, in pixels from the frame's top left corner.

use crate::Color;

/// A rectangle. `right` and `bottom` are just outside it.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    /// The smallest rectangle that holds `points`.
    pub fn around(points: &[(f32, f32)]) -> Self {
        let mut rect = Self {
            left: f32::MAX,
            top: f32::MAX,
            right: f32::MIN,
            bottom: f32::MIN,
        };
        for &(x, y) in points {
            rect = Self {
                left: rect.left.min(x),
                top: rect.top.min(y),
                right: rect.right.max(x),
                bottom: rect.bottom.max(y),
            };
        }
        rect
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }

    pub fn center(&self) -> (f32, f32) {
        (
            self.left.midpoint(self.right),
            self.top.midpoint(self.bottom),
        )
    }

    pub fn contains(&self, (x, y): (f32, f32)) -> bool {
        self.spans(x) && (self.top..self.bottom).contains(&y)
    }

    /// Whether `x` is between the rectangle's left and right sides.
    pub fn spans(&self, x: f32) -> bool {
        (self.left..self.right).contains(&x)
    }

    /// The intersection of this rectangle and `other`, if they overlap.
    pub fn within(&self, other: &Self) -> Option<Self> {
        let part = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (part.width() > 0.0 && part.height() > 0.0).then_some(part)
    }
}

/// A character in a font.
#[derive(Debug, Clone)]
pub struct Glyph {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    /// A y coordinate inside the glyph's row. The baseline may lie outside a row that is cut off.
    pub middle: f32,
    /// The font's size.
    pub size: f32,
    pub color: Color,
    pub bold: bool,
    pub italic: bool,
}

/// A background, a line, or a side of a box.
#[derive(Debug, Clone, Copy)]
pub struct Fill {
    pub rect: Rect,
    pub color: Color,
}

/// An image, or a fringe bitmap.
#[derive(Debug, Clone)]
pub struct Bitmap {
    pub rect: Rect,
    /// The pixel rows of a bitmap that is drawn in the single colour `color`. Empty for other
    /// images.
    pub bits: Vec<u8>,
    pub color: Color,
}

/// Everything that Emacs drew in one frame. Each list is in the order of drawing.
#[derive(Debug, Default)]
pub struct Drawing {
    /// The filled rectangles, except for the first fill, which clears the whole frame.
    pub fills: Vec<Fill>,
    pub glyphs: Vec<Glyph>,
    /// The outlines of rectangles: cursors, and the boxes for characters that no font has.
    pub outlines: Vec<Rect>,
    /// Wavy underlines.
    pub waves: Vec<Rect>,
    pub bitmaps: Vec<Bitmap>,
}

impl Drawing {
    /// Replaces each box of hexadecimal digits with the character that it stands for. Emacs draws
    /// such a box for a character that no font has.
    pub fn read_missing_glyphs(&mut self) {
        for outline in std::mem::take(&mut self.outlines) {
            let is_inside = |glyph: &Glyph| outline.contains((glyph.left + 1.0, glyph.middle));
            let digits: Vec<&Glyph> = self
                .glyphs
                .iter()
                .filter(|glyph| is_inside(glyph) && glyph.size < outline.height() * 0.6)
                .collect();
            let Some(character) = character_of(&digits) else {
                self.outlines.push(outline);
                continue;
            };
            let glyph = Glyph {
                text: character.into(),
                left: outline.left - 0.5,
                right: outline.right + 0.5,
                middle: outline.center().1,
                baseline: outline.bottom - outline.height() / 4.0,
                size: outline.height() * 0.75,
                ..digits[0].clone()
            };
            self.glyphs.retain(|glyph| !is_inside(glyph));
            self.glyphs.push(glyph);
        }
    }
}

/// The character whose code `digits` spell. A box under the cursor is drawn more than once.
fn character_of(digits: &[&Glyph]) -> Option<char> {
    let (first, others) = digits.split_first()?;
    let is_first_again =
        |digit: &&Glyph| (digit.left, digit.baseline) == (first.left, first.baseline);
    let count = 1 + others
        .iter()
        .position(is_first_again)
        .unwrap_or(others.len());
    let code: String = digits[..count]
        .iter()
        .map(|digit| digit.text.as_str())
        .collect();
    if ![4, 6].contains(&code.len()) {
        return None;
    }
    char::from_u32(u32::from_str_radix(&code, 16).ok()?)
}
