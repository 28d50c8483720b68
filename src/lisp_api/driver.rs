//! The functions with which Lisp holds a driver of its own, with no spec and no test.

use super::data::{from_lisp, refuse, to_lisp};
use crate::run::{HeldDriver, Inbox};
use crate::step::Action;
use emacs::{Env, Result, Value, defun};
use serde_json::json;

/// Start a child with the plist SETTINGS, whose events go to INBOX, and return its driver.
#[defun(user_ptr)]
fn open_driver(inbox: &Inbox, settings: Value<'_>) -> Result<Option<HeldDriver>> {
    Ok(Some(HeldDriver::open(
        inbox.controller(),
        from_lisp(settings)?,
    )))
}

/// Have DRIVER carry out the tool named TOOL with the plist ARGUMENTS.
#[defun]
fn perform(
    env: &Env,
    driver: &Option<HeldDriver>,
    tool: String,
    arguments: Value<'_>,
) -> Result<()> {
    match (driver, Action::from_parts(&tool, from_lisp(arguments)?)) {
        (None, _) => refuse(env, "The driver is closed"),
        (_, Err(problem)) => refuse(env, &problem.to_string()),
        (Some(driver), Ok(action)) => {
            driver.perform(action);
            Ok(())
        }
    }
}

/// Return the next step of DRIVER as a plist with :result and :snapshot, or nil if none has ended.
#[defun]
fn take_step<'e>(env: &'e Env, driver: &Option<HeldDriver>) -> Result<Value<'e>> {
    let step = match driver.as_ref().and_then(HeldDriver::take_step) {
        None => json!(null),
        Some(Ok(step)) => json!({"result": step.result(), "snapshot": step.screen.snapshot}),
        Some(Err(stop)) => return refuse(env, &stop.to_string()),
    };
    to_lisp(env, &step)
}

/// End the child of DRIVER, and return when it is gone.
#[defun]
fn close_driver(driver: &mut Option<HeldDriver>) -> Result<()> {
    *driver = None;
    Ok(())
}
