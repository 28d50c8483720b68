//! The set-up of a start that no spec gives, in parts that can be dropped one by one.

use super::marked_text::MarkedText;
use crate::spec::SetUpData;
use crate::text::quoted;
use serde_json::{Map, json};

/// The header and the footer of a compilation buffer have the time.
const COMPILATION_TIMES: &str = "(started|finished.*|exited.*) at .*";

/// A part of a set-up that a finding may not need. They take effect in this order.
#[derive(Debug, Clone, PartialEq)]
pub enum OptionalPart {
    /// A name in the child's home, and the text of that file.
    File(String, String),
    /// A library's name, and the Lisp that loads it.
    Library(String, String),
    /// Lisp that runs before the file is visited, as in an init file.
    Setting(String),
    /// Lisp that turns a mode on in the file's buffer, or that goes on to another buffer.
    Mode(String),
}

impl OptionalPart {
    /// The name of the library that this loads, if it loads one.
    pub fn library(&self) -> Option<&str> {
        match self {
            Self::Library(name, _) => Some(name),
            _ => None,
        }
    }
}

/// A user's Emacs with the package loaded, and with one file or place in front.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct MadeUpSetUp {
    /// The Lisp that loads the main library.
    pub loading: Vec<String>,
    pub optional: Vec<OptionalPart>,
    /// The file that is visited. With no name, none is.
    pub file_name: String,
    pub contents: MarkedText,
    /// The Lisp that gives the file the package's major mode.
    pub entry: Option<String>,
}

impl MadeUpSetUp {
    fn forms(&self) -> Vec<String> {
        let mut forms = self.loading.clone();
        let mut modes = Vec::new();
        for part in &self.optional {
            match part {
                OptionalPart::File(..) => {}
                OptionalPart::Library(_, code) | OptionalPart::Setting(code) => {
                    forms.push(code.clone());
                }
                OptionalPart::Mode(code) => modes.push(code.clone()),
            }
        }
        if !self.file_name.is_empty() {
            let name = quoted(&format!("~/{}", self.file_name));
            forms.push(format!("(find-file {name})"));
        }
        forms.extend(self.entry.clone().into_iter().chain(modes));
        let MarkedText {
            point,
            mark,
            narrowing,
            ..
        } = self.contents;
        let narrow =
            |(start, end): (usize, usize)| format!("(narrow-to-region {} {})", start + 1, end + 1);
        forms.extend(mark.map(|mark| format!("(push-mark {} t t)", mark + 1)));
        forms.extend((point > 0).then(|| format!("(goto-char {})", point + 1)));
        forms.extend(narrowing.map(narrow));
        forms
    }

    fn other_files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.optional.iter().filter_map(|part| match part {
            OptionalPart::File(name, text) => Some((name, text)),
            _ => None,
        })
    }

    /// The keys of a test that has this set-up.
    pub fn data(&self) -> SetUpData {
        let own_file =
            (!self.file_name.is_empty()).then_some((&self.file_name, &self.contents.text));
        let files = self.other_files().chain(own_file);
        let files = Map::from_iter(files.map(|(name, text)| (name.clone(), json!(text))));
        let init = self.forms().join("\n") + "\n";
        let mut test = Map::new();
        test.extend((!files.is_empty()).then(|| ("files".into(), json!(files))));
        test.insert("init".into(), json!(init));
        // A user has a shell, and a child only the variables that it is given.
        test.insert("env".into(), json!({"SHELL": "/bin/sh"}));
        if init.contains("compilation-in-progress") {
            test.insert("mask".into(), json!(COMPILATION_TIMES));
        }
        SetUpData {
            test,
            ..SetUpData::default()
        }
    }

    /// The Lisp, and what the files hold.
    pub fn describe(&self) -> String {
        let mut words = format!(
            "{}, where the file holds {}",
            self.forms().join(" ").replace('\n', " "),
            quoted(&self.contents.text)
        );
        for (name, _) in self.other_files() {
            words += &format!(", and ~/{name} is as the README shows it");
        }
        words
    }
}
