//! Works out what the confined child of a test may use.

use super::settings::Settings;
use super::world::{projects, source_places};
use crate::child::Confinement;
use crate::spec::Test;
use crate::step::Stop;
use std::path::{Path, PathBuf};

/// What a red test is told. A package may keep a refusal to itself, so none is looked for.
pub const NOTE: &str = "The child was confined (LLM_TEST_CONFINE). That matters only if it needs \
    your files or processes, or the network without `allow-network: true`.";

/// The confinement of the children of `test`.
pub fn confinement(test: &Test, settings: &Settings) -> Confinement {
    let program = &settings.program;
    let emacs = Path::new(&program.emacs);
    let mut confinement = Confinement::new(emacs, program.path(), test.allow_network());
    let projects = projects(test, settings);
    let is_installed = |folder: &&Path| !projects.iter().any(|own| folder.starts_with(own));
    let readable = &mut confinement.readable;
    readable.extend([program.probe_folder.clone(), test.folder().to_owned()]);
    readable.extend(settings.load_path().map(Path::to_owned));
    readable.extend(
        settings
            .load_path()
            .filter(is_installed)
            .flat_map(linked_libraries),
    );
    readable.extend(own_sources(test, &projects));
    confinement
}

/// Fails if `copy` would bring the child of `test` what `confinement` keeps from it.
pub fn check_copies(
    test: &Test,
    settings: &Settings,
    confinement: &Confinement,
) -> Result<(), Stop> {
    let mut confinement = confinement.clone();
    let projects = projects(test, settings).into_iter().map(Path::to_owned);
    confinement.readable.extend(projects);
    let mut origins = test.copy_origins();
    match origins.find(|origin| !confinement.allows_reading(origin)) {
        None => Ok(()),
        Some(origin) => Err(Stop::SetUp(format!(
            "`copy` takes {} from outside the project, and the child is confined \
             (LLM_TEST_CONFINE). Move it into the project.",
            origin.display()
        ))),
    }
}

/// The links to Lisp files in `folder`. Package managers such as straight.el install by those.
fn linked_libraries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let is_library = |file: &PathBuf| file.extension().is_some_and(|end| end == "el");
    links.map(|link| link.path()).filter(is_library).collect()
}

/// Where the probe looks for the project's own source of the libraries that `test` names.
fn own_sources(test: &Test, projects: &[&Path]) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    for library in test.requires().into_iter().chain(test.autoloads()) {
        for project in projects {
            sources.extend(source_places(project, &format!("{library}.el")));
        }
    }
    let is_inside = |source: &PathBuf, project: &Path| {
        let real_names = source.canonicalize().ok().zip(project.canonicalize().ok());
        real_names.is_some_and(|(source, project)| source.starts_with(project))
    };
    sources.retain(|source| projects.iter().any(|project| is_inside(source, project)));
    sources
}
