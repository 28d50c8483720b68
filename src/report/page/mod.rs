//! `index.html`: one file with runs as data, and the scripts that show them.
//!
//! `data.js` has the types of that data. A merged page has a part for each run.

mod mutants;
mod pools;
mod trace;

use super::json::JsonRun;
use crate::results::MutationResults;
use crate::results::TestResult;
use pools::Pools;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;
use trace::Trace;

const SCRIPTS: [&str; 11] = [
    include_str!("data.js"),
    include_str!("elements.js"),
    include_str!("address.js"),
    include_str!("screen.js"),
    include_str!("sides.js"),
    include_str!("difference.js"),
    include_str!("pins.js"),
    include_str!("list.js"),
    include_str!("test.js"),
    include_str!("mutants.js"),
    include_str!("main.js"),
];
const DATA_START: &str = r#"<script id="data" type="application/json">"#;

/// What a page holds.
#[derive(Deserialize)]
struct PageData {
    parts: Vec<Value>,
}

/// The data of one run. `base` is the folder that files are named from.
pub fn part(
    run: &JsonRun,
    results: &[TestResult],
    mutation: Option<&MutationResults>,
    base: &Path,
) -> Value {
    let mut pools = Pools::new();
    let traces: Vec<Trace> = results
        .iter()
        .map(|result| Trace::new(result, base, &mut pools))
        .collect();
    json!({
        "runs": [run],
        "tests": traces,
        "pools": pools.into_json(),
        "mutation": mutation.map(|results| mutants::describe(results, base)),
        "mutationRemarks": mutation.map(super::mutants::remarks),
    })
}

/// A part with no screens, for `runs` and `tests` of a `results.json`.
pub fn part_without_screens(runs: &[Value], tests: &[Value]) -> Value {
    let traces: Vec<Value> = tests
        .iter()
        .map(|result| json!({"result": result}))
        .collect();
    json!({"runs": runs, "tests": traces, "pools": Pools::new().into_json()})
}

/// Reads the data of each run back from the HTML `text`. Returns `None` for a page from the first
/// release, which lacks that data.
pub fn parts_of(text: &str) -> Option<Vec<Value>> {
    let (data, _) = text.split_once(DATA_START)?.1.split_once("</script>")?;
    Some(serde_json::from_str::<PageData>(data).ok()?.parts)
}

/// The text of the page.
pub fn render(parts: Vec<Value>) -> String {
    let data = Value::from_iter([("parts", parts)]).to_string();
    // A browser would end the element at a `</script>` in the data, even inside a JSON string.
    let without_markup = data.replace('<', "\\u003c").replace('>', "\\u003e");
    include_str!("page.html")
        .replace("/*STYLE*/", include_str!("page.css"))
        .replace("/*SCRIPT*/", &SCRIPTS.concat())
        .replace(DATA_START, &format!("{DATA_START}{without_markup}"))
}
