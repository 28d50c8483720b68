//! Finds the recording that a test had before it was edited.

use super::heading::plain_prose;
use super::identity::identities;
use super::{Recording, store};
use crate::spec::{self, Test};
use screen::Size;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A test and a recording that are less alike than this have nothing to do with each other.
const LEAST_LIKENESS: f32 = 0.5;
/// By how much a pair must beat every other pair of its test, and of its recording.
const MARGIN: f32 = 0.1;
/// By how much it must beat a test that is then left with no recording. A new test is often written
/// by copying an old one, and may be more like the old words than their own rewording is.
const MARGIN_OVER_NEWCOMER: f32 = 0.3;

/// What there is for a test that has no recording.
#[derive(Debug, Clone, PartialEq)]
pub enum Ancestor {
    Found(PathBuf),
    /// Any of these may be it, or may be another test's.
    Unsure(Vec<PathBuf>),
}

impl Ancestor {
    /// The file, if there is no doubt about it.
    pub fn found(self) -> Option<PathBuf> {
        match self {
            Self::Found(file) => Some(file),
            Self::Unsure(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Pair<'a> {
    test: &'a str,
    file: &'a Path,
    likeness: f32,
}

/// The ancestor of each test in the spec folder `folder` that has one, by the test's name.
pub fn ancestors(folder: &Path, size: Size) -> HashMap<String, Ancestor> {
    let Some((tests, nested_tests)) = tests_of(folder) else {
        return HashMap::new();
    };
    let (recorded, edited): (Vec<&Test>, Vec<&Test>) = tests
        .iter()
        .filter(|test| test.record())
        .partition(|test| store::path(test, size).exists());
    // With its other frame sizes, and for a spec that was moved down, with the file that it left.
    let taken: HashSet<String> = (recorded.into_iter().chain(&nested_tests))
        .flat_map(identities)
        .collect();
    let orphans: Vec<(PathBuf, Recording)> = store::all(folder)
        .into_iter()
        .filter(|file| store::identity_of(file).is_some_and(|own| !taken.contains(&own)))
        .filter_map(|file| Some((file.clone(), store::read(&file).ok()?)))
        .collect();
    let mut pairs = Vec::new();
    for test in edited {
        for (file, recording) in &orphans {
            let likeness = likeness(test, recording);
            if likeness >= LEAST_LIKENESS && recording.suits(test) {
                pairs.push(Pair {
                    test: &test.name,
                    file,
                    likeness,
                });
            }
        }
    }
    let mut chosen = choose(pairs.clone());
    doubt_what_a_newcomer_claims(&mut chosen, &pairs);
    chosen
}

/// The tests in `folder` and those below it. If a spec cannot be read, any file may be in use.
fn tests_of(folder: &Path) -> Option<(Vec<Test>, Vec<Test>)> {
    let tests = |loaded: spec::LoadedSpecs| {
        let tests = loaded.groups.into_iter().flat_map(|(_, tests)| tests);
        loaded.errors.is_empty().then(|| tests.collect::<Vec<_>>())
    };
    let own = tests(spec::load_folder(folder, folder, &|_| None))?;
    let nested = spec::nested_specs(folder);
    let nested = nested
        .iter()
        .filter_map(|file| tests(spec::load_file(file, folder, &|_| None)));
    Some((own, nested.flatten().collect()))
}

/// From 0 to 1 for the words that the descriptions share, and more for what is the very same.
fn likeness(test: &Test, recording: &Recording) -> f32 {
    let (heading, description) = (&recording.heading, plain_prose(&test.description));
    let texts = [&heading.description, &description].map(|text| text.to_lowercase());
    let [old, new] = texts.each_ref().map(|text| {
        let words = text.split(|c: char| !c.is_alphanumeric());
        Vec::from_iter(words.filter(|word| !word.is_empty()))
    });
    let changes = screen::edits(&old, &new);
    let mut likeness = similar::diff_ratio(&changes, old.len(), new.len());
    if heading.description == description {
        likeness += if recording.has_prose_of(test) {
            1.5
        } else {
            1.0
        };
    }
    // A number passes to another test when one is put in above it, so it says nothing.
    let own_name = test.name.rsplit('/').next().unwrap_or_default();
    if heading.test == test.name && own_name.parse::<usize>().is_err() {
        likeness += 0.5;
    }
    likeness
}

/// Gives each test the recording that it is clearly most like, the likest pairs first.
fn choose(mut pairs: Vec<Pair>) -> HashMap<String, Ancestor> {
    pairs.sort_by(|a, b| a.likeness.total_cmp(&b.likeness));
    let mut chosen = HashMap::new();
    while let Some(best) = pairs.last() {
        let (test, file, likeness) = (best.test, best.file, best.likeness);
        let is_related = |pair: &Pair| pair.test == test || pair.file == file;
        let is_close = |pair: &&Pair| is_related(pair) && likeness - pair.likeness < MARGIN;
        let close: Vec<(&str, &Path)> = pairs
            .iter()
            .filter(is_close)
            .map(|pair| (pair.test, pair.file))
            .collect();
        for (test, _) in &close {
            let own = close.iter().filter(|(other, _)| other == test);
            let ancestor = match close.len() {
                1 => Ancestor::Found(file.to_owned()),
                _ => Ancestor::Unsure(own.map(|(_, file)| file.to_path_buf()).collect()),
            };
            chosen.insert((*test).to_owned(), ancestor);
        }
        pairs.retain(|pair| {
            !close
                .iter()
                .any(|(test, file)| pair.test == *test || pair.file == *file)
        });
    }
    chosen
}

/// Takes a recording back from its test if one that was given none is about as like it.
fn doubt_what_a_newcomer_claims(chosen: &mut HashMap<String, Ancestor>, pairs: &[Pair]) {
    let newcomers = pairs.iter().filter(|pair| !chosen.contains_key(pair.test));
    let mut doubted = Vec::new();
    for claim in newcomers {
        let is_its_choice = |pair: &&Pair| {
            let found = chosen.get(pair.test).cloned().and_then(Ancestor::found);
            pair.file == claim.file && found.as_deref() == Some(pair.file)
        };
        if let Some(choice) = pairs.iter().find(is_its_choice)
            && choice.likeness - claim.likeness < MARGIN_OVER_NEWCOMER
        {
            doubted.extend([claim, choice]);
        }
    }
    for Pair { test, file, .. } in doubted {
        chosen.insert(
            (*test).to_owned(),
            Ancestor::Unsure(vec![file.to_path_buf()]),
        );
    }
}
