//! Finds the keys that the package binds to something that is no command. That takes no episode.

use super::episode::{ExploredPackage, SUSPECT_TIME};
use super::finding::Finding;
use super::mishap::{Cause, FindingKind, Mishap};
use crate::recording::ScriptStep;
use crate::starts::{Definition, PackageKey, Start};
use crate::step::{Action, Stop};
use crate::text::quoted;
use std::collections::HashSet;

/// A finding from `start` for each binding of the package that is no command.
pub fn findings(package: &ExploredPackage, start: &Start) -> Result<Vec<Finding>, Stop> {
    let mut bindings = HashSet::new();
    let keys = package.inventory.keys.iter();
    let undefined = keys.filter(|key| !key.is_command && bindings.insert(&key.command));
    let finding = |key| {
        let steps = vec![ScriptStep::of(look_up(key))];
        Ok(Finding {
            log: Some(package.rerun(start, &steps, SUSPECT_TIME, None)?.log),
            start: start.clone(),
            mishap: mishap(key),
            caveat: None,
            steps,
        })
    };
    undefined.map(finding).collect()
}

/// Lisp that signals an error for as long as `key` is bound to something that is no command.
fn look_up(key: &PackageKey) -> Action {
    let library = key.map.file.file_stem().unwrap_or_default();
    let code = format!(
        "(unless (boundp '{0})\n  (load {1} nil t))\n\
         (let ((binding (lookup-key {0} (kbd {2}))))\n  \
         (unless (or (null binding) (numberp binding) (commandp binding))\n    \
         (error \"%S is no command\" binding)))",
        key.map.name,
        quoted(&library.to_string_lossy()),
        quoted(&key.keys),
    );
    Action::EvalElisp { code }
}

fn mishap(key: &PackageKey) -> Mishap {
    let PackageKey { keys, map, .. } = key;
    let name = Some(key.command.as_str()).filter(|name| !name.is_empty());
    Mishap {
        cause: Cause {
            kind: FindingKind::Undefined,
            culprit: map.name.clone(),
            detail: keys.clone(),
        },
        message: format!(
            "{keys} in {} is bound to {}, which is no command",
            map.name,
            name.unwrap_or("something")
        ),
        functions: vec![Definition {
            name: name.unwrap_or(&map.name).to_owned(),
            file: map.file.clone(),
            line: key.line.or(map.line),
        }],
    }
}
