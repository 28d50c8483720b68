//! Writes a changed script so that the maintainer's comments and layout stay.

use super::reader::read;
use crate::recording::steps::{RecordedStep, Recording, ScriptPlaces};
use similar::DiffTag;
use std::path::Path;

/// A script's text, cut before its steps. The comments above a part belong to that part.
struct ScriptParts {
    heading: String,
    steps: Vec<String>,
    ending: String,
}

impl ScriptParts {
    /// Cuts the script at `places`, unless some of its steps share a line.
    fn of(places: &ScriptPlaces) -> Option<Self> {
        let lines = Vec::from_iter(places.source.text.split_inclusive('\n'));
        let belongs_below = |line: &&&str| matches!(line.trim(), "" | "-") || is_comment(line);
        let start_of = |number| {
            let own = places.line(number) - 1;
            own - lines[..own].iter().rev().take_while(belongs_below).count()
        };
        let starts = Vec::from_iter((1..places.nodes.len()).map(start_of));
        starts.is_sorted_by(|a, b| a < b).then(|| Self {
            heading: lines[..starts[0]].concat(),
            steps: starts
                .windows(2)
                .map(|pair| lines[pair[0]..pair[1]].concat())
                .collect(),
            ending: lines[starts[starts.len() - 1]..].concat(),
        })
    }

    /// The text of a `new` step, indented as the others are.
    fn indented(&self, new: &RecordedStep) -> String {
        let dash = self.steps[0]
            .lines()
            .find(|line| line.trim_start().starts_with('-'));
        let indentation = dash
            .and_then(|line| line.split_once('-'))
            .unwrap_or_default()
            .0;
        let line_of = |line: &str| match line.strip_prefix("  ") {
            Some(rest) => format!("{indentation}{rest}"),
            None => line.to_owned(),
        };
        new.text().split_inclusive('\n').map(line_of).collect()
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// The comments and the empty lines at the start of `part`.
fn comments_above(part: &str) -> String {
    let lines = part.split_inclusive('\n');
    lines
        .take_while(|line| is_comment(line) || line.trim().is_empty())
        .collect()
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
        let origin = old.and_then(|old| old.origin.as_ref());
        let (Some(old), Some(origin)) = (old, origin.filter(|origin| origin.script.is_some()))
        else {
            return self.script_text().into();
        };
        if self.has_script_of(old) {
            return origin.bytes.to_vec();
        }
        // An anchor or a flow-style list does not survive the cutting.
        let reads_back = |text: &String| {
            read(Path::new(""), text.as_bytes()).is_ok_and(|(read, _)| read.has_script_of(self))
        };
        let parts = origin.script.as_ref().and_then(ScriptParts::of);
        let kept = parts
            .map(|parts| self.text_keeping(old, &parts))
            .filter(reads_back);
        kept.unwrap_or_else(|| self.script_text()).into()
    }

    fn text_keeping(&self, old: &Self, parts: &ScriptParts) -> String {
        let mut text = match self.has_heading_of(old) {
            true => parts.heading.clone(),
            false => {
                let comments = parts
                    .heading
                    .split_inclusive('\n')
                    .filter(|line| line.starts_with('#'));
                comments.collect::<String>() + &self.heading_text()
            }
        };
        let [old_steps, new_steps] =
            [old, self].map(|script| Vec::from_iter(script.steps.iter().map(RecordedStep::text)));
        for operation in screen::edits(&old_steps, &new_steps) {
            let (tag, removed, added) = operation.as_tag_tuple();
            let mut replaced = parts.steps[removed].iter();
            if tag == DiffTag::Equal {
                text.extend(replaced.map(String::as_str));
                continue;
            }
            for step in &self.steps[added] {
                text.extend(replaced.next().map(|part| comments_above(part)));
                text += &parts.indented(step);
            }
        }
        match self.passed == old.passed {
            true => text + &parts.ending,
            false => text + &comments_above(&parts.ending) + &self.verdict_text(),
        }
    }
}
