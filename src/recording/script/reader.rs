//! Reads a script as a spec is read: however it was saved, and with a place for each mistake.

use crate::recording::heading::{FORMAT, Heading, plain_prose};
use crate::recording::steps::{Recording, ScriptPlaces, ScriptStep};
use crate::recording::wait::{LONGEST_WAIT, ScriptWait};
use crate::spec::{
    Entries, MappingKind, Node, NodeKind, Position, Problem, STEP_TEXT, Source, SpecReader, decode,
    parse_boolean, parse_yaml,
};
use crate::step::Status;
use crate::text::{cut, quoted};
use crate::tools::{ArgumentKind, Tool, step_tools};
use once_cell::sync::Lazy;
use serde_json::{Map, Value};
use std::path::Path;
use std::sync::Arc;

pub(super) const SCRIPT_KEYS: &[&str] = &[
    "format",
    "setup",
    "description",
    "lisp_errors",
    "steps",
    "verdict",
];
/// The keys that a step can have besides the arguments of its tool.
pub(super) const STEP_KEYS: &[&str] = &[
    "wait_for",
    "wait_until_gone",
    "result",
    "lisp_errors",
    "min-emacs",
    "max-emacs",
];

static TOOLS: Lazy<Vec<Tool>> = Lazy::new(step_tools);

/// Reads the `bytes` of the script at `path`. The recording has no screens yet.
pub fn read(path: &Path, bytes: &[u8]) -> Result<(Recording, ScriptPlaces), Vec<Problem>> {
    let text = decode(bytes).map_err(|problem| vec![problem])?;
    let mut documents = parse_yaml(&text).map_err(|problem| vec![problem])?;
    documents.retain(|document| !matches!(document.kind, NodeKind::Null(_)));
    let source = Arc::new(Source::new(path.to_owned(), text));
    let [
        root @ Node {
            kind: NodeKind::Map(pairs),
            ..
        },
    ] = &documents[..]
    else {
        let message = "a script is one mapping with the keys `format`, `steps` and `verdict`";
        return Err(vec![Problem::new(Position::START, message)]);
    };
    let mut reader = SpecReader::new(&source, &|_| None);
    let read = ScriptReader(&mut reader).script(root, pairs);
    let mut errors = reader.errors;
    errors.sort();
    match read.filter(|_| errors.is_empty()) {
        Some((recording, nodes)) => Ok((recording, ScriptPlaces { source, nodes })),
        None => Err(errors),
    }
}

/// The mistakes that the script at `path` would have with this `text`.
pub fn problems(path: &Path, text: &str) -> Vec<Problem> {
    read(path, text.as_bytes()).err().unwrap_or_default()
}

/// A method that returns nothing has noted an error.
struct ScriptReader<'r, 's>(&'r mut SpecReader<'s>);

impl ScriptReader<'_, '_> {
    /// The recording, and the nodes for its [`ScriptPlaces`].
    fn script(&mut self, root: &Node, pairs: &[(Node, Node)]) -> Option<(Recording, Vec<usize>)> {
        self.format(root, pairs)?;
        let entries = self.0.entries(pairs, SCRIPT_KEYS, MappingKind::Other);
        let passed = self.verdict(root, pairs, &entries)?;
        let steps_index = pairs.iter().position(|(key, _)| key.spells("steps"));
        let Some(index) = steps_index else {
            return self.0.error(root.place, "`steps` is missing");
        };
        let (key, list) = &pairs[index];
        let NodeKind::List(items) = &list.kind else {
            return self.0.error(
                key.place,
                "`steps` needs a list of steps, each starting with `- `",
            );
        };
        let steps = Vec::from_iter(items.iter().map(|item| self.step(item)));
        let mut prose = |key| Some(plain_prose(&self.0.literal(key, entries.get(key)?)?));
        let description = prose("description").filter(|words| !words.is_empty());
        let mut recording = Recording {
            heading: Heading {
                setup: description
                    .as_ref()
                    .map(|_| prose("setup").unwrap_or_default()),
                description,
                ..Heading::default()
            },
            start_errors: self.texts_of("lisp_errors", &entries),
            steps: steps.into_iter().collect::<Option<_>>()?,
            passed,
            ..Recording::default()
        };
        self.settle_verdict(&mut recording, key, &pairs[pairs.len() - 1].1)?;
        let starts = [key].into_iter().chain(items).chain([&pairs[index + 1].0]);
        Some((recording, starts.map(|node| node.place.number()).collect()))
    }

    /// Checks the format before all else, since a newer one may have keys that are unknown here.
    fn format(&mut self, root: &Node, pairs: &[(Node, Node)]) -> Option<()> {
        let Some((_, node)) = pairs.iter().find(|(key, _)| key.spells("format")) else {
            return self.0.error(
                root.place,
                format!("a script starts with `format: {FORMAT}`"),
            );
        };
        let message = match self.0.literal("format", node)?.trim().parse::<u64>() {
            Ok(FORMAT) => return Some(()),
            Ok(newer) if newer > FORMAT => {
                format!("it has format {newer}, which needs a newer llm-test than this one")
            }
            _ => format!("a script has `format: {FORMAT}`"),
        };
        self.0.error(node.place, message)
    }

    /// Whether the verdict is `passed`.
    fn verdict(&mut self, root: &Node, pairs: &[(Node, Node)], entries: &Entries) -> Option<bool> {
        let (key, node) = pairs.last()?;
        if !key.spells("verdict") {
            let place = entries.get("verdict").map_or(root.place, |node| node.place);
            let message = "the last key must be `verdict`; add it, unless the file was cut short";
            return self.0.error(place, message);
        }
        Some(self.0.known_name("verdict", node, &["passed", "failed"])? == "passed")
    }

    /// Makes sure that a check bears the verdict out. A failure that marks none is the last's.
    fn settle_verdict(
        &mut self,
        script: &mut Recording,
        steps: &Node,
        verdict: &Node,
    ) -> Option<()> {
        let Some(last_check) = script.steps.iter().rposition(|step| step.check().is_some()) else {
            return self.0.error(
                steps.place,
                "a script needs a `check`, or it proves nothing",
            );
        };
        if script.rests_on_a_check() {
            return Some(());
        } else if script.passed {
            return self.0.error(
                verdict.place,
                "a check has `result: fails`, so the verdict is `failed`",
            );
        }
        script.steps[last_check].status = Status::Fails;
        Some(())
    }

    /// Reads a step from a mapping, or from the name of a tool alone.
    fn step(&mut self, node: &Node) -> Option<ScriptStep> {
        let (name, main, others) = match &node.kind {
            NodeKind::Map(pairs) if !pairs.is_empty() => {
                (&pairs[0].0, Some(&pairs[0].1), &pairs[1..])
            }
            NodeKind::Text { .. } => (node, None, &[][..]),
            _ => {
                return self.0.error(
                    node.place,
                    "a step starts with its tool, as in `send-keys: RET`",
                );
            }
        };
        let names = Vec::from_iter(TOOLS.iter().map(|tool| tool.name));
        let name = self.0.known_name("tool", name, &names)?;
        let tool = TOOLS.iter().find(|tool| tool.name == name)?;
        let errors_before = self.0.errors.len();
        let keys = tool
            .argument_kinds()
            .map(|(name, _)| name)
            .chain(STEP_KEYS.iter().copied());
        let mut entries = self
            .0
            .entries(others, &Vec::from_iter(keys), MappingKind::Other);
        let is_given =
            |main: &&Node| !matches!(&main.kind, NodeKind::Null(typed) if typed.is_empty());
        match (main.filter(is_given), tool.main_argument()) {
            (Some(main), Some(key)) if entries.insert(key.into(), main).is_some() => {
                self.0.report(main.place, format!("`{key}` is given twice"))
            }
            (Some(main), None) => self.0.report(
                main.place,
                format!("`{name}` has no value; its arguments follow it"),
            ),
            _ => {}
        }
        let arguments = self.arguments(tool, &entries);
        if self.0.errors.len() > errors_before {
            return None;
        }
        let mut step = match tool.read_step(arguments, LONGEST_WAIT.as_secs_f64()) {
            Ok(action) => ScriptStep::of(action),
            Err(problem) => return self.0.error(node.place, problem.to_string()),
        };
        step.errors = self.texts_of("lisp_errors", &entries);
        step.versions = self.0.versions(&entries);
        step.wait = ScriptWait {
            shown: self.texts_of("wait_for", &entries),
            gone: self.texts_of("wait_until_gone", &entries),
        };
        if let Some(result) = entries.get("result") {
            let known = if step.check().is_some() {
                ["fails", "holds"]
            } else {
                ["error", "done"]
            };
            match self.0.known_name("result", result, &known)? {
                "fails" => step.status = Status::Fails,
                "error" => step.status = Status::Error,
                _ => {}
            }
        }
        Some(step)
    }

    /// The arguments among `entries`, with the types that `tool` gives them.
    fn arguments(&mut self, tool: &Tool, entries: &Entries) -> Map<String, Value> {
        let mut arguments = Map::new();
        for (name, kind) in tool.argument_kinds() {
            let value = entries
                .get(name)
                .and_then(|node| self.argument(name, kind, node));
            arguments.extend(value.map(|value| (name.to_owned(), value)));
        }
        arguments
    }

    fn argument(&mut self, name: &str, kind: ArgumentKind, node: &Node) -> Option<Value> {
        if kind == ArgumentKind::Texts {
            return Some(self.texts(node).into());
        }
        let text = self.0.literal(STEP_TEXT, node)?;
        let (number, wanted) = match kind {
            ArgumentKind::Text | ArgumentKind::Texts => return Some(text.into()),
            // `pin` also takes a word, and the action refuses any other.
            ArgumentKind::Boolean => {
                return Some(parse_boolean(&text).map_or(text.into(), Value::from));
            }
            ArgumentKind::Integer => (
                text.trim().parse::<u64>().ok().map(Value::from),
                "a whole number",
            ),
            ArgumentKind::Wait | ArgumentKind::Seconds => {
                let seconds = text
                    .trim()
                    .parse()
                    .ok()
                    .filter(|seconds: &f64| seconds.is_finite());
                (seconds.map(Value::from), "seconds")
            }
        };
        let message = || format!("`{name}` needs {wanted}, not {}", quoted(&cut(&text, 40)));
        number.or_else(|| self.0.error(node.place, message()))
    }

    /// The texts of a list, or the one text that stands in its place.
    fn texts(&mut self, node: &Node) -> Vec<String> {
        let items = node.one_or_many().iter();
        items
            .filter_map(|item| self.0.literal(STEP_TEXT, item))
            .collect()
    }

    fn texts_of(&mut self, key: &str, entries: &Entries) -> Vec<String> {
        entries
            .get(key)
            .map(|node| self.texts(node))
            .unwrap_or_default()
    }
}
