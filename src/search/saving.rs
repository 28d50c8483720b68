//! Makes a test of what a search has found, and adds it to a spec.

use crate::atomic::LockedFolder;
use crate::recording::Recording;
use crate::spec::{decode, load_file, load_text, slug};
use crate::starts::Start;
use crate::text::{cut, printable};
use serde_json::{Map, json};
use std::collections::HashSet;
use std::io::ErrorKind;

/// A test that is in no spec yet.
pub struct NewTest {
    /// The YAML document of the test.
    pub spec: String,
    /// A start with this test as its test.
    pub start: Start,
}

impl NewTest {
    /// A test with the set-up of `start`, for the spec that is named after `group`. Its ERT name is
    /// none of `taken`, and is added to those.
    pub fn new(
        start: &Start,
        group: &str,
        (name, description): (String, String),
        is_known_bug: bool,
        taken: &mut HashSet<String>,
    ) -> Option<Self> {
        let name = printable(&cut(&name, 150));
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        let name = names.find(|name| taken.insert(format!("llm-test/{group}/{}", slug(name))))?;
        let mut own = Map::new();
        own.insert("name".into(), json!(name));
        own.insert("description".into(), json!(printable(&description)));
        own.extend(is_known_bug.then(|| ("expected-failure".into(), json!(true))));
        let spec = start.set_up.spec_text(group, own);
        let file = start.env.test.folder().join(format!("{group}.yaml"));
        let start = start.with_test(load_text(&file, &spec).ok()?);
        Some(Self { spec, start })
    }

    /// Saves `recording` if it replays, and then adds the test to its spec. Says what was done.
    pub fn save(&self, recording: &Recording) -> Result<String, String> {
        let (env, file) = (&self.start.env, self.start.env.test.file());
        let name = env.name_of(file);
        env.confirm(recording).map_err(|cause| cause.to_string())?;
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
        env.save(recording, None)
            .map_err(|cause| cause.to_string())?;
        (folder.replace(file, old_bytes.as_deref(), text.as_bytes()))
            .map_err(|error| error.to_string())?;
        Ok(format!("Saved as {} in {name}", env.test.name))
    }
}
