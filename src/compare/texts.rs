//! The texts of the package's libraries, today and in a revision.

use super::failure::CompareFailure;
use crate::git::{GitFailure, Revision, plain_text};
use crate::project::{Project, library_name};
use crate::test_env::Sources;
use crate::text::relative;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// Texts by the names of their files, from the top of the sources.
pub type Texts = BTreeMap<String, Arc<str>>;

/// Both sides of a comparison, as text.
pub struct LibraryTexts {
    pub revision: Revision,
    sources: Sources,
    pub today: Texts,
    /// A library that has moved since has today's name here.
    pub old: Texts,
}

impl LibraryTexts {
    /// Reads `sources`, and the revision with `name`. With none, that is `HEAD` if a library has
    /// changed since, and otherwise the commit before.
    pub fn read(
        sources: Sources,
        project: &Project,
        name: Option<&str>,
    ) -> Result<Self, CompareFailure> {
        let mut today = Texts::new();
        for name in sources.files.keys() {
            let bytes = std::fs::read(sources.top.join(name));
            let bytes = bytes.map_err(|error| CompareFailure::Unreadable(name.clone(), error))?;
            today.insert(name.clone(), plain_text(&bytes).into());
        }
        let read = |name| {
            let revision = Revision::find(&sources.top, name)?;
            let old = old_texts(&revision, &sources.top, project, &today)?;
            Ok::<_, GitFailure>((revision, old))
        };
        let (mut revision, mut old) = read(name.unwrap_or("HEAD"))?;
        if name.is_none() && old == today {
            (revision, old) = read("HEAD~1")?;
        }
        Ok(Self {
            revision,
            sources,
            today,
            old,
        })
    }

    /// The sources of the revision. Today's paths stay, so that neither side shows others.
    pub fn old_sources(&self) -> Sources {
        let mut texts = self.old.clone();
        texts.retain(|name, text| self.today.get(name) != Some(text));
        for name in self
            .today
            .keys()
            .filter(|name| !self.old.contains_key(*name))
        {
            let feature = crate::text::quoted(&library_name(Path::new(name)));
            texts.insert(
                name.clone(),
                format!("(provide (intern {feature}))\n").into(),
            );
        }
        self.sources_with(texts)
    }

    /// Today's sources, with `texts` in place of those files.
    pub fn sources_with(&self, texts: Texts) -> Sources {
        let mut sources = self.sources.clone();
        (sources.files).extend(texts.into_iter().map(|(name, text)| (name, Some(text))));
        sources
    }

    /// The text of all the tests that the revision has.
    pub fn old_tests(&self, project: &Project) -> Result<String, GitFailure> {
        let mut text = String::new();
        for (name, _) in self.revision.files()? {
            if project.holds_tests(&self.sources.top.join(&name)) {
                text.extend(self.revision.text_of(&name)?);
            }
        }
        Ok(text)
    }

    /// The name of the file `name` for a message that names files from `base`.
    pub fn shown_name(&self, name: &str, base: &Path) -> String {
        relative(&self.sources.top.join(name), base)
    }

    pub fn top(&self) -> &Path {
        &self.sources.top
    }
}

fn old_texts(
    revision: &Revision,
    top: &Path,
    project: &Project,
    today: &Texts,
) -> Result<Texts, GitFailure> {
    let mut old = Texts::new();
    for (name, is_link) in revision.files()? {
        let file = top.join(&name);
        let has_gone = project.would_be_library(&file) && !file.exists();
        let is_namesake = |own: &&String| library_name(Path::new(own)) == library_name(&file);
        let own_name = match today.contains_key(&name) {
            true => &name,
            false if has_gone => today.keys().find(is_namesake).unwrap_or(&name),
            false => continue,
        };
        // git keeps only where a link leads, so its text counts as unchanged.
        let text = match is_link {
            true => today.get(own_name).cloned(),
            false => revision.text_of(&name)?.map(Arc::from),
        };
        old.extend(text.map(|text| (own_name.clone(), text)));
    }
    Ok(old)
}
