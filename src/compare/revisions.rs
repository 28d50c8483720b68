//! Makes both sides of a comparison ready to run.

use super::changes::Changes;
use super::failure::CompareFailure;
use super::scan::telling_scenes;
use super::texts::LibraryTexts;
use crate::starts::{Aim, ExploreFailure, GivenStarts, Inventory, StudiedPackage, main_library};
use crate::step::Stop;
use crate::test_env::{Build, Sources};
use std::path::Path;
use std::sync::Arc;

/// The working tree and a revision, compiled and studied.
pub struct Revisions {
    pub texts: LibraryTexts,
    pub changes: Changes,
    /// The working tree, with a counter at each place of a change.
    pub today: Arc<Build>,
    pub old: Arc<Build>,
    /// The working tree's package, with the commands and the keys that only the revision has too.
    pub package: Arc<StudiedPackage>,
    /// The libraries that load in the revision alone, each with today's error.
    pub broken_libraries: Vec<(String, String)>,
}

impl Revisions {
    /// Returns `None` if no form has changed.
    pub fn prepare(
        given: &GivenStarts,
        texts: LibraryTexts,
    ) -> Result<Option<Self>, CompareFailure> {
        let main = &main_library(&given.libraries).name;
        let is_main = |name: &String| crate::project::library_name(Path::new(name)) == *main;
        if texts.today == texts.old {
            return Ok(None);
        } else if !texts.old.keys().any(is_main) {
            let (revision, library) = (texts.revision.name, main.clone());
            return Err(CompareFailure::NoPackage { revision, library });
        }
        let compile = |sources: Sources| {
            let build = given.with_dependencies(|env| env.compile(sources.clone()))?;
            Ok::<_, ExploreFailure>(Arc::new(build))
        };
        let prepare_old = || {
            let build = compile(texts.old_sources())?;
            Ok((given.inventory(&build)?, build))
        };
        let prepare_today = || {
            let changes =
                given.with_dependencies(|env| Changes::find(env, &texts, &given.libraries))?;
            if changes.all.is_empty() {
                return Ok(None);
            }
            let build = compile(texts.sources_with(changes.counting_texts(&texts.today)))?;
            Ok(Some((changes, given.study(&build)?, build)))
        };
        let (today, old) = std::thread::scope(|scope| {
            let old = scope.spawn(prepare_old);
            (
                prepare_today(),
                old.join()
                    .unwrap_or_else(|_| Err(Stop::never_started().into())),
            )
        });
        let Some((mut changes, mut package, today)) = today.map_err(on_side("the working tree"))?
        else {
            return Ok(None);
        };
        let (old_inventory, old) = old.map_err(on_side(&texts.revision.name))?;
        changes.note_keys(&package.inventory, &old_inventory);
        let mut broken_libraries = package.inventory.failures.clone();
        broken_libraries.retain(|(name, _)| old_inventory.loads(name));
        add_revision(&mut package, old_inventory)?;
        let old_tests = texts.old_tests(&given.bare.env.project)?;
        let keywords = (changes.all.iter()).flat_map(|change| change.keywords(&texts.today));
        package.aim = Some(Aim {
            scenes: telling_scenes(&package, &Vec::from_iter(keywords), &today, &old),
            old_tests,
            ..std::mem::take(&mut changes.aim)
        });
        Ok(Some(Self {
            package: Arc::new(package),
            texts,
            changes,
            today,
            old,
            broken_libraries,
        }))
    }
}

/// Has a failure to load say on which `side` it has come.
fn on_side(side: &str) -> impl Fn(ExploreFailure) -> CompareFailure {
    move |failure| match failure {
        ExploreFailure::DoesNotLoad(library, problem) => CompareFailure::DoesNotLoad {
            side: side.to_owned(),
            library,
            problem,
        },
        other => other.into(),
    }
}

/// Makes `package` one that can be used on both sides, of which the other has the inventory `old`.
fn add_revision(package: &mut StudiedPackage, old: Inventory) -> Result<(), Stop> {
    // A check tells of one side alone, and would end a script at the first difference.
    for start in &mut package.of_specs {
        start.script.steps.retain(|step| step.check().is_none());
    }
    if let Some(loaded) = &mut package.loaded {
        let mut set_up = loaded.made_up.clone().unwrap_or_default();
        (set_up.optional).retain(|part| part.library().is_none_or(|name| old.loads(name)));
        *loaded = loaded.with_set_up(set_up)?;
    }
    package.inventory.add_missing(old);
    Ok(())
}
