//! The functions with which Lisp runs tests.

use super::data::{from_lisp, refuse, to_lisp};
use crate::report::{self, Reporter};
use crate::run::{Inbox, Suite, SuiteOptions, Ticket};
use crate::spec::Test;
use emacs::{Env, Result, Value, defun};
use std::path::PathBuf;

/// A suite, and the reporter that reads its results.
struct Run {
    /// Absent once the run is closed. The garbage collector would be slow to close its sockets.
    suite: Option<Suite>,
    reporter: Reporter,
}

/// Open a run with the plist OPTIONS, whose events go to INBOX.
/// It names files from BASE, and reports to FOLDER if that is non-nil.
#[defun(user_ptr)]
fn open_run(inbox: &Inbox, options: Value<'_>, base: Value<'_>, folder: Value<'_>) -> Result<Run> {
    let reporter = Reporter::new(from_lisp(base)?, from_lisp(folder)?);
    let options = SuiteOptions {
        keeps_logs: reporter.writes_files(),
        ..from_lisp(options)?
    };
    Ok(Run {
        suite: Some(Suite::new(inbox.controller(), options)),
        reporter,
    })
}

/// Queue TEST in RUN, and return its ticket, or nil if it is left out.
#[defun]
fn submit(run: &mut Run, test: &Test) -> Result<Option<Ticket>> {
    Ok(run.suite.as_mut().and_then(|suite| suite.submit(test)))
}

/// Have the next test of RUN, and those after it, wait until its result is asked for.
#[defun]
fn pause(run: &Run) -> Result<()> {
    run.suite.iter().for_each(Suite::pause);
    Ok(())
}

/// Return the result for TICKET of RUN as a plist, or nil if its test has not ended.
#[defun]
fn take<'e>(env: &'e Env, run: &mut Run, ticket: Ticket) -> Result<Value<'e>> {
    let result = run.suite.as_mut().and_then(|suite| suite.take(ticket));
    to_lisp(env, &result.map(|result| run.reporter.add(result)))
}

/// Return a line on how far RUN is, or nil if no model is at work in it.
#[defun]
fn progress(run: &Run) -> Result<Option<String>> {
    Ok(run.suite.as_ref().and_then(Suite::progress))
}

/// Return a vector of the name and the screen of a running test of RUN, or nil.
#[defun]
fn picture<'e>(env: &'e Env, run: &Run) -> Result<Value<'e>> {
    to_lisp(env, &run.suite.as_ref().and_then(Suite::picture))
}

/// Join the reports in the vector FOLDERS into the folder OUT, and return the name of its page.
#[defun]
fn merge_reports(out: Value<'_>, folders: Value<'_>) -> Result<String> {
    let (out_folder, folders): (PathBuf, Vec<PathBuf>) = (from_lisp(out)?, from_lisp(folders)?);
    match report::merge(&out_folder, &folders) {
        Ok(page) => Ok(page.display().to_string()),
        Err(problem) => refuse(out.env, &problem.to_string()),
    }
}

/// Stop what still runs in RUN, write its reports, and return its summary.
#[defun]
fn close_run(run: &mut Run) -> Result<String> {
    run.suite = None;
    Ok(run.reporter.close())
}
