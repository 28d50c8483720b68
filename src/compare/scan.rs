//! Finds, among all the texts of a major mode, those in which a change may show.

use crate::child::SetUpPart;
use crate::starts::{NewsBox, Scene, Start, StudiedPackage, scenes_in_own_modes};
use crate::test_env::{Build, Overrides};
use serde_json::json;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

const MOST_SCENES: usize = 1500;
/// The most scenes that are kept for each counter, where no look differs.
const MOST_FOR_A_PLACE: usize = 30;
/// A mode may hang on a text, and the search then goes on without the scan.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// A digest of how a text looks, and the counters that have run for it, each with how often.
type Look = (String, Vec<(usize, u64)>);

/// The scenes of `package` that look different under the two builds. If there are none, some that
/// reach each counter.
pub fn telling_scenes(
    package: &StudiedPackage,
    today: &Arc<Build>,
    old: &Arc<Build>,
) -> Vec<Scene> {
    let mut scenes = scenes_in_own_modes(package);
    scenes.truncate(MOST_SCENES);
    let Some(loaded) = package.loaded.as_ref().filter(|_| !scenes.is_empty()) else {
        return Vec::new();
    };
    let (looks, old_looks) = std::thread::scope(|scope| {
        let old_looks = scope.spawn(|| looks(loaded, &scenes, old));
        (
            looks(loaded, &scenes, today),
            old_looks.join().unwrap_or_default(),
        )
    });
    let both = scenes.iter().zip(looks.iter().zip(&old_looks));
    let differing = both.filter(|(_, (own, its))| own.0 != its.0);
    let differing = Vec::from_iter(differing.map(|(scene, _)| scene.clone()));
    let mut counts: HashMap<usize, usize> = HashMap::new();
    let mut is_wanted = |(place, _): &(usize, u64)| {
        *counts
            .entry(*place)
            .and_modify(|count| *count += 1)
            .or_insert(1)
            <= MOST_FOR_A_PLACE
    };
    let reaching = scenes
        .into_iter()
        .zip(looks)
        .filter(|(_, look)| look.1.iter().any(&mut is_wanted));
    match differing.is_empty() {
        true => reaching.map(|(scene, _)| scene).collect(),
        false => differing,
    }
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
