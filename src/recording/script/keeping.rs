//! Writes a changed script so that the maintainer's comments and layout stay.

use super::reader::read;
use crate::recording::steps::{Recording, ScriptPlaces, ScriptStep};
use crate::spec::all_comments;
use similar::DiffTag;
use std::ops::Range;
use std::path::Path;

/// Some lines of a script.
struct Part {
    text: String,
    /// What stays if the lines are rewritten: their comments, and the empty lines at their start.
    remains: Vec<String>,
}

impl Part {
    /// The remains, each on a line of its own after `indentation`.
    fn remains(&self, indentation: &str) -> String {
        let line = |remain: &String| format!("{indentation}{remain}").trim_end().to_owned() + "\n";
        self.remains.iter().map(line).collect()
    }
}

/// A script's text, cut before its steps. The comments above a part belong to that part.
struct ScriptParts {
    heading: Part,
    steps: Vec<Part>,
    ending: Part,
    /// What stands before the dash of a step.
    indentation: String,
}

impl ScriptParts {
    /// Cuts the script at `places`, unless some of its steps share a line.
    fn of(places: &ScriptPlaces) -> Option<Self> {
        let lines = Vec::from_iter(places.source.text.split_inclusive('\n'));
        let comments = all_comments(&places.source.text);
        let part = |range: Range<usize>| {
            let own = &lines[range.clone()];
            let gap = own
                .iter()
                .map_while(|line| line.trim().is_empty().then_some(""));
            let inside = comments.iter().filter(|(index, _)| range.contains(index));
            Part {
                text: own.concat(),
                remains: gap
                    .chain(inside.map(|(_, comment)| *comment))
                    .map(str::to_owned)
                    .collect(),
            }
        };
        let belongs_below = |index: &usize| {
            let line = lines[*index].trim();
            matches!(line, "" | "-") || comments.binary_search(&(*index, line)).is_ok()
        };
        let start_of = |number| {
            let own = places.line(number) - 1;
            (0..own)
                .rev()
                .take_while(belongs_below)
                .last()
                .unwrap_or(own)
        };
        let starts = Vec::from_iter((1..places.nodes.len()).map(start_of));
        let mut from_first_step = lines[starts[0]..].iter();
        let dash = from_first_step.find(|line| line.trim_start().starts_with('-'))?;
        starts.is_sorted_by(|a, b| a < b).then(|| Self {
            heading: part(0..starts[0]),
            steps: starts
                .windows(2)
                .map(|pair| part(pair[0]..pair[1]))
                .collect(),
            ending: part(starts[starts.len() - 1]..lines.len()),
            indentation: dash[..dash.len() - dash.trim_start().len()].to_owned(),
        })
    }

    /// The text of a `new` step, indented as the others are.
    fn indented(&self, new: &ScriptStep) -> String {
        let line_of = |line: &str| match line.strip_prefix("  ") {
            Some(rest) => format!("{}{rest}", self.indentation),
            None => line.to_owned(),
        };
        new.text().split_inclusive('\n').map(line_of).collect()
    }
}

impl Recording {
    /// Whether this recording and `other` have the same script, apart from comments and layout.
    pub fn has_script_of(&self, other: &Self) -> bool {
        self.has_heading_of(other) && self.steps == other.steps && self.passed == other.passed
    }

    fn has_heading_of(&self, other: &Self) -> bool {
        self.heading_text() == other.heading_text()
    }

    /// The bytes of the script. What is the same in the `old` script keeps its text from there.
    pub(in crate::recording) fn script_bytes(&self, old: Option<&Self>) -> Vec<u8> {
        let Some((old, origin, places)) = old.and_then(|old| {
            let origin = old.origin.as_ref()?;
            Some((old, origin, origin.script.as_ref()?))
        }) else {
            return self.script_text().into();
        };
        if self.has_script_of(old) {
            return origin.bytes.to_vec();
        }
        // An anchor or a flow-style list does not survive the cutting.
        let reads_back = |text: &String| {
            read(Path::new(""), text.as_bytes()).is_ok_and(|(read, _)| read.has_script_of(self))
        };
        let below_all_comments = || {
            let comments = all_comments(&places.source.text).into_iter();
            String::from_iter(comments.map(|(_, comment)| format!("{comment}\n")))
                + &self.script_text()
        };
        let kept = ScriptParts::of(places).map(|parts| self.text_keeping(old, &parts));
        kept.filter(reads_back)
            .unwrap_or_else(below_all_comments)
            .into()
    }

    fn text_keeping(&self, old: &Self, parts: &ScriptParts) -> String {
        let mut text = match self.has_heading_of(old) {
            true => parts.heading.text.clone(),
            false => parts.heading.remains("") + &self.heading_text(),
        };
        let [old_steps, new_steps] =
            [old, self].map(|script| Vec::from_iter(script.steps.iter().map(ScriptStep::text)));
        for operation in screen::edits(&old_steps, &new_steps) {
            let (tag, removed, added) = operation.as_tag_tuple();
            let mut replaced = parts.steps[removed].iter();
            if tag == DiffTag::Equal {
                text.extend(replaced.map(|part| part.text.as_str()));
                continue;
            }
            for step in &self.steps[added] {
                text.extend(replaced.next().map(|part| part.remains(&parts.indentation)));
                text += &parts.indented(step);
            }
        }
        match self.passed == old.passed {
            true => text + &parts.ending.text,
            false => text + &parts.ending.remains("") + &self.verdict_text(),
        }
    }
}
