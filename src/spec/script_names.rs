//! Names the scripts of tests that have no name of their own.

use super::test::{Test, slug};
use std::collections::{BTreeMap, HashMap, HashSet};

/// How many of a description's words make the name, unless another description starts alike.
const USUAL_WORDS: usize = 6;
const MOST_WORDS: usize = 14;
/// How many of a description's characters those words are taken from.
const LONGEST_START: usize = 400;

/// Gives each of `tests` that has no name the fewest first words that no other of its group has.
pub fn assign<'t>(tests: impl Iterator<Item = &'t mut Test>) {
    let mut by_group: HashMap<String, Vec<&mut Test>> = HashMap::new();
    for test in tests {
        let group = test.name.rsplit_once('/').unwrap_or_default().0;
        by_group.entry(group.to_owned()).or_default().push(test);
    }
    by_group.into_values().for_each(assign_in_group);
}

fn assign_in_group(tests: Vec<&mut Test>) {
    let (named, unnamed): (Vec<_>, Vec<_>) = tests.into_iter().partition(|test| test.has_own_name);
    let mut taken: HashSet<String> = named.iter().map(|test| test.script_name.clone()).collect();
    let mut waiting = Vec::from_iter(unnamed.into_iter().map(|test| (first_words(test), test)));
    for count in USUAL_WORDS..=MOST_WORDS {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for (words, test) in &mut waiting {
            if count == USUAL_WORDS {
                test.script_name = words[..count.min(words.len())].join("-");
            } else if let Some(word) = words.get(count - 1) {
                test.script_name.push('-');
                test.script_name.push_str(word);
            }
            *uses.entry(test.script_name.clone()).or_default() += 1;
        }
        waiting.retain(|(_, test)| {
            uses[&test.script_name] > 1 || !taken.insert(test.script_name.clone())
        });
    }
    // These descriptions differ only later, or not at all.
    let mut twins: HashMap<String, usize> = HashMap::new();
    for (_, test) in waiting {
        let words = test.script_name.clone();
        let count = twins.entry(words.clone()).or_insert(1);
        while !taken.insert(test.script_name.clone()) {
            *count += 1;
            test.script_name = format!("{words}-{count}");
        }
    }
}

fn first_words(test: &Test) -> Vec<String> {
    // This runs for every test at registration, so only the start of a description is read.
    let text = &test.description;
    let long_text = Some(text).filter(|text| text.len() > LONGEST_START);
    let end = long_text.and_then(|text| text.char_indices().nth(LONGEST_START));
    let start = &text[..end.map_or(text.len(), |(at, _)| at)];
    let chunks = start
        .split(' ')
        .filter(|chunk| chunk.contains(char::is_alphanumeric));
    let slug = slug(&Vec::from_iter(chunks.take(MOST_WORDS)).join(" "));
    let words = slug.split('-').filter(|word| !word.is_empty());
    let words = Vec::from_iter(words.take(MOST_WORDS).map(str::to_owned));
    if words.is_empty() {
        vec!["test".into()]
    } else {
        words
    }
}
