//! `junit.xml`, for CI services. As in ERT, an expected failure is green and an unexpected pass is not.

use super::console;
use crate::run::TestResult;
use crate::step::Outcome;
use crate::text::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io;
use std::path::Path;

fn element(result: &TestResult) -> Option<&'static str> {
    match result.outcome {
        Outcome::Skipped(_) => Some("skipped"),
        Outcome::Error(_) => Some("error"),
        _ => (!result.is_expected()).then_some("failure"),
    }
}

pub fn render(results: &[TestResult], base: &Path) -> String {
    let count = |name| {
        results
            .iter()
            .filter(|result| element(result) == Some(name))
            .count()
            .to_string()
    };
    let totals = [
        ("name", "llm-test".to_owned()),
        ("tests", results.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        (
            "time",
            format!(
                "{:.3}",
                results.iter().map(|result| result.seconds()).sum::<f64>()
            ),
        ),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    let written = writer
        .write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))
        .and_then(|()| {
            let suites = writer
                .create_element("testsuites")
                .with_attributes(totals())
                .write_inner_content(|writer| {
                    let suite = writer.create_element("testsuite").with_attributes(totals());
                    suite
                        .write_inner_content(|writer| {
                            results
                                .iter()
                                .try_for_each(|result| case(writer, result, base))
                        })
                        .map(drop)
                });
            suites.map(drop)
        });
    written.expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

fn case(writer: &mut Writer<Vec<u8>>, result: &TestResult, base: &Path) -> io::Result<()> {
    let (group, time) = (
        printable(result.test.group.name.trim()),
        format!("{:.3}", result.seconds()),
    );
    let attributes = [
        ("name", result.test.name.as_str()),
        ("classname", &group),
        ("time", &time),
    ];
    let content = |writer: &mut Writer<Vec<u8>>| {
        if let Some(name) = element(result) {
            let account = if result.is_expected() {
                String::new()
            } else {
                console::account(result, base)
            };
            let element = writer
                .create_element(name)
                .with_attribute(("message", console::headline(result).as_str()));
            element.write_text_content(BytesText::new(&account))?;
        }
        if let Some(remarks) = console::remarks(result) {
            writer
                .create_element("system-out")
                .write_text_content(BytesText::new(&remarks))?;
        }
        Ok(())
    };
    writer
        .create_element("testcase")
        .with_attributes(attributes)
        .write_inner_content(content)
        .map(drop)
}
