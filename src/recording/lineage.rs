//! Tells which recording a test had before it was reworded.

use super::file::RecordingFile;
use super::heading::{Heading, plain_prose};
use super::paths::script_path;
use crate::spec::Test;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A test and a recording that are less alike than this have nothing to do with each other.
const LEAST_LIKENESS: f32 = 0.5;
/// By how much a pair must beat every other pair of its test, and of its recording.
const MARGIN: f32 = 0.1;
/// By how much it must beat a test that is then left with no recording. A new test is often written
/// by copying an old one, and may be more like the old words than their own rewording is.
const MARGIN_OVER_NEWCOMER: f32 = 0.3;
/// Comparing every test with every recording would take minutes in a large suite. So each test
/// is compared with the few that share its rarest words, of which this many uses are looked at.
const MOST_CANDIDATES: usize = 6;
const MOST_USES_COUNTED: usize = 200;

/// A recording that no test has at its own path.
pub struct Orphan {
    pub file: RecordingFile,
    pub heading: Heading,
    script_path: PathBuf,
    words: Vec<String>,
    passed: bool,
    runs_lisp: bool,
}

impl Orphan {
    /// Reads `file`, unless it is damaged or has no description to go by.
    pub fn read(file: RecordingFile) -> Option<Self> {
        let recording = file.read_steps(Path::new("")).ok()?;
        Some(Self {
            words: words_of(recording.heading.description.as_ref()?),
            runs_lisp: recording.steps.iter().any(|step| step.action.runs_lisp()),
            passed: recording.passed,
            heading: recording.heading,
            script_path: recording.origin?.script_path,
            file,
        })
    }

    /// Whether `test` could use the steps. Those of a pass show nothing of a bug that is expected.
    fn suits(&self, test: &Test) -> bool {
        let has_own_name = self.has_name_of(test);
        (has_own_name || !(self.passed && test.expected_failure))
            && (test.allow_eval() || !self.runs_lisp)
    }

    /// A number passes to another test when one is put in above it, so it is no name.
    fn has_name_of(&self, test: &Test) -> bool {
        test.has_own_name && self.script_path == script_path(test)
    }

    /// From 0 to 1 for the words shared with the description of `test`, and more for what is the
    /// very same.
    fn likeness(&self, test: &Test, words: &[String]) -> f32 {
        let changes = screen::edits(&self.words, words);
        let mut likeness = similar::diff_ratio(&changes, self.words.len(), words.len());
        if self.words == words && self.heading.has_description_of(test) {
            likeness += if self.heading.has_prose_of(test) {
                1.5
            } else {
                1.0
            };
        }
        likeness + if self.has_name_of(test) { 0.5 } else { 0.0 }
    }
}

/// What there is for a test that has no recording, as indexes of orphans.
#[derive(Debug, Clone, PartialEq)]
pub enum Ancestor {
    Found(usize),
    Unsure(Vec<usize>),
}

/// A test and an orphan that may belong together, by their indexes.
#[derive(Clone, Copy)]
struct Pair {
    test: usize,
    orphan: usize,
    likeness: f32,
}

/// The ancestor of each of `tests` that has one among `orphans`, by the test's index.
pub fn ancestors(tests: &[&Test], orphans: &[Orphan]) -> HashMap<usize, Ancestor> {
    let mut uses: HashMap<String, Vec<usize>> = HashMap::new();
    let mut by_name = HashMap::new();
    for (index, orphan) in orphans.iter().enumerate() {
        for term in terms(&orphan.words) {
            uses.entry(term).or_default().push(index);
        }
        by_name.insert(&orphan.script_path, index);
    }
    let mut pairs = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let words = words_of(&plain_prose(&test.description));
        let mut candidates = sharing_rare_terms(&words, &uses);
        candidates.extend(by_name.get(&script_path(test)));
        for orphan in candidates {
            let likeness = orphans[orphan].likeness(test, &words);
            if likeness >= LEAST_LIKENESS && orphans[orphan].suits(test) {
                pairs.push(Pair {
                    test: index,
                    orphan,
                    likeness,
                });
            }
        }
    }
    pairs.sort_by(|a, b| {
        b.likeness
            .total_cmp(&a.likeness)
            .then((a.test, a.orphan).cmp(&(b.test, b.orphan)))
    });
    let mut chosen = choose(&pairs);
    mark_contested_ancestors_unsure(&mut chosen, &pairs);
    chosen
}

fn words_of(description: &str) -> Vec<String> {
    let words = description.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The words, and the pairs of neighbours, which are rare even where every word is common.
fn terms(words: &[String]) -> HashSet<String> {
    let neighbours = words.windows(2).map(|pair| pair.join(" "));
    neighbours.chain(words.iter().cloned()).collect()
}

/// The indexes of the orphans that share the most of the rarest terms of `words`.
fn sharing_rare_terms(words: &[String], uses: &HashMap<String, Vec<usize>>) -> HashSet<usize> {
    let mut lists = Vec::from_iter(terms(words).iter().filter_map(|term| uses.get(term)));
    lists.sort_by_key(|list| (list.len(), *list));
    let mut counted = Vec::from_iter(lists.into_iter().flatten().copied().take(MOST_USES_COUNTED));
    counted.sort_unstable();
    let mut shares = Vec::from_iter(counted.chunk_by(|a, b| a == b));
    shares.sort_by_key(|share| Reverse(share.len()));
    shares
        .iter()
        .take(MOST_CANDIDATES)
        .map(|share| share[0])
        .collect()
}

/// Gives each test the orphan that it is clearly most like. `pairs` has the likest first.
fn choose(pairs: &[Pair]) -> HashMap<usize, Ancestor> {
    let mut of_test: HashMap<usize, Vec<&Pair>> = HashMap::new();
    let mut of_orphan = of_test.clone();
    for pair in pairs {
        of_test.entry(pair.test).or_default().push(pair);
        of_orphan.entry(pair.orphan).or_default().push(pair);
    }
    let (mut chosen, mut taken) = (HashMap::new(), HashSet::new());
    for best in pairs {
        let is_open =
            |pair: &Pair| !chosen.contains_key(&pair.test) && !taken.contains(&pair.orphan);
        if !is_open(best) {
            continue;
        }
        let rivals = of_orphan[&best.orphan]
            .iter()
            .filter(|pair| pair.test != best.test);
        let related = of_test[&best.test].iter().chain(rivals);
        let close = Vec::from_iter(
            related.filter(|pair| is_open(pair) && best.likeness - pair.likeness < MARGIN),
        );
        for pair in &close {
            let own = close.iter().filter(|other| other.test == pair.test);
            let ancestor = match close.len() {
                1 => Ancestor::Found(pair.orphan),
                _ => Ancestor::Unsure(own.map(|other| other.orphan).collect()),
            };
            chosen.insert(pair.test, ancestor);
            taken.insert(pair.orphan);
        }
    }
    chosen
}

/// Takes an orphan back from its test if a test that was given none is about as like it.
fn mark_contested_ancestors_unsure(chosen: &mut HashMap<usize, Ancestor>, pairs: &[Pair]) {
    let is_choice = |pair: &&Pair| chosen.get(&pair.test) == Some(&Ancestor::Found(pair.orphan));
    let choices: HashMap<usize, &Pair> = pairs
        .iter()
        .filter(is_choice)
        .map(|pair| (pair.orphan, pair))
        .collect();
    let mut doubted: Vec<&Pair> = Vec::new();
    for claim in pairs.iter().filter(|pair| !chosen.contains_key(&pair.test)) {
        if let Some(choice) = choices.get(&claim.orphan)
            && choice.likeness - claim.likeness < MARGIN_OVER_NEWCOMER
        {
            doubted.extend([claim, choice]);
        }
    }
    for pair in doubted {
        chosen.insert(pair.test, Ancestor::Unsure(vec![pair.orphan]));
    }
}
