//! The instructions and the tools as text, which `stdio` prints once in a run.

use super::dialect::{items, string};
use super::{Brief, ToolSchema};

/// The full text for `stdio`: the system prompt, how to send calls, and the tools.
pub fn instructions(brief: &Brief) -> String {
    let system = &brief.system;
    let example = r#"{"tool": "send-keys", "keys": "C-x 2"}"#;
    let tools: Vec<String> = brief.tools.iter().map(describe).collect();
    let tools = tools.join("\n");
    format!(
        "=== Instructions\n{system}\n\n\
         === Tools\nSend one call per line, as JSON: {example}\n\
         Each reply ends with a line that starts with === and names the test. Give a call that \
         name as \"test\", and it is refused if another test has begun.\n{tools}\n\n"
    )
}

/// How `brief` differs from `first`, whose instructions were printed.
pub fn exceptions(brief: &Brief, first: &Brief) -> String {
    let is_new = |line: &&str| !first.system.lines().any(|known| known == *line);
    let mut lines: Vec<String> = brief
        .system
        .lines()
        .filter(is_new)
        .map(str::to_owned)
        .collect();
    let new_tools = brief
        .tools
        .iter()
        .filter(|tool| !first.tools.contains(tool));
    lines.extend(new_tools.map(describe));
    for tool in &first.tools {
        if brief.tools.iter().all(|own| own.name != tool.name) {
            lines.push(format!("There is no {}.", tool.name));
        }
    }
    match lines.is_empty() {
        true => String::new(),
        false => format!("=== For this test only\n{}\n\n", lines.join("\n")),
    }
}

/// A line on `tool`, and one on each of its arguments.
fn describe(tool: &ToolSchema) -> String {
    let arguments = tool.parameters["properties"].as_object();
    let required = items(&tool.parameters["required"]);
    let mut lines = vec![format!("{}: {}", tool.name, tool.description)];
    for (name, schema) in arguments.into_iter().flatten() {
        let mut kind = string(&schema["type"]);
        if !required.iter().any(|required| required == name) {
            kind += ", optional";
        }
        let line = format!("    {name} ({kind}) {}", string(&schema["description"]));
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}
