//! The functions behind the command `llm-test`.

use super::data::{from_lisp, refuse, to_lisp};
use super::specs::tests_of;
use crate::cli::{self, LastFailed, SettingOption, terminal};
use crate::project::Project;
use crate::run;
use emacs::{Env, Result, Value, Vector, defun};
use screen::Size;
use std::path::PathBuf;

/// Read the vector ARGUMENTS, with an option for each plist in the vector SETTINGS.
/// Return a plist of the :command and what goes with it, or else of a :text and a :status.
#[defun]
fn parse_arguments<'e>(
    env: &'e Env,
    arguments: Value<'e>,
    settings: Value<'e>,
) -> Result<Value<'e>> {
    let (arguments, settings): (Vec<String>, Vec<SettingOption>) =
        (from_lisp(arguments)?, from_lisp(settings)?);
    match cli::parse(&arguments, &settings) {
        Ok(invocation) => to_lisp(env, &invocation),
        Err(reply) => to_lisp(env, &reply),
    }
}

/// Return the folder from which a command that has started in START names the folder SPECS.
#[defun]
fn folder_around(start: Value<'_>, specs: Value<'_>) -> Result<String> {
    let (start, specs): (PathBuf, PathBuf) = (from_lisp(start)?, from_lisp(specs)?);
    Ok(Project::folder_around(&start, &specs)
        .to_string_lossy()
        .into_owned())
}

/// Return a vector of the names of those of the vector TESTS that the vector PATTERNS chooses.
/// Files are named from BASE.
#[defun]
fn choose<'e>(
    env: &'e Env,
    tests: Vector<'e>,
    patterns: Value<'e>,
    base: Value<'e>,
) -> Result<Value<'e>> {
    let (patterns, base): (Vec<String>, PathBuf) = (from_lisp(patterns)?, from_lisp(base)?);
    match cli::choose(&tests_of(tests)?, &patterns, &base) {
        Ok(names) => to_lisp(env, &names),
        Err(problem) => refuse(env, &problem.to_string()),
    }
}

/// Return a vector of the names of the tests that were red, by the plist STATE.
#[defun]
fn last_failed<'e>(env: &'e Env, state: Value<'e>) -> Result<Value<'e>> {
    to_lisp(env, &from_lisp::<LastFailed>(state)?.names())
}

/// Return a line for each of the vector TESTS at WIDTH by HEIGHT. Files are named from BASE.
#[defun]
fn list(tests: Vector<'_>, base: Value<'_>, width: u16, height: u16) -> Result<String> {
    let base: PathBuf = from_lisp(base)?;
    Ok(run::list(&tests_of(tests)?, Size { width, height }, &base).join("\n"))
}

/// Return a text that changes when a file of the specs in the vector FOLDERS, or a library, does.
/// The run has started in START.
#[defun]
fn stamp(folders: Value<'_>, start: Value<'_>) -> Result<String> {
    let (folders, start): (Vec<PathBuf>, PathBuf) = (from_lisp(folders)?, from_lisp(start)?);
    Ok(cli::stamp(&folders, &start))
}

/// Return non-nil if the user has interrupted this process. After the first call, that no longer
/// ends Emacs.
#[defun]
fn interrupted_p() -> Result<bool> {
    Ok(crate::task::poll_sigint())
}

/// Print TEXT on standard output. Unless IS-PLAIN, a terminal gets it in colour.
#[defun]
fn print(text: Value<'_>, is_plain: Value<'_>) -> Result<()> {
    let text: String = from_lisp(text)?;
    match is_plain.is_not_nil() {
        true => terminal::print_painted(&text),
        false => terminal::print(&text),
    }
    Ok(())
}

/// Show the LINE of progress if there is a terminal. With nil, take it away.
#[defun]
fn show_progress(line: Value<'_>) -> Result<()> {
    match from_lisp::<Option<String>>(line)? {
        Some(line) => terminal::show_progress(&line),
        None => terminal::end_progress(),
    }
    Ok(())
}
