//! One child's life under the explorer: generated moves, or given actions that are tried again.

use super::crashes::CrashOracle;
use super::mishap::Mishap;
use super::moves::{Mover, Repertoire};
use super::oracle::{JudgedChild, NextStep};
use super::situation::{Offers, Situation};
use crate::recording::{Recording, Runner, ScriptStep};
use crate::starts::{Definition, Inventory, NewsBox, PackageLibrary, Start, probe_call};
use crate::step::{Action, Log, Stop};
use crate::test_env::Overrides;
use fastrand::Rng;
use serde_json::json;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

/// The CPU time after which an action is suspected of hanging.
pub const SUSPECT_TIME: Duration = Duration::from_secs(1);
/// The same for a command that has hung before.
const REPEATED_HANG_TIME: Duration = Duration::from_millis(200);

/// The package, as all episodes know it.
pub struct ExploredPackage {
    pub libraries: Vec<PackageLibrary>,
    pub inventory: Inventory,
    pub repertoire: Repertoire,
}

/// A mishap, and the steps from the start that have led to it.
#[derive(Clone)]
pub struct Sighting {
    pub start: Arc<Start>,
    pub steps: Vec<ScriptStep>,
    pub mishap: Mishap,
    /// Whether the failing action had changed the buffer's text.
    pub has_changed_text: bool,
}

/// What one episode has done and seen.
#[derive(Default)]
pub struct EpisodeResult {
    /// How many actions were generated.
    pub actions: usize,
    /// The package's commands that moves have run.
    pub commands: BTreeSet<String>,
    pub sightings: Vec<Sighting>,
    /// The package's command in which the episode has ended in a hang.
    pub hanging_command: Option<String>,
}

/// What came of given steps in a fresh child.
pub struct Rerun {
    /// Each mishap, with the number of steps that it took.
    pub mishaps: Vec<(usize, Mishap)>,
    pub log: Log,
}

impl ExploredPackage {
    /// Opens a child of `start` that knows the package. With `news`, it tells its situations.
    fn open(&self, start: &Start, news: Option<Arc<NewsBox>>) -> Result<JudgedChild, Stop> {
        let commands = self
            .inventory
            .commands
            .iter()
            .map(|command| &command.definition.name);
        let bound = self.inventory.keys.iter().map(|key| &key.command);
        let avoided = Vec::from_iter(
            commands
                .chain(bound)
                .filter(|name| self.repertoire.avoids(name)),
        );
        let libraries = &self.libraries;
        let settings =
            json!({"libraries": libraries, "avoided": avoided, "tells-situation": news.is_some()});
        let env = start.env.with(Overrides {
            last_part: probe_call("llm-test-probe--begin-exploring", settings),
            listener: news.map(|news| news as _),
            ..Overrides::default()
        });
        let driver = env.open().map_err(|error| error.stop)?;
        let first_library = Definition {
            name: libraries[0].name.clone(),
            file: libraries[0].file.clone().unwrap_or_default(),
            line: None,
        };
        Ok(JudgedChild {
            masks: env.masks_in(driver.log()),
            oracle: Box::new(CrashOracle { first_library }),
            is_spent: false,
            driver,
        })
    }

    /// Makes about `budget` moves from `start`, as the dice with `seed` say.
    pub fn explore(
        &self,
        start: &Arc<Start>,
        seed: u64,
        budget: usize,
        hanging: &HashSet<String>,
    ) -> Result<EpisodeResult, Stop> {
        let news = Arc::new(NewsBox::default());
        let mut mover = Mover {
            dice: Rng::with_seed(seed),
            repertoire: &self.repertoire,
            home_buffer: None,
        };
        let mut episode = Episode {
            package: self,
            start,
            child: self.open(start, Some(news.clone()))?,
            news,
            situation: Situation::default(),
            offers: Offers::default(),
            taken: Vec::new(),
            command: None,
            result: EpisodeResult::default(),
        };
        episode.follow_script(mover.dice.usize(..=start.script.steps.len()))?;
        // A prompt inside a prompt is a state that no maintainer wants to hear of.
        while episode.goes_on(budget) && episode.situation.depth < 2 {
            let chosen = mover.choose(&episode.situation, &episode.offers);
            let has_hung = (chosen.command.as_ref()).is_some_and(|own| hanging.contains(own));
            let busy_limit = if has_hung {
                REPEATED_HANG_TIME
            } else {
                SUSPECT_TIME
            };
            episode.child.driver.limit_busy_time(Some(busy_limit));
            episode.result.commands.extend(chosen.command.clone());
            episode.command = chosen.command.or(episode.command);
            for action in &chosen.actions {
                if episode.goes_on(budget) {
                    episode.result.actions += 1;
                    episode.taken.push(ScriptStep::of(action.clone()));
                    episode.take(NextStep::Generated(action))?;
                }
            }
        }
        if !episode.child.is_spent {
            episode.take(NextStep::LastLook)?;
        }
        Ok(episode.result)
    }

    /// Takes `steps` in a fresh child of `start`, up to the first in which `wanted` comes again.
    pub fn rerun(
        &self,
        start: &Start,
        steps: &[ScriptStep],
        busy_limit: Duration,
        wanted: Option<&Mishap>,
    ) -> Result<Rerun, Stop> {
        let mut child = self.open(start, None)?;
        child.driver.limit_busy_time(Some(busy_limit));
        let script = Recording::of_steps(steps);
        let mut runner = Runner::new(&script, false, &child.masks);
        let mut mishaps = Vec::new();
        for step in steps.iter().map(Some).chain([None]) {
            // With a prompt's answer dropped, a later command would run where `M-x` cannot.
            let is_prompting = child.driver.log().last_screen().snapshot.minibuffer.active;
            let seen = match step.map(|step| &step.action) {
                Some(Action::RunCommand { .. }) if is_prompting => break,
                Some(_) => child.take(NextStep::Scripted(&mut runner))?,
                None => child.take(NextStep::LastLook)?,
            };
            let is_wanted = |own: &Mishap| wanted.is_some_and(|wanted| wanted.cause == own.cause);
            let has_come = seen.iter().any(is_wanted);
            mishaps.extend(seen.into_iter().map(|mishap| (runner.passed(), mishap)));
            if child.is_spent || has_come {
                break;
            }
        }
        Ok(Rerun {
            mishaps,
            log: child.driver.close(),
        })
    }
}

/// An episode in progress.
struct Episode<'e> {
    package: &'e ExploredPackage,
    start: &'e Arc<Start>,
    child: JudgedChild,
    news: Arc<NewsBox>,
    situation: Situation,
    offers: Offers,
    taken: Vec<ScriptStep>,
    /// The package's command that was run last.
    command: Option<String>,
    result: EpisodeResult,
}

impl Episode<'_> {
    fn goes_on(&self, budget: usize) -> bool {
        !self.child.is_spent && self.result.actions < budget
    }

    /// Takes the first `count` steps of the start's script.
    fn follow_script(&mut self, count: usize) -> Result<(), Stop> {
        let script = &self.start.script;
        let mut runner = Runner::new(script, false, &self.child.masks);
        self.child.driver.limit_busy_time(Some(SUSPECT_TIME));
        while runner.passed() < count && !self.child.is_spent {
            self.taken.push(script.steps[runner.passed()].clone());
            self.take(NextStep::Scripted(&mut runner))?;
        }
        self.read_news();
        Ok(())
    }

    /// Takes the step `next`, and keeps the first sighting of each cause.
    fn take(&mut self, next: NextStep) -> Result<(), Stop> {
        let before = self.situation.clone();
        let mishaps = self.child.take(next)?;
        self.read_news();
        let now = &self.situation;
        let has_changed_text =
            now.is_text && now.buffer == before.buffer && now.changes != before.changes;
        for mishap in mishaps {
            if mishap.is_hang() {
                self.result.hanging_command = self.command.clone();
            }
            if !self
                .result
                .sightings
                .iter()
                .any(|seen| seen.mishap.cause == mishap.cause)
            {
                self.result.sightings.push(Sighting {
                    start: self.start.clone(),
                    steps: self.taken.clone(),
                    mishap,
                    has_changed_text,
                });
            }
        }
        Ok(())
    }

    fn read_news(&mut self) {
        for mut situation in self.news.take::<Situation>() {
            if let Some(offers) = situation.offers.take() {
                self.offers = self.package.repertoire.usable(offers);
            }
            self.situation = situation;
        }
    }
}
