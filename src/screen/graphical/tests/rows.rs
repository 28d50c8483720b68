use crate::graphical::drawing::{Drawing, Fill, Glyph, Rect};
use crate::graphical::row::{Metrics, RowReader, bands};
use crate::{Cell, Color, Style};

const METRICS: Metrics = Metrics {
    width: 8.0,
    height: 17.0,
    size: 14.0,
};

fn rect(left: f32, top: f32, width: f32, height: f32) -> Rect {
    Rect {
        left,
        top,
        right: left + width,
        bottom: top + height,
    }
}

fn fills(rects: &[Rect]) -> Vec<Fill> {
    rects
        .iter()
        .map(|&rect| Fill {
            rect,
            color: Color::Default,
        })
        .collect()
}

fn glyph(text: &str, left: f32, baseline: f32, size: f32) -> Glyph {
    let (right, middle) = (left + 0.6 * size, baseline - 0.3 * size);
    Glyph {
        text: text.into(),
        left,
        right,
        baseline,
        middle,
        size,
        color: Color::Default,
        bold: false,
        italic: false,
    }
}

fn first_row(drawing: &Drawing) -> Vec<Cell> {
    let reader = RowReader::new(drawing, rect(0.0, 0.0, 64.0, 17.0), METRICS, &|_| {
        String::new()
    });
    reader
        .cells()
        .into_iter()
        .map(|placed| placed.cell)
        .collect()
}

fn text(cells: &[Cell]) -> String {
    crate::Grid {
        rows: vec![cells.to_vec()],
        ..Default::default()
    }
    .picture()
    .plain()
}

#[test]
fn rows_are_as_high_as_their_backgrounds_and_a_border_joins_none() {
    let backgrounds = [
        rect(0.0, 1.0, 8.0, 25.0),
        rect(8.0, 0.0, 8.0, 27.0),
        rect(0.0, 27.0, 8.0, 17.0),
        rect(63.0, 0.0, 1.0, 70.0),
    ];
    let drawing = Drawing {
        fills: fills(&backgrounds),
        ..Drawing::default()
    };
    let rows = bands(&drawing, rect(0.0, 0.0, 64.0, 70.0), METRICS);
    assert_eq!(
        Vec::from_iter(rows.iter().map(Rect::height)),
        [27.0, 17.0, 17.0]
    );
}

#[test]
fn a_gap_is_blanks_and_a_glyph_that_is_drawn_twice_is_one() {
    let glyphs = [("b", 32.0), ("a", 0.0), ("a", 8.0), ("b", 32.0)];
    let glyphs = glyphs
        .map(|(text, left)| glyph(text, left, 13.0, 14.0))
        .to_vec();
    assert_eq!(
        text(&first_row(&Drawing {
            glyphs,
            ..Drawing::default()
        })),
        "aa  b"
    );
}

#[test]
fn lines_are_told_from_each_other_and_from_a_box() {
    let glyphs = [0.0, 8.0, 16.0]
        .map(|left| glyph("a", left, 13.0, 14.0))
        .to_vec();
    let lines = [(0.0, 14.0), (8.0, 8.0), (16.0, 0.0), (16.0, 16.0)];
    let fills = fills(&lines.map(|(left, top)| rect(left, top, 8.0, 1.0)));
    let cells = first_row(&Drawing {
        glyphs,
        fills,
        ..Drawing::default()
    });
    let plain = Style::default();
    let wanted = [
        Style {
            underline: true,
            ..plain
        },
        Style {
            strike_through: true,
            ..plain
        },
        plain,
    ];
    assert_eq!([0, 1, 2].map(|index| cells[index].style), wanted);
}

#[test]
fn a_box_of_digits_is_its_character_and_a_cursor_is_not() {
    let digits = [
        ("8", 2.0, 7.0),
        ("A", 7.0, 7.0),
        ("9", 2.0, 15.0),
        ("E", 7.0, 15.0),
    ];
    let mut glyphs = digits
        .map(|(digit, left, baseline)| glyph(digit, left, baseline, 8.0))
        .to_vec();
    glyphs.push(glyph("A", 14.0, 13.0, 14.0));
    let outlines = vec![rect(0.5, 0.5, 13.0, 16.0), rect(14.5, 0.5, 7.0, 16.0)];
    let mut drawing = Drawing {
        glyphs,
        outlines,
        ..Drawing::default()
    };
    drawing.read_missing_glyphs();
    assert_eq!(
        (text(&first_row(&drawing)).as_str(), drawing.outlines.len()),
        ("語A", 1)
    );
}
