//! Reads `files` and `copy`: what a child finds in its home folder.

use super::copy::{self, Copies};
use super::reader::SpecReader;
use super::yaml::{Node, NodeKind};
use crate::step::{Fixture, Fixtures};
use crate::text::quoted;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

impl SpecReader<'_> {
    pub fn files(&mut self, node: &Node) -> Fixtures {
        let mut files = Fixtures::new();
        let mut seen = HashSet::new();
        for (key, value) in self.pairs("files", node, "each file's name to its text") {
            let Some(typed) = self.literal("files", key) else {
                continue;
            };
            let path = self.home_path(&typed, key, &mut seen);
            if path.as_deref() == Some("") {
                self.report(key.place, not_in_home(&typed));
            }
            let fixture = match typed.ends_with('/') {
                true => self.folder(value),
                false => self.file(value),
            };
            files.extend(path.zip(fixture));
        }
        files
    }

    fn folder(&mut self, value: &Node) -> Option<Fixture> {
        match self.text("files", value) {
            Some(text) if !text.trim().is_empty() => self.error(
                value.place,
                "a name that ends in `/` is a folder, which has no text",
            ),
            _ => Some(Fixture::Folder),
        }
    }

    fn file(&mut self, value: &Node) -> Option<Fixture> {
        let text = self.literal("files", value)?;
        if !self.source.has_tag(value.place.number(), "!!binary") {
            return Some(Fixture::Text(text));
        }
        let digits: String = text.split_whitespace().collect();
        match BASE64_STANDARD.decode(digits) {
            Ok(bytes) => Some(Fixture::Bytes {
                executable: bytes.starts_with(b"#!"),
                bytes: bytes.into(),
            }),
            Err(error) => self.error(value.place, format!("`!!binary` needs base64: {error}")),
        }
    }

    pub fn copies(&mut self, node: &Node) -> Copies {
        let (mut fixtures, mut origins) = (Fixtures::new(), Vec::new());
        let mut seen = HashSet::new();
        for (key, value) in self.pairs("copy", node, "a name in the home folder to its source") {
            let typed = self.literal("copy", key);
            let path = typed.and_then(|typed| self.home_path(&typed, key, &mut seen));
            let (Some(path), Some(tree)) = (path, self.tree(value)) else {
                continue;
            };
            origins.extend(tree.origins);
            for (name, fixture) in tree.fixtures {
                let whole_path = Path::new(&path).join(name);
                let whole_path = whole_path.to_string_lossy();
                fixtures.insert(whole_path.trim_end_matches('/').to_owned(), fixture);
            }
        }
        // A tree may go into the home folder itself, but a file needs a name there.
        if fixtures
            .remove("")
            .is_some_and(|fixture| fixture != Fixture::Folder)
        {
            self.report(
                node.place,
                "`copy` needs a name in the home folder for a file",
            );
        }
        Copies { fixtures, origins }
    }

    /// The file or tree that `value` names. Tests that copy the same one share its bytes.
    fn tree(&mut self, value: &Node) -> Option<Copies> {
        let typed = self.literal("copy", value)?;
        if typed.trim().is_empty() {
            return self.error(
                value.place,
                "`copy` needs the name of a file or a folder here",
            );
        }
        if let Some(tree) = self.trees.get(&typed) {
            return Some(tree.clone());
        }
        match copy::read(&self.source.path.with_file_name("").join(&typed)) {
            Ok(tree) => Some(self.trees.entry(typed).or_insert(tree).clone()),
            Err(cause) => self.error(
                value.place,
                format!("{} cannot be copied: {cause}", quoted(&typed)),
            ),
        }
    }

    /// Checks the path `typed`, which is the text of `key`, and returns it relative to the home
    /// folder. A path that is already in `seen` is an error; a new path is added to `seen`.
    fn home_path(&mut self, typed: &str, key: &Node, seen: &mut HashSet<String>) -> Option<String> {
        let Some(path) = path_inside_home(typed) else {
            return self.error(key.place, not_in_home(typed));
        };
        if !seen.insert(path.clone()) {
            return self.error(
                key.place,
                format!("the file {} is given twice", quoted(typed)),
            );
        }
        Some(path)
    }

    /// The entries of the mapping `node`, the value of `key`. If `node` is not a mapping, the error
    /// says that it should map `what`.
    pub fn pairs<'n>(&mut self, key: &str, node: &'n Node, what: &str) -> &'n [(Node, Node)] {
        match &node.kind {
            NodeKind::Map(pairs) => return pairs,
            NodeKind::Null(_) => {}
            _ => self.report(node.place, format!("`{key}` needs a mapping from {what}")),
        }
        &[]
    }
}

fn not_in_home(typed: &str) -> String {
    format!(
        "{} must name a file inside the child's home folder",
        quoted(typed)
    )
}

/// Normalizes `typed` to a path relative to the home folder. Returns `None` if it could lead
/// outside, and an empty path for the home folder itself.
fn path_inside_home(typed: &str) -> Option<String> {
    let relative = typed.strip_prefix("~/").unwrap_or(typed);
    if relative.contains('\0') {
        return None;
    }
    let mut path = PathBuf::new();
    for component in Path::new(relative).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir | Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(path.to_string_lossy().into_owned())
}
