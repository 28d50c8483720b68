//! Makes the JSON Schema of a spec from the reader's lists of keys, and tests that the shipped file
//! is up to date. `make schemas` rewrites it.

use super::schema::OPTION_KEYS;
use super::structure::{GROUP_KEYS, TEST_KEYS};
use super::variants::variant_keys;
use screen::Size;
use serde_json::{Map, Value, json};
use std::ops::RangeInclusive;
use std::path::Path;

/// The reader takes a text as it was typed, even where YAML sees a number or a boolean.
pub fn text() -> Value {
    json!({"type": ["string", "number", "boolean", "null"]})
}

/// A list of texts, or one text in its place.
pub fn texts() -> Value {
    json!({"type": ["array", "string", "number", "boolean", "null"], "items": text()})
}

pub fn version() -> Value {
    json!({"type": ["number", "string"]})
}

pub fn described(mut schema: Value, meaning: &str) -> Value {
    schema["description"] = meaning.into();
    schema
}

/// Fails unless `lisp/schemas/NAME.schema.json` holds `schema`, or is to be rewritten.
pub fn assert_shipped(name: &str, schema: Value) {
    let head = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("A {name} of llm-test"),
    });
    let parts = [head, schema].map(|part| part.as_object().unwrap().clone());
    let wanted = format!("{:#}\n", Value::from_iter(parts.into_iter().flatten()));
    let file =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("lisp/schemas/{name}.schema.json"));
    if std::env::var_os("WRITE_SCHEMAS").is_some() {
        std::fs::write(&file, &wanted).unwrap();
    }
    let is_current = std::fs::read_to_string(&file).is_ok_and(|shipped| shipped == wanted);
    assert!(
        is_current,
        "{} is outdated; run `make schemas`",
        file.display()
    );
}

fn boolean() -> Value {
    json!({"enum": [true, false, "yes", "no", "on", "off"]})
}

fn cells(range: RangeInclusive<u16>) -> Value {
    json!({"type": "integer", "minimum": range.start(), "maximum": range.end()})
}

fn key_schema(key: &str) -> Value {
    let by_name = || json!({"type": "object", "additionalProperties": text()});
    let (schema, meaning) = match key {
        "group" => (text(), "The name that the tests share"),
        "setup" => (text(), "Prose for the model, before each description"),
        "tests" => {
            let test =
                json!({"if": {"type": "object"}, "then": {"$ref": "#/$defs/test"}, "else": text()});
            let list = json!({"type": "array", "minItems": 1, "items": test});
            (
                list,
                "The tests, each a mapping or a description alone. A group without them is a start \
                 for exploring",
            )
        }
        "variants" => {
            let variants =
                json!({"type": "object", "additionalProperties": {"$ref": "#/$defs/variant"}});
            (
                variants,
                "Other set-ups by their names, under each of which the tests run too",
            )
        }
        "skip-variants" => (texts(), "The variants that this test leaves out"),
        "description" => (text(), "What a user does and then sees"),
        "name" => (text(), "Replaces the test's number"),
        "expected-failure" => {
            let limits = json!({"min-emacs": version(), "max-emacs": version()});
            let range =
                json!({"type": "object", "properties": limits, "additionalProperties": false});
            (
                json!({"anyOf": [boolean(), range]}),
                "The test shows a known bug",
            )
        }
        "requires" => (texts(), "Features to load"),
        "autoloads" => (
            texts(),
            "Libraries of which only the autoload cookies are loaded",
        ),
        "files" => (by_name(), "Files in the home folder, each with its text"),
        "copy" => (
            by_name(),
            "Files in the home folder, each with what to copy there",
        ),
        "env" => (by_name(), "Environment variables"),
        "init" => (texts(), "Lisp to evaluate first"),
        "tags" => (texts(), "ERT tags"),
        "mask" => (texts(), "Regular expressions for text that varies"),
        "skip" => (text(), "true, or the reason to skip"),
        "timeout" => (
            json!({"type": "number", "exclusiveMinimum": 0}),
            "Seconds for the whole test",
        ),
        "allow-eval" => (boolean(), "false keeps the model from evaluating Lisp"),
        "allow-network" => (boolean(), "true lets a confined Emacs use the network"),
        "record" => (boolean(), "false runs the test live each time"),
        "strict-screens" => (boolean(), "true makes any change of the screen a failure"),
        "width" => (cells(Size::WIDTHS), "The frame's columns"),
        "height" => (cells(Size::HEIGHTS), "The frame's rows"),
        "now" => (
            json!({"type": "string"}),
            "The clock's start, as in 2031-03-04 09:00",
        ),
        "min-emacs" => (version(), "An older Emacs skips the test"),
        "max-emacs" => (version(), "A newer Emacs skips the test"),
        "display" => (
            json!({"enum": ["terminal", "graphical"]}),
            "The kind of frame",
        ),
        "loading" => (
            json!({"enum": ["source", "compiled"]}),
            "How the project's libraries are loaded",
        ),
        "daemon" => (boolean(), "true runs the set-up before there is a frame"),
        _ => panic!("the key `{key}` needs a schema"),
    };
    described(schema, meaning)
}

fn mapping(keys: &[&str], required: &[&str]) -> Value {
    let keys = keys.iter();
    json!({
        "type": "object",
        "properties": Map::from_iter(keys.map(|key| (key.to_string(), key_schema(key)))),
        "patternProperties": {"^(x-|<<$)": true},
        "additionalProperties": false,
        "required": required,
    })
}

#[test]
fn the_shipped_json_schema_has_the_keys_of_the_reader() {
    let mut schema = mapping(&[GROUP_KEYS, OPTION_KEYS].concat(), &["group"]);
    let test = mapping(&[TEST_KEYS, OPTION_KEYS].concat(), &["description"]);
    schema["$defs"] = json!({"test": test, "variant": mapping(&variant_keys(), &[])});
    assert_shipped("spec", schema);
}
