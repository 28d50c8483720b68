//! `junit.xml`, for CI services. As in ERT, an expected failure is green, an unexpected pass red.

use super::console;
use super::json::{JsonRun, spec_file};
use crate::results::TestResult;
use crate::step::Outcome;
use crate::text::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use std::io;
use std::path::Path;

type XmlWriter = Writer<Vec<u8>>;

/// The text of the file. `base` is the folder that messages name files from.
pub fn render(run: &JsonRun, results: &[TestResult], base: &Path) -> String {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_document(&mut writer, run, results, base).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

/// The element that marks a test case that did not simply pass.
fn outcome_element(result: &TestResult) -> Option<&'static str> {
    match result.outcome {
        Outcome::Skipped(_) => Some("skipped"),
        Outcome::Error(_) => Some("error"),
        _ if result.is_expected() => None,
        _ => Some("failure"),
    }
}

fn write_document(
    writer: &mut XmlWriter,
    run: &JsonRun,
    results: &[TestResult],
    base: &Path,
) -> io::Result<()> {
    let count = |element| {
        let marked = results
            .iter()
            .filter(|result| outcome_element(result) == Some(element));
        marked.count().to_string()
    };
    let seconds: f64 = results.iter().map(TestResult::seconds).sum();
    let totals = [
        ("name", "llm-test".to_owned()),
        ("tests", results.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", format!("{seconds:.3}")),
        // JUnit's schema allows no zone.
        ("timestamp", run.started.trim_end_matches('Z').to_owned()),
    ];
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    for element in ["testsuites", "testsuite"] {
        let attributes = totals.iter().map(|(name, value)| (*name, value.as_str()));
        writer.write_event(Event::Start(
            BytesStart::new(element).with_attributes(attributes),
        ))?;
    }
    for result in results {
        write_case(writer, result, base)?;
    }
    for element in ["testsuite", "testsuites"] {
        writer.write_event(Event::End(BytesEnd::new(element)))?;
    }
    Ok(())
}

fn write_case(writer: &mut XmlWriter, result: &TestResult, base: &Path) -> io::Result<()> {
    let group = printable(result.test.group.name.trim());
    let time = format!("{:.3}", result.seconds());
    let file = printable(&spec_file(result, base));
    let line = result.reported_position().1.line.to_string();
    let attributes = [
        ("name", result.test.name.as_str()),
        ("classname", &group),
        ("time", &time),
        ("file", &file),
        ("line", &line),
    ];
    writer.write_event(Event::Start(
        BytesStart::new("testcase").with_attributes(attributes),
    ))?;
    if let Some(name) = outcome_element(result) {
        let message = console::headline(result);
        let account = if result.is_expected() {
            String::new()
        } else {
            console::account(result, base, &mut Default::default())
        };
        let element = writer
            .create_element(name)
            .with_attribute(("message", message.as_str()));
        element.write_text_content(BytesText::new(&account))?;
    }
    let has_failed_as_expected =
        result.is_expected() && matches!(result.outcome, Outcome::Failed(_));
    let note = has_failed_as_expected
        .then(|| format!("An expected failure: {}", console::headline(result)));
    let remarks = Vec::from_iter(note.into_iter().chain(console::remarks(result))).join("\n");
    if !remarks.is_empty() {
        writer
            .create_element("system-out")
            .write_text_content(BytesText::new(&remarks))?;
    }
    writer.write_event(Event::End(BytesEnd::new("testcase")))
}
