//! Works out what the confined child of a test may use.

use super::settings::Settings;
use super::world::{projects, source_places};
use crate::child::{Confinement, holds_user_files};
use crate::spec::Test;
use crate::step::Stop;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// What a red test is told. A package may keep a refusal to itself, so none is looked for.
pub const NOTE: &str = "The child was confined (LLM_TEST_CONFINE). If it needs more \
    files, name them in LLM_TEST_READABLE; if the network, give the spec `allow-network: true`. \
    LLM_TEST_CONFINE=0 lifts every limit.";

/// How many folders of one package are searched for links, the shallowest first.
const MOST_FOLDERS_SEARCHED: usize = 20;

/// The confinement of the children of `test`.
pub fn confinement(test: &Test, settings: &Settings) -> Confinement {
    let program = &settings.program;
    let emacs = Path::new(&program.emacs);
    let mut confinement = Confinement::new(emacs, program.path(), test.allow_network());
    let projects = projects(test, settings);
    let readable = &mut confinement.readable;
    readable.extend([program.probe_folder.clone(), test.folder().to_owned()]);
    readable.extend(settings.readable_paths.iter().cloned());
    for folder in settings.load_path() {
        readable.push(folder.to_owned());
        readable.extend(link_targets(folder, &projects));
    }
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
             (LLM_TEST_CONFINE). Move it into the project, or name it in LLM_TEST_READABLE.",
            origin.display()
        ))),
    }
}

/// What the links in the load path's `folder` lead to. straight.el installs a package by links.
///
/// A pull request can add a link to the project, so one there must not lead out of it.
fn link_targets(folder: &Path, projects: &[&Path]) -> Vec<PathBuf> {
    // Build tools install dependencies into hidden folders of the project.
    let is_hidden = |part: &OsStr| part.as_encoded_bytes().starts_with(b".");
    let is_own = |project: &&&Path| {
        let inner = folder.strip_prefix(project);
        inner.is_ok_and(|inner| !inner.iter().any(is_hidden))
    };
    let owner = projects.iter().rfind(is_own);
    let limit = owner.and_then(|project| project.canonicalize().ok());
    let home = std::env::home_dir();
    let mut targets = Vec::new();
    let mut folders = VecDeque::from([folder.to_owned()]);
    for _ in 0..MOST_FOLDERS_SEARCHED {
        let Some(next) = folders.pop_front() else {
            break;
        };
        for entry in next.read_dir().into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_symlink() => targets.extend(entry.path().canonicalize()),
                Ok(kind) if kind.is_dir() && owner.is_none() => folders.push_back(entry.path()),
                _ => {}
            }
        }
    }
    targets.retain(|target| limit.as_ref().is_none_or(|limit| target.starts_with(limit)));
    targets.retain(|target| !(target.is_dir() && holds_user_files(target, home.as_deref())));
    targets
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
