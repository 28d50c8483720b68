//! Finds a check that holds with the sound package and fails with a mutant.

use crate::step::{Action, Check, CheckContext, Evidence, Pattern, WantedLook};
use regex::escape;
use screen::{Change, Line, LineKind, Screen};
use serde_json::Value;

/// The JSON arguments of a check that holds on every `sound` screen and fails on `mutated`.
/// `changes` is how `mutated` differs.
pub fn check(changes: &[Change], sound: &[&Screen], mutated: &Screen) -> Option<String> {
    let holds = |evidence: &Evidence, screen: &Screen| {
        evidence
            .objection(&screen.whole_view(), &CheckContext::default())
            .is_none()
    };
    let tells_apart = |evidence: &Evidence| {
        sound.iter().all(|screen| holds(evidence, screen)) && !holds(evidence, mutated)
    };
    let mut changes = changes.to_vec();
    // A colour is the first thing to change for a harmless reason.
    changes.sort_by_key(|change| matches!(change.line().kind, LineKind::Style { .. }));
    let (added, removed): (Vec<&Change>, _) = changes.iter().partition(|change| change.is_added());
    let wanted = removed
        .into_iter()
        .flat_map(|change| for_presence(change.line()));
    let unwanted = added
        .into_iter()
        .flat_map(|change| for_absence(change.line()));
    let on_screen = wanted
        .chain(unwanted)
        .chain(for_cursor(sound.last()?))
        .find(tells_apart);
    let evidence = on_screen.or_else(|| for_column(&changes))?;
    let check = Check {
        evidence: vec![evidence],
        ..Check::default()
    };
    let (_, mut arguments) = Action::Check(check).parts();
    arguments.shift_remove("expectation");
    Some(Value::from(arguments).to_string())
}

/// Evidence that `line` is there, the plainest first.
fn for_presence(line: &Line) -> Vec<Evidence> {
    let Some(text) = usable_text(line) else {
        return Vec::new();
    };
    match &line.kind {
        LineKind::Highlight { style } => [None, Some(style.clone())]
            .map(|style| Evidence::Highlighted {
                text: text.clone(),
                style,
            })
            .into(),
        LineKind::Style { style } => {
            let look = style.parse().map(|attributes| WantedLook::Style {
                words: style.clone(),
                attributes,
            });
            Vec::from_iter(look.map(|look| Evidence::Styled { text, look }))
        }
        LineKind::ModeLine => word_patterns(&text).map(Evidence::Matches).collect(),
        _ => std::iter::once(Evidence::Shows(text))
            .chain(row_pattern(line).map(Evidence::Matches))
            .collect(),
    }
}

/// Evidence that `line` is not there.
fn for_absence(line: &Line) -> Vec<Evidence> {
    let Some(text) = usable_text(line) else {
        return Vec::new();
    };
    match &line.kind {
        LineKind::Highlight { .. } | LineKind::Style { .. } => vec![Evidence::Plain(text)],
        LineKind::ModeLine => word_patterns(&text).map(Evidence::Lacks).collect(),
        _ => std::iter::once(Evidence::Hides(text))
            .chain(row_pattern(line).map(Evidence::Lacks))
            .collect(),
    }
}

fn for_cursor(sound: &Screen) -> Option<Evidence> {
    let line = sound.whole_view().cursor_line()?.trim().to_owned();
    (!line.is_empty()).then_some(Evidence::CursorLine(line))
}

/// Lisp evidence for the cursor's column, if that has changed. No evidence on the screen can test
/// the column.
fn for_column(changes: &[Change]) -> Option<Evidence> {
    let mut columns = changes
        .iter()
        .filter_map(|change| match change.line().kind {
            LineKind::Cursor { column, .. } => Some(column),
            _ => None,
        });
    let (sound, mutated) = (columns.next()?, columns.next()?);
    (sound != mutated).then(|| Evidence::Elisp(format!("(= (current-column) {sound})")))
}

/// The text of `line`, if a check can look for it. Masked text varies, and a window's title is not
/// on the screen as the transcript spells it.
fn usable_text(line: &Line) -> Option<String> {
    let text = line.text.trim();
    let is_usable = !text.is_empty() && !text.contains('⟨') && line.kind != LineKind::Window;
    is_usable.then(|| text.to_owned())
}

fn row_pattern(line: &Line) -> Option<Pattern> {
    Pattern::new(&format!("^{}$", escape(line.text.trim_end()))).ok()
}

/// A pattern for each word of `text`, as a whole word.
fn word_patterns(text: &str) -> impl Iterator<Item = Pattern> {
    let pattern = |word| Pattern::new(&format!(r"(^|\s){}(\s|$)", escape(word))).ok();
    text.split_whitespace().filter_map(pattern)
}
