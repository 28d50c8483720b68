//! The results of mutation as plain text.

use crate::results::{Library, Mutant, MutantClass, MutationResults, Remedy, UncheckedChange};
use crate::text::{cut, indent, printable, relative};
use screen::Change;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

const MOST_CHANGED_LINES: usize = 12;
const MOST_FUNCTIONS: usize = 20;
const LONGEST_CODE: usize = 160;

/// The console text of a mutation run: each unchecked mutant, remarks, `more_lines`, and the
/// counts.
pub fn render(results: &MutationResults, more_lines: Vec<String>, base: &Path) -> String {
    let mut lines = Vec::new();
    for (index, mutant, class) in results.mutants() {
        if let MutantClass::Unchecked(finding) = class {
            lines.push(unchecked(&results.libraries[index], mutant, finding, base));
        }
    }
    lines.extend(unreached_by_function(results, base));
    lines.extend(
        remarks(results)
            .iter()
            .map(|remark| format!("llm-test: {remark}")),
    );
    lines.extend(more_lines);
    lines.push(format!("mutants: {}", counts(results)));
    printable(&lines.join("\n"))
}

/// A line for each of the functions that have the most unreached mutants, in the source's order.
fn unreached_by_function(results: &MutationResults, base: &Path) -> Vec<String> {
    let mut counts: BTreeMap<(usize, usize, &str), (usize, usize)> = BTreeMap::new();
    for (index, mutant, class) in results.mutants() {
        if let Some((name, line)) = results.libraries[index].function_at(mutant.range.start) {
            let (unreached, all) = counts.entry((index, line, name)).or_default();
            *unreached += usize::from(matches!(class, MutantClass::Unreached));
            *all += 1;
        }
    }
    let mut functions = Vec::from_iter(
        counts
            .into_iter()
            .filter(|(_, (unreached, _))| *unreached > 0),
    );
    functions.sort_by_key(|(_, (unreached, _))| Reverse(*unreached));
    let left_out = functions
        .drain(MOST_FUNCTIONS.min(functions.len())..)
        .count();
    functions.sort();
    let in_words = |((index, line, name), (unreached, all)): ((usize, usize, &str), _)| {
        let file = relative(&results.libraries[index].file, base);
        format!("{file}:{line}:1: unreached: {unreached} of {all} in {name}")
    };
    let rest = (left_out > 0)
        .then(|| format!("llm-test: {left_out} more functions have unreached mutants"));
    functions.into_iter().map(in_words).chain(rest).collect()
}

/// The numbers of caught, unchecked, unseen and unreached mutants, in words.
fn counts(results: &MutationResults) -> String {
    format!(
        "{} caught, {} unchecked, {} unseen, {} unreached",
        results.count(|class| matches!(class, MutantClass::Caught { .. })),
        results.count(|class| matches!(class, MutantClass::Unchecked(_))),
        results.count(|class| matches!(class, MutantClass::Unseen)),
        results.count(|class| matches!(class, MutantClass::Unreached)),
    )
}

fn unchecked(library: &Library, mutant: &Mutant, finding: &UncheckedChange, base: &Path) -> String {
    let start = library.position(mutant.range.start);
    let on_one_line = |code: &str| {
        cut(
            &Vec::from_iter(code.lines().map(str::trim)).join(" "),
            LONGEST_CODE,
        )
    };
    format!(
        "{}:{}:{}: unchecked: {}\n  - {}\n  + {}\n{}",
        relative(&library.file, base),
        start.line,
        start.column,
        mutant.kind,
        on_one_line(library.original(mutant)),
        on_one_line(&mutant.replacement),
        indent(&explanation(finding), "  "),
    )
}

/// Where a mutant shows, how, and what would catch it.
pub fn explanation(finding: &UncheckedChange) -> String {
    let UncheckedChange {
        test,
        place,
        changes,
        remedy,
        ..
    } = finding;
    let mut difference = Change::list(changes);
    difference.truncate(MOST_CHANGED_LINES);
    if let Some(more @ 1..) = changes.len().checked_sub(MOST_CHANGED_LINES) {
        difference.push(format!("… and {more} more lines"));
    }
    let mut advice = advice(remedy);
    if let Some(lines) = remedy.check() {
        advice += &format!("\n{}", lines.trim_end());
    }
    format!(
        "{test} stays green, but its screen differs {place}\n{}\n{advice}",
        indent(&difference.join("\n"), "  ")
    )
}

/// What to do about an unchecked mutant. The lines of a suggested check are to follow these words.
pub fn advice(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Check { location, .. } => {
            let place = match location {
                Some(location) => format!("before {location}"),
                None => "there, once an update has made a script of the recording".to_owned(),
            };
            format!("To catch it, add these lines {place}")
        }
        Remedy::AnotherTest => "That test expects to fail, and a check there could pin its bug. \
                                Add a test that passes."
            .to_owned(),
        Remedy::StrictScreens => {
            "No simple check tells these apart; `strict-screens: true` would.".to_owned()
        }
    }
}

/// What limits the run's counts, such as a sample or a stop. Each remark starts in lower case.
pub fn remarks(results: &MutationResults) -> Vec<String> {
    let mut remarks = Vec::new();
    if !results.is_confined {
        remarks.push("the mutants ran unconfined".to_owned());
    }
    for test in results.tests.iter().filter(|test| test.counts.is_none()) {
        remarks.push(format!(
            "{} went red when its places were counted, so it counts as reaching all that it loads",
            test.name.as_str()
        ));
    }
    if let count @ 1.. = results.count(|class| matches!(class, MutantClass::DoesNotLoad)) {
        remarks.push(format!("{count} more did not load, and were left out"));
    }
    match results.count(|class| matches!(class, MutantClass::NotTried)) {
        0 => {}
        count if results.was_stopped => remarks.push(format!("stopped, with {count} not tried")),
        count => remarks.push(format!(
            "{count} more are reached, but outside the sample (LLM_TEST_MUTANTS)"
        )),
    }
    remarks
}
