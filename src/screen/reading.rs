//! Text as a person reads it, where that is not how its characters were drawn.

use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Normalizes `text` so that texts which look alike compare equal. Accents are composed, no-break
/// spaces become spaces, and invisible joiners and selectors are dropped.
pub fn normalized(text: &str) -> String {
    let is_traceless = |c: &char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}');
    let text = text.replace('\u{a0}', " ");
    text.chars().filter(|c| !is_traceless(c)).nfc().collect()
}

/// Whether a person who looks at `drawn` finds `text` in it.
pub fn is_read_in(text: &str, drawn: &str) -> bool {
    if text.is_ascii() && drawn.is_ascii() {
        return drawn.contains(text);
    }
    let spelling = normalized(text);
    // Beside a number, reordering cannot be undone, so `text` is also tried as it would be drawn.
    let is_drawn = |marks| normalized(drawn).contains(&reordered(text, marks));
    let is_spelled = || {
        as_read(drawn).contains(&spelling) || is_drawn(Marks::Composed) || is_drawn(Marks::Apart)
    };
    drawn.contains(text) || (!spelling.is_empty() && is_spelled())
}

/// The `drawn` lines, [`normalized`] and with right-to-left text in reading order. Emacs reorders
/// such text to draw it, and a second reordering undoes the first.
pub fn as_read(drawn: &str) -> String {
    reordered(drawn, Marks::Composed)
}

/// How a display draws the combining marks of right-to-left text.
#[derive(Clone, Copy, PartialEq)]
enum Marks {
    /// Each mark stays behind its letter, as on a terminal.
    Composed,
    /// Each mark is reordered like a letter, as on X.
    Apart,
}

fn reordered(text: &str, marks: Marks) -> String {
    let lines = text.split('\n').map(|line| reordered_line(line, marks));
    normalized(&Vec::from_iter(lines).join("\n"))
}

fn reordered_line(line: &str, marks: Marks) -> String {
    let paragraph = ParagraphBidiInfo::new(line, None);
    if !paragraph.has_rtl() {
        return line.to_owned();
    }
    let (levels, runs) = paragraph.visual_runs(0..line.len());
    let mut reordered = String::new();
    for run in runs {
        let characters: Vec<char> = line[run.clone()].chars().collect();
        let belongs = |_: &char, next: &char| marks == Marks::Composed && is_combining_mark(*next);
        let mut letters = Vec::from_iter(characters.chunk_by(belongs));
        if levels[run.start].is_rtl() {
            letters.reverse();
        }
        reordered.extend(letters.concat());
    }
    reordered
}
