//! One child's life under the explorer: generated moves, or given actions that are tried again.

use super::cause::{FindingKind, Mishap};
use super::inventory::{Definition, Inventory, PackageLibrary};
use super::moves::{Mover, Repertoire};
use super::situation::{NewsBox, Offers, Situation, probe_call};
use super::start::Start;
use crate::child::open_unfollowed;
use crate::driver::Driver;
use crate::open_test::OpenTest;
use crate::step::{Action, Log, Status, Stop};
use crate::test_env::Overrides;
use fastrand::Rng;
use serde_json::json;
use std::collections::{BTreeSet, HashSet};
use std::io::Read;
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

/// A mishap, and the actions from the start that have led to it.
#[derive(Clone)]
pub struct Sighting {
    pub start: Arc<Start>,
    pub actions: Vec<Action>,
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

/// What came of given actions in a fresh child.
pub struct Rerun {
    /// Each mishap, with the number of actions that it took.
    pub mishaps: Vec<(usize, Mishap)>,
    pub log: Log,
}

impl ExploredPackage {
    /// Opens a child of `start` that knows the package. With `news`, it tells its situations.
    fn open(&self, start: &Start, news: Option<Arc<NewsBox>>) -> Result<OpenTest, Stop> {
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
        OpenTest::open(&env).map_err(|error| error.stop)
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
        let mut open = self.open(start, Some(news.clone()))?;
        let mut mover = Mover {
            dice: Rng::with_seed(seed),
            repertoire: &self.repertoire,
            home_buffer: None,
        };
        let mut episode = Episode {
            package: self,
            start,
            news,
            situation: Situation::default(),
            offers: Offers::default(),
            taken: Vec::new(),
            command: None,
            result: EpisodeResult::default(),
        };
        let mut goes_on = true;
        open.driver.limit_busy_time(Some(SUSPECT_TIME));
        for action in &start.script[..mover.dice.usize(..=start.script.len())] {
            goes_on = goes_on && episode.take(&mut open.driver, Some(action))?;
        }
        episode.read_news();
        // A prompt inside a prompt is a state that no maintainer wants to hear of.
        while goes_on && episode.result.actions < budget && episode.situation.depth < 2 {
            let chosen = mover.choose(&episode.situation, &episode.offers);
            let is_known = chosen
                .command
                .as_ref()
                .is_some_and(|command| hanging.contains(command));
            open.driver.limit_busy_time(Some(if is_known {
                REPEATED_HANG_TIME
            } else {
                SUSPECT_TIME
            }));
            episode.result.commands.extend(chosen.command.clone());
            episode.command = chosen.command.or(episode.command);
            for action in chosen.actions.iter().take(budget - episode.result.actions) {
                episode.result.actions += usize::from(goes_on);
                goes_on = goes_on && episode.take(&mut open.driver, Some(action))?;
            }
        }
        if goes_on {
            episode.take(&mut open.driver, None)?;
        }
        Ok(episode.result)
    }

    /// Takes `actions` in a fresh child of `start`, up to the first in which `wanted` comes again.
    pub fn rerun(
        &self,
        start: &Start,
        actions: &[Action],
        busy_limit: Duration,
        wanted: Option<&Mishap>,
    ) -> Result<Rerun, Stop> {
        let mut open = self.open(start, None)?;
        open.driver.limit_busy_time(Some(busy_limit));
        let mut mishaps: Vec<(usize, Mishap)> = Vec::new();
        for (index, action) in actions.iter().map(Some).chain([None]).enumerate() {
            // With a prompt's answer dropped, a later command would run where `M-x` cannot.
            let is_prompting = open.driver.log().last_screen().snapshot.minibuffer.active;
            if is_prompting && matches!(action, Some(Action::RunCommand { .. })) {
                break;
            }
            let (seen, goes_on) = self.attempt(&mut open.driver, action)?;
            mishaps.extend(
                seen.into_iter()
                    .map(|mishap| (actions.len().min(index + 1), mishap)),
            );
            if !goes_on
                || wanted.is_some_and(|wanted| {
                    mishaps.iter().any(|(_, seen)| seen.cause == wanted.cause)
                })
            {
                break;
            }
        }
        Ok(Rerun {
            mishaps,
            log: open.driver.close(),
        })
    }

    /// Takes `action`, or else the last look. Returns the mishaps, and whether the child can go on.
    fn attempt(
        &self,
        driver: &mut Driver,
        action: Option<&Action>,
    ) -> Result<(Vec<Mishap>, bool), Stop> {
        let taken = match action {
            Some(action) => driver.perform(action).map(Some),
            None => driver.last_look(),
        };
        match taken {
            Ok(None) => Ok((Vec::new(), true)),
            Ok(Some(step)) => Ok((
                Mishap::all_in(step),
                !step.hung && step.status != Status::Fails,
            )),
            Err(Stop::DeadChild(how)) => {
                Ok((vec![Mishap::of_exit(self.suspect(driver), &how)], false))
            }
            Err(Stop::NoAnswer(_)) => {
                Ok((vec![Mishap::of_endless_hang(self.suspect(driver))], false))
            }
            Err(Stop::OutOfTime(_) | Stop::SetUp(_)) => Ok((Vec::new(), false)),
            Err(stop) => Err(stop),
        }
    }

    /// The function of the package that the lost child of `driver` was last known to run. If it has
    /// run no command of the package, the first library stands in.
    fn suspect(&self, driver: &Driver) -> Definition {
        const LONGEST_NOTE: u64 = 8192;
        let note = open_unfollowed(&driver.log().root.join("suspect")).ok();
        let noted = note.and_then(|file| serde_json::from_reader(file.take(LONGEST_NOTE)).ok());
        noted.unwrap_or_else(|| Definition {
            name: self.libraries[0].name.clone(),
            file: self.libraries[0].file.clone().unwrap_or_default(),
        })
    }
}

/// An episode in progress.
struct Episode<'e> {
    package: &'e ExploredPackage,
    start: &'e Arc<Start>,
    news: Arc<NewsBox>,
    situation: Situation,
    offers: Offers,
    taken: Vec<Action>,
    /// The package's command that was run last.
    command: Option<String>,
    result: EpisodeResult,
}

impl Episode<'_> {
    /// Takes `action`, or else the last look, and returns whether the episode can go on.
    fn take(&mut self, driver: &mut Driver, action: Option<&Action>) -> Result<bool, Stop> {
        let before = self.situation.clone();
        let (mishaps, goes_on) = self.package.attempt(driver, action)?;
        self.taken.extend(action.cloned());
        self.read_news();
        let now = &self.situation;
        let has_changed_text =
            now.is_text && now.buffer == before.buffer && now.changes != before.changes;
        for mishap in mishaps {
            if mishap.cause.kind == FindingKind::Hang {
                self.result.hanging_command = self.command.clone();
            }
            if !self
                .result
                .sightings
                .iter()
                .any(|seen| seen.mishap.cause == mishap.cause)
            {
                let (start, actions) = (self.start.clone(), self.taken.clone());
                self.result.sightings.push(Sighting {
                    start,
                    actions,
                    mishap,
                    has_changed_text,
                });
            }
        }
        Ok(goes_on)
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
