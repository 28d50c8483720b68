//! A test's set-up as plain data, from which a new spec with the same set-up is written.

use super::folder::{FileContents, LoadedSpecs};
use super::mapping::MappingKind;
use super::reader::SpecReader;
use super::schema::OPTION_KEYS;
use super::script_names;
use super::structure::{GROUP_KEYS, TEST_KEYS};
use super::test::Test;
use super::yaml::{self, Node, NodeKind};
use serde_json::{Map, Value, json};
use std::path::Path;

/// The options that say how a test is run or judged, rather than how its child is set up.
const NOT_SET_UP: [&str; 4] = ["tags", "skip", "record", "strict-screens"];

/// The keys of a group and of a test that set a child up, with their values as they were typed.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct SetUpData {
    pub group: Map<String, Value>,
    pub test: Map<String, Value>,
}

impl SetUpData {
    pub fn of(test: &Test) -> Self {
        let documents = yaml::parse(&test.group.source.text).unwrap_or_default();
        let is_its_group = |document: &&Node| document.place.number() <= test.place.number();
        let Some(group) = documents.iter().rfind(is_its_group) else {
            return Self::default();
        };
        let pairs = group.pairs().unwrap_or_default();
        let mut entries = pairs.iter().flat_map(|(_, value)| value.one_or_many());
        let own = entries.find(|entry| entry.place == test.place);
        let mut reader = SpecReader::new(&test.group.source, &|_| None);
        let mut options = |node| set_up_options(&mut reader, node);
        Self {
            group: options(group),
            test: own.map(options).unwrap_or_default(),
        }
    }

    /// A YAML document with the group `group`, whose one test has this set-up and the keys `own`.
    pub fn spec_text(&self, group: &str, mut own: Map<String, Value>) -> String {
        let mut document = Map::from_iter([("group".to_owned(), json!(group))]);
        document.extend(self.group.clone());
        own.extend(self.test.clone());
        document.insert("tests".into(), json!([own]));
        serde_yaml::to_string(&document).expect("JSON with text keys is YAML")
    }
}

/// Reads `text` as if it were the spec at `path`. Returns its last test, or its errors.
pub fn load_text(path: &Path, text: &str) -> Result<Test, String> {
    let mut loaded = LoadedSpecs::default();
    loaded.add(
        FileContents::parse(path, text.as_bytes(), &|_| None),
        path,
        Path::new(""),
    );
    script_names::assign(loaded.groups.iter_mut().flat_map(|(_, tests)| tests));
    let last = loaded.groups.pop().and_then(|(_, mut tests)| tests.pop());
    last.filter(|_| loaded.errors.is_empty())
        .ok_or_else(|| loaded.errors.join("\n"))
}

/// The options of set-up in `node`, which is a group or a test.
fn set_up_options(reader: &mut SpecReader, node: &Node) -> Map<String, Value> {
    let known = [GROUP_KEYS, TEST_KEYS, OPTION_KEYS].concat();
    let entries = reader.entries(
        node.pairs().unwrap_or_default(),
        &known,
        MappingKind::GroupOrTest,
    );
    let keys = OPTION_KEYS.iter().filter(|key| !NOT_SET_UP.contains(key));
    keys.filter_map(|key| Some((key.to_string(), data(entries.get(*key)?))))
        .collect()
}

fn data(node: &Node) -> Value {
    match &node.kind {
        NodeKind::Null(typed) if typed.is_empty() => Value::Null,
        NodeKind::Null(text) | NodeKind::Text { text, .. } => json!(text),
        NodeKind::List(items) => items.iter().map(data).collect(),
        NodeKind::Map(pairs) => {
            let member = |(key, value): &(Node, Node)| {
                (
                    data(key).as_str().unwrap_or_default().to_owned(),
                    data(value),
                )
            };
            Value::Object(pairs.iter().map(member).collect())
        }
    }
}
