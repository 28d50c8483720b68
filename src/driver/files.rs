//! Judges the evidence about files in the child's home folder.

use super::steps::Driver;
use crate::child::home::{self, HomeFile, SearchError};
use crate::step::{Check, CheckContext, Evidence, HomeGlob};
use crate::text::{cut, quoted};
use screen::Screen;
use std::sync::Arc;
use thiserror::Error;

/// The most bytes of all the files that one check reads.
const MOST_BYTES: u64 = 1 << 20;
/// The most files that an objection names.
const MOST_NAMED: usize = 8;

/// Why the evidence about files can be neither true nor false.
#[derive(Debug, Error)]
pub(super) enum FileError {
    #[error(transparent)]
    Search(#[from] SearchError),
    #[error("~/{0} is not UTF-8, so its text cannot be checked.")]
    NotText(String),
}

/// Why the files do not bear a check out.
#[derive(Default)]
pub(super) struct FileObjections {
    pub(super) texts: Vec<String>,
    /// The file that comes nearest to what the check wants, if it lacks some of that.
    pub(super) nearest: Option<Arc<Screen>>,
}

impl Driver {
    /// Why the files do not bear `check` out. With `file`, that includes its evidence of text.
    pub(super) fn objections_of_files(&self, check: &Check) -> Result<FileObjections, FileError> {
        let of_file = check
            .file()
            .map(|glob| self.objections_of_file(glob, check));
        let mut objections = of_file.transpose()?.unwrap_or_default();
        for evidence in &check.evidence {
            if let Evidence::NoFile(glob) = evidence {
                let found = home::find(self.child.root(), glob, None)?;
                let words = format!("{} matches {}.", quoted(glob.source()), self.list(&found));
                objections
                    .texts
                    .extend((!found.is_empty()).then_some(words));
            }
        }
        Ok(objections)
    }

    /// One file that matches `glob` must have all that `check` wants, and none what it forbids.
    fn objections_of_file(
        &self,
        glob: &HomeGlob,
        check: &Check,
    ) -> Result<FileObjections, FileError> {
        let of_text = Vec::from_iter(check.evidence.iter().filter(|own| own.is_of_text()));
        let most_bytes = (!of_text.is_empty()).then_some(MOST_BYTES);
        let files = home::find(self.child.root(), glob, most_bytes)?;
        if files.is_empty() {
            return Ok(FileObjections {
                texts: vec![self.no_match(glob)],
                nearest: None,
            });
        }
        let (mut of_presence, mut of_absence) = (Vec::new(), Vec::new());
        for file in &files {
            let text =
                str::from_utf8(&file.bytes).map_err(|_| FileError::NotText(file.name.clone()))?;
            let lines = Screen::of_file(&self.child.secrets().hide(text));
            let objections = |are_of_absence: bool| {
                let of_kind = of_text
                    .iter()
                    .filter(|own| own.is_of_absence() == are_of_absence);
                let all = of_kind
                    .filter_map(|own| own.objection(&lines.whole_view(), &CheckContext::default()));
                Vec::from_iter(
                    all.map(|words| format!("{}: {words}", self.list(std::slice::from_ref(file)))),
                )
            };
            of_absence.extend(objections(true));
            of_presence.push(FileObjections {
                texts: objections(false),
                nearest: Some(Arc::new(lines)),
            });
        }
        let mut objections = of_presence
            .into_iter()
            .min_by_key(|own| own.texts.len())
            .unwrap_or_default();
        objections
            .texts
            .extend(of_absence.into_iter().take(MOST_NAMED));
        Ok(objections)
    }

    /// The words for a `glob` that matches nothing, with what there is in its folder.
    fn no_match(&self, glob: &HomeGlob) -> String {
        let folder = glob
            .source()
            .rsplit_once('/')
            .map_or("~", |(folder, _)| folder);
        let neighbours = HomeGlob::new(&format!("{folder}/*")).ok();
        let found = neighbours.and_then(|all| home::find(self.child.root(), &all, None).ok());
        let hint = match found.unwrap_or_default() {
            files if files.is_empty() => String::new(),
            files => format!(" Its folder has {}.", self.list(&files)),
        };
        format!("No file matches {}.{hint}", quoted(glob.source()))
    }

    fn list(&self, files: &[HomeFile]) -> String {
        let name =
            |file: &HomeFile| format!("~/{}", cut(&self.child.secrets().hide(&file.name), 200));
        let more = (files.len() > MOST_NAMED).then(|| "…".to_owned());
        Vec::from_iter(files.iter().take(MOST_NAMED).map(name).chain(more)).join(", ")
    }
}
