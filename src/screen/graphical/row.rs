//! Turns what was drawn in one row of a window into cells, as a terminal would hold it.

use super::drawing::{Drawing, Fill, Glyph, Rect};
use crate::{Cell, Style};
use unicode_width::UnicodeWidthStr;

/// A fill that is at most this high is a line, and one at most this wide a border or a cursor.
const THICKEST_LINE: f32 = 3.0;
/// The smallest gap that counts as a blank, as a fraction of a usual character's width. Rounded
/// widths and the sides of boxes leave smaller gaps.
const SMALLEST_GAP: f32 = 0.75;

/// The character width, line height and size of the frame's default font.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub width: f32,
    pub height: f32,
    pub size: f32,
}

/// A cell, and the pixels from `left` to `right` that it stands for.
#[derive(Clone)]
pub struct PlacedCell {
    pub cell: Cell,
    pub left: f32,
    pub right: f32,
}

/// The rows of `area`, from its top down to its bottom.
///
/// Emacs paints the background of all that it draws as high as the row, whatever the size and the
/// raise of the text. Rows below the last that has something get the usual height.
pub fn bands(drawing: &Drawing, area: Rect, metrics: Metrics) -> Vec<Rect> {
    let parts = drawing
        .fills
        .iter()
        .filter_map(|fill| fill.rect.within(&area));
    let mut backgrounds: Vec<Rect> = parts.filter(is_background).collect();
    backgrounds.sort_by(|a, b| a.top.total_cmp(&b.top));
    let mut bands: Vec<Rect> = Vec::new();
    let add_blank_rows = |bands: &mut Vec<Rect>, until: f32| {
        let mut top = bands.last().map_or(area.top, |band| band.bottom);
        while top + metrics.height <= until {
            bands.push(Rect {
                top,
                bottom: top + metrics.height,
                ..area
            });
            top += metrics.height;
        }
    };
    for Rect { top, bottom, .. } in backgrounds {
        match bands.last_mut() {
            Some(band) if top < band.bottom => band.bottom = band.bottom.max(bottom),
            _ => {
                add_blank_rows(&mut bands, top);
                bands.push(Rect {
                    top,
                    bottom,
                    ..area
                });
            }
        }
    }
    add_blank_rows(&mut bands, area.bottom);
    bands
}

fn is_background(rect: &Rect) -> bool {
    rect.height() > THICKEST_LINE && rect.width() > THICKEST_LINE
}

/// A glyph or an image, with the text that it reads as.
struct Item<'d> {
    text: String,
    left: f32,
    right: f32,
    glyph: Option<&'d Glyph>,
}

/// What was drawn in one stretch of one row.
pub struct RowReader<'d> {
    band: Rect,
    metrics: Metrics,
    items: Vec<Item<'d>>,
    backgrounds: Vec<Fill>,
    lines: Vec<Rect>,
    waves: Vec<Rect>,
}

impl<'d> RowReader<'d> {
    /// Collects what `drawing` has inside `band`. `image_text` gives the text that stands for the
    /// image with a given center.
    pub fn new(
        drawing: &'d Drawing,
        band: Rect,
        metrics: Metrics,
        image_text: &dyn Fn((f32, f32)) -> String,
    ) -> Self {
        let mut items = Vec::new();
        for glyph in &drawing.glyphs {
            let is_legible = band.contains((glyph.left + 1.0, glyph.baseline - 0.4 * glyph.size));
            // The window's edge may leave only a sliver of a row.
            if is_legible && band.contains((glyph.left + 1.0, glyph.middle)) {
                items.push(Item {
                    text: glyph.text.clone(),
                    left: glyph.left,
                    right: glyph.right,
                    glyph: Some(glyph),
                });
            }
        }
        for image in drawing
            .bitmaps
            .iter()
            .filter(|image| band.contains(image.rect.center()))
        {
            let Rect { left, right, .. } = image.rect;
            items.push(Item {
                text: image_text(image.rect.center()),
                left,
                right,
                glyph: None,
            });
        }
        items.sort_by(|a, b| a.left.total_cmp(&b.left));
        // What is under the cursor, or beside a glyph that overhangs, is drawn twice.
        items.dedup_by(|later, earlier| {
            later.text == earlier.text && later.left - earlier.left < 1.5
        });
        let fills = drawing
            .fills
            .iter()
            .filter(|fill| fill.rect.within(&band).is_some());
        let is_line = |rect: &Rect| rect.height() <= THICKEST_LINE && rect.width() > THICKEST_LINE;
        Self {
            band,
            metrics,
            items,
            backgrounds: fills
                .clone()
                .filter(|fill| is_background(&fill.rect))
                .copied()
                .collect(),
            lines: fills.map(|fill| fill.rect).filter(is_line).collect(),
            waves: drawing
                .waves
                .iter()
                .filter_map(|wave| wave.within(&band))
                .collect(),
        }
    }

    /// The cells from the left of the stretch to its last glyph. Gaps, such as tabs, become blanks.
    pub fn drawn_cells(&self) -> Vec<PlacedCell> {
        let mut cells: Vec<PlacedCell> = Vec::new();
        let mut edge = self.band.left;
        let mut previous_space: Option<f32> = None;
        for item in &self.items {
            if let (0, Some(base)) = (item.text.width(), cells.last_mut()) {
                base.cell.combine(&item.text);
                // Emacs composes nothing here, so a mark may take room of its own.
                edge = edge.max(item.right);
                continue;
            }
            let space = self.space_width(item);
            self.add_blanks(
                &mut cells,
                edge,
                item.left,
                previous_space.map_or(space, |other| other.min(space)),
            );
            self.add_item(&mut cells, item);
            (edge, previous_space) = (item.right, Some(space));
        }
        cells
    }

    /// The cells from one side of the stretch to the other.
    pub fn cells(&self) -> Vec<PlacedCell> {
        let mut cells = self.drawn_cells();
        let edge = self.items.last().map_or(self.band.left, |item| item.right);
        if self.band.right - edge >= self.metrics.width / 2.0 {
            self.add_blanks(&mut cells, edge, self.band.right, self.metrics.width);
        }
        cells
    }

    /// The width of a space at the font size of `item`. Emacs rounds widths to whole pixels.
    fn space_width(&self, item: &Item) -> f32 {
        let size = item.glyph.map_or(self.metrics.size, |glyph| glyph.size);
        let growth = size / self.metrics.size;
        // Text of another size is of the same font, whose exact width is 0.6 of its size.
        if (growth - 1.0).abs() < 0.05 {
            self.metrics.width
        } else {
            (0.602 * size).round().max(1.0)
        }
    }

    fn add_blanks(&self, cells: &mut Vec<PlacedCell>, from: f32, to: f32, space: f32) {
        // Emacs paints a background of its own for each stretch of space, however narrow.
        let is_stretch = |fill: &Fill| fill.rect.left >= from - 1.0 && fill.rect.right <= to + 1.0;
        let is_wide = to - from >= SMALLEST_GAP * self.metrics.width;
        if !is_wide && !self.backgrounds.iter().any(is_stretch) {
            return;
        }
        let count = ((to - from) / space).round().max(1.0);
        let width = (to - from) / count;
        for index in 0..count as usize {
            let left = from + index as f32 * width;
            let mut style = self.style_at(left + width / 2.0, None);
            // A gap has no ink, so it goes on with the run before it.
            if let Some(before) = cells.last().map(|placed| placed.cell.style)
                && before.background == style.background
            {
                style.foreground = before.foreground;
            }
            cells.push(PlacedCell {
                cell: Cell::new("", style),
                left,
                right: left + width,
            });
        }
    }

    fn add_item(&self, cells: &mut Vec<PlacedCell>, item: &Item) {
        let Item { left, right, .. } = *item;
        let style = self.style_at(left.midpoint(right), item.glyph);
        for character in item.text.chars() {
            let text = character.to_string();
            cells.push(PlacedCell {
                cell: Cell::new(&text, style),
                left,
                right,
            });
            if text.width() == 2 {
                cells.push(PlacedCell {
                    cell: Cell::second_half(style),
                    left,
                    right,
                });
            }
        }
    }

    /// The style of `glyph`, or of a blank, at `x`.
    fn style_at(&self, x: f32, glyph: Option<&Glyph>) -> Style {
        let usual_baseline = self.band.bottom - self.metrics.height / 4.0;
        let baseline = glyph.map_or(usual_baseline, |glyph| glyph.baseline);
        let size = glyph.map_or(self.metrics.size, |glyph| glyph.size);
        let lines = || self.lines.iter().filter(|line| line.spans(x));
        let has_box = lines().any(|line| line.top <= self.band.top);
        let is_underline = |line: &Rect| {
            line.top >= baseline - 1.0 && !(has_box && line.bottom >= self.band.bottom)
        };
        let is_strike = |line: &Rect| (baseline - 0.6 * size..baseline - 1.0).contains(&line.top);
        // The top and the bottom of a thick box are fills too, but lie beside the text.
        let is_behind = |fill: &&Fill| fill.rect.contains((x, self.band.center().1));
        let background = self.backgrounds.iter().rfind(is_behind);
        Style {
            foreground: glyph.map(|glyph| glyph.color).unwrap_or_default(),
            background: background.map(|fill| fill.color).unwrap_or_default(),
            bold: glyph.is_some_and(|glyph| glyph.bold),
            italic: glyph.is_some_and(|glyph| glyph.italic),
            underline: lines().any(is_underline) || self.waves.iter().any(|wave| wave.spans(x)),
            strike_through: lines().any(is_strike),
            inverse: false,
        }
    }
}
