//! `mutation.json`, in the schema of Stryker's reports.

use super::mutants::explanation;
use crate::results::{Library, Mutant, MutantClass, MutationResults};
use crate::text::relative;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::Path;

/// The text of the file. `base` is the folder that files are named from.
pub fn render(results: &MutationResults, base: &Path) -> String {
    let mut by_library = vec![Vec::new(); results.libraries.len()];
    for (id, (index, mutant, class)) in (1..).zip(results.mutants()) {
        let mut entry = entry(id, &results.libraries[index], mutant, class);
        let reaching = results
            .tests
            .iter()
            .filter(|test| test.reaches(index, mutant.place));
        entry["coveredBy"] = reaching.map(|test| test.name.as_str()).collect();
        by_library[index].push(entry);
    }
    let mut files = Map::new();
    for (library, mutants) in results.libraries.iter().zip(by_library) {
        let file = json!({"language": "lisp", "source": *library.text, "mutants": mutants});
        files.insert(relative(&library.file, base), file);
    }
    let report = json!({
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "llm-test", "version": env!("CARGO_PKG_VERSION")},
        "files": files,
        "testFiles": test_files(results, base),
    });
    format!("{report:#}\n")
}

fn entry(id: usize, library: &Library, mutant: &Mutant, class: &MutantClass) -> Value {
    let (status, reason) = match class {
        MutantClass::Caught {
            reason,
            timed_out: true,
            ..
        } => ("Timeout", format!("caught: {reason}")),
        MutantClass::Caught { reason, .. } => ("Killed", format!("caught: {reason}")),
        MutantClass::Unchecked(finding) => {
            ("Survived", format!("unchecked: {}", explanation(finding)))
        }
        MutantClass::Unseen => (
            "Survived",
            "unseen: nothing that the tests look at changed".into(),
        ),
        MutantClass::Unreached => ("NoCoverage", "unreached: no test runs this code".into()),
        MutantClass::DoesNotLoad => ("CompileError", "left out: it does not load".into()),
        MutantClass::NotTried => ("Ignored", "not tried: it is outside the sample".into()),
    };
    let position = |offset| {
        let position = library.position(offset);
        json!({"line": position.line, "column": position.column})
    };
    let mut entry = json!({
        "id": id.to_string(),
        "mutatorName": mutant.kind,
        "replacement": mutant.replacement,
        "location": {"start": position(mutant.range.start), "end": position(mutant.range.end)},
        "status": status,
        "statusReason": reason,
    });
    if let MutantClass::Caught { test, .. } = class {
        entry["killedBy"] = json!([test]);
    }
    entry
}

fn test_files(results: &MutationResults, base: &Path) -> Value {
    let mut names: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for test in &results.tests {
        names
            .entry(relative(&test.spec_file, base))
            .or_default()
            .push(test.name.as_str());
    }
    let file = |(file, mut names): (String, Vec<&str>)| {
        names.sort_unstable();
        let tests: Value = names
            .iter()
            .map(|name| json!({"id": name, "name": name}))
            .collect();
        (file, json!({"tests": tests}))
    };
    names.into_iter().map(file).collect()
}
