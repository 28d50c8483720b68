//! Finds, among all the texts of a major mode, those in which a change may show.

use crate::child::SetUpPart;
use crate::starts::{NewsBox, Scene, Start, StudiedPackage, scenes_in_own_modes};
use crate::test_env::{Build, Overrides};
use fastrand::Rng;
use serde_json::json;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

const MOST_SCENES: usize = 1500;
/// The most scenes that are kept for each counter, where no look differs.
const MOST_FOR_A_PLACE: usize = 30;
const MISTYPED_SCENES: usize = 600;
const MISTYPED_LINES: usize = 5;
const MOST_TYPOS: usize = 3;
/// Characters that have a meaning in most languages.
const SIGNS: &str = "\"'`\\()[]{}<>#*-_:;,. \n";
/// A mode may hang on a text, and the search then goes on without the scan.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// A digest of how a text looks, and the counters that have run for it, each with how often.
type Look = (String, Vec<(usize, u64)>);

/// The scenes of `package` that look different under the two builds, or else mistyped ones that do.
/// If there are none, some that reach each counter.
pub fn telling_scenes(
    package: &StudiedPackage,
    keywords: &[String],
    today: &Arc<Build>,
    old: &Arc<Build>,
) -> Vec<Scene> {
    let mut scenes = scenes_in_own_modes(package);
    scenes.truncate(MOST_SCENES);
    let Some(loaded) = package.loaded.as_ref().filter(|_| !scenes.is_empty()) else {
        return Vec::new();
    };
    let given = Scan::of(loaded, &scenes, today, old);
    if !given.differing.is_empty() || given.reaching.is_empty() {
        return given.differing;
    }
    let mistyped = Scan::of(loaded, &mistyped(&given.reaching, keywords), today, old);
    match mistyped.differing.is_empty() {
        true => given.reaching,
        false => mistyped.differing,
    }
}

/// What some scenes have shown.
struct Scan {
    differing: Vec<Scene>,
    /// Some for each counter that has run.
    reaching: Vec<Scene>,
}

impl Scan {
    fn of(loaded: &Start, scenes: &[Scene], today: &Arc<Build>, old: &Arc<Build>) -> Self {
        let (looks, old_looks) = std::thread::scope(|scope| {
            let old_looks = scope.spawn(|| looks(loaded, scenes, old));
            (
                looks(loaded, scenes, today),
                old_looks.join().unwrap_or_default(),
            )
        });
        let both = scenes.iter().zip(looks.iter().zip(&old_looks));
        let differing = both.filter(|(_, (own, its))| own.0 != its.0);
        let mut counts: HashMap<usize, usize> = HashMap::new();
        let mut is_wanted = |(place, _): &(usize, u64)| {
            let count = counts.entry(*place).or_default();
            *count += 1;
            *count <= MOST_FOR_A_PLACE
        };
        let reaching =
            (scenes.iter().zip(&looks)).filter(|(_, own)| own.1.iter().any(&mut is_wanted));
        Self {
            differing: differing.map(|(scene, _)| scene.clone()).collect(),
            reaching: reaching.map(|(scene, _)| scene.clone()).collect(),
        }
    }
}

/// Short parts of `scenes`, each with a few signs or `keywords` added, or characters dropped. A
/// package's own texts are those that it has got right before, so a fix is often about another.
fn mistyped(scenes: &[Scene], keywords: &[String]) -> Vec<Scene> {
    let mut dice = Rng::with_seed(0);
    let mistype = |scene: &Scene| {
        let lines = Vec::from_iter(scene.text.split_inclusive('\n'));
        let skipped = dice.usize(..=lines.len().saturating_sub(MISTYPED_LINES));
        let part = lines.into_iter().skip(skipped).take(MISTYPED_LINES);
        let mut chars = Vec::from_iter(part.flat_map(str::chars));
        let own_signs = chars.iter().copied().filter(char::is_ascii_punctuation);
        let signs = Vec::from_iter(own_signs.chain(SIGNS.chars()));
        for _ in 0..dice.usize(1..=MOST_TYPOS) {
            let index = dice.usize(..=chars.len());
            if let Some(keyword) = dice.choice(keywords).filter(|_| dice.u8(..3) == 0) {
                let blank = chars[..index].iter().rposition(|own| own.is_whitespace());
                let word_start = blank.map_or(0, |at| at + 1);
                chars.splice(word_start..word_start, keyword.chars().chain([' ']));
            } else if index < chars.len() && dice.bool() {
                chars.remove(index);
            } else {
                chars.insert(index, signs[dice.usize(..signs.len())]);
            }
        }
        Scene {
            text: String::from_iter(chars),
            point: None,
            ..scene.clone()
        }
    };
    Vec::from_iter(scenes.iter().cycle().take(MISTYPED_SCENES).map(mistype))
}

/// The look of each of `scenes` under `build`, or none if the child has failed.
fn looks(loaded: &Start, scenes: &[Scene], build: &Arc<Build>) -> Vec<Look> {
    let news = Arc::new(NewsBox::default());
    let scenes = scenes
        .iter()
        .map(|scene| json!([scene.text, scene.mode, scene.settings]));
    let env = loaded.env.with(Overrides {
        last_part: Some(SetUpPart::Call {
            library: "probe/llm-test-probe-scan",
            function: "llm-test-probe--scan",
            argument: scenes.collect(),
        }),
        build: Some(build.clone()),
        request_timeout: Some(TIME_LIMIT),
        listener: Some(news.clone()),
        ..Overrides::default()
    });
    (env.open().ok().and_then(|_| news.take().pop())).unwrap_or_default()
}
