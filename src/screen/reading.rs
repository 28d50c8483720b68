//! Text as a person reads it, where that is not how its characters were drawn.

use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// `text` in the one spelling that all which look like it share: with its accents composed, and
/// without the joiners and selectors that leave no trace on the screen.
pub fn normalized(text: &str) -> String {
    let is_traceless = |c: &char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}');
    text.chars().filter(|c| !is_traceless(c)).nfc().collect()
}

/// The `drawn` lines [`normalized`], with their right-to-left text in the order of reading.
pub fn as_read(drawn: &str) -> String {
    let lines: Vec<String> = drawn.split('\n').map(in_reading_order).collect();
    normalized(&lines.join("\n"))
}

/// Emacs has reordered the line for drawing, and reordering it again undoes that.
fn in_reading_order(line: &str) -> String {
    let paragraph = ParagraphBidiInfo::new(line, None);
    if !paragraph.has_rtl() {
        return line.to_owned();
    }
    let (levels, runs) = paragraph.visual_runs(0..line.len());
    let mut reordered = String::new();
    for run in runs {
        let characters: Vec<char> = line[run.clone()].chars().collect();
        // A mark is drawn after its letter in either direction.
        let mut letters = Vec::from_iter(characters.chunk_by(|_, next| is_combining_mark(*next)));
        if levels[run.start].is_rtl() {
            letters.reverse();
        }
        reordered.extend(letters.concat());
    }
    reordered
}
