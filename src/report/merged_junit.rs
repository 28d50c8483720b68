//! Joins the `junit.xml` files of several runs.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};

/// The attributes of a suite that count its cases.
const COUNTS: [&str; 4] = ["tests", "failures", "errors", "skipped"];

/// The suites of several files, as one.
#[derive(Default)]
pub struct MergedXml {
    suites: String,
    counts: [f64; 4],
    seconds: f64,
}

impl MergedXml {
    /// Adds the suites of the JUnit file `text`, and appends `suffix` to the name of each suite and
    /// of each test. Returns `None` if the text is not in llm-test's format.
    pub fn add(&mut self, text: &str, suffix: &str) -> Option<()> {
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
        let mut writer = Writer::new(Vec::new());
        loop {
            let event = match reader.read_event().ok()? {
                Event::End(end) if end.name() == root.name() => break,
                Event::Eof => return None,
                Event::Start(start) => Event::Start(renamed(&start, suffix)?),
                other => other,
            };
            writer.write_event(event).ok()?;
        }
        self.suites += String::from_utf8(writer.into_inner()).ok()?.trim_end();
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

/// `element` with `suffix` after its `name` attribute, unless an earlier merge has put it there.
fn renamed(element: &BytesStart, suffix: &str) -> Option<BytesStart<'static>> {
    let mut renamed = element.to_owned();
    renamed.clear_attributes();
    for attribute in element.attributes() {
        let mut attribute = attribute.ok()?;
        if attribute.key.as_ref() == "name" && !attribute.value.ends_with(suffix) {
            let escaped = quick_xml::escape::escape(suffix);
            attribute.value = format!("{}{escaped}", attribute.value).into();
        }
        renamed.push_attribute(attribute);
    }
    Some(renamed)
}
