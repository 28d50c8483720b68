//! The functions behind `llm-test-mutate`.

use super::data::{from_lisp, refuse, to_lisp};
use super::specs::tests_of;
use crate::mutation::Mutation;
use crate::run::Inbox;
use emacs::{Env, Result, Value, Vector, defun};

/// Start to mutate with the plist OPTIONS, against the vector TESTS. Events go to INBOX.
#[defun(user_ptr)]
fn start_mutation(inbox: &Inbox, options: Value<'_>, tests: Vector<'_>) -> Result<Mutation> {
    Mutation::start(inbox.controller(), from_lisp(options)?, tests_of(tests)?)
        .or_else(|stop| refuse(options.env, &stop.to_string()))
}

/// Return a line on how far MUTATION is, or nil once it has ended.
#[defun]
fn mutation_progress(mutation: &Mutation) -> Result<Option<String>> {
    Ok(mutation.progress())
}

/// Stop MUTATION unless it has ended, and return a plist of its :text and its exit :status.
#[defun]
fn finish_mutation<'e>(env: &'e Env, mutation: &mut Mutation) -> Result<Value<'e>> {
    to_lisp(env, &mutation.finish())
}
