//! Works out how a test's child is started and set up, from its spec and the settings.

use super::confine;
use crate::child::{ChildRecipe, LiveView, Program, SetUpPart};
use crate::driver::SetUp;
use crate::project::Project;
use crate::secrets::Secrets;
use crate::settings::Settings;
use crate::spec::Test;
use std::path::Path;
use std::time::Duration;

/// A short `llm-test-timeout` is meant to catch hangs, and must not fail a start on a busy machine.
const LEAST_START_TIMEOUT: Duration = Duration::from_secs(15);

/// The display, variables, clock and confinement of the children of `test`.
pub fn child(test: &Test, settings: &Settings, set_up: &SetUp) -> ChildRecipe {
    let mut program = program(test, settings);
    let confinement = || confine::confinement(test, settings, set_up);
    program.confinement = settings.confine.then(confinement);
    ChildRecipe {
        program,
        size: test.size(settings.size()),
        start_timeout: Duration::from_secs_f64(settings.timeout).max(LEAST_START_TIMEOUT),
        request_timeout: Duration::from_secs_f64(settings.timeout),
        private_files: Vec::new(),
        display: test.display(),
        is_daemon: test.is_daemon(),
        takes_pictures: false,
        start_time: settings.start_time,
        fixture_time: settings.fixture_time,
        secrets: Secrets::new(settings.secrets.clone()),
        view: LiveView::default(),
    }
}

fn program(test: &Test, settings: &Settings) -> Program {
    let mut program = settings.program.clone();
    let variables = test.env();
    if variables.contains_key("LANG") || variables.contains_key("LC_ALL") {
        // The controller's would beat the spec's.
        let is_locale = |entry: &String| entry.starts_with("LC_") || entry.starts_with("LANG");
        program.env.retain(|entry| !is_locale(entry));
    }
    let entries = variables
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    program.own_env.extend(entries);
    program
}

/// The load path, the fixtures and the Lisp of `test`.
pub fn set_up(test: &Test, settings: &Settings, project: &Project) -> SetUp {
    let mut load_path_back = settings.load_path_back.clone();
    // Specs in `test/ui` may require the helpers in `test`.
    let above_specs = test.above_specs();
    if project
        .inner_path(above_specs)
        .is_some_and(|inner| inner != Path::new(""))
    {
        load_path_back.push(above_specs.to_owned());
    }
    let mut set_up = SetUp {
        load_path_front: project.load_path(&settings.extra_load_path, &settings.load_path_front),
        load_path_back,
        package_autoloads: settings.package_autoloads.clone(),
        project: project.clone(),
        files: test.copies(),
        ..SetUp::default()
    };
    set_up.files.extend(test.files());
    let libraries: Vec<String> = test.autoloads().into_iter().cloned().collect();
    if !libraries.is_empty() {
        // As for an installed package, they are there before any of the user's Lisp runs.
        set_up.parts.push(SetUpPart::Autoloads { libraries });
    }
    if let Some(code) = settings.init_forms.clone() {
        set_up.parts.push(SetUpPart::Evaluate {
            origin: ":init-forms",
            code,
        });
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
    set_up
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
