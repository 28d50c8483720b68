//! Tells which of the refusals that a child has met were its confinement's, and what lifts each.
//!
//! The kernel tells nobody else of a refusal. So this goes by the lines in which Emacs, or a
//! program that it ran, has complained of one.

use crate::child::Confinement;
use crate::step::Log;
use crate::text::{cut, quoted};
use rustix::fs::{Access, access};
use std::path::Path;

/// The most refusals that are told of one test.
const MOST_TOLD: usize = 3;

/// Words of a complaint about the network, in lower case.
const NETWORK_WORDS: [&str; 6] = [
    "client process",
    "server process",
    "connect",
    "socket",
    "name resolution",
    "resolve host",
];

/// How programs name the system's error for a refusal.
const ERROR_CODES: [&str; 3] = ["EACCES", "Errno 13", "os error 13"];

/// A sentence for each thing that `confinement` has kept from the child of `log`.
pub fn notes(log: &Log, confinement: &Confinement) -> Vec<String> {
    let mut notes = Vec::new();
    for note in (log.refusals.iter()).filter_map(|line| note(line, &log.root, confinement)) {
        if !notes.contains(&note) && notes.len() < MOST_TOLD {
            notes.push(note);
        }
    }
    notes
}

/// The sentence for the complaint in `line`, unless something else has caused that. The child's own
/// folder is `root`.
fn note(line: &str, root: &Path, confinement: &Confinement) -> Option<String> {
    let paths = Vec::from_iter(paths_in(line).filter(|path| !path.starts_with(root)));
    let unreadable = paths
        .iter()
        .flat_map(|path| path.canonicalize())
        .find(|real| {
            !real.starts_with(root)
                && access(real, Access::READ_OK).is_ok()
                && !confinement.allows_reading(real)
        });
    // A complaint may start with the name of its program, which was not written to.
    let unwritable = paths.last().filter(|path| {
        let existing = path.ancestors().find(|own| own.exists()).unwrap_or(path);
        let is_program = path.is_file() && access(**path, Access::EXEC_OK).is_ok();
        !is_program && access(existing, Access::WRITE_OK).is_ok()
    });
    let lower_case = line.to_lowercase();
    let is_about_network = NETWORK_WORDS.iter().any(|words| lower_case.contains(words));
    let (what, remedy) = match (unreadable, unwritable) {
        (Some(path), _) if !lower_case.contains("output file") => (
            format!("reading {}", path.display()),
            "name it or its folder in LLM_TEST_READABLE; to write there, set LLM_TEST_CONFINE=0",
        ),
        (_, Some(path)) => (
            format!("changing {}", path.display()),
            "set LLM_TEST_CONFINE=0, or use the test's own HOME or TMPDIR",
        ),
        _ if is_about_network && !confinement.allows_network => (
            "the network".to_owned(),
            "give the spec `allow-network: true`",
        ),
        // Node and Python name no file for what a system call reads from `/proc`.
        _ if paths_in(line).next().is_none()
            && ERROR_CODES.iter().any(|code| line.contains(code)) =>
        {
            (
                format!(
                    "something of which a program said {}",
                    quoted(&cut(line.trim(), 200))
                ),
                "try LLM_TEST_READABLE=/proc, or set LLM_TEST_CONFINE=0",
            )
        }
        _ => return None,
    };
    Some(format!(
        "The confined child was denied {what}. If the test needs that, {remedy}."
    ))
}

/// The absolute names in `line`: those in quotes, which may hold spaces, or else its words.
fn paths_in(line: &str) -> impl Iterator<Item = &Path> {
    let is_quote = |c| "\"'`‘’".contains(c);
    let quoted = Vec::from_iter(
        line.split(is_quote)
            .skip(1)
            .filter(|part| part.starts_with('/')),
    );
    let candidates = match quoted.is_empty() {
        true => line.split([' ', '\t', ':', ',', '(', ')']).collect(),
        false => quoted,
    };
    let is_path = |text: &&str| text.starts_with('/') && !text.starts_with("//") && text.len() > 1;
    candidates.into_iter().filter(is_path).map(Path::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_of_the_confinement_is_told_and_with_its_own_remedy() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        for file in ["my notes", "data", "open/file", "child/locked"] {
            crate::atomic::write(&top.join(file), "").unwrap();
        }
        let confinement = Confinement {
            readable: vec![top.join("open"), "/usr".into(), "/bin".into()],
            ..Confinement::default()
        };
        let told = |line: &str| {
            let top_name = top.to_str().unwrap();
            let note = note(
                &line.replace("TOP", top_name),
                &top.join("child"),
                &confinement,
            );
            note.unwrap_or_default().replace(top_name, "TOP")
        };
        for (line, words) in [
            (
                "/bin/cat: TOP/data: Permission denied",
                "reading TOP/data. If",
            ),
            (
                "[Errno 13] Permission denied: 'TOP/my notes'",
                "reading TOP/my notes. If",
            ),
            (
                "Opening output file: Permission denied \"TOP/data\"",
                "changing TOP/data",
            ),
            (
                "mkdir: cannot create ‘TOP/open/a/b’: Permission denied",
                "changing TOP/open/a/b",
            ),
            (
                "Could not resolve host: http://example.org",
                "allow-network",
            ),
            (
                "Error: EACCES: permission denied, uv_resident_set_memory",
                "/proc",
            ),
        ] {
            assert!(told(line).contains(words), "{line}: {}", told(line));
        }
        for line in [
            "/bin/cat: TOP/child/locked: Permission denied",
            "(error \"Permission denied\")",
        ] {
            assert_eq!(told(line), "");
        }
    }
}
