//! Compares two revisions from their starts to their differences, and makes a text and a status.

use super::failure::CompareFailure;
use super::oracle::DifferenceOracle;
use super::revisions::Revisions;
use super::side::Stage;
use super::telling::Teller;
use super::texts::LibraryTexts;
use super::tracing::Tracing;
use crate::search::{Repertoire, Search, ShownFinding};
use crate::spec::Test;
use crate::starts::{ExploreFailure, ExploreOptions, GivenStarts, StartSupply};
use crate::step::Stop;
use crate::task::{TaskContext, TaskEnding};
use fastrand::Rng;
use serde::Deserialize;
use std::sync::Arc;
use std::time::SystemTime;

const USUAL_ACTIONS: usize = 600;
/// Most differences show within two steps, and some need a state that takes many to build.
const EPISODE_ACTIONS: &[usize] = &[10, 12, 35];

/// The options of comparing, as Lisp hands them over.
#[derive(Clone, Deserialize)]
pub struct CompareOptions {
    #[serde(flatten)]
    pub exploring: ExploreOptions,
    pub revision: Option<String>,
}

/// Compares the working tree with a revision. `show` gets each difference when it is ready.
pub fn run(
    context: &TaskContext,
    options: &CompareOptions,
    tests: &[Test],
    show: &mut dyn FnMut(ShownFinding),
) -> TaskEnding {
    let mut teller = Teller::new(&options.exploring, tests, show);
    match compare(context, options, tests, &mut teller) {
        Ok(()) => teller.close(false),
        Err(CompareFailure::Stopped(Stop::Cancelled)) => teller.close(true),
        Err(failure) => TaskEnding::unfinished(&failure),
    }
}

fn compare(
    context: &TaskContext,
    CompareOptions {
        exploring,
        revision,
    }: &CompareOptions,
    tests: &[Test],
    teller: &mut Teller,
) -> Result<(), CompareFailure> {
    let given = GivenStarts::new(context, exploring, tests)?;
    let texts = LibraryTexts::read(
        given.sources(),
        &given.bare.env.project,
        revision.as_deref(),
    )?;
    let name = texts.revision.name.clone();
    (context.progress)(format!("compiling {name} and the working tree"));
    let Some(revisions) = Revisions::prepare(&given, texts)? else {
        teller.remark(format!(
            "no Lisp has changed since {name}, apart from comments, layout and docstrings"
        ));
        return Ok(());
    };
    let package = revisions.package.clone();
    let stage = Stage {
        repertoire: Arc::new(Repertoire::of(&package, exploring.avoid.as_deref())?),
        shown_time: SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs(),
        package,
    };
    let oracle = Arc::new(DifferenceOracle::new(stage, Arc::new(revisions)));
    let jobs = given.bare.env.settings.jobs(false);
    let search = Search {
        budget: exploring.actions.unwrap_or(USUAL_ACTIONS),
        episode_actions: EPISODE_ACTIONS,
        takes_scripts_first: true,
        jobs,
        oracle: &oracle,
        context,
    };
    let mut dice = Rng::with_seed(teller.seed);
    let searched = search.run(StartSupply::new(&oracle.stage.package, &mut dice), dice);
    let observations = Arc::new(oracle.observations().clone());
    teller.begin(&oracle.revisions, &observations);
    let found = match searched {
        Err(ExploreFailure::BadStart(..)) if !observations.broken_starts.is_empty() => {
            return Ok(());
        }
        searched => searched?,
    };
    teller.note_search(found.actions, found.remarks);
    if found.was_stopped {
        return Err(Stop::Cancelled.into());
    }
    let tracing = Tracing {
        oracle: &oracle,
        observations,
        context,
        jobs,
    };
    Ok(tracing.tell(found.sightings.into_values().collect(), teller)?)
}
