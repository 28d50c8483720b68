//! A project and a controller for unit tests, which need no Emacs.

use super::context::{Controller, NoticeKind, SpecList, TaskContext};
use crate::child::fake::FakeLauncher;
use crate::deadline::{Cancellation, Deadline};
use crate::provider::Provider;
use crate::settings::Settings;
use crate::spec::{self, Test};
use crate::step::Stop;
use crate::text::indent;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

/// A folder with the spec `specs/a.yaml`, and the controller of a run in it. It has no model.
pub struct FakeProject {
    folder: TempDir,
    /// The settings that differ from the usual ones, as a JSON object.
    changed_settings: Mutex<Value>,
    /// Is called whenever a model is looked up.
    pub on_model_lookup: Mutex<Box<dyn Fn() + Send>>,
}

impl FakeProject {
    /// A project whose one test has the YAML `keys`.
    pub fn new(keys: &str) -> Arc<Self> {
        let project = Self {
            folder: tempfile::tempdir().unwrap(),
            changed_settings: Mutex::new(json!({})),
            on_model_lookup: Mutex::new(Box::new(|| ())),
        };
        project.write_tests(&[keys]);
        Arc::new(project)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn spec_folder(&self) -> PathBuf {
        self.root().join("specs")
    }

    /// Replaces the spec by one with a test for the YAML keys in each of `entries`.
    pub fn write_tests(&self, entries: &[&str]) {
        let entry = |keys: &&str| format!("  -\n{}\n", indent(keys, "    "));
        let entries: String = entries.iter().map(entry).collect();
        let file = self.spec_folder().join("a.yaml");
        crate::atomic::write(&file, &format!("group: a\ntests:\n{entries}")).unwrap();
    }

    pub fn tests(&self) -> Vec<Test> {
        let loaded = spec::load_folder(&self.spec_folder(), self.root(), &|_| None);
        assert_eq!(loaded.errors, [""; 0]);
        let groups = loaded.groups.into_iter();
        groups.flat_map(|(_, tests)| tests).collect()
    }

    pub fn set(&self, setting: &str, value: Value) {
        self.changed_settings.lock().unwrap()[setting] = value;
    }

    /// The context of a task in this project, whose children come from `launcher`.
    pub fn context(self: &Arc<Self>, launcher: FakeLauncher) -> TaskContext {
        TaskContext {
            controller: self.clone(),
            builds: Arc::default(),
            launcher: Arc::new(launcher),
            cancellation: Cancellation::default(),
            progress: Arc::new(|_| ()),
        }
    }
}

impl Controller for FakeProject {
    fn settings(&self, _: &str, _: &Deadline) -> Result<Settings, Stop> {
        let mut settings = json!({
            "mode": "auto", "width": 80, "height": 40, "timeout": 30, "check-timeout": 2,
            "max-tool-result-length": 2000, "readable-paths": [], "directory": self.root(),
            "start-folder": self.root(),
            "program": {}, "load-path-front": [], "load-path-back": [], "package-autoloads": [],
            "extra-load-path": [], "emacs-version": "29.4", "fixture-time": 0,
            "withheld-variables": [], "names-provider": true,
            "agent": {"max-iterations": 5}, "secrets": [],
            "hints": {
                "command": "Run ⟨test⟩.", "details": "Inspect ⟨test⟩.", "record": "Record ⟨test⟩.",
                "update": "Update ⟨test⟩.", "record-all": "Record all.",
                "update-all": "Update all.", "accept": "Accept ⟨test⟩.",
            },
        });
        for (name, value) in self.changed_settings.lock().unwrap().as_object().unwrap() {
            settings[name] = value.clone();
        }
        serde_json::from_value(settings).map_err(|error| Stop::Setting(error.to_string()))
    }

    fn provider(&self, _: &str, _: &Deadline) -> Result<Provider, Stop> {
        self.on_model_lookup.lock().unwrap()();
        Err(Stop::Setting("No model is set.".into()))
    }

    fn specs(&self, _: &Deadline) -> Result<SpecList, Stop> {
        Ok(SpecList {
            starts: Vec::new(),
            tests: self.tests(),
            warnings: Vec::new(),
        })
    }

    fn notify(&self, _: NoticeKind, _: Value) {}
}
