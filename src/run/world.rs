//! Makes the launcher and the set-up of a test's children, from its spec and the settings.

use super::confine;
use super::controller::Controller;
use super::settings::Settings;
use crate::child::{EmacsLauncher, Launcher, LiveView, Program, SetUpPart};
use crate::deadline::Deadline;
use crate::driver::{DriverConfig, SetUp};
use crate::recording::{Masks, Replayer};
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::NamedFolders;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// Starts children with the display, variables, clock and confinement of `test`. `controller`
/// carries their requests.
pub fn launcher(test: &Test, settings: &Settings, controller: &Controller) -> EmacsLauncher {
    let program = program(test, settings);
    let refuse = |confinement| confine::check_copies(test, settings, confinement).err();
    EmacsLauncher {
        refusal: program.confinement.as_ref().and_then(refuse),
        program,
        size: test.size(settings.size()),
        start_timeout: Duration::from_secs_f64(settings.timeout),
        timeout: Duration::from_secs_f64(settings.timeout),
        private_files: Vec::new(),
        display: test.display(),
        takes_pictures: false,
        start_time: settings.start_time,
        fixture_time: settings.fixture_time,
        secrets: Secrets::new(settings.secrets.clone()),
        courier: Arc::new(controller.clone()),
        view: LiveView::default(),
    }
}

fn program(test: &Test, settings: &Settings) -> Program {
    let mut program = settings.program.clone();
    program.confinement = settings
        .confine
        .then(|| confine::confinement(test, settings));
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

/// The folders that hold the package of `test`, the innermost first.
pub fn projects<'t>(test: &'t Test, settings: &Settings) -> Vec<&'t Path> {
    let project = test.project();
    // Specs may be deeper in the project, as in `test/ui`, with the run started from its top.
    let top = project.parent().filter(|top| *top == settings.directory);
    [project].into_iter().chain(top).collect()
}

/// Where `project` may keep the library with the file `name`. The probe looks in the same places.
pub fn source_places(project: &Path, name: &str) -> [PathBuf; 3] {
    ["", "lisp", "src"].map(|folder| project.join(folder).join(name))
}

/// The load path, the fixtures and the Lisp of `test`.
fn set_up(test: &Test, settings: &Settings) -> SetUp {
    let projects = projects(test, settings).into_iter();
    let mut set_up = SetUp {
        load_path_front: settings.load_path_front.clone(),
        load_path_back: settings.load_path_back.clone(),
        package_autoloads: settings.package_autoloads.clone(),
        projects: projects
            .map(|folder| folder.display().to_string())
            .collect(),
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

/// How the children of `test` are opened with `launcher`, and its recordings replayed.
pub fn replayer(
    test: &Test,
    settings: &Settings,
    launcher: Arc<dyn Launcher>,
    deadline: Deadline,
) -> Replayer {
    let folders = NamedFolders::new(test.project(), settings.load_path());
    let config = DriverConfig {
        folders: folders.clone(),
        launcher,
        set_up: set_up(test, settings),
        deadline,
        action_timeout: Duration::from_secs_f64(settings.timeout),
        longest_result: settings.max_tool_result_length,
        check_timeout: Duration::from_secs_f64(settings.check_timeout),
        call_is_cancelled: Arc::default(),
        idle_wait: None,
    };
    Replayer {
        config,
        masks: Masks::new(folders, test.masks()).with_styles(test.strict_screens()),
        strict: test.strict_screens(),
    }
}
