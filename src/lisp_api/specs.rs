//! The functions that read specs. Lisp gets each test as a handle.

use super::data::{from_lisp, to_lisp};
use crate::project::Project;
use crate::recording;
use crate::spec::{self, Position, Problem, Test};
use crate::step::DisplayKind;
use emacs::{Env, IntoLisp, Result, Value, Vector, defun};
use screen::Size;
use serde_json::json;
use std::cell::RefCell;
use std::path::PathBuf;

/// Read the spec folder PATH, or that file if SINGLE is non-nil. Messages name files from BASE.
/// Return (ERRORS WARNINGS GROUPS STARTS). A group is (NAME SETUP TEST...), and a test or a start
/// is (HANDLE . PLIST).
#[defun]
fn load<'e>(
    env: &'e Env,
    path: Value<'e>,
    base: Value<'e>,
    single: Value<'e>,
) -> Result<Value<'e>> {
    let path: PathBuf = from_lisp(path)?;
    let base: PathBuf = from_lisp(base)?;
    let check_lisp = |code: &str| imbalance(env, code);
    let loaded = if single.is_not_nil() {
        spec::load_file(&path, &base, &check_lisp)
    } else {
        spec::load_folder(&path, &base, &check_lisp)
    };
    let mut groups = Vec::new();
    for (group, tests) in loaded.groups {
        let mut parts = vec![
            (&group.name).into_lisp(env)?,
            (&group.setup).into_lisp(env)?,
        ];
        for test in tests {
            parts.push(test_to_lisp(env, test)?);
        }
        groups.push(env.list(&parts[..])?);
    }
    let errors = to_lisp(env, &loaded.errors)?;
    let warnings = to_lisp(env, &loaded.warnings)?;
    let starts = loaded.starts.into_iter();
    let starts: Result<Vec<_>> = starts.map(|start| test_to_lisp(env, start)).collect();
    env.list((
        errors,
        warnings,
        env.list(&groups[..])?,
        env.list(&starts?[..])?,
    ))
}

/// What is wrong with the parentheses or strings of `code`, as Emacs's own reader finds it.
fn imbalance(env: &Env, code: &str) -> Option<String> {
    from_lisp(env.call("llm-test--imbalance", (code,)).ok()?).ok()?
}

/// Return a vector of the mistakes that the spec FILE, or the script if IS-SCRIPT, has with TEXT.
/// Each is a plist of its :line, its :column, its :message and :is-warning.
#[defun]
fn problems<'e>(file: Value<'e>, text: Value<'e>, is_script: Value<'e>) -> Result<Value<'e>> {
    let env = file.env;
    let (file, text): (PathBuf, String) = (from_lisp(file)?, from_lisp(text)?);
    let (errors, warnings) = if text.len() as u64 > spec::MAX_FILE_BYTES {
        (vec![spec::too_large()], Vec::new())
    } else if is_script.is_not_nil() {
        (recording::script_problems(&file, &text), Vec::new())
    } else {
        spec::problems(&file, &text, &|code| imbalance(env, code))
    };
    let describe = |Problem { position, message }, is_warning: bool| {
        let Position { line, column } = position;
        json!({"line": line, "column": column, "message": message, "is-warning": is_warning})
    };
    let errors = errors.into_iter().map(|error| describe(error, false));
    let warnings = warnings.into_iter().map(|warning| describe(warning, true));
    to_lisp(env, &Vec::from_iter(errors.chain(warnings)))
}

/// Converts `test` to `(HANDLE . PLIST)`. This runs for every registered test, so the plist is
/// built directly and not through JSON.
fn test_to_lisp(env: &Env, test: Test) -> Result<Value<'_>> {
    let is_graphical = test.display() == DisplayKind::Graphical;
    let facts = [
        (":name", (&test.name).into_lisp(env)?),
        (":description", (&test.description).into_lisp(env)?),
        (":expected-failure", test.expected_failure.into_lisp(env)?),
        (":is-plain", test.is_plain().into_lisp(env)?),
        (":tags", to_lisp(env, &test.tags())?),
        (":now", to_lisp(env, &test.now())?),
        (":is-graphical", is_graphical.into_lisp(env)?),
        (":zone", test.env().get("TZ").into_lisp(env)?),
        (":file", test.file().to_string_lossy().into_lisp(env)?),
    ];
    let mut plist = Vec::new();
    for (keyword, value) in facts {
        plist.extend([env.intern(keyword)?, value]);
    }
    env.cons(RefCell::new(test), env.list(&plist[..])?)
}

/// The tests that `handles` stand for.
pub fn tests_of(handles: Vector<'_>) -> Result<Vec<Test>> {
    let test_of = |handle: Value<'_>| Ok(handle.into_ref::<Test>()?.clone());
    handles.into_iter().map(test_of).collect()
}

/// Return the line of TEST in its spec file.
#[defun]
fn line(test: &Test) -> Result<usize> {
    Ok(test.position().line)
}

/// Return the name of the file in which the script of TEST belongs.
#[defun]
fn script(test: &Test) -> Result<String> {
    Ok(recording::script_path(test).to_string_lossy().into_owned())
}

/// Return the top of the project of the specs in FOLDER, for a run that starts in START.
#[defun]
fn project(folder: Value<'_>, start: Value<'_>) -> Result<String> {
    let (folder, start): (PathBuf, PathBuf) = (from_lisp(folder)?, from_lisp(start)?);
    Ok(Project::of(&folder, &start)
        .top()
        .to_string_lossy()
        .into_owned())
}

/// Return a vector of the specs in the subfolders of FOLDER.
#[defun]
fn nested_specs<'e>(env: &'e Env, folder: Value<'e>) -> Result<Value<'e>> {
    let folder: PathBuf = from_lisp(folder)?;
    let files = spec::nested_specs(&folder);
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    to_lisp(env, &names)
}

/// Return the recordings of FOLDER that none of the vector TESTS uses at WIDTH by HEIGHT.
#[defun]
fn unused<'e>(
    env: &'e Env,
    folder: Value<'e>,
    tests: Vector<'e>,
    width: u16,
    height: u16,
) -> Result<Value<'e>> {
    let folder: PathBuf = from_lisp(folder)?;
    to_lisp(
        env,
        &recording::unused(&folder, &tests_of(tests)?, Size { width, height }),
    )
}
