//! Where a test's script and its screens belong.

use crate::spec::{RECORDINGS_FOLDER, Test, slug};
use crate::text::digest;
use std::path::{Path, PathBuf};

pub(super) const SCRIPT_EXTENSION: &str = "yaml";
pub(super) const SCREENS_EXTENSION: &str = "screens";

/// The most bytes of a name in a path. File systems take 255, and a name gets some endings.
const LONGEST_NAME: usize = 120;

pub(super) fn is_script(path: &Path) -> bool {
    path.extension() == Some(SCRIPT_EXTENSION.as_ref())
}

/// Where the script of `test` belongs, whether or not it exists.
pub fn script_path(test: &Test) -> PathBuf {
    let recordings = test.folder().join(RECORDINGS_FOLDER);
    script_path_in(&recordings, &slug(&test.group.name), &test.script_name)
}

/// The path in the folder `recordings` for the slugs of a `group` and of a `test`.
pub(super) fn script_path_in(recordings: &Path, group: &str, test: &str) -> PathBuf {
    let script = format!("{}.{SCRIPT_EXTENSION}", file_name(test));
    recordings.join(file_name(group)).join(script)
}

/// `slug` if it is short enough for a file, or else its start and a hash.
fn file_name(slug: &str) -> String {
    if slug.len() <= LONGEST_NAME {
        return slug.to_owned();
    }
    let start = slug
        .char_indices()
        .take_while(|(at, _)| *at < LONGEST_NAME - 20);
    format!(
        "{}-{}",
        String::from_iter(start.map(|(_, c)| c)),
        &digest(slug.as_bytes())[..12]
    )
}
