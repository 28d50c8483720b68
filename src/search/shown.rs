//! What Lisp gets of each thing that a search has found.

use super::saving::NewTest;
use crate::recording::Recording;
use serde::Serialize;
use std::path::PathBuf;

/// A finding as it is shown.
#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct ShownFinding {
    pub text: String,
    /// The workflow command that shows the finding on GitHub.
    pub annotation: Option<String>,
    /// What the inspector needs to open the finding: a spec's file and text, and a script.
    spec_file: Option<PathBuf>,
    spec: Option<String>,
    script: Option<String>,
}

impl ShownFinding {
    pub fn of_text(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    /// A finding that the inspector can open as `test`, if that has a `script`.
    pub fn of_test(text: &str, test: &NewTest, script: Option<&Recording>) -> Self {
        let with_script = |script: &Recording| Self {
            spec_file: Some(test.start.env.test.file().to_owned()),
            spec: Some(test.spec.clone()),
            script: Some(script.script_text()),
            ..Self::of_text(text)
        };
        script.map_or_else(|| Self::of_text(text), with_script)
    }
}
