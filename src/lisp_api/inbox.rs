//! The functions with which Lisp serves the module's threads.

use super::data::{from_lisp, to_lisp};
use super::specs::tests_of;
use crate::run::{Event, Inbox, Question, Specs};
use crate::step::Stop;
use emacs::{Env, IntoLisp, Result, Value, defun};
use std::cell::RefCell;
use std::sync::mpsc::Sender;
use std::time::Duration;

/// Return a new inbox, to which suites and sessions send their events.
#[defun(user_ptr)]
fn make_inbox() -> Result<Inbox> {
    Ok(Inbox::new())
}

/// Wait up to SECONDS for events in INBOX, and return a list of them.
/// Each is (deliver SOCKET REQUEST), (settings NAME QUESTION), (provider NAME QUESTION),
/// (specs "" QUESTION) or (log TEXT).
#[defun]
fn poll<'e>(env: &'e Env, inbox: &Inbox, seconds: f64) -> Result<Value<'e>> {
    let mut events = Vec::new();
    for event in inbox.poll(Duration::from_secs_f64(seconds)) {
        events.push(match event {
            Event::Deliver {
                socket,
                request,
                receipt,
            } => {
                drop(receipt);
                let socket = socket.to_string_lossy().into_owned();
                env.list((env.intern("deliver")?, socket, to_lisp(env, &request)?))?
            }
            Event::Ask { test, question } => {
                let kind = match question {
                    Question::Settings(_) => "settings",
                    Question::Provider(_) => "provider",
                    Question::Specs(_) => "specs",
                };
                env.list((
                    env.intern(kind)?,
                    test,
                    RefCell::new(question).into_lisp(env)?,
                ))?
            }
            Event::Log { text } => env.list((env.intern("log")?, text))?,
            Event::Wake => continue,
        });
    }
    env.list(&events[..])
}

/// Answer QUESTION with VALUE, or refuse it if the string PROBLEM is non-nil.
/// VALUE is a plist, or for specs a cons of the vectors of test handles and of warnings.
#[defun]
fn answer(question: &Question, value: Value<'_>, problem: Value<'_>) -> Result<()> {
    match question {
        Question::Settings(asker) => send_answer(asker, || from_lisp(value), problem),
        Question::Provider(asker) => send_answer(asker, || from_lisp(value), problem),
        Question::Specs(asker) => send_answer(asker, || read_specs(value), problem),
    }
}

fn read_specs(value: Value<'_>) -> Result<Specs> {
    Ok(Specs {
        tests: tests_of(value.car()?)?,
        warnings: from_lisp(value.cdr()?)?,
    })
}

fn send_answer<T>(
    asker: &Sender<std::result::Result<T, Stop>>,
    read_value: impl FnOnce() -> Result<T>,
    problem: Value<'_>,
) -> Result<()> {
    let answer = match from_lisp(problem)? {
        Some(problem) => Err(Stop::Setting(problem)),
        None => Ok(read_value()?),
    };
    // The asker has gone if its run was cancelled.
    let _ = asker.send(answer);
    Ok(())
}

/// Call FUNCTION with SIGPIPE ignored.
/// That signal kills a batch Emacs that writes to a child just as the child dies.
#[defun]
fn ignoring_sigpipe(function: Value<'_>) -> Result<()> {
    // SAFETY: Emacs leaves this signal at its default or ignores it, and that is put back.
    let before = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let result = function.call([]);
    // SAFETY: as above.
    unsafe { libc::signal(libc::SIGPIPE, before) };
    result?;
    Ok(())
}
