//! Adds what a spec asks for to the launcher and the set-up that the settings describe.

use super::settings::Settings;
use crate::child::Launcher;
use crate::child::{EmacsLauncher, SetUpPart};
use crate::deadline::Deadline;
use crate::driver::SetUp;
use crate::recording::Masks;
use crate::recording::Replayer;
use crate::spec::Test;
use std::path::Path;
use std::sync::Arc;

/// Gives the children of `launcher` the display, the variables and the clock of `test`.
pub fn shape_launcher(launcher: &mut EmacsLauncher, test: &Test, settings: &Settings) {
    launcher.size = test.size(settings.size());
    launcher.display = test.display();
    launcher.start_time = settings.start_time;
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

/// Adds the fixtures and the Lisp of `test`.
pub fn extend_set_up(set_up: &mut SetUp, test: &Test, settings: &Settings) {
    set_up.files = test.copies();
    set_up.files.extend(test.files());
    let project = test.project();
    // Specs may be deeper in the project, as in `test/ui`, with the run started from its top.
    let top = project.parent().filter(|top| *top == settings.directory);
    let projects = [project].into_iter().chain(top);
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

/// What the recording of `test` leaves out.
pub fn masks(test: &Test, settings: &Settings) -> Masks {
    let load_path = settings
        .load_path_front
        .iter()
        .chain(&settings.load_path_back);
    Masks::new(test.project(), load_path.map(Path::new), test.masks())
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
