//! A library's text with its mutants, and the texts that are loaded in its place.

use super::survey::Survey;
use crate::spec::Position;
use once_cell::sync::Lazy;
use regex::Regex;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The first line of a form that defines a function, with the function's name as the group.
static FUNCTION_DEFINITION: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"^\(\S*(?:defun|defsubst|defmacro|defmethod|-mode|define-\S*fix)\s+([^\s()]+)")
        .expect("the pattern is valid")
});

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
            let from_definition = &text[definition_start(&text, range.start)..];
            let definition = from_definition.lines().next().unwrap_or_default();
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
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        Some(Self {
            file: file.to_owned(),
            line_starts: std::iter::once(0).chain(later_lines).collect(),
            places: places.collect::<Option<_>>()?,
            first_place,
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

    /// The name and the first line of the top-level function around `offset`, if one is around it.
    pub fn function_at(&self, offset: usize) -> Option<(&str, usize)> {
        let start = definition_start(&self.text, offset);
        let line = self.text[start..].lines().next()?;
        let name = FUNCTION_DEFINITION.captures(line)?.get(1)?.as_str();
        Some((name, self.position(start).line))
    }

    /// Each function that has a body, by its first line: its name, and the numbers of its places.
    pub fn functions(&self) -> BTreeMap<usize, (&str, Vec<usize>)> {
        let mut functions: BTreeMap<_, (_, Vec<_>)> = BTreeMap::new();
        for (number, place) in self.place_numbers().zip(&self.places) {
            // The definition itself is a place too, which runs when the library loads.
            let is_inside = definition_start(&self.text, place.start) < place.start;
            if let Some((name, line)) = self.function_at(place.start).filter(|_| is_inside) {
                functions
                    .entry(line)
                    .or_insert((name, Vec::new()))
                    .1
                    .push(number);
            }
        }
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
        let mut insertions = Vec::new();
        for (number, place) in self.place_numbers().zip(&self.places) {
            insertions.push((place.start, Some(number)));
            insertions.push((place.end, None));
        }
        // At one offset, a place is closed before the next is opened.
        insertions.sort_unstable();
        let (mut text, mut copied) = (String::new(), 0);
        for (offset, opened) in insertions {
            text += &self.text[copied..offset];
            copied = offset;
            match opened {
                Some(number) => text += &format!("(progn (llm-test-probe--reach {number}) "),
                None => text.push(')'),
            }
        }
        (text + &self.text[copied..]).into()
    }
}

/// Where the top-level form around `offset` starts, by the parenthesis in its first column.
fn definition_start(text: &str, offset: usize) -> usize {
    match text[..offset].ends_with('\n') {
        true => offset,
        false => text[..offset].rfind("\n(").map_or(0, |at| at + 1),
    }
}
