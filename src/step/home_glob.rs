//! A pattern for the names of files in the child's home folder.

use super::InvalidAction;
use glob::Pattern;

/// What stands for the home folder at the start of a glob.
const HOME_SPELLINGS: [&str; 2] = ["~/", "⟨child⟩/home/"];

/// A glob that cannot leave the home folder by its name.
#[derive(Debug, Clone, PartialEq)]
pub struct HomeGlob {
    source: String,
    parts: Vec<GlobPart>,
}

/// What stands between two slashes of a glob.
#[derive(Debug, Clone, PartialEq)]
pub enum GlobPart {
    /// `**`, which is any number of folders.
    AnyFolders,
    Name(Pattern),
}

impl HomeGlob {
    pub fn new(source: &str) -> Result<Self, InvalidAction> {
        let mut spellings = HOME_SPELLINGS.iter();
        let inner = spellings.find_map(|home| source.strip_prefix(home));
        let names = inner.unwrap_or(source).split('/');
        let names = Vec::from_iter(names.filter(|name| !matches!(*name, "" | ".")));
        let is_elsewhere = inner.is_none() && source.starts_with(['/', '~', '⟨']);
        if is_elsewhere || names.contains(&"..") || names.last().is_none_or(|last| *last == "**") {
            return Err(InvalidAction::NotInHome);
        }
        let part = |name: &str| match name {
            "**" => Ok(GlobPart::AnyFolders),
            _ => (Pattern::new(name).map(GlobPart::Name))
                .map_err(|error| InvalidAction::BadGlob(error.msg)),
        };
        Ok(Self {
            source: source.to_owned(),
            parts: names.into_iter().map(part).collect::<Result<_, _>>()?,
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn parts(&self) -> &[GlobPart] {
        &self.parts
    }
}
