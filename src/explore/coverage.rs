//! Replays the suite once, and lists the commands, keys and options that no test uses.

use crate::report::Reporter;
use crate::run::{SharedByJobs, replay_watched};
use crate::spec::Test;
use crate::starts::{
    self, ExploreFailure, ExploreOptions, Inventory, ModeKind, NewsBox, PackageKey, Start,
    probe_call,
};
use crate::task::{TaskContext, TaskEnding};
use crate::test_env::Overrides;
use crate::text::printable;
use serde::Deserialize;
use serde_json::json;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

/// A command that has run, or that the test's own Lisp calls. It has the keys that have led to it,
/// if it was bound to them.
#[derive(Debug, PartialEq, Eq, Hash, Deserialize)]
pub(super) struct CommandCall {
    pub keys: String,
    pub command: String,
}

/// What tests have used of a package.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PackageUses {
    pub calls: HashSet<CommandCall>,
    /// The options that have had another value than their standard one.
    pub options: HashSet<String>,
}

impl PackageUses {
    fn has_command(&self, name: &str) -> bool {
        self.calls.iter().any(|call| call.command == name)
    }

    /// A keymap may be reached through a prefix, which its own keys do not have.
    fn has_key(&self, key: &PackageKey) -> bool {
        let ends_in_it = |call: &CommandCall| {
            call.keys
                .strip_suffix(&key.keys)
                .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(' '))
        };
        self.calls
            .iter()
            .any(|call| call.command == key.command && ends_in_it(call))
    }

    /// A line for each part of `inventory` that is not used, and the line with the counts.
    pub fn gaps(&self, inventory: &Inventory, base: &Path) -> (Vec<String>, String) {
        // A package turns its special modes on itself.
        let commands = inventory
            .commands
            .iter()
            .filter(|command| command.mode != Some(ModeKind::Special));
        let commands = commands.map(|command| &command.definition);
        let commands = commands.map(|own| {
            (
                own,
                self.has_command(&own.name),
                format!("command {}", own.name),
            )
        });
        let keys = inventory.keys.iter().map(|key| {
            (
                &key.map,
                self.has_key(key),
                format!("key {} in {}", key.keys, key.map.name),
            )
        });
        let options = inventory.options.iter().map(|own| {
            (
                own,
                self.options.contains(&own.name),
                format!("option {}", own.name),
            )
        });
        let (mut lines, mut counts) = (Vec::new(), Vec::new());
        for (parts, kind) in [
            (Vec::from_iter(commands), "commands"),
            (keys.collect(), "keys"),
            (options.collect(), "options"),
        ] {
            let unused = Vec::from_iter(parts.iter().filter(|(_, is_used, _)| !is_used));
            counts.push(format!(
                "{} of {} {kind}",
                parts.len() - unused.len(),
                parts.len()
            ));
            lines.extend(
                unused
                    .iter()
                    .map(|(place, _, what)| format!("{}: untested {what}", place.location(base))),
            );
        }
        (lines, format!("coverage: {}", counts.join(", ")))
    }
}

/// Measures what `tests` use of the package.
pub fn run(context: &TaskContext, options: &ExploreOptions, tests: &[Test]) -> TaskEnding {
    match measure(context, options, tests) {
        Ok(text) => TaskEnding {
            text: printable(&text),
            status: 0,
        },
        Err(failure) => TaskEnding::unfinished(&failure),
    }
}

fn measure(
    context: &TaskContext,
    options: &ExploreOptions,
    tests: &[Test],
) -> Result<String, ExploreFailure> {
    let libraries = starts::libraries(options)?;
    let names = json!(libraries);
    let watch = move |news: &Arc<NewsBox>| Overrides {
        first_part: probe_call("llm-test-probe--begin-coverage", names.clone()),
        listener: Some(news.clone()),
        ..Overrides::default()
    };
    let (shared, mut reporter) = (
        SharedByJobs::new(context, &options.run),
        Reporter::new(&options.run.report),
    );
    let suite = replay_watched(shared, tests, &mut reporter, watch)?;
    if !suite.accounts_of_red.is_empty() {
        return Err(ExploreFailure::Red(suite.accounts_of_red.join("\n")));
    }
    let mut uses = PackageUses::default();
    for PackageUses { calls, options } in suite.green.iter().flat_map(|test| test.listener.take()) {
        uses.calls.extend(calls);
        uses.options.extend(options);
    }
    let env = match suite.green.first() {
        Some(first) => first.env.clone(),
        None => Start::bare(context, options, &libraries)?.env,
    };
    let inventory = Inventory::take(&env, &libraries)?;
    let inventory = inventory.usable(&libraries, |_| !options.libraries.is_empty())?;
    let (mut lines, counts) = uses.gaps(&inventory, &options.run.report.directory);
    lines.extend(
        inventory
            .remarks()
            .chain(reporter.write_report(None))
            .chain([counts]),
    );
    Ok(lines.join("\n"))
}
