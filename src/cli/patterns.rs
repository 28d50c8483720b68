//! Chooses tests by the patterns of the command line.

use crate::recording::script_path;
use crate::spec::Test;
use crate::text::{did_you_mean, quoted};
use std::path::Path;
use thiserror::Error;

/// A pattern that chooses nothing.
#[derive(Debug, PartialEq, Error)]
pub enum NoMatch {
    #[error("No test has {pattern} in its name.{guess} `llm-test list` names the tests.")]
    Name { pattern: String, guess: String },
    #[error(
        "{0} is no place in a spec or a script of the tests. `llm-test list` has their places."
    )]
    Place(String),
}

/// The names of those of `tests` that one of `patterns` chooses. Files are named from `base`.
pub fn choose(tests: &[Test], patterns: &[String], base: &Path) -> Result<Vec<String>, NoMatch> {
    let mut is_chosen = vec![patterns.is_empty(); tests.len()];
    for pattern in patterns {
        for index in chosen_by(tests, pattern, base)? {
            is_chosen[index] = true;
        }
    }
    let chosen = tests
        .iter()
        .zip(is_chosen)
        .filter(|(_, is_chosen)| *is_chosen);
    Ok(chosen.map(|(test, _)| test.name.clone()).collect())
}

fn chosen_by(tests: &[Test], pattern: &str, base: &Path) -> Result<Vec<usize>, NoMatch> {
    let indexes_of = |fits: &dyn Fn(&Test) -> bool| {
        Vec::from_iter((0..tests.len()).filter(|index| fits(&tests[*index])))
    };
    let (file, line) = split_place(pattern);
    if let Some(file) = base
        .join(file)
        .canonicalize()
        .ok()
        .filter(|file| file.is_file())
    {
        let is_file = |own: &Path| own.canonicalize().is_ok_and(|own| own == file);
        let mut of_spec = indexes_of(&|test| is_file(test.file()));
        if let Some(line) = line {
            // A line of the group, above its first test, stands for the whole file.
            let line_of = |index: &usize| tests[*index].position().line;
            let around = of_spec.iter().map(line_of).rfind(|start| *start <= line);
            of_spec.retain(|index| around.is_none_or(|start| line_of(index) == start));
        }
        let found = [of_spec, indexes_of(&|test| is_file(&script_path(test)))].concat();
        // A file such as `steep` may happen to have a test's name.
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let part = pattern.to_lowercase();
    // A whole name, as a failure prints it, does not choose the longer names too.
    let mut found = indexes_of(&|test| test.name == part);
    if found.is_empty() {
        let part = part.strip_prefix("llm-test/").unwrap_or(&part);
        found = indexes_of(&|test| test.short_name().contains(part));
    }
    if !found.is_empty() {
        Ok(found)
    } else if file.ends_with(".yaml") || file.ends_with(".yml") {
        Err(NoMatch::Place(quoted(pattern)))
    } else {
        let last_parts = tests.iter().filter_map(|test| test.name.rsplit('/').next());
        Err(NoMatch::Name {
            guess: did_you_mean(&part, last_parts.chain(tests.iter().map(Test::short_name))),
            pattern: quoted(pattern),
        })
    }
}

/// The file and the line of `FILE`, `FILE:LINE` or `FILE:LINE:COLUMN:`, as messages have them.
fn split_place(pattern: &str) -> (&str, Option<usize>) {
    let (mut file, mut line) = (pattern.trim_end_matches(':'), None);
    while let Some((before, Ok(number))) = file.rsplit_once(':').map(|(a, b)| (a, b.parse())) {
        (file, line) = (before, Some(number));
    }
    (file, line)
}
