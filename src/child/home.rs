//! Finds and reads files in a child's home folder. No link is followed, since the child may lay one
//! at any moment, and the controller is not confined.

use crate::step::{GlobPart, HomeGlob};
use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, openat, statat};
use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use thiserror::Error;

/// The most entries of folders that one search looks at, and the deepest that it goes.
const MOST_ENTRIES: usize = 20_000;
const DEEPEST: usize = 32;

/// A file or a folder that matches a glob.
#[derive(Debug)]
pub struct HomeFile {
    /// Its path from the home folder.
    pub name: String,
    /// Empty unless it was to be read.
    pub bytes: Vec<u8>,
}

/// Why a search cannot tell what matches.
#[derive(Debug, Error)]
pub enum SearchError {
    #[error("~/{0} is a link, and a check follows none.")]
    Link(String),
    #[error("~/{0} is no ordinary file, so it has no text.")]
    NoText(String),
    #[error("The files that match have more than {} MiB.", .0 >> 20)]
    TooLarge(u64),
    #[error("The glob leads through more than {MOST_ENTRIES} files, or {DEEPEST} folders deep.")]
    TooWide,
    #[error("~/{0} cannot be read: {1}.")]
    Unreadable(String, io::Error),
}

/// What matches `glob` in the home of the child with the folder `root`, in order. With
/// `most_bytes`, the files are read too.
pub fn find(
    root: &Path,
    glob: &HomeGlob,
    most_bytes: Option<u64>,
) -> Result<Vec<HomeFile>, SearchError> {
    let home = open(CWD, root.join("home"), OFlags::DIRECTORY);
    let home = home.map_err(|error| SearchError::Unreadable(String::new(), error))?;
    let mut search = Search {
        most_bytes,
        ..Search::default()
    };
    search.look_in(&home, "", glob.parts())?;
    search.found.sort_by(|a, b| a.name.cmp(&b.name));
    search.found.dedup_by(|a, b| a.name == b.name);
    Ok(search.found)
}

#[derive(Default)]
struct Search {
    most_bytes: Option<u64>,
    bytes_read: u64,
    entries_seen: usize,
    found: Vec<HomeFile>,
}

impl Search {
    /// Adds what matches `parts` in `folder`, the names of whose entries start with `prefix`.
    fn look_in(
        &mut self,
        folder: &OwnedFd,
        prefix: &str,
        parts: &[GlobPart],
    ) -> Result<(), SearchError> {
        let Some((part, later)) = parts.split_first() else {
            return Ok(());
        };
        if *part == GlobPart::AnyFolders {
            self.look_in(folder, prefix, later)?;
        }
        let entries =
            entries_of(folder).map_err(|error| SearchError::Unreadable(prefix.into(), error))?;
        self.entries_seen += entries.len();
        if self.entries_seen > MOST_ENTRIES || prefix.matches('/').count() > DEEPEST {
            return Err(SearchError::TooWide);
        }
        for (entry, kind) in entries {
            let name = format!("{prefix}{}", entry.to_string_lossy());
            let inner_parts = match part {
                GlobPart::AnyFolders if kind == FileType::Directory => parts,
                GlobPart::Name(pattern) if pattern.matches(&name[prefix.len()..]) => later,
                _ => continue,
            };
            match (kind, inner_parts, self.most_bytes) {
                (_, [], None) => self.found.push(HomeFile {
                    name,
                    bytes: Vec::new(),
                }),
                (FileType::Symlink, ..) => return Err(SearchError::Link(name)),
                (FileType::RegularFile, [], Some(most)) => self.read(folder, &entry, name, most)?,
                (_, [], Some(_)) => return Err(SearchError::NoText(name)),
                (FileType::Directory, ..) => match open(folder, &entry, OFlags::DIRECTORY) {
                    Ok(inner) => self.look_in(&inner, &format!("{name}/"), inner_parts)?,
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(error) => return Err(SearchError::Unreadable(name, error)),
                },
                _ => {}
            }
        }
        Ok(())
    }

    fn read(
        &mut self,
        folder: &OwnedFd,
        entry: &CString,
        name: String,
        most: u64,
    ) -> Result<(), SearchError> {
        let mut bytes = Vec::new();
        let read = open(folder, entry, OFlags::empty())
            .and_then(|file| File::from(file).take(most + 1).read_to_end(&mut bytes));
        match read {
            // The child goes on working during a search.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(error) => return Err(SearchError::Unreadable(name, error)),
            Ok(count) => self.bytes_read += count as u64,
        }
        self.found.push(HomeFile { name, bytes });
        match self.bytes_read > most {
            true => Err(SearchError::TooLarge(most)),
            false => Ok(()),
        }
    }
}

fn open(folder: impl AsFd, name: impl rustix::path::Arg, more: OFlags) -> io::Result<OwnedFd> {
    // Without `NONBLOCK`, opening a named pipe would wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(openat(folder, name, flags | more, Mode::empty())?)
}

fn entries_of(folder: &OwnedFd) -> io::Result<Vec<(CString, FileType)>> {
    let mut entries = Vec::new();
    for entry in Dir::read_from(folder)?.take(MOST_ENTRIES + 3) {
        let name = entry?.file_name().to_owned();
        if !matches!(name.to_bytes(), b"." | b"..")
            && let Ok(facts) = statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW)
        {
            entries.push((name, FileType::from_raw_mode(facts.st_mode)));
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::atomic::write;
    use std::os::unix::fs::symlink;

    #[test]
    fn a_glob_finds_files_in_the_home_and_neither_a_name_nor_a_link_leads_out() {
        let root = tempfile::tempdir().unwrap();
        for name in ["secret", "home/a.txt", "home/in/deep/b.txt", "home/in/.c"] {
            write(&root.path().join(name), name).unwrap();
        }
        symlink("..", root.path().join("home/up")).unwrap();
        symlink("../secret", root.path().join("home/note")).unwrap();
        let found =
            |glob, most| match HomeGlob::new(glob).map(|glob| find(root.path(), &glob, most)) {
                Ok(Ok(files)) => Vec::from_iter(files.into_iter().map(|file| file.name)).join(" "),
                Ok(Err(error)) => error.to_string(),
                Err(refusal) => refusal.to_string(),
            };
        assert_eq!(found("~/**/*.txt", Some(99)), "a.txt in/deep/b.txt");
        assert_eq!(found("in/*", None), "in/.c in/deep");
        assert_eq!(found("~/note", None), "note");
        assert!(found("~/in", Some(99)).contains("no ordinary file"));
        assert!(found("**/*.txt", Some(20)).contains("more than"));
        for glob in ["~/note", "up/secret", "*/secret"] {
            assert!(found(glob, Some(99)).contains("is a link"), "{glob}");
        }
        for glob in ["/etc/passwd", "~root/a", "~/../secret", "⟨project⟩/a", "~/"] {
            assert!(found(glob, None).contains("home folder"), "{glob}");
        }
    }
}
