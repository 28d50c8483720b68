//! `lcov.info`: how often the tests run each function and each line of the libraries.

use crate::results::MutationResults;
use crate::text::relative;
use std::collections::BTreeMap;
use std::path::Path;

/// The text of `lcov.info`. A line's count is the highest among the forms that start on it.
pub fn render(results: &MutationResults, base: &Path) -> String {
    let runs = |place: usize| -> u64 {
        let counts = results.tests.iter().filter_map(|test| test.counts.as_ref());
        counts.filter_map(|reached| reached.get(&place)).sum()
    };
    let mut text = String::new();
    for library in results.libraries.iter() {
        let mut lines: BTreeMap<usize, u64> = BTreeMap::new();
        for (place, line) in library.place_lines() {
            let count = lines.entry(line).or_default();
            *count = runs(place).max(*count);
        }
        text += &format!("TN:\nSF:{}\n", relative(&library.file, base));
        let functions = library.functions();
        let mut called = 0;
        for (line, (name, places)) in &functions {
            // The outermost form of a body comes first, and runs at each call.
            let calls = runs(places[0]);
            text += &format!("FN:{line},{name}\nFNDA:{calls},{name}\n");
            called += usize::from(calls > 0);
        }
        text += &format!("FNF:{}\nFNH:{called}\n", functions.len());
        for (line, count) in &lines {
            text += &format!("DA:{line},{count}\n");
        }
        let hit = lines.values().filter(|count| **count > 0).count();
        text += &format!("LF:{}\nLH:{hit}\nend_of_record\n", lines.len());
    }
    text
}
