//! Finds a check that holds with the sound package and fails with a mutant.

use crate::step::{Check, CheckContext, Evidence, Pattern, WantedLook, WantedRows};
use crate::text::cut;
use regex::escape;
use screen::{Change, Line, LineKind, MarkedRow, Screen, StyleLetters};

/// A check that holds on every `sound` screen and fails on `mutated`, as plain as can be.
/// `changes` is how `mutated` differs, and `letters` are those of the test's pins.
pub fn check(
    changes: &[Change],
    sound: &[&Screen],
    mutated: &Screen,
    letters: &StyleLetters,
) -> Option<Check> {
    let context = CheckContext {
        letters: letters.clone(),
        ..CheckContext::default()
    };
    let holds = |evidence: &Evidence, screen: &Screen| {
        evidence.objection(&screen.whole_view(), &context).is_none()
    };
    let tells_apart = |evidence: &Evidence| {
        sound.iter().all(|screen| holds(evidence, screen)) && !holds(evidence, mutated)
    };
    let (added, removed): (Vec<&Change>, Vec<&Change>) =
        changes.iter().partition(|change| change.is_added());
    // A pin tells only which text has one style, and not which style that is.
    let styles = removed.iter().filter_map(|change| for_style(change.line()));
    let wanted = removed
        .iter()
        .flat_map(|change| for_presence(change.line()));
    let unwanted = added
        .into_iter()
        .flat_map(|change| for_absence(change.line()));
    let pins = pins_of(sound.last()?, letters).into_iter();
    let (subject, evidence) = wanted
        .chain(unwanted)
        .chain(pins)
        .chain(styles)
        .find(|(_, evidence)| tells_apart(evidence))?;
    Some(Check {
        expectation: cut(&Vec::from_iter(subject.split_whitespace()).join(" "), 70),
        evidence: vec![evidence],
        ..Check::default()
    })
}

/// Evidence that the text of `line` is there, the plainest first, each with what it proves.
fn for_presence(line: &Line) -> Vec<(String, Evidence)> {
    let Some(text) = usable_text(line) else {
        return Vec::new();
    };
    let evidence = match &line.kind {
        LineKind::ModeLine => return for_words(&text, "has", Evidence::Matches),
        LineKind::Body | LineKind::HeaderLine | LineKind::TabLine => vec![
            Evidence::Rows(WantedRows::Texts(vec![line.text.to_string()])),
            Evidence::Shows(text.clone()),
        ],
        _ => vec![Evidence::Shows(text.clone())],
    };
    evidence
        .into_iter()
        .map(|item| (format!("shows {text}"), item))
        .collect()
}

/// Evidence for the style that `line` tells of, if it tells of one, with what it proves.
fn for_style(line: &Line) -> Option<(String, Evidence)> {
    let (LineKind::Style { style }, Some(text)) = (&line.kind, usable_text(line)) else {
        return None;
    };
    let look = WantedLook {
        face: None,
        style: Some((style.clone(), style.parse().ok()?)),
    };
    Some((
        format!("the look of {text}"),
        Evidence::Styled { text, look },
    ))
}

/// Evidence that the text of `line` is not there, with what it proves.
fn for_absence(line: &Line) -> Vec<(String, Evidence)> {
    let Some(text) = usable_text(line) else {
        return Vec::new();
    };
    match &line.kind {
        LineKind::ModeLine => for_words(&text, "lacks", Evidence::Lacks),
        _ => vec![(format!("does not show {text}"), Evidence::Hides(text))],
    }
}

/// A pin of each row of `sound` that has text, and then of each such row with the next.
fn pins_of(sound: &Screen, letters: &StyleLetters) -> Vec<(String, Evidence)> {
    let windows = sound.whole_view().marked_rows();
    let stretches = [1, 2]
        .into_iter()
        .flat_map(|length| windows.iter().flat_map(move |rows| rows.windows(length)));
    let pin = |rows: &[MarkedRow]| {
        let subject = rows
            .iter()
            .map(MarkedRow::text)
            .find(|text| !text.trim().is_empty())?;
        let pinned = WantedRows::ToPin(Vec::new()).fitted_to(rows, &mut letters.clone());
        Some((format!("the look of {subject}"), Evidence::Rows(pinned)))
    };
    stretches.filter_map(pin).collect()
}

/// The text of `line`, if a check can look for it. Masked text varies, and a window's title is not
/// on the screen as the transcript spells it.
fn usable_text(line: &Line) -> Option<String> {
    let text = line.text.trim();
    let is_usable = !text.is_empty() && !text.contains('⟨') && line.kind != LineKind::Window;
    is_usable.then(|| text.to_owned())
}

/// The `evidence` for each whole word of the mode line `text`, with what it proves by `verb`.
fn for_words(text: &str, verb: &str, evidence: fn(Pattern) -> Evidence) -> Vec<(String, Evidence)> {
    let for_word = |word| {
        let pattern = Pattern::new(&format!(r"(^|\s){}(\s|$)", escape(word))).ok()?;
        Some((format!("the mode line {verb} {word}"), evidence(pattern)))
    };
    text.split_whitespace().filter_map(for_word).collect()
}
