//! Adds what a spec asks for to the launcher and the set-up that the settings describe.

use super::confine;
use super::settings::Settings;
use crate::child::{EmacsLauncher, Launcher, SetUpPart};
use crate::deadline::Deadline;
use crate::driver::SetUp;
use crate::recording::{Masks, Replayer};
use crate::spec::Test;
use std::path::Path;
use std::sync::Arc;

/// Gives the children of `launcher` the display, variables, clock and confinement of `test`.
pub fn shape_launcher(launcher: &mut EmacsLauncher, test: &Test, settings: &Settings) {
    launcher.size = test.size(settings.size());
    launcher.display = test.display();
    launcher.start_time = settings.start_time;
    launcher.program.confinement = confine::confinement(test, settings);
    launcher.refusal = confine::check_copies(test, settings).err();
    let variables = test.env();
    if variables.contains_key("LANG") || variables.contains_key("LC_ALL") {
        // The controller's would beat the spec's.
        let is_locale = |entry: &String| entry.starts_with("LC_") || entry.starts_with("LANG");
        launcher.program.env.retain(|entry| !is_locale(entry));
    }
    let entries = variables
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    launcher.program.own_env.extend(entries);
}

/// The folders that hold the package of `test`, the innermost first.
pub fn projects<'t>(test: &'t Test, settings: &Settings) -> Vec<&'t Path> {
    let project = test.project();
    // Specs may be deeper in the project, as in `test/ui`, with the run started from its top.
    let top = project.parent().filter(|top| *top == settings.directory);
    [project].into_iter().chain(top).collect()
}

/// Adds the fixtures and the Lisp of `test`.
fn extend_set_up(set_up: &mut SetUp, test: &Test, settings: &Settings) {
    set_up.files = test.copies();
    set_up.files.extend(test.files());
    let projects = projects(test, settings).into_iter();
    set_up.projects = projects
        .map(|folder| folder.display().to_string())
        .collect();
    let libraries: Vec<String> = test.autoloads().into_iter().cloned().collect();
    if !libraries.is_empty() {
        // As for an installed package, they are there before any of the user's Lisp runs.
        set_up.parts.insert(0, SetUpPart::Autoloads { libraries });
    }
    for feature in test.requires() {
        set_up.parts.push(SetUpPart::Require {
            feature: feature.clone(),
        });
    }
    for code in test.init() {
        set_up.parts.push(SetUpPart::Evaluate {
            origin: "init",
            code: code.to_owned(),
        });
    }
}

/// For a red test whose set-up reads a variable that only the controller has.
pub fn note_on_withheld_variables(test: &Test, settings: &Settings) -> Option<String> {
    let code = [
        settings.init_forms.as_deref().unwrap_or_default(),
        &test.init().concat(),
    ]
    .concat();
    let is_read = |name: &&String| {
        code.contains(&format!("getenv \"{name}\"")) && !test.env().contains_key(*name)
    };
    let names: Vec<&str> = settings
        .withheld_variables
        .iter()
        .filter(is_read)
        .map(String::as_str)
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "Its set-up reads {}, which the child does not inherit. Name that in :env or in \
             LLM_TEST_ENV.",
            names.join(" and ")
        )
    })
}

/// What the recording of `test` leaves out.
fn masks(test: &Test, settings: &Settings) -> Masks {
    Masks::new(test.project(), settings.load_path(), test.masks())
        .with_styles(test.strict_screens())
}

/// How the children of `test` are opened with `launcher`, and its recordings replayed.
pub fn replayer(
    test: &Test,
    settings: &Settings,
    launcher: Arc<dyn Launcher>,
    deadline: Deadline,
) -> Replayer {
    let mut config = settings.driver_config(launcher, deadline);
    extend_set_up(&mut config.set_up, test, settings);
    Replayer {
        config,
        masks: masks(test, settings),
        strict: test.strict_screens(),
    }
}
