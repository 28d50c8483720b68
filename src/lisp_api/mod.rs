//! The functions that Lisp calls. Only this module has Emacs types.

mod data;

use crate::provider::{Choice, Provider};
use crate::report::Ledger;
use crate::run::{Event, Plan, Session};
use crate::screen::Size;
use crate::spec::{self, Test};
use crate::{recording, screen};
use data::{from_lisp, refuse, to_lisp};
use emacs::{Env, IntoLisp, Result, Value, defun};
use serde_json::json;
use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

emacs::plugin_is_GPL_compatible!();

#[emacs::module(
    name = "llm-test-module",
    defun_prefix = "llm-test--module",
    mod_in_name = false
)]
fn init(_: &Env) -> Result<()> {
    // A panic becomes a test's error or a Lisp signal. Printed, it would garble the user's terminal.
    std::panic::set_hook(Box::new(|_| {}));
    Ok(())
}

/// Return the module's version.
#[defun]
fn version() -> Result<&'static str> {
    Ok(env!("CARGO_PKG_VERSION"))
}

/// Read the spec file or folder PATH, with messages that name files from BASE.
/// Return (ERRORS WARNINGS GROUPS).  A group is (NAME SETUP TEST...), and a test is (HANDLE . PLIST).
#[defun]
fn load<'e>(
    env: &'e Env,
    path: Value<'e>,
    base: Value<'e>,
    single: Value<'e>,
) -> Result<Value<'e>> {
    let (path, base): (PathBuf, PathBuf) = (from_lisp(path)?, from_lisp(base)?);
    let loaded = if single.is_not_nil() {
        spec::load_file(&path, &base)
    } else {
        spec::load_folder(&path, &base)
    };
    let mut groups = Vec::new();
    for (group, tests) in loaded.groups {
        let mut parts = vec![
            (&group.name).into_lisp(env)?,
            (&group.setup).into_lisp(env)?,
        ];
        for test in tests {
            let facts = json!({
                "name": test.name,
                "description": test.description,
                "expected-failure": test.expected_failure,
                "tags": test.tags(),
                "file": test.file().to_string_lossy(),
            });
            parts.push(env.cons(RefCell::new(test), to_lisp(env, &facts)?)?);
        }
        groups.push(env.list(&parts[..])?);
    }
    env.list((
        to_lisp(env, &loaded.errors)?,
        to_lisp(env, &loaded.warnings)?,
        env.list(&groups[..])?,
    ))
}

/// Return the line of TEST in its spec file.
#[defun]
fn line(test: &Test) -> Result<usize> {
    Ok(test.position().line)
}

/// Return the changes between the JSON snapshots OLD and NEW.
#[defun]
fn diff<'e>(env: &'e Env, old: Value<'e>, new: Value<'e>) -> Result<String> {
    let read = |which: &str, snapshot: Value<'_>| {
        let parsed = serde_json::from_str(&from_lisp::<String>(snapshot)?);
        parsed.or_else(|error| {
            refuse(
                env,
                &format!("The {which} snapshot is not a JSON object: {error}"),
            )
        })
    };
    Ok(serde_json::Value::from(screen::diff(&read("old", old)?, &read("new", new)?)).to_string())
}

/// Return the recordings that none of the specs in FOLDER uses at WIDTH by HEIGHT.
#[defun]
fn unused<'e>(env: &'e Env, folder: Value<'e>, width: u16, height: u16) -> Result<Value<'e>> {
    let folder: PathBuf = from_lisp(folder)?;
    let loaded = spec::load_folder(&folder, &PathBuf::new());
    if !loaded.errors.is_empty() {
        return refuse(env, &loaded.errors.join("\n"));
    }
    let tests: Vec<&Test> = loaded.groups.iter().flat_map(|(_, tests)| tests).collect();
    to_lisp(
        env,
        &recording::unused(&folder, &tests, Size { width, height }),
    )
}

/// Return non-nil if TEST needs a model in MODE, at WIDTH by HEIGHT.
#[defun]
fn live_p(test: &Test, mode: Value<'_>, width: u16, height: u16) -> Result<bool> {
    Ok(matches!(
        Plan::new(test, from_lisp(mode)?, Size { width, height }),
        Plan::Live(_)
    ))
}

/// Check the plist PROVIDER, and return a plist that says where its key may be.
/// With nil, return a plist whose :variables are those of every vendor.
#[defun]
fn key_sources<'e>(env: &'e Env, provider: Value<'e>) -> Result<Value<'e>> {
    let sources = match from_lisp::<Option<Choice>>(provider)?.map(Provider::try_from) {
        None => json!({"variables": Provider::key_variables()}),
        Some(Ok(Provider::Stdio)) => json!({}),
        Some(Ok(Provider::Remote(endpoint))) => {
            json!({"host": endpoint.host(), "variables": endpoint.key_variables(), "required": endpoint.needs_key()})
        }
        Some(Err(problem)) => return refuse(env, &problem),
    };
    to_lisp(env, &sources)
}

/// Open a session that names files from BASE, reports to FOLDER if that is non-nil, and uses the plist PROXIES.
#[defun(user_ptr)]
fn open(base: Value<'_>, folder: Value<'_>, proxies: Value<'_>) -> Result<Session> {
    let ledger = Ledger::new(from_lisp(base)?, from_lisp(folder)?);
    Ok(Session::new(
        ledger,
        from_lisp::<Option<_>>(proxies)?.unwrap_or_default(),
    ))
}

/// Start the child of TEST in SESSION with the plist SETTINGS, and return the test's number.
#[defun]
fn start(session: &mut Session, test: &Test, settings: Value<'_>) -> Result<u64> {
    Ok(session.start(test.clone(), from_lisp(settings)?))
}

/// End TEST in SESSION as an error with REASON, and return the test's number.
#[defun]
fn reject(session: &mut Session, test: &Test, reason: Value<'_>) -> Result<u64> {
    Ok(session.refuse(test.clone(), from_lisp(reason)?))
}

/// Let the test ID of SESSION go on from its child's start.
#[defun]
fn release(session: &mut Session, id: u64) -> Result<()> {
    session.release(id);
    Ok(())
}

/// Wait up to SECONDS for events of SESSION, and return a vector of plists.
#[defun]
fn poll<'e>(env: &'e Env, session: &mut Session, seconds: f64) -> Result<Value<'e>> {
    let describe = |event: Event| match event {
        Event::Deliver {
            socket, request, ..
        } => json!({"socket": socket.to_string_lossy(), "request": request}),
        Event::Log(text) => json!({"log": text}),
        Event::Finished(id) => json!({"finished": id}),
    };
    to_lisp(
        env,
        &session
            .poll(Duration::from_secs_f64(seconds))
            .into_iter()
            .map(describe)
            .collect::<Vec<_>>(),
    )
}

/// Call FUNCTION with SIGPIPE ignored.
/// That signal kills a batch Emacs that writes to a child just as the child dies.
#[defun]
fn shield(function: Value<'_>) -> Result<()> {
    // SAFETY: Emacs leaves this signal at its default or ignores it, and that is put back.
    let before = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let result = function.call([]).map(drop);
    // SAFETY: as above.
    unsafe { libc::signal(libc::SIGPIPE, before) };
    result
}

/// Return the result of the finished test ID of SESSION, as a plist.
#[defun]
fn take<'e>(env: &'e Env, session: &mut Session, id: u64) -> Result<Value<'e>> {
    to_lisp(
        env,
        &session.take(id).map(|result| session.ledger.add(result)),
    )
}

/// Return what a model in SESSION is doing, or nil.
#[defun]
fn progress(session: &Session) -> Result<Option<String>> {
    Ok(session.progress())
}

/// Return a vector of the name and the screen of a running test of SESSION, or nil.
#[defun]
fn picture<'e>(env: &'e Env, session: &Session) -> Result<Value<'e>> {
    to_lisp(env, &session.picture())
}

/// Stop what still runs in SESSION, write its reports, and return its summary.
#[defun]
fn close(session: &mut Session) -> Result<String> {
    session.cancel();
    Ok(session.ledger.close())
}
