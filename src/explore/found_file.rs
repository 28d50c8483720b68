//! Turns a finding into a test with its script, and adds that to `found.yaml`.

use super::finding::Finding;
use crate::atomic::LockedFolder;
use crate::recording::Recording;
use crate::spec::{decode, load_file, load_text, slug};
use crate::starts::{FOUND_FILE, FOUND_GROUP, Start};
use crate::step::{Action, Attempt, Check, Evidence, Log, Status, Step};
use crate::text::{cut, printable};
use serde_json::{Map, json};
use std::collections::HashSet;
use std::io::ErrorKind;

/// A finding as a test that is expected to fail.
pub struct FoundTest {
    /// The YAML document of the test.
    pub spec: String,
    /// The finding's start, with this test as its test.
    pub start: Start,
    /// The finding's steps, and the `survives` check that fails after them.
    pub log: Log,
    pub recording: Recording,
}

impl FoundTest {
    /// Words `finding` as a test whose ERT name is none of `taken`, and adds its name to those.
    pub fn new(finding: &Finding, taken: &mut HashSet<String>) -> Option<Self> {
        let (name, description) = finding.mishap.test_words(&cut(&finding.keys(), 400));
        let (name, description) = (printable(&cut(&name, 150)), printable(&description));
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        let name =
            names.find(|name| taken.insert(format!("llm-test/{FOUND_GROUP}/{}", slug(name))))?;
        let own = [
            ("name", json!(name)),
            ("description", json!(description)),
            ("expected-failure", json!(true)),
        ];
        let own = Map::from_iter(own.map(|(key, value)| (key.to_owned(), value)));
        let spec = finding.start.set_up.spec_text(FOUND_GROUP, own);
        let test = load_text(&finding.start.env.test.folder().join(FOUND_FILE), &spec).ok()?;
        let start = finding.start.with_test(test);
        let log = with_failed_survival(finding.log.clone()?, finding)?;
        let recording = Recording::new(&start.env.test, &log, false, &start.env.masks_in(&log));
        Some(Self {
            spec,
            start,
            log,
            recording,
        })
    }

    /// Saves the script if it replays, and then adds the test to its spec. Says what was done.
    pub fn save(&self) -> Result<String, String> {
        let (env, file) = (&self.start.env, self.start.env.test.file());
        let name = env.name_of(file);
        env.confirm(&self.recording)
            .map_err(|cause| cause.to_string())?;
        // Another explorer may be saving too, and must read the spec only after this one's write.
        let folder = LockedFolder::of(file).map_err(|error| error.to_string())?;
        let old_bytes = match std::fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(|error| format!("{name} cannot be read: {error}"))?),
        };
        let text = match old_bytes.as_deref().map(decode) {
            None => self.spec.clone(),
            Some(Ok(old)) => format!("{old}---\n{}", self.spec),
            Some(Err(problem)) => return Err(format!("{name}: {}", problem.message)),
        };
        let saved_meanwhile = load_file(file, file, &|_| None).groups.into_iter();
        if saved_meanwhile
            .flat_map(|(_, tests)| tests)
            .any(|test| test.name == env.test.name)
        {
            return Ok(format!(
                "Another run has saved it as {} in {name}",
                env.test.name
            ));
        }
        load_text(file, &text)?;
        env.save(&self.recording, None)
            .map_err(|cause| cause.to_string())?;
        (folder.replace(file, old_bytes.as_deref(), text.as_bytes()))
            .map_err(|error| error.to_string())?;
        Ok(format!("Saved as {} in {name}", env.test.name))
    }
}

/// `log` with the check that `finding` makes fail. The child itself may no longer have taken it.
fn with_failed_survival(mut log: Log, finding: &Finding) -> Option<Log> {
    let check = Check {
        expectation: "Emacs survives that, with a user-error at most".into(),
        evidence: vec![Evidence::Survives],
        ..Check::default()
    };
    let last = log.steps.last()?.clone();
    let mut survival = Step {
        attempt: Attempt::Action(Action::Check(check)),
        status: Status::Fails,
        detail: finding.mishap.summary(),
        ..last
    };
    // The check takes the last look itself, and so has what that has met.
    if log
        .steps
        .pop_if(|step| matches!(step.attempt, Attempt::LastLook))
        .is_none()
    {
        (survival.before, survival.hung) = (None, false);
        survival.errors.clear();
    }
    log.steps.push(survival);
    Some(log)
}
