//! A library's text with its mutants, and the texts that are loaded in its place.

use super::survey::Survey;
use crate::spec::Position;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One source file. Ranges count the bytes of its text.
#[derive(Debug)]
pub struct Library {
    pub file: PathBuf,
    pub text: Arc<str>,
    line_starts: Vec<usize>,
    /// The forms that get a counter, outer ones first.
    places: Vec<Range<usize>>,
    /// The number of this library's first place. Places are numbered across all libraries.
    first_place: usize,
    /// The name and the text of each function's definition, in order.
    functions: Vec<(String, Range<usize>)>,
    pub mutants: Vec<Mutant>,
}

/// One small change to a library.
#[derive(Debug)]
pub struct Mutant {
    pub range: Range<usize>,
    pub replacement: String,
    /// What the mutant does, as in `negate a test`.
    pub kind: String,
    /// The number of the place that runs when the changed code does.
    pub place: usize,
    /// A hash that orders the mutants for sampling. An edit elsewhere in the file does not change
    /// it.
    pub rank: [u8; 32],
}

impl Library {
    /// Builds a library from the probe's `survey`. Returns `None` if the survey has a position
    /// outside its text.
    pub fn new(file: &Path, survey: Survey, first_place: usize) -> Option<Self> {
        let text = survey.text;
        // Emacs counts positions in characters, and Rust's ranges count bytes.
        let offsets: Vec<usize> = text
            .char_indices()
            .map(|(at, _)| at)
            .chain([text.len()])
            .collect();
        let in_bytes = |start: usize, end: usize| {
            Some(*offsets.get(start)?..*offsets.get(end).filter(|_| start < end)?)
        };
        let mut twins: HashMap<String, usize> = HashMap::new();
        let mut mutants = Vec::new();
        for mutant in survey.mutants {
            let range = in_bytes(mutant.start, mutant.end)?;
            let name = file.file_name()?.to_string_lossy();
            let around = (survey.definitions.iter())
                .find(|definition| (definition.start..definition.end).contains(&mutant.start));
            let definition = around.map_or("", |definition| &definition.name);
            let key = [&name, definition, &text[range.clone()], &mutant.replacement].join("\n");
            let count = twins
                .entry(key.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            mutants.push(Mutant {
                rank: Sha256::digest(format!("{count} {key}")).into(),
                range,
                replacement: mutant.replacement,
                kind: mutant.kind,
                place: first_place + mutant.place,
            });
        }
        mutants.sort_by_key(|mutant| mutant.range.start);
        let places = survey
            .places
            .into_iter()
            .map(|(start, end)| in_bytes(start, end));
        let mut functions = Vec::new();
        for function in survey.definitions.into_iter().filter(|own| own.is_function) {
            functions.push((function.name, in_bytes(function.start, function.end)?));
        }
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        Some(Self {
            file: file.to_owned(),
            line_starts: std::iter::once(0).chain(later_lines).collect(),
            places: places.collect::<Option<_>>()?,
            first_place,
            functions,
            mutants,
            text: text.into(),
        })
    }

    /// The numbers of this library's places, which are the forms that get a counter.
    pub fn place_numbers(&self) -> Range<usize> {
        self.first_place..self.first_place + self.places.len()
    }

    /// The number of each place, with the line that it starts on.
    pub fn place_lines(&self) -> impl Iterator<Item = (usize, usize)> {
        let lines = self
            .places
            .iter()
            .map(|place| self.position(place.start).line);
        self.place_numbers().zip(lines)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        let before = &self.text[self.line_starts[line - 1]..offset];
        Position {
            line,
            column: before.chars().count() + 1,
        }
    }

    /// The name and the first line of the function around `offset`, if one is around it.
    pub fn function_at(&self, offset: usize) -> Option<(&str, usize)> {
        let mut functions = self.functions.iter();
        let (name, range) = functions.find(|(_, range)| range.contains(&offset))?;
        Some((name, self.position(range.start).line))
    }

    /// Each function that has a body, by its first line: its name, and the numbers of its places.
    pub fn functions(&self) -> BTreeMap<usize, (&str, Vec<usize>)> {
        let mut functions = BTreeMap::new();
        for (name, range) in &self.functions {
            // The definition itself is a place too, which runs when the library loads.
            let is_inside =
                |place: &Range<usize>| range.start < place.start && place.end < range.end;
            let places = self.place_numbers().zip(&self.places);
            let numbers = places.filter_map(|(number, place)| is_inside(place).then_some(number));
            functions.insert(
                self.position(range.start).line,
                (&**name, Vec::from_iter(numbers)),
            );
        }
        functions.retain(|_, (_, numbers)| !numbers.is_empty());
        functions
    }

    /// The lines that `mutant` touches.
    pub fn lines_of(&self, mutant: &Mutant) -> RangeInclusive<usize> {
        self.position(mutant.range.start).line..=self.position(mutant.range.end).line
    }

    /// The text that `mutant` replaces.
    pub fn original(&self, mutant: &Mutant) -> &str {
        &self.text[mutant.range.clone()]
    }

    pub fn text_with(&self, mutant: &Mutant) -> Arc<str> {
        let mut text = self.text.to_string();
        text.replace_range(mutant.range.clone(), &mutant.replacement);
        text.into()
    }

    /// The text with a counter around each place.
    pub fn counting_text(&self) -> Arc<str> {
        with_counters(&self.text, self.place_numbers().zip(self.places.clone()))
    }
}

/// `source` with a counter around each of `places`, which are numbers with the bytes of forms.
pub fn with_counters(
    source: &str,
    places: impl IntoIterator<Item = (usize, Range<usize>)>,
) -> Arc<str> {
    let mut insertions = Vec::new();
    for (number, place) in places {
        insertions.push((place.start, Some(number)));
        insertions.push((place.end, None));
    }
    // At one offset, a place is closed before the next is opened.
    insertions.sort_unstable();
    let (mut text, mut copied) = (String::new(), 0);
    for (offset, opened) in insertions {
        text += &source[copied..offset];
        copied = offset;
        match opened {
            Some(number) => text += &format!("(progn (llm-test-probe--reach {number}) "),
            None => text.push(')'),
        }
    }
    (text + &source[copied..]).into()
}
