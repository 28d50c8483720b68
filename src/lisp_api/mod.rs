//! The functions that Lisp calls. Only this module has Emacs types.

mod accept;
mod cli;
mod data;
mod specs;
mod task;

use crate::provider::{Provider, ProviderChoice};
use crate::{child, report};
use data::{from_lisp, refuse, to_lisp};
use emacs::{Env, Result, Value, defun};
use serde_json::json;
use std::path::PathBuf;

emacs::plugin_is_GPL_compatible!();

#[emacs::module(
    name = "llm-test-module",
    defun_prefix = "llm-test--module",
    mod_in_name = false
)]
fn init(_: &Env) -> Result<()> {
    // A panic becomes a test's error or a Lisp signal. Printed, it would garble the terminal.
    std::panic::set_hook(Box::new(|_| {}));
    Ok(())
}

/// Return the module's version.
#[defun]
fn version() -> Result<&'static str> {
    Ok(env!("CARGO_PKG_VERSION"))
}

/// Return a plist of whether this kernel :confines a child, and of the :gaps that it leaves.
#[defun]
fn kernel_support(env: &Env) -> Result<Value<'_>> {
    to_lisp(env, &child::kernel_support())
}

/// Return the changes between the JSON snapshots OLD and NEW.
#[defun]
fn diff<'e>(env: &'e Env, old: Value<'e>, new: Value<'e>) -> Result<String> {
    let read = |which: &str, snapshot: Value<'_>| {
        let text: String = from_lisp(snapshot)?;
        serde_json::from_str(&text).or_else(|error| {
            refuse(
                env,
                &format!("The {which} snapshot is not a JSON object: {error}"),
            )
        })
    };
    let changes = screen::diff(&read("old", old)?, &read("new", new)?);
    Ok(serde_json::Value::from(changes).to_string())
}

/// Return the name of the vendor's own variable for the address of API, or nil.
#[defun]
fn url_variable(api: Value<'_>) -> Result<Option<&'static str>> {
    let name: Option<String> = from_lisp(api)?;
    Ok(name.as_deref().and_then(Provider::url_variable))
}

/// Check the plist PROVIDER, and return a plist that says where its key may be.
/// With nil, return a plist whose :variables are those of every vendor.
#[defun]
fn key_sources<'e>(env: &'e Env, provider: Value<'e>) -> Result<Value<'e>> {
    let choice: Option<ProviderChoice> = from_lisp(provider)?;
    let sources = match choice.map(Provider::try_from) {
        None => json!({"variables": Provider::key_variables()}),
        Some(Ok(Provider::Stdio)) => json!({}),
        Some(Ok(Provider::Remote(endpoint))) => json!({
            "host": endpoint.host(),
            "variables": endpoint.key_variables(),
            "required": endpoint.needs_key(),
        }),
        Some(Err(problem)) => return refuse(env, &problem.to_string()),
    };
    to_lisp(env, &sources)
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

/// Remove the report from FOLDER. WITH-MUTATION says to remove the files of mutation too.
#[defun]
fn remove_report(folder: Value<'_>, with_mutation: Value<'_>) -> Result<()> {
    report::remove_report(&from_lisp::<PathBuf>(folder)?, with_mutation.is_not_nil());
    Ok(())
}
