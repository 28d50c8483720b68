//! The rows, styles and pictures of a run's screens, each stored once.

use screen::{Png, Screen, Span, Style};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use unicode_width::UnicodeWidthChar;

/// A screen whose rows and picture are given as indexes into the [`Pools`].
#[derive(Serialize)]
pub struct PooledScreen {
    rows: Vec<usize>,
    cursor: (usize, usize),
    picture: Option<usize>,
}

/// The distinct rows and pictures of a run's screens.
pub struct Pools<'a> {
    rows: NumberedSet<'a, Arc<[Span]>>,
    pictures: NumberedSet<'a, Png>,
}

impl<'a> Pools<'a> {
    pub fn new() -> Self {
        Self {
            rows: NumberedSet::new(),
            pictures: NumberedSet::new(),
        }
    }

    pub fn add(&mut self, screen: &'a Screen) -> PooledScreen {
        PooledScreen {
            rows: screen
                .picture
                .rows
                .iter()
                .map(|row| self.rows.number(row))
                .collect(),
            cursor: screen.picture.cursor,
            picture: screen.png.as_ref().map(|png| self.pictures.number(png)),
        }
    }

    /// The rows, styles and pictures as JSON arrays, in the order of their indexes.
    pub fn into_json(self) -> Value {
        let mut styles = NumberedSet::new();
        let mut rows: Vec<Vec<Value>> = Vec::new();
        for row in self.rows.values {
            rows.push(
                row.iter()
                    .flat_map(|span| pieces(span, &mut styles))
                    .collect(),
            );
        }
        let pictures: Vec<String> = self
            .pictures
            .values
            .into_iter()
            .map(Png::data_url)
            .collect();
        json!({"rows": rows, "styles": styles.values, "pictures": pictures})
    }
}

/// Numbers each distinct value, since most rows recur from screen to screen.
struct NumberedSet<'a, T> {
    numbers: HashMap<&'a T, usize>,
    values: Vec<&'a T>,
}

impl<'a, T: Eq + Hash> NumberedSet<'a, T> {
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

/// Splits `span` into `[text, style]` pieces. A character beyond ASCII gets its own piece with its
/// width in cells as a third item, since a browser's font would not keep that width.
fn pieces<'a>(span: &'a Span, styles: &mut NumberedSet<'a, Style>) -> Vec<Value> {
    let style = styles.number(&span.style);
    let chars: Vec<char> = span.text.chars().collect();
    let runs = chars.chunk_by(|a, b| a.is_ascii() && b.is_ascii() || b.width() == Some(0));
    runs.map(|run| match (String::from_iter(run), run[0]) {
        (text, first) if first.is_ascii() => json!([text, style]),
        (text, first) => json!([text, style, first.width().unwrap_or(1)]),
    })
    .collect()
}
