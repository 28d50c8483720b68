//! Reads the files and trees that `copy` names.

use crate::step::{Fixture, Fixtures};
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use thiserror::Error;

const MAX_ENTRIES: usize = 5000;
const MAX_BYTES: u64 = 32 << 20;
const MAX_DEPTH: usize = 32;

/// Why a file or tree cannot be copied.
#[derive(Debug, Error)]
pub enum CopyError {
    #[error("{} cannot be read: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is neither an ordinary file nor a folder", .0.display())]
    Special(PathBuf),
    #[error("it holds more than {MAX_ENTRIES} files or 32 MiB, or is more than {MAX_DEPTH} deep")]
    TooLarge,
}

/// Files that were read for a child's home folder.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Copies {
    pub fixtures: Fixtures,
    /// The canonical path of each file and tree that the fixtures came from.
    pub origins: Vec<PathBuf>,
}

/// Reads the file or tree at `source`. Each fixture's path is relative to `source`, so a single
/// file has the empty path.
pub fn read(source: &Path) -> Result<Copies, CopyError> {
    let root = source.canonicalize().map_err(unreadable(source))?;
    let mut tree = CopiedTree {
        root: root.clone(),
        fixtures: Fixtures::new(),
        origins: vec![root.clone()],
        bytes: 0,
    };
    tree.add(&root, Path::new(""))?;
    Ok(Copies {
        fixtures: tree.fixtures,
        origins: tree.origins,
    })
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> CopyError {
    move |cause| CopyError::Unreadable {
        path: path.to_owned(),
        cause,
    }
}

struct CopiedTree {
    root: PathBuf,
    fixtures: Fixtures,
    origins: Vec<PathBuf>,
    bytes: u64,
}

impl CopiedTree {
    /// Adds what is at `path` under `name`. A link that leaves the tree is replaced by what it
    /// leads to, so that no child can write through it.
    fn add(&mut self, path: &Path, name: &Path) -> Result<(), CopyError> {
        if self.fixtures.len() >= MAX_ENTRIES || name.components().count() > MAX_DEPTH {
            return Err(CopyError::TooLarge);
        }
        let key = name.to_string_lossy().into_owned();
        if let Some(target) = self.inner_link(path, name) {
            self.fixtures.insert(key, Fixture::Link(target));
            return Ok(());
        }
        if path.is_symlink() {
            self.origins
                .push(path.canonicalize().map_err(unreadable(path))?);
        }
        let metadata = path.metadata().map_err(unreadable(path))?;
        if metadata.is_dir() {
            self.fixtures.insert(key, Fixture::Folder);
            return self.add_entries(path, name);
        }
        if !metadata.is_file() {
            return Err(CopyError::Special(path.to_owned()));
        }
        self.bytes += metadata.len();
        if self.bytes > MAX_BYTES {
            return Err(CopyError::TooLarge);
        }
        let bytes = fs::read(path).map_err(unreadable(path))?.into();
        let executable = metadata.permissions().mode() & 0o100 != 0;
        self.fixtures
            .insert(key, Fixture::Bytes { bytes, executable });
        Ok(())
    }

    fn add_entries(&mut self, folder: &Path, name: &Path) -> Result<(), CopyError> {
        for entry in folder.read_dir().map_err(unreadable(folder))? {
            let own_name = entry.map_err(unreadable(folder))?.file_name();
            // These are on one machine only, and would give its recordings other names.
            // Finder writes `.DS_Store`, and Emacs's lock files start with `.#`.
            let is_local =
                own_name == ".DS_Store" || own_name.as_encoded_bytes().starts_with(b".#");
            if !is_local {
                self.add(&folder.join(&own_name), &name.join(&own_name))?;
            }
        }
        Ok(())
    }

    /// The target of the link at `path`, if it goes up at most to the tree's top and then only
    /// down. Every link that is kept is like that, so no chain of them leaves the copy.
    fn inner_link(&self, path: &Path, name: &Path) -> Option<PathBuf> {
        let target = path.read_link().ok()?;
        let parts: Vec<Component> = target
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let ups = parts
            .iter()
            .take_while(|part| **part == Component::ParentDir)
            .count();
        let then_goes_down = parts[ups..]
            .iter()
            .all(|part| matches!(part, Component::Normal(_)));
        let is_in_own_tree = path.parent()?.canonicalize().ok()?.starts_with(&self.root);
        (is_in_own_tree && then_goes_down && ups < name.components().count()).then_some(target)
    }
}
