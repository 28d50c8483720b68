//! Has a child load the project from source or compiled, and says which it has done.

use crate::child::{PrivateFiles, SetUpPart, home};
use crate::driver::Driver;
use crate::project::{Project, library_name};
use crate::settings::Settings;
use crate::spec::{Loading, Test};
use crate::step::{HomeGlob, Log, Stop};
use crate::text::{digest, relative};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const PROBE_LIBRARY: &str = "probe/llm-test-probe-loading";
/// The folder with the compiled files, in the home of the child that compiles them, and beside the
/// home of a child that loads them.
const MIRROR: &str = "installed";
const MOST_COMPILED_BYTES: u64 = 256 << 20;

/// Lisp source files below one folder.
#[derive(Debug, Clone)]
pub struct Sources {
    pub top: PathBuf,
    /// Each file by its name from the top, with the text that stands in for its own, if one does.
    pub files: BTreeMap<String, Option<Arc<str>>>,
}

impl Sources {
    /// Those of `files` that are below `top`, as they are.
    pub fn below<'f>(top: &Path, files: impl IntoIterator<Item = &'f PathBuf>) -> Self {
        let inside = files.into_iter().filter(|file| file.starts_with(top));
        Self {
            top: top.to_owned(),
            files: inside.map(|file| (relative(file, top), None)).collect(),
        }
    }

    pub fn of(project: &Project) -> Self {
        Self::below(project.top(), project.libraries())
    }

    /// The texts that stand in for files, as the child that compiles them gets them.
    pub(super) fn stand_ins(&self) -> PrivateFiles {
        let stand_in = |(name, text): (&String, &Option<Arc<str>>)| {
            Some((format!("{MIRROR}/{name}.text"), text.clone()?.into()))
        };
        self.files.iter().filter_map(stand_in).collect()
    }

    fn call(&self, function: &'static str, mut argument: Value) -> SetUpPart {
        argument["top"] = json!(self.top.join("").to_string_lossy());
        argument["sources"] = self.files.keys().cloned().collect();
        argument["mirror"] = json!(MIRROR);
        SetUpPart::Call {
            library: PROBE_LIBRARY,
            function,
            argument,
        }
    }

    /// The part of a set-up that compiles these. It comes last, when the load path is whole.
    pub(super) fn compiling_part(&self, settings: &Settings) -> SetUpPart {
        let argument = json!({"autoloads": settings.package_autoloads});
        self.call("llm-test-probe--compile-project", argument)
    }
}

/// Libraries as a child loads them: each compiled if it could be, and otherwise from its source.
#[derive(Debug, Clone)]
pub struct Build {
    pub sources: Sources,
    pub(super) compiled: PrivateFiles,
}

impl Build {
    /// This build with `text`, which is not compiled, in place of the file with `name`.
    pub fn with_text(&self, name: &str, text: Arc<str>) -> Self {
        let mut build = self.clone();
        build.sources.files.insert(name.to_owned(), Some(text));
        let compiled_name = format!("{MIRROR}/{name}c");
        build.compiled.retain(|(own, _)| *own != compiled_name);
        build
    }

    /// What a child needs in its folder, to load this build.
    pub(super) fn private_files(&self) -> PrivateFiles {
        let mut files = self.compiled.clone();
        for (name, text) in &self.sources.files {
            let Some(text) = text.clone() else {
                continue;
            };
            let compiled_name = format!("{MIRROR}/{name}c");
            if !self.sources.top.join(name).exists() {
                // No file is there to stand in for, so Emacs finds this one on its load path.
                files.retain(|(own, _)| *own != compiled_name);
                files.push((format!("{MIRROR}/{name}"), text.into()));
            } else if files.iter().all(|(own, _)| *own != compiled_name) {
                files.push((format!("{MIRROR}/{name}.text"), text.into()));
            }
        }
        files
    }

    /// The part of a set-up after which the libraries are loaded from this build.
    pub(super) fn choosing_part(&self) -> SetUpPart {
        self.sources
            .call("llm-test-probe--choose-loading", json!({}))
    }
}

/// What the set-up of `driver` has compiled, for the children that are to load it.
pub fn compiled_files(driver: &Driver) -> Result<PrivateFiles, Stop> {
    let glob = HomeGlob::new(&format!("~/.{MIRROR}/**/*.elc")).expect("the glob is valid");
    let files = home::find(&driver.log().root, &glob, Some(MOST_COMPILED_BYTES));
    let files =
        files.map_err(|error| Stop::SetUp(format!("The package cannot be compiled. {error}")))?;
    Ok(Vec::from_iter(files.into_iter().map(|file| {
        (file.name[1..].to_owned(), file.bytes.into())
    })))
}

/// A text that is the same for two tests if compiling `project` gives both the same files.
pub fn build_key(test: &Test, project: &Project, settings: &Settings) -> String {
    let texts = project
        .libraries()
        .map(|file| digest(&std::fs::read(file).unwrap_or_default()));
    let mut lisp = test.init();
    lisp.retain(|code| code.contains("load-path"));
    let surroundings = (
        &settings.program.emacs,
        &settings.init_forms,
        Vec::from_iter(settings.load_path()),
        lisp,
    );
    format!("{:?}", (project.top(), Vec::from_iter(texts), surroundings))
}

/// A sentence on how the child of `log` has loaded the project, if it has loaded any of it.
pub fn note(log: &Log, loading: Option<Loading>) -> Option<String> {
    let is_compiled = |file: &&Path| file.extension() == Some("elc".as_ref());
    let files = log.library_files.iter().map(AsRef::as_ref);
    let (compiled, sources): (Vec<&Path>, Vec<&Path>) = files.partition(is_compiled);
    let first_name = |files: &[&Path]| library_name(files[0]);
    Some(match (&compiled[..], &sources[..], loading) {
        ([], [], _) => return None,
        (_, [], Some(Loading::Compiled)) => {
            "The package was compiled, and not loaded from source.".to_owned()
        }
        (_, _, Some(Loading::Compiled)) => {
            format!(
                "{}.el could not be compiled, and was loaded from source.",
                first_name(&sources)
            )
        }
        ([], ..) => "The package was loaded from source.".to_owned(),
        _ => format!(
            "The package was loaded from {}.elc, and not from source. `loading: source` ignores \
             such files.",
            first_name(&compiled)
        ),
    })
}
