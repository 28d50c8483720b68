//! `junit.xml`, for CI services. As in ERT, an expected failure is green, an unexpected pass red.

use super::console::first_line;
use super::json::JsonDocument;
use crate::text::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use serde::Deserialize;
use std::collections::HashSet;
use std::io;

type XmlWriter = Writer<Vec<u8>>;

/// What JUnit shows of a test in `results.json`. A report of an earlier release lacks some of it.
#[derive(Deserialize)]
pub struct TestCase {
    name: String,
    group: Option<String>,
    emacs: Option<String>,
    outcome: String,
    expected: bool,
    reason: String,
    account: Option<String>,
    remarks: Option<String>,
    file: String,
    line: Option<usize>,
    seconds: f64,
}

impl TestCase {
    /// The element that marks a test case that did not simply pass.
    fn outcome_element(&self) -> Option<&'static str> {
        match self.outcome.as_str() {
            "skipped" => Some("skipped"),
            "error" => Some("error"),
            _ if self.expected => None,
            _ => Some("failure"),
        }
    }
}

/// The text of the file for `results`.
pub fn render(results: &JsonDocument) -> String {
    let cases = results.tests.iter().map(TestCase::deserialize);
    let mut cases = Vec::from_iter(cases.map(|case| case.expect("a document has only test cases")));
    // GitLab keeps only the first test of a name, so a red one on another Emacs would be lost.
    let names: HashSet<&String> = cases.iter().map(|case| &case.name).collect();
    if names.len() < cases.len() {
        for case in &mut cases {
            let suffix = case
                .emacs
                .iter()
                .map(|version| format!(" (Emacs {version})"));
            case.name.extend(suffix);
        }
    }
    let started = results
        .runs
        .iter()
        .filter_map(|run| run["started"].as_str());
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_document(&mut writer, &cases, started.min()).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

fn write_document(
    writer: &mut XmlWriter,
    cases: &[TestCase],
    started: Option<&str>,
) -> io::Result<()> {
    let count = |element| {
        let marked = cases
            .iter()
            .filter(|case| case.outcome_element() == Some(element));
        marked.count().to_string()
    };
    let seconds: f64 = cases.iter().map(|case| case.seconds).sum();
    let mut totals = vec![
        ("name", "llm-test".to_owned()),
        ("tests", cases.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", format!("{seconds:.3}")),
    ];
    // JUnit's schema allows no zone.
    totals.extend(started.map(|time| ("timestamp", printable(time.trim_end_matches('Z')))));
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    for element in ["testsuites", "testsuite"] {
        let attributes = totals.iter().map(|(name, value)| (*name, value.as_str()));
        writer.write_event(Event::Start(
            BytesStart::new(element).with_attributes(attributes),
        ))?;
    }
    for case in cases {
        write_case(writer, case)?;
    }
    for element in ["testsuite", "testsuites"] {
        writer.write_event(Event::End(BytesEnd::new(element)))?;
    }
    Ok(())
}

fn write_case(writer: &mut XmlWriter, case: &TestCase) -> io::Result<()> {
    let group = case.group.as_deref().or(case.name.split('/').nth(1));
    let mut attributes = vec![
        ("name", printable(&case.name)),
        ("classname", printable(group.unwrap_or_default())),
        ("time", format!("{:.3}", case.seconds)),
        ("file", printable(&case.file)),
    ];
    attributes.extend(case.line.map(|line| ("line", line.to_string())));
    let attributes = attributes
        .iter()
        .map(|(name, value)| (*name, value.as_str()));
    writer.write_event(Event::Start(
        BytesStart::new("testcase").with_attributes(attributes),
    ))?;
    let headline = first_line(&case.reason);
    if let Some(name) = case.outcome_element() {
        let account = match case.expected {
            true => String::new(),
            false => printable(case.account.as_ref().unwrap_or(&case.reason)),
        };
        let element = writer
            .create_element(name)
            .with_attribute(("message", headline.as_str()));
        element.write_text_content(BytesText::new(&account))?;
    }
    let has_failed_as_expected = case.expected && case.outcome == "failed";
    let note = has_failed_as_expected.then(|| format!("An expected failure: {headline}"));
    let remarks = Vec::from_iter(note.into_iter().chain(case.remarks.clone())).join("\n");
    if !remarks.is_empty() {
        writer
            .create_element("system-out")
            .write_text_content(BytesText::new(&printable(&remarks)))?;
    }
    writer.write_event(Event::End(BytesEnd::new("testcase")))
}
