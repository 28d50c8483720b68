use crate::Color;
use crate::graphical::drawing::Rect;
use crate::graphical::{Drawing, read_pdf};

fn stream(entries: &str, data: &str) -> String {
    let length = data.len();
    format!("<< {entries} /Length {length} >>\nstream\n{data}\nendstream")
}

/// What `operators` draw on a page of 200 by 100 pixels, counted from the top as Cairo does.
///
/// The font `latin` has `a` and `b` and is bold, and `wide` has two-byte codes. `mask` is a bitmap.
fn drawn(operators: &str) -> Drawing {
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R /Resources \
         << /Font << /latin 5 0 R /wide 7 0 R >> /XObject << /mask 9 0 R >> >> >>"
            .to_owned(),
        stream("", &format!("1 0 0 -1 0 100 cm {operators}")),
        "<< /BaseFont /Mono-Bold /FirstChar 97 /Widths [600 500] /ToUnicode 6 0 R >>".to_owned(),
        stream("", "<61> <0061>\n<62> <0062>"),
        "<< /BaseFont /Sans-Oblique /DescendantFonts [<< /W [0 [0 1000]] >>] /ToUnicode 8 0 R >>"
            .to_owned(),
        stream("", "<0001> <d83dde00>"),
        stream("/Width 8 /Height 2 /ImageMask true", "AB"),
    ];
    let mut file = "%PDF-1.5\n".to_owned();
    let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end = format!(
        "trailer\n<< /Size 10 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    );
    read_pdf((file + &table + &end).into_bytes()).unwrap()
}

fn rect(left: f32, top: f32, right: f32, bottom: f32) -> Rect {
    Rect {
        left,
        top,
        right,
        bottom,
    }
}

/// The text of each glyph, with its left side and its baseline.
fn places(drawing: &Drawing) -> Vec<(&str, f32, f32)> {
    let glyphs = drawing.glyphs.iter();
    glyphs
        .map(|glyph| {
            (
                glyph.text.as_str(),
                glyph.left.round(),
                glyph.baseline.round(),
            )
        })
        .collect()
}

#[test]
fn bytes_that_are_no_pdf_give_no_drawing() {
    assert!(read_pdf(b"not a PDF".to_vec()).is_none());
}

#[test]
fn glyphs_advance_by_their_widths_and_by_the_gaps_between_them() {
    let drawing = drawn("BT 10 0 0 -10 8 20 Tm /latin 1 Tf [(ab) -1000 (a)] TJ 0 -2 Td (b) Tj ET");
    let expected = [
        ("a", 8.0, 20.0),
        ("b", 14.0, 20.0),
        ("a", 29.0, 20.0),
        ("b", 8.0, 40.0),
    ];
    assert_eq!(places(&drawing), expected);
}

#[test]
fn a_glyph_has_the_colour_and_the_font_that_it_was_drawn_in() {
    let drawing =
        drawn("BT 10 0 0 -10 0 20 Tm q 1 0 0 rg /latin 1 Tf (a) Tj Q /wide 1 Tf <00010002> Tj ET");
    let glyphs = drawing.glyphs.iter();
    let looks = glyphs.map(|glyph| (glyph.text.as_str(), glyph.color, glyph.bold, glyph.italic));
    let (red, black) = (Color::Rgb(255, 0, 0), Color::Rgb(0, 0, 0));
    let expected = [
        ("a", red, true, false),
        ("😀", black, false, true),
        ("\u{fffd}", black, false, true),
    ];
    assert_eq!(Vec::from_iter(looks), expected);
}

#[test]
fn a_clip_cuts_fills_and_hides_glyphs_until_it_is_restored() {
    let text = "BT 10 0 0 -10 8 20 Tm /latin 1 Tf (aa) Tj ET";
    let drawing = drawn(&format!(
        "q 0 0 12 30 re W n 5 5 50 10 re f {text} Q 5 5 50 10 re f"
    ));
    let fills = Vec::from_iter(drawing.fills.iter().map(|fill| fill.rect));
    assert_eq!(
        fills,
        [rect(5.0, 5.0, 12.0, 15.0), rect(5.0, 5.0, 55.0, 15.0)]
    );
    assert_eq!(places(&drawing), [("a", 8.0, 20.0)]);
}

#[test]
fn the_clearing_of_the_frame_and_rounded_corners_are_no_fills() {
    let drawing = drawn("1 g 0 0 200 100 re f 0 0 m 1 1 2 2 9 9 c 9 0 l W n 0 0 9 9 re f");
    assert!(drawing.fills.is_empty());
}

#[test]
fn strokes_are_outlines_or_waves() {
    let drawing = drawn("8 0 8 17 re S 0 30 m 4 32 l 8 30 l S");
    assert_eq!(drawing.outlines, [rect(8.0, 0.0, 16.0, 17.0)]);
    assert_eq!(drawing.waves, [rect(0.0, 30.0, 8.0, 32.0)]);
}

#[test]
fn a_fringe_bitmap_keeps_its_place_and_its_bits() {
    let drawing = drawn("q 8 0 0 -2 0 19 cm /mask Do Q");
    let [bitmap] = &drawing.bitmaps[..] else {
        panic!("{drawing:?}")
    };
    assert_eq!(
        (bitmap.rect, &bitmap.bits[..]),
        (rect(0.0, 17.0, 8.0, 19.0), &b"AB"[..])
    );
}
