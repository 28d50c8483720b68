//! Makes the JSON Schema of a script from the table of tools, and tests that the shipped file is up
//! to date. `make schemas` rewrites it.

use super::reader::{SCRIPT_KEYS, STEP_KEYS};
use crate::recording::heading::FORMAT;
use crate::spec::json_schema::{assert_shipped, described, text, texts, version};
use crate::tools::{ArgumentKind, Tool, step_tools};
use serde_json::{Map, Value, json};

fn key_schema(key: &str) -> Value {
    let (schema, meaning) = match key {
        "format" => (
            json!({"const": FORMAT}),
            "The version of this file's format",
        ),
        "setup" => (text(), "The `setup` that the script was recorded for"),
        "description" => (text(), "The description that the script was recorded for"),
        "steps" => (
            json!({"type": "array", "items": any_step()}),
            "Actions and checks",
        ),
        "verdict" => (json!({"enum": ["passed", "failed"]}), "The last key"),
        "lisp_errors" => (texts(), "The messages of the Lisp errors that are expected"),
        "wait_for" => (texts(), "Text to wait for before the step"),
        "wait_until_gone" => (texts(), "Text that is to go before the step"),
        "min-emacs" => (version(), "An older Emacs leaves the step out"),
        "max-emacs" => (version(), "A newer Emacs leaves the step out"),
        "result" => {
            let results = json!({"enum": ["done", "error", "holds", "fails"]});
            (results, "An error or a failure that is expected")
        }
        _ => panic!("the key `{key}` needs a schema"),
    };
    described(schema, meaning)
}

/// A step is judged by the schema of the tool that it names, so that an editor names the mistake.
fn any_step() -> Value {
    let names = Vec::from_iter(step_tools().iter().map(|tool| tool.name));
    let rule = |name| (name, json!({"$ref": format!("#/$defs/{name}")}));
    let naming = Vec::from_iter(names.iter().map(|name| json!({"required": [name]})));
    json!({
        "if": {"type": "string"},
        "then": {"enum": names},
        "else": {
            "type": "object",
            "anyOf": naming,
            "dependencies": Value::from_iter(names.iter().copied().map(rule)),
        },
    })
}

fn step(tool: &Tool) -> Value {
    let for_models = tool.schema();
    let mut properties = Map::new();
    for (name, kind) in tool.argument_kinds() {
        let mut schema = for_models["properties"][name].clone();
        match kind {
            ArgumentKind::Text => schema["type"] = text()["type"].take(),
            ArgumentKind::Texts => schema["type"] = texts()["type"].take(),
            ArgumentKind::Boolean if name == "pin" => schema["type"] = json!(["boolean", "string"]),
            _ => {}
        }
        if kind == ArgumentKind::Texts {
            schema["items"] = text();
        }
        properties.insert(name.to_owned(), schema);
    }
    let no_value = json!({"type": "null"});
    let value = match tool.main_argument() {
        Some(main) => json!({"anyOf": [properties[main], no_value]}),
        None => no_value,
    };
    // The table's descriptions are for models, and go on with advice.
    let meaning = tool
        .description
        .split(". ")
        .next()
        .unwrap()
        .trim_end_matches('.');
    properties.shift_insert(0, tool.name.to_owned(), described(value, meaning));
    properties.extend(
        STEP_KEYS
            .iter()
            .map(|key| (key.to_string(), key_schema(key))),
    );
    let schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    described(schema, meaning)
}

#[test]
fn the_shipped_json_schema_has_the_tools_of_the_table() {
    let properties = SCRIPT_KEYS.iter().map(|key| (*key, key_schema(key)));
    let steps = step_tools()
        .into_iter()
        .map(|tool| (tool.name, step(&tool)));
    let schema = json!({
        "type": "object",
        "properties": Value::from_iter(properties),
        "additionalProperties": false,
        "required": ["format", "steps", "verdict"],
        "$defs": Value::from_iter(steps),
    });
    assert_shipped("script", schema);
}
