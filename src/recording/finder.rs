//! Finds each test's recording: at its own path, by its prose, or by what its prose was.

use super::file::RecordingFile;
use super::heading::plain_prose;
use super::lineage::{self, Ancestor, Orphan};
use super::old_formats::{existing_path, identities, identity_of};
use super::paths::{SCREENS_EXTENSION, SCRIPT_EXTENSION, is_script, script_path};
use crate::spec::{self, RECORDINGS_FOLDER, Test};
use once_cell::unsync::Lazy;
use screen::Size;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// What there is for a test.
#[derive(Debug, Clone, PartialEq)]
pub enum Whereabouts {
    /// A recording for the test as it is, although perhaps under an earlier name.
    Current(RecordingFile),
    /// The recording from before the test was edited, which needs an update.
    Outdated(RecordingFile),
    /// Any of these may be the test's old recording, or may be another test's.
    Unsure(Vec<PathBuf>),
    Nowhere,
}

impl Whereabouts {
    /// The file, if there is no doubt about it.
    pub fn file(&self) -> Option<&RecordingFile> {
        match self {
            Self::Current(file) | Self::Outdated(file) => Some(file),
            Self::Unsure(_) | Self::Nowhere => None,
        }
    }
}

/// Finds the recordings for one run. It searches each folder once, before any recording is moved.
#[derive(Default)]
pub struct Finder {
    /// By spec folder, and then by the name of a test whose recording is not at its own path.
    searched: Mutex<HashMap<PathBuf, HashMap<String, Whereabouts>>>,
}

impl Finder {
    /// The file that `test` loses when it is recorded afresh. An outdated one under another name is
    /// left alone, since only its words suggest that it is this test's.
    pub fn find_replaced(&self, test: &Test, usual_size: Size) -> Option<RecordingFile> {
        match self.find(test, usual_size) {
            Whereabouts::Outdated(old) if old.path != script_path(test) => None,
            whereabouts => whereabouts.file().cloned(),
        }
    }

    /// `usual_size` is that of the frame, which formats 1 and 2 have in their file names.
    pub fn find(&self, test: &Test, usual_size: Size) -> Whereabouts {
        if let Some(file) = at_own_path(test, usual_size) {
            return Whereabouts::Current(file);
        }
        let mut searched = self.searched.lock().unwrap_or_else(PoisonError::into_inner);
        let by_test = searched.entry(test.folder().to_owned()).or_insert_with(|| {
            tests_of(test.folder()).map_or_else(HashMap::new, |tests| {
                search(test.folder(), &tests, usual_size)
            })
        });
        by_test
            .get(test.plain_name())
            .cloned()
            .unwrap_or(Whereabouts::Nowhere)
    }
}

/// The recording at a path that `test` names. A script that cannot be read counts as the test's.
fn at_own_path(test: &Test, usual_size: Size) -> Option<RecordingFile> {
    let path = script_path(test);
    let script = path
        .symlink_metadata()
        .is_ok()
        .then(|| RecordingFile::open(path));
    let is_own = |file: &RecordingFile| {
        file.read_steps(test.folder())
            .map_or(true, |script| script.heading.has_prose_of(test))
    };
    script
        .filter(is_own)
        .or_else(|| existing_path(test, usual_size).map(RecordingFile::open))
}

/// The tests in `folder` and below it. If a spec cannot be read, any file may be in use.
fn tests_of(folder: &Path) -> Option<Vec<Test>> {
    let tests = |loaded: spec::LoadedSpecs| {
        let tests = loaded.groups.into_iter().flat_map(|(_, tests)| tests);
        loaded.errors.is_empty().then(|| tests.collect::<Vec<_>>())
    };
    let mut all = tests(spec::load_folder(folder, folder, &|_| None))?;
    for file in spec::nested_specs(folder) {
        all.extend(
            tests(spec::load_file(&file, folder, &|_| None))
                .into_iter()
                .flatten(),
        );
    }
    Some(all)
}

/// The whereabouts for each of `tests` that has a recording in `folder`, by the test's name.
///
/// A test that has moved to a subfolder is among `tests`, so that no other takes its recording.
fn search(folder: &Path, tests: &[Test], usual_size: Size) -> HashMap<String, Whereabouts> {
    let (mut found, mut seekers) = (HashMap::new(), Vec::new());
    let mut taken_files = HashSet::new();
    for test in tests.iter().filter(|test| test.record() && test.is_plain()) {
        match at_own_path(test, usual_size) {
            Some(file) => {
                taken_files.insert(file.path.clone());
                found.insert(test.name.clone(), Whereabouts::Current(file));
            }
            None => seekers.push(test),
        }
    }
    let files = recording_files(folder);
    // A test's old recording for another size of frame is no other test's to take.
    let owners = tests.iter().filter(|test| found.contains_key(&test.name));
    let owned: Lazy<HashSet<String>, _> = Lazy::new(|| owners.flat_map(identities).collect());
    let is_free = |path: &PathBuf| {
        !taken_files.contains(path) && identity_of(path).is_none_or(|own| !owned.contains(own))
    };
    let read = |path| Orphan::read(RecordingFile::open(path));
    let mut orphans = Vec::from_iter(files.into_iter().filter(is_free).filter_map(read));
    found.extend(claim_by_prose(&mut seekers, &mut orphans));
    seekers.retain(|test| test.folder() == folder);
    for (test, ancestor) in lineage::ancestors(&seekers, &orphans) {
        let whereabouts = match ancestor {
            Ancestor::Found(index) => Whereabouts::Outdated(orphans[index].file.clone()),
            Ancestor::Unsure(indexes) => Whereabouts::Unsure(
                indexes
                    .iter()
                    .map(|&index| orphans[index].file.path.clone())
                    .collect(),
            ),
        };
        found.insert(seekers[test].name.clone(), whereabouts);
    }
    found
}

/// Pairs the `seekers` and the scripts that have the very same prose, and takes both off their
/// lists. Among several with that prose, only the name of the file tells whose a script is.
fn claim_by_prose(
    seekers: &mut Vec<&Test>,
    orphans: &mut Vec<Orphan>,
) -> HashMap<String, Whereabouts> {
    let mut by_prose: HashMap<_, (Vec<&Test>, Vec<&RecordingFile>)> = HashMap::new();
    for test in seekers.iter() {
        let prose = [&test.group.setup, &test.description].map(|words| Some(plain_prose(words)));
        by_prose.entry(prose).or_default().0.push(test);
    }
    for Orphan { file, heading, .. } in orphans.iter() {
        let prose = [heading.setup.clone(), heading.description.clone()];
        by_prose.entry(prose).or_default().1.push(file);
    }
    let (mut claimed, mut taken) = (HashMap::new(), HashSet::new());
    for (tests, files) in by_prose.values() {
        let by_name: HashMap<_, _> = files
            .iter()
            .map(|file| (file.path.file_name(), *file))
            .collect();
        for test in tests {
            let file = match (&tests[..], &files[..]) {
                ([_], [only]) => Some(*only),
                _ => by_name.get(&script_path(test).file_name()).copied(),
            };
            if let Some(file) = file.filter(|file| taken.insert(file.path.clone())) {
                claimed.insert(test.name.clone(), Whereabouts::Current(file.clone()));
            }
        }
    }
    seekers.retain(|test| !claimed.contains_key(&test.name));
    orphans.retain(|orphan| !taken.contains(&orphan.file.path));
    claimed
}

/// The entries of `folder`, and of the folders in it, in order.
fn two_levels(folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: &Path| Vec::from_iter(folder.read_dir().into_iter().flatten().flatten());
    let mut paths = Vec::new();
    for entry in entries(folder) {
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true => paths.extend(entries(&entry.path()).iter().map(|inner| inner.path())),
            false => paths.push(entry.path()),
        }
    }
    paths.sort();
    paths
}

/// The scripts and the recordings of older formats that belong to the spec folder `folder`.
fn recording_files(folder: &Path) -> Vec<PathBuf> {
    let top = folder.join(RECORDINGS_FOLDER);
    let mut files = two_levels(&top);
    files.retain(|file| match file.parent() == Some(&top) {
        true => identity_of(file).is_some(),
        // Emacs names its lock files `.#NAME`.
        false => is_script(file) && !file.is_symlink(),
    });
    files
}

/// The files of recordings in the spec folder `folder` that none of `tests` uses or may yet update.
///
/// A recording that cannot be read stays, since nothing tells whose it is.
pub fn unused(folder: &Path, tests: &[Test], usual_size: Size) -> Vec<PathBuf> {
    let found = search(folder, tests, usual_size);
    let mut in_use = HashSet::new();
    for whereabouts in found.values() {
        match whereabouts {
            Whereabouts::Unsure(files) => in_use.extend(files),
            _ => in_use.extend(whereabouts.file().map(|file| &file.path)),
        }
    }
    let can_be_read = |file: &PathBuf| RecordingFile::open(file.clone()).read_steps(folder).is_ok();
    let mut files = recording_files(folder);
    files.retain(|file| !in_use.contains(file) && can_be_read(file));
    let doomed: HashSet<PathBuf> = files.iter().cloned().collect();
    let has_no_script = |screens: &PathBuf| {
        let script = screens.with_extension(SCRIPT_EXTENSION);
        screens.extension() == Some(SCREENS_EXTENSION.as_ref())
            && (doomed.contains(&script) || !script.exists())
    };
    files.extend(
        two_levels(&folder.join(RECORDINGS_FOLDER))
            .into_iter()
            .filter(has_no_script),
    );
    files.sort();
    files
}
