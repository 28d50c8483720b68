//! The functions behind the inspector and recording by hand.

use super::data::{from_lisp, refuse, to_lisp};
use crate::run::{Inbox, Order, Session};
use crate::spec::Test;
use crate::step::Action;
use emacs::{Env, Result, Value, defun};

/// Start a child for TEST with the plist SETTINGS, whose events go to INBOX. Return its session.
/// PURPOSE is "inspect" or "record-by-hand".
#[defun(user_ptr)]
fn open_session(
    inbox: &Inbox,
    test: &Test,
    settings: Value<'_>,
    purpose: Value<'_>,
) -> Result<Option<Session>> {
    let (settings, purpose) = (from_lisp(settings)?, from_lisp(purpose)?);
    Ok(Some(Session::open(
        inbox.controller(),
        test.clone(),
        settings,
        purpose,
    )))
}

/// Have SESSION carry out the tool named TOOL with the plist ARGUMENTS.
#[defun]
fn session_act(
    env: &Env,
    session: &Option<Session>,
    tool: String,
    arguments: Value<'_>,
) -> Result<()> {
    match Action::from_parts(&tool, from_lisp(arguments)?) {
        Ok(action) => order(env, session, Order::Act(action)),
        Err(problem) => refuse(env, &problem.to_string()),
    }
}

/// Have SESSION make MOTION, which is "forward", "back", "again" or "finish".
#[defun]
fn session_move(env: &Env, session: &Option<Session>, motion: Value<'_>) -> Result<()> {
    order(env, session, Order::Move(from_lisp(motion)?))
}

fn order(env: &Env, session: &Option<Session>, order: Order) -> Result<()> {
    let Some(session) = session else {
        return refuse(env, "The session is closed");
    };
    session.order(order);
    Ok(())
}

/// Return the view of SESSION as a plist, or nil if it has not changed.
#[defun]
fn session_view<'e>(env: &'e Env, session: &Option<Session>) -> Result<Value<'e>> {
    to_lisp(env, &session.as_ref().and_then(Session::take_view))
}

/// End the child of SESSION, and return when it is gone.
#[defun]
fn close_session(session: &mut Option<Session>) -> Result<()> {
    *session = None;
    Ok(())
}
