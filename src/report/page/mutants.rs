//! The mutants as the page shows them.

use super::trace::signed;
use crate::report::mutants::advice;
use crate::results::{Library, Mutant, MutantClass, MutationResults};
use crate::text::{cut, relative};
use serde_json::{Value, json};
use std::path::Path;

/// The most characters of a mutant's code, and of its lines before and after it.
const LONGEST_CODE: usize = 600;

/// The page's data for each mutant that is caught, unchecked, unseen or unreached.
pub fn describe(results: &MutationResults, base: &Path) -> Vec<Value> {
    let run_functions: Vec<_> = (0..results.libraries.len())
        .map(|index| results.lines_of_run_functions(index))
        .collect();
    let describe_one = |(index, mutant, class): (usize, &Mutant, &MutantClass)| {
        let mut entry = match class {
            MutantClass::Caught {
                test, step, reason, ..
            } => {
                let reason = reason.lines().next();
                json!({"class": "caught", "test": test, "step": step, "reason": reason})
            }
            MutantClass::Unchecked(finding) => json!({
                "class": "unchecked",
                "test": finding.test,
                "step": finding.step,
                "reason": format!("It stays green, but its screen differs {}", finding.place),
                "difference": signed(&finding.changes),
                "check": finding.remedy.check(),
                "advice": advice(&finding.remedy),
            }),
            MutantClass::Unseen => json!({"class": "unseen"}),
            MutantClass::Unreached => {
                let function = results.libraries[index].function_at(mutant.range.start);
                let is_run = function.map(|(_, line)| run_functions[index].contains(&line));
                json!({"class": "unreached", "isFunctionRun": is_run})
            }
            MutantClass::DoesNotLoad | MutantClass::NotTried => return None,
        };
        entry["change"] = change(&results.libraries[index], mutant, base);
        Some(entry)
    };
    results.mutants().filter_map(describe_one).collect()
}

fn change(library: &Library, mutant: &Mutant, base: &Path) -> Value {
    let before = library.text[..mutant.range.start].rsplit('\n').next();
    let after = library.text[mutant.range.end..].lines().next();
    let start = library.position(mutant.range.start);
    json!({
        "file": relative(&library.file, base),
        "line": start.line,
        "column": start.column,
        "function": library.function_at(mutant.range.start).map(|(name, _)| name),
        "kind": mutant.kind,
        "before": cut(before.unwrap_or_default(), LONGEST_CODE),
        "original": cut(library.original(mutant), LONGEST_CODE),
        "replacement": cut(&mutant.replacement, LONGEST_CODE),
        "after": cut(after.unwrap_or_default(), LONGEST_CODE),
    })
}
