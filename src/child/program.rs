//! The command line and the environment of a child.

use super::confinement::{Confinement, Rules};
use super::folder::Folder;
use serde::Deserialize;
use std::io;
use std::path::PathBuf;

/// What to run as a child.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Program {
    pub emacs: String,
    /// The arguments that load and start the probe.
    pub probe: Vec<String>,
    /// `NAME=value` entries.
    pub env: Vec<String>,
    /// More of them, which the warden does not share.
    pub own_env: Vec<String>,
    /// The options that put Emacs on its display.
    pub options: Vec<String>,
    /// The X server to start first, and the size of its screen.
    pub xvfb: Option<(PathBuf, String)>,
    /// The folder that the probe is loaded from.
    pub probe_folder: PathBuf,
    #[serde(skip)]
    pub confinement: Option<Confinement>,
    /// The most bytes of data for Emacs, and for each process that it starts.
    #[serde(skip)]
    pub memory_limit: Option<u64>,
}

impl Program {
    /// The names and values in `env`.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.env.iter().filter_map(|entry| entry.split_once('='))
    }

    /// The controller's `PATH`.
    pub fn path(&self) -> &str {
        let path = self.variables().find(|(name, _)| *name == "PATH");
        path.map_or("", |(_, value)| value)
    }

    /// What confines a child in `folder`, if it is to be confined.
    pub(super) fn rules(&self, folder: &Folder) -> io::Result<Option<Rules>> {
        let of_folder = |confinement| Rules::new(confinement, folder.root());
        self.confinement.as_ref().map(of_folder).transpose()
    }
}
