//! Has a child load the project from source or compiled, and says which it has done.

use crate::child::{PrivateFiles, SetUpPart, home};
use crate::driver::Driver;
use crate::project::{Project, library_name};
use crate::settings::Settings;
use crate::spec::{Loading, Test};
use crate::step::{HomeGlob, Log, Stop};
use crate::text::{digest, relative};
use serde_json::{Value, json};
use std::path::Path;

const PROBE_LIBRARY: &str = "probe/llm-test-probe-loading";
/// The folder with the compiled files, in the home of the child that compiles them, and beside the
/// home of a child that loads them.
const MIRROR: &str = "installed";
const MOST_COMPILED_BYTES: u64 = 256 << 20;

fn call(function: &'static str, project: &Project, mut argument: Value) -> SetUpPart {
    let sources = project
        .libraries()
        .map(|file| relative(file, project.top()));
    argument["sources"] = sources.collect();
    SetUpPart::Call {
        library: PROBE_LIBRARY,
        function,
        argument,
    }
}

/// The part of a set-up after which the libraries of `project` are loaded in the way of `loading`.
pub fn choosing_part(loading: Loading, project: &Project) -> SetUpPart {
    let mirror = (loading == Loading::Compiled).then_some(MIRROR);
    call(
        "llm-test-probe--choose-loading",
        project,
        json!({"mirror": mirror}),
    )
}

/// The part of a set-up that compiles `project`. It comes last, when the load path is whole.
pub fn compiling_part(project: &Project, settings: &Settings) -> SetUpPart {
    let argument =
        json!({"mirror": format!("~/.{MIRROR}"), "autoloads": settings.package_autoloads});
    call("llm-test-probe--compile-project", project, argument)
}

/// What the set-up of `driver` has compiled, for the children that are to load it.
pub fn compiled_files(driver: &Driver) -> Result<PrivateFiles, Stop> {
    let glob = HomeGlob::new(&format!("~/.{MIRROR}/**/*.elc")).expect("the glob is valid");
    let files = home::find(&driver.log().root, &glob, Some(MOST_COMPILED_BYTES));
    let files =
        files.map_err(|error| Stop::SetUp(format!("The package cannot be compiled. {error}")))?;
    Ok(Vec::from_iter(files.into_iter().map(|file| {
        (file.name[1..].to_owned(), file.bytes.into())
    })))
}

/// A text that is the same for two tests if compiling `project` gives both the same files.
pub fn build_key(test: &Test, project: &Project, settings: &Settings) -> String {
    let texts = project
        .libraries()
        .map(|file| digest(&std::fs::read(file).unwrap_or_default()));
    let mut lisp = test.init();
    lisp.retain(|code| code.contains("load-path"));
    let surroundings = (
        &settings.program.emacs,
        &settings.init_forms,
        Vec::from_iter(settings.load_path()),
        lisp,
    );
    format!("{:?}", (project.top(), Vec::from_iter(texts), surroundings))
}

/// A sentence on how the child of `log` has loaded the project, if it has loaded any of it.
pub fn note(log: &Log, loading: Option<Loading>) -> Option<String> {
    let is_compiled = |file: &&Path| file.extension() == Some("elc".as_ref());
    let files = log.library_files.iter().map(AsRef::as_ref);
    let (compiled, sources): (Vec<&Path>, Vec<&Path>) = files.partition(is_compiled);
    let first_name = |files: &[&Path]| library_name(files[0]);
    Some(match (&compiled[..], &sources[..], loading) {
        ([], [], _) => return None,
        (_, [], Some(Loading::Compiled)) => {
            "The package was compiled, and not loaded from source.".to_owned()
        }
        (_, _, Some(Loading::Compiled)) => {
            format!(
                "{}.el could not be compiled, and was loaded from source.",
                first_name(&sources)
            )
        }
        ([], ..) => "The package was loaded from source.".to_owned(),
        _ => format!(
            "The package was loaded from {}.elc, and not from source. `loading: source` ignores \
             such files.",
            first_name(&compiled)
        ),
    })
}
