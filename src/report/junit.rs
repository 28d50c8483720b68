//! `junit.xml`, for CI services. As in ERT, an expected failure is green, an unexpected pass red.

use super::console;
use super::json::{JsonRun, spec_file};
use crate::results::TestResult;
use crate::step::Outcome;
use crate::text::printable;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};
use std::io;
use std::path::Path;

type XmlWriter = Writer<Vec<u8>>;

/// The attributes of a suite that count its cases.
const COUNTS: [&str; 4] = ["tests", "failures", "errors", "skipped"];

/// The text of the file. `base` is the folder that messages name files from.
pub fn render(run: &JsonRun, results: &[TestResult], base: &Path) -> String {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_document(&mut writer, run, results, base).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

/// The suites of several files, as one.
#[derive(Default)]
pub struct MergedXml {
    suites: String,
    counts: [f64; 4],
    seconds: f64,
}

impl MergedXml {
    /// Adds the suites of the JUnit file `text`. Returns `None` if it is not in llm-test's format.
    pub fn add(&mut self, text: &str) -> Option<()> {
        let mut reader = Reader::from_str(text);
        let root = loop {
            match reader.read_event().ok()? {
                Event::Start(root) => break root,
                Event::Eof => return None,
                _ => {}
            }
        };
        let number =
            |name: &str| -> Option<f64> { root.try_get_attribute(name).ok()??.value.parse().ok() };
        for (count, name) in self.counts.iter_mut().zip(COUNTS) {
            *count += number(name)?;
        }
        self.seconds += number("time")?;
        let inside = reader.read_to_end(root.name()).ok()?;
        self.suites += text
            .get(inside.start as usize..inside.end as usize)?
            .trim_end();
        Some(())
    }

    pub fn text(&self) -> String {
        let attribute = |(name, count): (&str, f64)| format!(" {name}=\"{count}\"");
        let counts: String = COUNTS.into_iter().zip(self.counts).map(attribute).collect();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <testsuites name=\"llm-test\"{counts} time=\"{:.3}\">{}\n</testsuites>\n",
            self.seconds, self.suites
        )
    }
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
    let line = result.test.position().line.to_string();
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
            console::account(result, base)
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
