//! Follows the operators of an exported frame, as far as Cairo uses them, and notes what they draw.

use super::drawing::{Bitmap, Drawing, Fill, Glyph, Rect};
use super::font::Font;
use crate::Color;
use hayro_syntax::Pdf;
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Dict, Name, Object, Stream};
use hayro_syntax::page::Resources;
use std::collections::HashMap;
use std::rc::Rc;

/// What `bytes` draw, if they are a PDF.
pub fn read_pdf(bytes: Vec<u8>) -> Option<Drawing> {
    let pdf = Pdf::new(bytes).ok()?;
    let page = pdf.pages().first()?;
    let (width, height) = page.base_dimensions();
    let page_rect = Rect {
        left: 0.0,
        top: 0.0,
        right: width,
        bottom: height,
    };
    // A PDF counts from the bottom.
    let transform = Matrix([1.0, 0.0, 0.0, -1.0, 0.0, height]);
    let mut painter = Painter {
        resources: page.resources(),
        page: page_rect,
        fonts: HashMap::new(),
        state: GraphicsState {
            transform,
            clip: Some(page_rect),
            color: Color::Rgb(0, 0, 0),
            fills_with_image: false,
            font: Rc::default(),
            font_size: 1.0,
        },
        saved: Vec::new(),
        path: Path::default(),
        line_start: Matrix::IDENTITY,
        pen: Matrix::IDENTITY,
        drawing: Drawing::default(),
    };
    let mut instructions = UntypedIter::new(page.page_stream()?);
    while let Some(instruction) = instructions.next() {
        let operands: Vec<Object> = instruction.operands().cloned().collect();
        painter.follow(instruction.operator, &operands);
    }
    painter.drawing.read_missing_glyphs();
    Some(painter.drawing)
}

/// A PDF's transformation of the plane.
#[derive(Clone, Copy)]
struct Matrix([f32; 6]);

impl Matrix {
    const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    fn apply(self, x: f32, y: f32) -> (f32, f32) {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// The transformation that applies `inner` first, and then `self`.
    fn after(self, inner: Self) -> Self {
        let [a, b, c, d, ..] = self.0;
        let [p, q, r, s, x, y] = inner.0;
        let (e, f) = self.apply(x, y);
        Self([
            a * p + c * q,
            b * p + d * q,
            a * r + c * s,
            b * r + d * s,
            e,
            f,
        ])
    }

    fn moved(self, x: f32, y: f32) -> Self {
        self.after(Self([1.0, 0.0, 0.0, 1.0, x, y]))
    }
}

/// What the operator `q` saves.
#[derive(Clone)]
struct GraphicsState {
    transform: Matrix,
    /// The clipping rectangle. `None` means that whatever is drawn is ignored.
    clip: Option<Rect>,
    color: Color,
    fills_with_image: bool,
    font: Rc<Font>,
    font_size: f32,
}

/// The path that is being built.
#[derive(Default)]
struct Path {
    rects: Vec<Rect>,
    /// The corners of the path's parts that are not rectangles.
    points: Vec<(f32, f32)>,
    is_curved: bool,
}

impl Path {
    /// The path's rectangles, and one bounding rectangle around its other points.
    fn parts(&self) -> Vec<Rect> {
        let rest = (!self.points.is_empty()).then(|| Rect::around(&self.points));
        self.rects.iter().copied().chain(rest).collect()
    }
}

struct Painter<'r> {
    resources: &'r Resources<'r>,
    page: Rect,
    fonts: HashMap<Vec<u8>, Rc<Font>>,
    state: GraphicsState,
    saved: Vec<GraphicsState>,
    path: Path,
    line_start: Matrix,
    pen: Matrix,
    drawing: Drawing,
}

impl Painter<'_> {
    fn follow(&mut self, operator: &[u8], operands: &[Object]) {
        let numbers: Vec<f32> = operands
            .iter()
            .filter_map(|operand| operand.clone().into_f32())
            .collect();
        let transform = self.state.transform;
        match (operator, &numbers[..], operands.first()) {
            (b"q", ..) => self.saved.push(self.state.clone()),
            (b"Q", ..) => self.state = self.saved.pop().unwrap_or_else(|| self.state.clone()),
            (b"cm", &[a, b, c, d, e, f], _) => {
                self.state.transform = transform.after(Matrix([a, b, c, d, e, f]))
            }
            (b"rg", &[red, green, blue], _) => self.set_color(red, green, blue),
            (b"g", &[gray], _) => self.set_color(gray, gray, gray),
            // `scn` selects a pattern as the paint, and Cairo writes an image source as a pattern.
            (b"scn", ..) => self.state.fills_with_image = true,
            (b"re", &[x, y, width, height], _) => {
                let corners = [
                    transform.apply(x, y),
                    transform.apply(x + width, y + height),
                ];
                self.path.rects.push(Rect::around(&corners));
            }
            (b"m" | b"l", &[x, y], _) => self.path.points.push(transform.apply(x, y)),
            (b"c", ..) => self.path.is_curved = true,
            (b"W" | b"W*", ..) => self.clip(),
            // `W` leaves the path in place, and `n` then ends it without painting.
            (b"n", ..) => self.path = Path::default(),
            (b"f" | b"f*", ..) => self.fill(),
            (b"S", ..) => self.stroke(),
            (b"Do", _, Some(Object::Name(name))) => self.draw_object(name),
            (b"Tf", &[size], Some(Object::Name(name))) => self.choose_font(name, size),
            (b"Tm", &[a, b, c, d, e, f], _) => self.start_line(Matrix([a, b, c, d, e, f])),
            (b"Td", &[x, y], _) => self.start_line(self.line_start.moved(x, y)),
            (b"Tj", _, Some(string)) => self.write(string),
            (b"TJ", _, Some(Object::Array(parts))) => {
                parts.iter().for_each(|part| self.write(&part))
            }
            _ => {}
        }
    }

    fn set_color(&mut self, red: f32, green: f32, blue: f32) {
        let byte = |level: f32| (level * 255.0).round() as u8;
        self.state.color = Color::Rgb(byte(red), byte(green), byte(blue));
        self.state.fills_with_image = false;
    }

    fn clipped(&self, rect: Rect) -> Option<Rect> {
        rect.within(&self.state.clip?)
    }

    /// Narrows the clip to the current path. Drawing under a curved clip is ignored, since Emacs
    /// uses one only to round off the corner of a box.
    fn clip(&mut self) {
        let corners = self
            .path
            .parts()
            .into_iter()
            .flat_map(|part| [(part.left, part.top), (part.right, part.bottom)]);
        let around = Rect::around(&Vec::from_iter(corners));
        self.state.clip = self.clipped(around).filter(|_| !self.path.is_curved);
    }

    fn fill(&mut self) {
        let color = self.state.color;
        for part in std::mem::take(&mut self.path).parts() {
            let clears_frame = part == self.page && self.drawing.fills.is_empty();
            match self.clipped(part) {
                Some(rect) if self.state.fills_with_image => self.drawing.bitmaps.push(Bitmap {
                    rect,
                    bits: Vec::new(),
                    color,
                }),
                Some(rect) if !clears_frame => self.drawing.fills.push(Fill { rect, color }),
                _ => {}
            }
        }
    }

    fn stroke(&mut self) {
        let path = std::mem::take(&mut self.path);
        self.drawing.outlines.extend(path.rects);
        if !path.points.is_empty() {
            self.drawing
                .waves
                .extend(self.clipped(Rect::around(&path.points)));
        }
    }

    fn draw_object(&mut self, name: &Name) {
        let Some(object) = self.resources.x_objects.get::<Stream>(name) else {
            return;
        };
        let transform = self.state.transform;
        // An image fills the unit square. One with a mask is a form, which Emacs clips to its size.
        let rect = match object.dict().contains_key("Width") {
            true => Rect::around(&[transform.apply(0.0, 0.0), transform.apply(1.0, 1.0)]),
            false => self.page,
        };
        let bits = match object.dict().get("ImageMask") {
            Some(true) => object.decoded().unwrap_or_default().into_owned(),
            _ => Vec::new(),
        };
        let color = self.state.color;
        self.drawing
            .bitmaps
            .extend(self.clipped(rect).map(|rect| Bitmap { rect, bits, color }));
    }

    fn choose_font(&mut self, name: &Name, size: f32) {
        let fonts = &self.resources.fonts;
        let read = || {
            Rc::new(
                fonts
                    .get::<Dict>(name)
                    .map(|font| Font::read(&font))
                    .unwrap_or_default(),
            )
        };
        self.state.font = self.fonts.entry(name.to_vec()).or_insert_with(read).clone();
        self.state.font_size = size;
    }

    fn start_line(&mut self, matrix: Matrix) {
        (self.line_start, self.pen) = (matrix, matrix);
    }

    /// Writes a string, or moves the pen back by a number of thousandths of the font's size.
    fn write(&mut self, part: &Object) {
        let GraphicsState {
            font, font_size, ..
        } = self.state.clone();
        match part {
            Object::Number(back) => {
                self.pen = self.pen.moved(-back.as_f32() / 1000.0 * font_size, 0.0)
            }
            Object::String(string) => {
                for (text, width) in font.glyphs(string) {
                    self.write_glyph(text, width * font_size);
                    self.pen = self.pen.moved(width * font_size, 0.0);
                }
            }
            _ => {}
        }
    }

    fn write_glyph(&mut self, text: &str, width: f32) {
        let GraphicsState {
            transform,
            clip,
            color,
            font,
            font_size,
            ..
        } = &self.state;
        let place = transform.after(self.pen);
        let ((left, baseline), (right, _)) = (place.apply(0.0, 0.0), place.apply(width, 0.0));
        let size = place.0[0].abs() * font_size;
        let Some(clip) = clip.filter(|clip| left < clip.right && right >= clip.left) else {
            return;
        };
        let middle = (baseline - 0.3 * size).min(clip.bottom - 0.5).max(clip.top);
        let (text, color, bold, italic) = (text.to_owned(), *color, font.bold, font.italic);
        self.drawing.glyphs.push(Glyph {
            text,
            left,
            right,
            baseline,
            middle,
            size,
            color,
            bold,
            italic,
        });
    }
}
