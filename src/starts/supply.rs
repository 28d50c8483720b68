//! Draws the start of each episode, and learns which kinds of starts lead to something new.

use super::inventory::{ModeKind, main_library};
use super::made_up::OptionalPart;
use super::marked_text::MarkedText;
use super::package::StudiedPackage;
use super::scenes::{self, Family, Prospect, Scene};
use super::start::{Start, StartHints};
use crate::step::Stop;
use fastrand::Rng;
use std::sync::Arc;

/// A choice that is at least this promising is tried before the dice decide.
const LIKELY: f64 = 2.0;
/// The most that one episode counts for. The first ones find everything new.
const MOST_GAIN: usize = 3;
/// A choice that has never worked is dropped after this many starts with it have failed.
const MOST_FAILURES: usize = 3;
const MOST_BLOCKS: usize = 8;
const MOST_SETTINGS: usize = 12;
const OTHER_TEXTS: usize = 6;

/// One choice for a part of a start, with how it has done so far.
struct Choice<T> {
    value: T,
    /// How promising it is before any episode.
    promise: f64,
    draws: usize,
    gain: usize,
    failures: usize,
    has_worked: bool,
}

/// The choices for one part of a start.
pub(super) struct Choices<T>(Vec<Choice<T>>);

impl<T> FromIterator<(T, f64)> for Choices<T> {
    fn from_iter<I: IntoIterator<Item = (T, f64)>>(values: I) -> Self {
        let choice = |(value, promise)| Choice {
            value,
            promise,
            draws: 0,
            gain: 0,
            failures: 0,
            has_worked: false,
        };
        Self(values.into_iter().map(choice).collect())
    }
}

impl<T> Choices<T> {
    /// The index of the next choice to try, unless all have been dropped.
    pub(super) fn draw(&mut self, dice: &mut Rng) -> Option<usize> {
        let weight = |own: &Choice<T>| match own.has_worked || own.failures < MOST_FAILURES {
            true => own.promise * (2 + own.gain) as f64 / (2 + own.draws) as f64,
            false => 0.0,
        };
        let mut roll = dice.f64() * self.0.iter().map(weight).sum::<f64>();
        let is_rolled = |own: &Choice<T>| {
            roll -= weight(own);
            roll < 0.0
        };
        let is_due = |own: &Choice<T>| own.draws == 0 && own.promise >= LIKELY;
        let index =
            (self.0.iter().position(is_due)).or_else(|| self.0.iter().position(is_rolled))?;
        self.0[index].draws += 1;
        Some(index)
    }

    /// Notes how many new things the choice at `index` has led to, or that its start has failed.
    pub(super) fn note(&mut self, index: usize, gain: Option<usize>) {
        let choice = &mut self.0[index];
        choice.gain += gain.unwrap_or(0).min(MOST_GAIN);
        choice.failures += usize::from(gain.is_none());
        choice.has_worked |= gain.is_some();
    }
}

/// Where a start has come from, as indexes of choices.
#[derive(Clone, Copy)]
enum Origin {
    Spec(usize),
    MadeUp {
        scenes: usize,
        modes: usize,
        configuration: usize,
        setting: usize,
    },
}

/// A start for one episode.
#[derive(Clone)]
pub struct DrawnStart {
    pub start: Arc<Start>,
    origin: Origin,
}

/// The starts of one search. Every second one is a spec's, if there are specs.
pub struct StartSupply {
    package: Arc<StudiedPackage>,
    of_specs: Choices<Arc<Start>>,
    scenes: Choices<Vec<Scene>>,
    minor_modes: Choices<Vec<String>>,
    configurations: Choices<Vec<OptionalPart>>,
    /// Other values for the options that changed code reads.
    settings: Choices<Option<String>>,
    count: usize,
}

impl StartSupply {
    pub fn new(package: &Arc<StudiedPackage>, dice: &mut Rng) -> Self {
        let mut of_specs = package.of_specs.clone();
        dice.shuffle(&mut of_specs);
        let with_promise = |Family { scenes, prospect }| {
            let promise = match prospect {
                Prospect::Poor => 0.5,
                Prospect::Fair => LIKELY + (scenes.len() as f64).log2(),
                Prospect::Best => 10.0 * LIKELY,
            };
            (scenes, promise)
        };
        let families = scenes::families(package).into_iter();
        let settings = package
            .aim
            .iter()
            .flat_map(|aim| &aim.settings)
            .take(MOST_SETTINGS);
        let mut settings = Vec::from_iter(settings.map(|code| (Some(code.clone()), LIKELY)));
        settings.insert(0, (None, LIKELY * (1 + settings.len()) as f64));
        Self {
            of_specs: Choices::from_iter(of_specs.into_iter().map(|own| (Arc::new(own), LIKELY))),
            scenes: families.map(with_promise).collect(),
            minor_modes: minor_modes(package).into_iter().collect(),
            configurations: configurations(package).into_iter().collect(),
            settings: settings.into_iter().collect(),
            package: package.clone(),
            count: 0,
        }
    }

    /// How many kinds of starts are likely to be worth their own episodes.
    pub fn kinds(&self) -> usize {
        let likely = self.scenes.0.iter().filter(|own| own.promise >= LIKELY);
        self.of_specs.0.len() + likely.count()
    }

    /// Each start of a spec that has a script.
    pub fn with_scripts(&self) -> impl Iterator<Item = DrawnStart> {
        let all = self
            .of_specs
            .0
            .iter()
            .enumerate()
            .map(|(index, own)| DrawnStart {
                start: own.value.clone(),
                origin: Origin::Spec(index),
            });
        all.filter(|drawn| !drawn.start.script.steps.is_empty())
    }

    /// The next start, unless all have been dropped.
    pub fn draw(&mut self, dice: &mut Rng) -> Result<Option<DrawnStart>, Stop> {
        self.count += 1;
        if self.count % 2 == 1
            && let Some(drawn) = self.draw_of_specs(dice)
        {
            return Ok(Some(drawn));
        }
        Ok(self
            .make_up(dice)
            .transpose()?
            .or_else(|| self.draw_of_specs(dice)))
    }

    fn draw_of_specs(&mut self, dice: &mut Rng) -> Option<DrawnStart> {
        let index = self.of_specs.draw(dice)?;
        Some(DrawnStart {
            start: self.of_specs.0[index].value.clone(),
            origin: Origin::Spec(index),
        })
    }

    fn make_up(&mut self, dice: &mut Rng) -> Option<Result<DrawnStart, Stop>> {
        let loaded = self.package.loaded.as_ref()?;
        let scenes = self.scenes.draw(dice)?;
        let modes = self.minor_modes.draw(dice)?;
        let configuration = self.configurations.draw(dice)?;
        let setting = self.settings.draw(dice)?;
        let family = &self.scenes.0[scenes].value;
        let scene = &family[dice.usize(..family.len())];
        let fits = |mode: &&String| {
            (self.package.usage.language_of(mode)).is_none_or(|language| *language == scene.mode)
        };
        let minor_modes = self.minor_modes.0[modes].value.iter().filter(fits);
        let mut set_up = loaded.made_up.clone()?;
        let parts = &mut set_up.optional;
        parts.extend_from_slice(&self.configurations.0[configuration].value);
        parts.extend(scene.settings.iter().cloned().map(OptionalPart::Setting));
        parts.extend(
            self.settings.0[setting]
                .value
                .clone()
                .map(OptionalPart::Setting),
        );
        set_up.entry = scene.entry.clone();
        // A finding may not need the major mode of another package, or the place.
        if self.package.inventory.line_of(&scene.mode).is_none() {
            parts.extend(set_up.entry.take().map(OptionalPart::Mode));
        }
        parts.extend(minor_modes.map(|name| OptionalPart::Mode(format!("({name} 1)"))));
        set_up.file_name = scene.file_name.clone();
        set_up.contents = MarkedText {
            text: scene.text.clone(),
            point: scene.point.unwrap_or_else(|| some_point(&scene.text, dice)),
            ..MarkedText::default()
        };
        let others = dice.choose_multiple(family, OTHER_TEXTS);
        let hints = StartHints {
            functions: scene.calls.clone(),
            other_texts: others.iter().map(|other| other.text.clone()).collect(),
        };
        let drawn = |start: Start| DrawnStart {
            start: Arc::new(start.with_hints(hints)),
            origin: Origin::MadeUp {
                scenes,
                modes,
                configuration,
                setting,
            },
        };
        Some(loaded.with_set_up(set_up).map(drawn))
    }

    /// Notes how many new things the episode of `drawn` has met, or that its start has failed.
    pub fn note(&mut self, drawn: &DrawnStart, gain: Option<usize>) {
        match drawn.origin {
            Origin::Spec(index) => self.of_specs.note(index, gain),
            Origin::MadeUp {
                scenes,
                modes,
                configuration,
                setting,
            } => {
                self.scenes.note(scenes, gain);
                self.minor_modes.note(modes, gain);
                self.configurations.note(configuration, gain);
                self.settings.note(setting, gain);
            }
        }
    }
}

/// A position in `text`. Its ends, and those of its lines, are where most commands are tried least.
fn some_point(text: &str, dice: &mut Rng) -> usize {
    let length = text.chars().count();
    let line_ends = text.chars().enumerate().filter(|(_, own)| *own == '\n');
    let line_ends = Vec::from_iter(line_ends.map(|(index, _)| index).chain([length]));
    match dice.u8(..10) {
        0 => 0,
        1 => length,
        2..5 => line_ends[dice.usize(..line_ends.len())],
        _ => dice.usize(..=length),
    }
}

/// The sets of minor modes to turn on. The mode with the package's name is in nearly all.
fn minor_modes(package: &StudiedPackage) -> Vec<(Vec<String>, f64)> {
    let inventory = &package.inventory;
    let main_name = format!(
        "{}-mode",
        main_library(&package.libraries)
            .name
            .trim_end_matches("-mode")
    );
    let modes = inventory.modes(ModeKind::Minor).into_iter();
    let (main, others): (Vec<String>, Vec<String>) = modes.partition(|name| *name == main_name);
    let has_major_mode = !inventory.modes(ModeKind::Major).is_empty();
    // With no main mode, any of the others may be the way into the package.
    let promise = if main.is_empty() && !has_major_mode {
        LIKELY
    } else {
        1.0
    };
    let with_main = |other: String| ([main.clone(), vec![other]].concat(), promise);
    let mut sets = Vec::from_iter(others.into_iter().map(with_main));
    let usual = (main.clone(), LIKELY.max(sets.len() as f64));
    sets.insert(if promise == LIKELY { sets.len() } else { 0 }, usual);
    // A mode that has no keys may be an extra, beside commands that work anywhere.
    if !main.is_empty() && inventory.keys.is_empty() {
        sets.push((Vec::new(), 1.0));
    }
    sets
}

/// All that the README shows, then nothing, and then each of its blocks alone.
fn configurations(package: &StudiedPackage) -> Vec<(Vec<OptionalPart>, f64)> {
    let usage = &package.usage;
    let file = |(name, text): &(String, String)| OptionalPart::File(name.clone(), text.clone());
    let with_files = |forms: &[String]| {
        let settings = forms.iter().cloned().map(OptionalPart::Setting);
        Vec::from_iter(usage.configuration_files.iter().map(file).chain(settings))
    };
    let mut all = Vec::new();
    for form in usage.configurations.iter().flatten() {
        all.extend((!all.contains(form)).then(|| form.clone()));
    }
    let mut choices = vec![(with_files(&all), 2.0 * LIKELY), (Vec::new(), LIKELY)];
    if usage.configurations.len() > 1 {
        let blocks = usage.configurations.iter().take(MOST_BLOCKS);
        choices.extend(blocks.map(|block| (with_files(block), 0.5)));
    }
    choices
}
