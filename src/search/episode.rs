//! One child's life under a search: generated moves, or given steps that are tried again.

use super::experience::Experience;
use super::moves::Mover;
use super::oracle::{Oracle, Symptom, Trial};
use super::situation::InputWanted;
use super::watched_child::NextStep;
use crate::recording::{Recording, Runner, ScriptStep};
use crate::starts::{MarkedText, Start};
use crate::step::{Action, Log, Stop};
use fastrand::Rng;
use screen::Screen;
use std::sync::Arc;
use std::time::Duration;

/// The CPU time after which an action is suspected of hanging.
pub const SUSPECT_TIME: Duration = Duration::from_secs(1);
/// The same for a command that has hung before.
const REPEATED_HANG_TIME: Duration = Duration::from_millis(200);

/// A symptom, and the steps from the start that have led to it.
#[derive(Clone)]
pub struct Sighting<S> {
    pub start: Arc<Start>,
    pub steps: Vec<ScriptStep>,
    pub symptom: S,
    /// The indexes of the steps that have left the screen as it was.
    pub(super) idle_steps: Vec<usize>,
    /// How the start's file stood before each command, with the index of that command's first
    /// step. Most symptoms need only the last.
    pub(super) shortcuts: Vec<(Arc<MarkedText>, usize)>,
    /// Whether the last action had changed the buffer's text.
    pub has_changed_text: bool,
}

impl<S> Sighting<S> {
    /// The lower, the better a test it makes. A set-up that the maintainer has written is real use,
    /// and saves the steps that lead into the package.
    pub fn rank(&self) -> (bool, usize) {
        (self.start.made_up.is_some(), self.steps.len())
    }
}

/// What one episode has done and seen.
pub struct EpisodeResult<S> {
    /// How many actions were generated.
    pub actions: usize,
    pub experience: Experience,
    pub sightings: Vec<Sighting<S>>,
}

/// What came of given steps in a fresh child.
pub struct Rerun<S> {
    /// Each symptom, with the number of steps that it took.
    pub symptoms: Vec<(usize, S)>,
    pub log: Log,
}

/// Makes about `budget` moves from `start`, as `dice` say. With no budget, it takes the whole
/// script.
pub fn explore<O: Oracle>(
    oracle: &O,
    start: &Arc<Start>,
    mut dice: Rng,
    budget: usize,
    known: &Experience,
) -> Result<EpisodeResult<O::Symptom>, Stop> {
    let mut episode = Episode {
        start,
        trial: oracle.open(start, true)?,
        taken: Vec::new(),
        idle_steps: Vec::new(),
        shortcuts: Vec::new(),
        command: None,
        result: EpisodeResult {
            actions: 0,
            experience: Experience::default(),
            sightings: Vec::new(),
        },
    };
    episode.take(NextStep::FirstLook)?;
    let (offers, repertoire) = (episode.trial.child().offers.clone(), oracle.repertoire());
    let all = start.script.steps.len();
    let scripted = if budget == 0 { all } else { dice.usize(..=all) };
    let mut mover = Mover::new(dice, repertoire, known.clone(), &start.hints, &offers);
    episode.follow_script(scripted)?;
    let reached = std::mem::take(&mut episode.trial.child().reached_by_move);
    episode.result.experience.note_reach(None, &reached);
    // A prompt inside a prompt is a state that no maintainer wants to hear of.
    while episode.goes_on(budget) && episode.trial.child().situation.depth < 2 {
        episode.note_shortcut();
        let child = episode.trial.child();
        let (before, first_step) = (child.situation.clone(), child.driver.log().steps.len());
        let chosen = mover.choose(&before, &child.offers);
        let has_hung = (chosen.command.as_ref()).is_some_and(|own| known.hanging.contains(own));
        let busy_limit = if has_hung {
            REPEATED_HANG_TIME
        } else {
            SUSPECT_TIME
        };
        episode.trial.limit_busy_time(busy_limit);
        episode.command = chosen.command.clone().or(episode.command);
        for action in &chosen.actions {
            if episode.goes_on(budget) {
                episode.result.actions += 1;
                episode.taken.push(ScriptStep::of(action.clone()));
                episode.take(NextStep::Generated(action))?;
            }
        }
        let reached = std::mem::take(&mut episode.trial.child().reached_by_move);
        (episode.result.experience).note_reach(chosen.command.as_ref(), &reached);
        if let Some(command) = &chosen.command {
            let child = episode.trial.child();
            let mut steps = child.driver.log().steps[first_step..].iter();
            let has_worked = steps.all(|step| step.errors.is_empty() && !step.hung);
            mover.note(
                command,
                has_worked,
                child.situation.has_changed_text_since(&before),
            );
            episode.result.experience.note(command, has_worked);
        }
    }
    if !episode.trial.child().is_spent {
        episode.take(NextStep::LastLook)?;
    }
    Ok(episode.result)
}

/// Takes `steps` in a fresh child of `start`, up to the first in which `wanted` comes again.
pub fn rerun<O: Oracle>(
    oracle: &O,
    start: &Start,
    steps: &[ScriptStep],
    busy_limit: Duration,
    wanted: Option<&O::Symptom>,
) -> Result<Rerun<O::Symptom>, Stop> {
    // A script may run what it likes. Generated steps must stay what a user would do.
    let is_generated = start.made_up.is_some();
    let runs_by_name = |step: &ScriptStep| matches!(step.action, Action::RunCommand { .. });
    let mut trial = oracle.open(start, is_generated && steps.iter().any(runs_by_name))?;
    trial.limit_busy_time(busy_limit);
    let script = Recording::of_steps(steps);
    let mut runner = Runner::new(&script, false, &trial.child().masks);
    let first = trial.take(NextStep::FirstLook)?;
    let mut symptoms = Vec::from_iter(first.into_iter().map(|symptom| (0, symptom)));
    for step in steps.iter().map(Some).chain([None]) {
        let has_come = |wanted: &O::Symptom| symptoms.iter().any(|(_, own)| wanted.recurs_in(own));
        if trial.child().is_spent || wanted.is_some_and(has_come) {
            break;
        }
        // With a step or a mode dropped, a later command may come where it is not meant to run.
        let child = trial.child();
        let is_out_of_place = |command: &str| {
            child.driver.log().last_screen().snapshot.minibuffer.active
                || (is_generated && !oracle.repertoire().allows(command, &child.offers))
        };
        let seen = match step.map(|step| &step.action) {
            Some(Action::RunCommand { command }) if is_out_of_place(command) => break,
            Some(_) => trial.take(NextStep::Scripted(&mut runner))?,
            None => trial.take(NextStep::LastLook)?,
        };
        symptoms.extend(seen.into_iter().map(|symptom| (runner.passed(), symptom)));
    }
    Ok(Rerun {
        symptoms,
        log: trial.close(),
    })
}

/// An episode in progress.
struct Episode<'e, S> {
    start: &'e Arc<Start>,
    trial: Box<dyn Trial<S>>,
    taken: Vec<ScriptStep>,
    /// These two are as in a [`Sighting`].
    idle_steps: Vec<usize>,
    shortcuts: Vec<(Arc<MarkedText>, usize)>,
    /// The package's command that was run last.
    command: Option<String>,
    result: EpisodeResult<S>,
}

impl<S: Symptom> Episode<'_, S> {
    fn goes_on(&mut self, budget: usize) -> bool {
        !self.trial.child().is_spent && self.result.actions < budget
    }

    /// Takes the first `count` steps of the start's script.
    fn follow_script(&mut self, count: usize) -> Result<(), Stop> {
        let script = &self.start.script;
        let mut runner = Runner::new(script, false, &self.trial.child().masks);
        self.trial.limit_busy_time(SUSPECT_TIME);
        while runner.passed() < count && !self.trial.child().is_spent {
            self.taken.push(script.steps[runner.passed()].clone());
            self.take(NextStep::Scripted(&mut runner))?;
        }
        Ok(())
    }

    fn note_shortcut(&mut self) {
        let child = self.trial.child();
        if let Some(set_up) = &self.start.made_up
            && child.situation.reader == InputWanted::Command
            && let Some(contents) = child.contents_of(&set_up.file_name)
        {
            self.shortcuts.push((Arc::new(contents), self.taken.len()));
        }
    }

    /// Takes the step `next`, and keeps the first sighting of each cause.
    fn take(&mut self, next: NextStep) -> Result<(), Stop> {
        let child = self.trial.child();
        let (before, screen_before) = (
            child.situation.clone(),
            child.driver.log().last_screen().clone(),
        );
        let symptoms = self.trial.take(next)?;
        let child = self.trial.child();
        let now = &child.situation;
        let has_changed_text = now.has_changed_text_since(&before);
        for symptom in symptoms {
            if symptom.is_hang() {
                self.result.experience.hanging.extend(self.command.clone());
            }
            let mut earlier = self.result.sightings.iter();
            if !earlier.any(|seen| seen.symptom.cause() == symptom.cause()) {
                self.result.sightings.push(Sighting {
                    start: self.start.clone(),
                    steps: self.taken.clone(),
                    idle_steps: self.idle_steps.clone(),
                    shortcuts: self.shortcuts.clone(),
                    symptom,
                    has_changed_text,
                });
            }
        }
        let is_idle = (now.point, now.mark, now.changes)
            == (before.point, before.mark, before.changes)
            && rows_of(child.driver.log().last_screen()) == rows_of(&screen_before)
            && (now.reader, before.reader) == (InputWanted::Command, InputWanted::Command);
        self.idle_steps
            .extend(self.taken.len().checked_sub(1).filter(|_| is_idle));
        Ok(())
    }
}

fn rows_of(screen: &Screen) -> Vec<&Arc<str>> {
    let windows = screen.snapshot.windows.iter();
    windows.flat_map(|window| &window.lines).collect()
}
