//! The texts and the places in which a package is tried, in families of like ones.

use super::inventory::{ModeKind, main_library};
use super::package::StudiedPackage;
use super::usage::{Place, TestText, Usage};
use crate::spec::decode;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

const PROSE: &str = include_str!("samples/prose.txt");
const LISP: &str = include_str!("samples/code.txt");
const OUTLINE: &str = include_str!("samples/outline.txt");
const BRACES: &str = include_str!("samples/braces.txt");
const SAMPLE_FILE: &str = "sample.txt";
const TEXT_MODE: &str = "text-mode";
const LISP_MODE: &str = "emacs-lisp-mode";

const MOST_NAMED_MODES: usize = 6;
const MOST_FILES: usize = 40;
/// A long file gives a scene for each of its first pages.
const PAGE_LINES: usize = 30;
const MOST_PAGES: usize = 8;
const MOST_FILE_BYTES: u64 = 1 << 16;

/// A text in a major mode, or a place.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Scene {
    pub file_name: String,
    pub text: String,
    /// Where point is, if the scene says so.
    pub point: Option<usize>,
    pub mode: String,
    /// The Lisp that leads from the file's buffer into the scene.
    pub entry: Option<String>,
    /// Lisp that sets the options which the text is meant for.
    pub settings: Vec<String>,
    /// The package's functions that the text is meant for.
    pub calls: Vec<String>,
}

impl Scene {
    fn of_text(text: &str, mode: &str) -> Self {
        Self {
            file_name: SAMPLE_FILE.to_owned(),
            text: text.to_owned(),
            mode: mode.to_owned(),
            entry: (mode != TEXT_MODE).then(|| format!("({mode})")),
            ..Self::default()
        }
    }

    fn of_place(place: Place) -> Option<Self> {
        let after_its_end = |call: &str| {
            format!(
                "(pop-to-buffer {call})\n\
                 (while compilation-in-progress (accept-process-output nil 0.01))"
            )
        };
        let (mode, entry) = match place {
            Place::Prompt | Place::Windows => return None,
            Place::Dired => ("dired-mode", "(dired \"~/\")".to_owned()),
            Place::Grep => (
                "grep-mode",
                after_its_end("(progn (grep \"grep -nH a sample.txt\") \"*grep*\")"),
            ),
            Place::Compilation => (
                "compilation-mode",
                after_its_end("(compile \"echo sample.txt:3:1: error: No fruit\")"),
            ),
        };
        Some(Self {
            point: Some(0),
            entry: Some(entry),
            ..Self::of_text(PROSE, mode)
        })
    }
}

/// How likely some scenes are to show anything.
#[derive(Clone, Copy)]
pub enum Prospect {
    Poor,
    /// The package is meant for them.
    Fair,
    /// They are meant for code that has changed.
    Best,
}

/// Scenes of one kind.
pub struct Family {
    pub scenes: Vec<Scene>,
    pub prospect: Prospect,
}

/// The major mode that `package` is, if it is one.
fn main_mode(package: &StudiedPackage) -> Option<String> {
    let main = &main_library(&package.libraries).name;
    package
        .inventory
        .modes(ModeKind::Major)
        .into_iter()
        .find(|mode| {
            [main, &format!("{main}-mode")].contains(&mode)
                || package.usage.files.iter().any(|(_, own)| own == mode)
        })
}

/// The scenes for `package`, the best first.
pub fn families(package: &StudiedPackage) -> Vec<Family> {
    let (StudiedPackage { usage, aim, .. }, main_mode) = (package, main_mode(package));
    let of_tests = scenes_of_tests(&usage.test_texts, main_mode.as_ref());
    let those = |fits: &dyn Fn(&TestText) -> bool| {
        let fitting = usage
            .test_texts
            .iter()
            .zip(&of_tests)
            .filter(|(text, _)| fits(text));
        by_mode(fitting.map(|(_, scene)| scene.clone()).collect())
            .into_iter()
            .take(2)
    };
    let best = aim
        .iter()
        .flat_map(|aim| those(&|text| aim.is_new(text)).chain(those(&|text| aim.is_near(text))));
    let scanned = aim.iter().map(|aim| aim.scenes.clone());
    let best = Vec::from_iter(scanned.filter(|scenes| !scenes.is_empty()).chain(best));
    let sample_in = |mode: &str| vec![Scene::of_text(sample_for(mode), mode)];
    let top = package.loaded.iter().map(|loaded| loaded.env.project.top());
    let mut fair = by_mode(top.flat_map(|top| scenes_of_files(top, usage)).collect());
    fair.extend(by_mode(of_tests));
    let own_modes = package.inventory.modes(ModeKind::Major);
    match &main_mode {
        // A package that is a major mode does nothing in the buffers of other modes.
        Some(mode) => fair.push(sample_in(mode)),
        None => {
            fair.extend([TEXT_MODE, LISP_MODE].map(sample_in));
            let places = usage.places.iter().copied().filter_map(Scene::of_place);
            fair.extend(places.map(|scene| vec![scene]));
            let has_no_scene = |mode: &&String| fair.iter().all(|own| own[0].mode != **mode);
            let named = own_modes
                .iter()
                .chain(&usage.named_modes)
                .filter(has_no_scene);
            fair.extend(Vec::from_iter(
                named.take(MOST_NAMED_MODES).map(|mode| sample_in(mode)),
            ));
        }
    }
    let in_any_text = |mode: &String| {
        Vec::from([PROSE, LISP, OUTLINE, BRACES].map(|text| Scene::of_text(text, mode)))
    };
    let poor = own_modes.iter().map(in_any_text).collect();
    let ranked = [
        (best, Prospect::Best),
        (fair, Prospect::Fair),
        (poor, Prospect::Poor),
    ];
    let of_prospect = |(all, prospect): (Vec<Vec<Scene>>, Prospect)| {
        all.into_iter()
            .map(move |scenes| Family { scenes, prospect })
    };
    ranked.into_iter().flat_map(of_prospect).collect()
}

/// All scenes that have one of the major modes of `package`.
pub fn scenes_in_own_modes(package: &StudiedPackage) -> Vec<Scene> {
    let own_modes = package.inventory.modes(ModeKind::Major);
    let all = families(package)
        .into_iter()
        .flat_map(|family| family.scenes);
    all.filter(|scene| own_modes.contains(&scene.mode))
        .collect()
}

fn sample_for(mode: &str) -> &'static str {
    let has = |words: &[&str]| words.iter().any(|word| mode.contains(word));
    match mode {
        _ if has(&["lisp", "scheme", "clojure"]) => LISP,
        _ if has(&["org", "outline"]) => OUTLINE,
        _ if has(&["text", "markdown", "rst", "message", "fundamental"]) => PROSE,
        _ => BRACES,
    }
}

/// A family for each mode among `scenes`, the largest first.
fn by_mode(scenes: Vec<Scene>) -> Vec<Vec<Scene>> {
    let mut families: BTreeMap<String, Vec<Scene>> = BTreeMap::new();
    for scene in scenes {
        families.entry(scene.mode.clone()).or_default().push(scene);
    }
    let mut families = Vec::from_iter(families.into_values());
    families.sort_by_key(|family| std::cmp::Reverse(family.len()));
    families
}

fn scenes_of_files(top: &Path, usage: &Usage) -> Vec<Scene> {
    let mut scenes = Vec::new();
    for (name, mode) in usage.files.iter().take(MOST_FILES) {
        let text = read_start(&top.join(name)).unwrap_or_default();
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        scenes.extend(lines.chunks(PAGE_LINES).take(MOST_PAGES).map(|page| Scene {
            file_name: name.rsplit('/').next().unwrap_or(name).to_owned(),
            ..Scene::of_text(&page.concat(), mode)
        }));
    }
    scenes
}

/// The whole lines at the start of `file`, if those are text.
fn read_start(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let mut start = std::fs::File::open(file).ok()?.take(MOST_FILE_BYTES);
    start.read_to_end(&mut bytes).ok()?;
    if start.limit() == 0 {
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n')? + 1);
    }
    decode(&bytes).ok()
}

/// A scene for each of `texts`. One whose test names no mode gets the package's `main_mode`.
pub fn scenes_of_tests(texts: &[TestText], main_mode: Option<&String>) -> Vec<Scene> {
    let has_one_bar = |own: &&TestText| own.text.matches('|').count() == 1;
    // Many suites mark point with a bar, and the others have that only here and there.
    let bars_mark_point = 4 * texts.iter().filter(has_one_bar).count() >= texts.len();
    let scene = |own: &TestText| {
        let bar = (own.text.split_once('|')).filter(|_| bars_mark_point && has_one_bar(&own));
        let text = bar.map_or(own.text.clone(), |(before, after)| {
            format!("{before}{after}")
        });
        let usual_mode = if text.contains('(') {
            LISP_MODE
        } else {
            TEXT_MODE
        };
        let mode = own.mode.as_ref().or(main_mode);
        Scene {
            point: bar.map(|(before, _)| before.chars().count()),
            settings: own.settings.clone(),
            calls: own.calls.clone(),
            ..Scene::of_text(&text, mode.map_or(usual_mode, String::as_str))
        }
    };
    texts.iter().map(scene).collect()
}
