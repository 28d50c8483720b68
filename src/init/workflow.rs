//! The workflow with which GitHub replays a project's tests, and compares its pull requests.

use once_cell::sync::Lazy;
use regex::Regex;
use std::path::{Path, PathBuf};

/// What stands for the action if llm-test was not cloned from GitHub.
pub const UNKNOWN_ACTION: &str = "OWNER/llm-test";

static ON_GITHUB: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"github\.com[:/]([A-Za-z0-9_-]+/[A-Za-z0-9_.-]+?)(\.git)?/?$")
        .expect("the pattern is valid")
});

/// What a workflow is made of.
pub struct Workflow<'w> {
    pub project: &'w Path,
    pub spec_folder: &'w Path,
    pub main_file: Option<&'w Path>,
    pub emacs_version: Option<&'w str>,
    /// The address from which llm-test was cloned.
    pub origin: Option<&'w str>,
}

impl Workflow<'_> {
    fn repository(&self) -> &Path {
        let mut folders = self.project.ancestors();
        folders
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(self.project)
    }

    pub fn file(&self) -> PathBuf {
        self.repository().join(".github/workflows/llm-test.yml")
    }

    pub fn text(&self) -> String {
        let clone = self
            .origin
            .and_then(|origin| ON_GITHUB.captures(origin.trim()));
        let action = clone.as_ref().map_or(UNKNOWN_ACTION, |found| &found[1]);
        let inside =
            |file: &Path, folder: &Path| Some(file.strip_prefix(folder).ok()?.to_str()?.to_owned());
        // A version of three numbers is a snapshot, which nobody has built for download.
        let release = self
            .emacs_version
            .filter(|version| version.split('.').count() == 2);
        let inputs = [
            ("version", release.map(str::to_owned)),
            (
                "dependencies",
                self.main_file.and_then(|file| inside(file, self.project)),
            ),
            ("folder", inside(self.project, self.repository())),
        ];
        let specs = inside(self.spec_folder, self.project).filter(|name| name != "llm-tests");
        let (with, env) = (
            mapping("with", &inputs),
            mapping("env", &[("LLM_TEST_SPECS", specs)]),
        );
        let with_base = mapping(
            "with",
            &[&inputs[..], &[("compare", Some("HEAD~1".into()))]].concat(),
        );
        format!(
            "name: UI tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # This installs the Emacs of that version, and replays the tests.
      - uses: {action}@main
{with}{env}  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      # A pull request is checked out as a merge, whose first parent is its base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      # The job's summary shows what the pull request changes on the screen.
      - uses: {action}@main
{with_base}{env}"
        )
    }
}

/// The lines of a step's `key` with those of `members` that have a value.
fn mapping(key: &str, members: &[(&str, Option<String>)]) -> String {
    let line = |(name, value): &(&str, Option<String>)| {
        // GitHub evaluates an expression even in a quoted text.
        let text = value
            .as_ref()
            .filter(|text| !text.is_empty())?
            .replace("${{", "${{ '${{' }}");
        Some(format!(
            "          {name}: {}\n",
            serde_json::Value::from(text)
        ))
    };
    let lines: String = members.iter().filter_map(line).collect();
    match lines.is_empty() {
        true => lines,
        false => format!("        {key}:\n{lines}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workflow_names_the_clones_origin_and_a_package_in_a_subfolder() {
        let repository = tempfile::tempdir().unwrap();
        std::fs::create_dir(repository.path().join(".git")).unwrap();
        let project = repository.path().join("editors/emacs");
        let workflow = Workflow {
            project: &project,
            spec_folder: &project.join("ui"),
            main_file: Some(&project.join("lisp/a: b.el")),
            emacs_version: Some("31.0.50"),
            origin: Some("git@github.com:some-one/llm-test.git\n"),
        };
        assert!(
            workflow
                .file()
                .starts_with(repository.path().join(".github"))
        );
        assert!(workflow.text().ends_with(
            "- uses: some-one/llm-test@main
        with:
          dependencies: \"lisp/a: b.el\"
          folder: \"editors/emacs\"
          compare: \"HEAD~1\"
        env:
          LLM_TEST_SPECS: \"ui\"
"
        ));
    }
}
