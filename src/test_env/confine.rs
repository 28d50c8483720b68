//! Works out what the confined child of a test may use.

use crate::child::{Confinement, holds_user_files};
use crate::driver::SetUp;
use crate::project::Project;
use crate::settings::Settings;
use crate::spec::Test;
use crate::step::Stop;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// The inherited variables that say where the data of time zones and locales is.
const DATA_VARIABLES: [&str; 3] = ["TZDIR", "LOCPATH", "LOCALE_ARCHIVE"];

/// How many folders of one package are searched for links, the shallowest first.
const MOST_FOLDERS_SEARCHED: usize = 20;

/// The confinement of the children of `test`.
pub fn confinement(test: &Test, settings: &Settings, set_up: &SetUp) -> Confinement {
    let project = &set_up.project;
    let program = &settings.program;
    let emacs = Path::new(&program.emacs);
    let mut confinement = Confinement {
        granted: settings.readable_paths.clone(),
        // The folder in which a run starts is on its load path, wherever the specs are.
        projects: vec![project.top().to_owned(), settings.start_folder.clone()],
        allows_network: test.allow_network(),
        ..Confinement::new(emacs, program.path())
    };
    let readable = &mut confinement.readable;
    readable.extend([program.probe_folder.clone(), test.folder().to_owned()]);
    let data = program
        .variables()
        .filter(|(name, _)| DATA_VARIABLES.contains(name));
    readable.extend(data.flat_map(|(_, paths)| std::env::split_paths(paths)));
    for folder in set_up.load_path_front.iter().chain(&set_up.load_path_back) {
        readable.push(folder.to_owned());
        readable.extend(link_targets(folder, project));
    }
    readable.push(project.top().to_owned());
    confinement
}

/// Fails if `copy` would bring the child of `test` what `confinement` keeps from it.
pub fn check_copies(test: &Test, confinement: &Confinement) -> Result<(), Stop> {
    let mut origins = test.copy_origins();
    match origins.find(|origin| !confinement.allows_reading(origin)) {
        None => Ok(()),
        Some(origin) => Err(Stop::SetUp(format!(
            "`copy` takes {}, which a confined child may not read. Name it in LLM_TEST_READABLE, \
             or move it among the project's files that are not hidden.",
            origin.display()
        ))),
    }
}

/// What the links in the load path's `folder` lead to. straight.el installs a package by links.
///
/// A pull request can add a link to the project, so one there must not lead out of it.
fn link_targets(folder: &Path, project: &Project) -> Vec<PathBuf> {
    if project.inner_path(folder).is_some() {
        return Vec::new();
    }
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
                Ok(kind) if kind.is_dir() => folders.push_back(entry.path()),
                _ => {}
            }
        }
    }
    targets.retain(|target| !(target.is_dir() && holds_user_files(target, home.as_deref())));
    targets
}
