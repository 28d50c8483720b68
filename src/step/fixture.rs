//! What is put into a child's home folder before it is set up.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// Each by its path from the home folder.
pub type Fixtures = BTreeMap<String, Fixture>;

/// One file, folder or link.
#[derive(Debug, Clone, PartialEq)]
pub enum Fixture {
    /// It is executable if it starts with `#!`.
    Text(String),
    Bytes {
        bytes: Arc<[u8]>,
        executable: bool,
    },
    Folder,
    /// To another fixture of the same tree.
    Link(PathBuf),
}
