//! `index.html`, the trace viewer: one page with the run as data, and a script that shows it.

use super::{console, json, mutants};
use crate::mutation::Results;
use crate::recording::Mismatch;
use crate::run::TestResult;
use crate::screen::{Change, Line, Picture, Png, Screen, Span, Style};
use crate::step::Status;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use unicode_width::UnicodeWidthChar;

/// Numbers each distinct value, since most rows recur from screen to screen.
struct Pool<'a, T> {
    numbers: HashMap<&'a T, usize>,
    values: Vec<&'a T>,
}

impl<'a, T: Eq + Hash> Pool<'a, T> {
    fn new() -> Self {
        Self {
            numbers: HashMap::new(),
            values: Vec::new(),
        }
    }

    fn number(&mut self, value: &'a T) -> usize {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

/// The text of the page, with the unexpected results first.
pub fn render(
    results: &[TestResult],
    mutation: Option<&Results>,
    totals: &str,
    base: &Path,
) -> String {
    let mut ordered: Vec<&TestResult> = results.iter().collect();
    ordered.sort_by_key(|result| result.is_expected());
    let mut rows = Pool::new();
    let mut pictures = Pool::new();
    let tests: Vec<Value> = ordered
        .into_iter()
        .map(|result| test(result, base, &mut rows, &mut pictures))
        .collect();
    let mut styles = Pool::new();
    let rows: Vec<Vec<Value>> = rows
        .values
        .iter()
        .map(|row| {
            row.iter()
                .flat_map(|span| pieces(span, &mut styles))
                .collect()
        })
        .collect();
    let pictures: Vec<String> = pictures.values.into_iter().map(Png::data_url).collect();
    let data = json!({
        "totals": totals,
        "tests": tests,
        "rows": rows,
        "styles": styles.values,
        "pictures": pictures,
        "mutation": mutation.map(|results| mutants::render(results, None, base)),
    });
    let data = data.to_string();
    include_str!("viewer.html")
        .replace("/*STYLE*/", include_str!("viewer.css"))
        .replace("/*SCRIPT*/", include_str!("viewer.js"))
        .replace(
            "/*DATA*/",
            &data.replace('<', "\\u003c").replace('>', "\\u003e"),
        )
}

/// `[text, style]`, and for a character beyond ASCII also its cells, which a browser's font would
/// not respect.
fn pieces<'a>(span: &'a Span, styles: &mut Pool<'a, Style>) -> Vec<Value> {
    let style = styles.number(&span.style);
    let chars: Vec<char> = span.text.chars().collect();
    let runs = chars.chunk_by(|a, b| a.is_ascii() && b.is_ascii() || b.width() == Some(0));
    runs.map(|run| match (String::from_iter(run), run[0]) {
        (text, first) if first.is_ascii() => json!([text, style]),
        (text, first) => json!([text, style, first.width().unwrap_or(1)]),
    })
    .collect()
}

fn test<'a>(
    result: &'a TestResult,
    base: &Path,
    rows: &mut Pool<'a, Vec<Span>>,
    pictures: &mut Pool<'a, Png>,
) -> Value {
    let mut frame = |title: String, status: Status, answer: String, screen: &'a Screen| {
        let Picture {
            rows: lines,
            cursor,
        } = &screen.picture;
        let numbers: Vec<usize> = lines.iter().map(|row| rows.number(row)).collect();
        let status = format!("{status:?}").to_lowercase();
        json!({
            "title": title,
            "status": status,
            "answer": answer,
            "errors": screen.snapshot.errors,
            "rows": numbers,
            "cursor": cursor,
            "picture": screen.png.as_ref().map(|png| pictures.number(png)),
        })
    };
    let mut frames = Vec::new();
    if let Some(log) = &result.log {
        frames.push(frame(
            "start".into(),
            Status::Done,
            String::new(),
            &log.start,
        ));
        frames.extend(
            log.steps
                .iter()
                .map(|step| frame(step.title(), step.status, step.detail.clone(), &step.screen)),
        );
    }
    json!({
        "result": json::Entry::new(result, base),
        "location": (!result.is_expected()).then(|| result.test.location(base)),
        "setup": result.test.group.setup.trim(),
        "description": result.test.description.trim(),
        "notes": result.notes,
        "drift": console::drift(result).join("\n"),
        "mismatch": result.mismatch.as_ref().map(sides),
        "frames": frames,
    })
}

/// The lines of the two screens, each with whether the other screen lacks it.
fn sides(mismatch: &Mismatch) -> Value {
    let unchanged = |lines: &[Line]| {
        lines
            .iter()
            .map(|line| (line.to_string(), false))
            .collect::<Vec<_>>()
    };
    let (mut recorded, mut today) = (
        unchanged(&mismatch.recorded.0),
        unchanged(&mismatch.today.0),
    );
    for change in mismatch.recorded.changes_to(&mismatch.today) {
        match change {
            Change::Removed(index, _) => recorded[index].1 = true,
            Change::Added(index, _) => today[index].1 = true,
        }
    }
    json!({"recorded": recorded, "today": today})
}
