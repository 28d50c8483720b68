//! The top-level forms that have changed, and how to tell that one has run.

use super::texts::{LibraryTexts, Texts};
use crate::child::SetUpPart;
use crate::results::with_counters;
use crate::starts::{Aim, Inventory, NewsBox, PackageKey, PackageLibrary};
use crate::step::{Action, Stop};
use crate::test_env::{Overrides, TestEnv};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// A form that can have a counter: its file, and its start and its end in characters.
type Place = (String, usize, usize);

/// One top-level form that differs, apart from comments, layout and docstrings.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct CodeChange {
    pub file: String,
    /// What it defines or is about.
    pub name: String,
    /// Its characters in today's file. A form that has gone has none, at where it stood.
    start: usize,
    end: usize,
    old_text: String,
    pub is_function: bool,
    symbols: Vec<String>,
    places: Vec<Place>,
    /// The keys that it has bound otherwise.
    #[serde(skip)]
    keys: Vec<String>,
}

/// The changes of a package. Each is known by its index.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Changes {
    #[serde(rename = "changes")]
    pub all: Vec<CodeChange>,
    pub aim: Aim,
    /// The places of all changes. The index of one is the number of its counter.
    #[serde(skip)]
    places: Vec<Place>,
}

impl Changes {
    /// Has a child of `env` compare `texts`, which are those of `libraries`.
    pub fn find(
        env: &TestEnv,
        texts: &LibraryTexts,
        libraries: &[PackageLibrary],
    ) -> Result<Self, Stop> {
        let mut private_files = Vec::new();
        let mut copy = |side: &str, texts: &Texts| {
            let copy = |(name, text): (&String, &Arc<str>)| {
                private_files.push((format!("{side}/{name}"), text.clone().into()));
                (name.clone(), format!("{side}/{name}"))
            };
            Vec::from_iter(texts.iter().map(copy))
        };
        let (new, old) = (copy("new", &texts.today), copy("old", &texts.old));
        let news = Arc::new(NewsBox::default());
        let env = env.with(Overrides {
            last_part: Some(SetUpPart::Call {
                library: "probe/llm-test-probe-changes",
                function: "llm-test-probe--take-changes",
                argument: json!({"libraries": libraries, "new": new, "old": old}),
            }),
            listener: Some(news.clone()),
            private_files,
            ..Overrides::default()
        });
        env.open().map_err(|error| error.stop)?;
        let unreadable = || Stop::SetUp("The changes of the package cannot be read.".into());
        let mut changes: Self = news.take().pop().ok_or_else(unreadable)?;
        let places = changes.all.iter().flat_map(|change| change.places.clone());
        changes.places = Vec::from_iter(BTreeSet::from_iter(places));
        Ok(changes)
    }

    /// Those of `today` that have places, each with a counter around those.
    pub fn counting_texts(&self, today: &Texts) -> Texts {
        let counting = |(name, text): (&String, &Arc<str>)| {
            let own = self
                .places
                .iter()
                .enumerate()
                .filter(|(_, place)| place.0 == *name);
            let own = own.map(|(number, (_, start, end))| (number, bytes_of(text, *start..*end)));
            let own = Vec::from_iter(own);
            (!own.is_empty()).then(|| (name.clone(), with_counters(text, own)))
        };
        today.iter().filter_map(counting).collect()
    }

    /// Gives each change of a keymap the keys that differ between two inventories, and aims at
    /// them.
    pub fn note_keys(&mut self, today: &Inventory, old: &Inventory) {
        let bindings = |inventory: &Inventory| {
            let binding =
                |key: &PackageKey| (key.map.name.clone(), key.keys.clone(), key.command.clone());
            BTreeSet::from_iter(inventory.keys.iter().map(binding))
        };
        for (map, keys, command) in bindings(today).symmetric_difference(&bindings(old)) {
            let is_of_map = |change: &&mut CodeChange| {
                *map == format!("{}-map", change.name)
                    || (!change.is_function && change.symbols.contains(map))
            };
            for change in self.all.iter_mut().filter(is_of_map) {
                change.keys.push(keys.clone());
                change.places.retain(|_| change.is_function);
            }
            self.aim.distances.push((command.clone(), 0));
        }
    }

    /// The changes that take effect when the package loads, and of which no counter or key tells.
    pub fn of_loading(&self) -> BTreeSet<usize> {
        self.indexes(|change| {
            !change.is_function && change.places.is_empty() && change.keys.is_empty()
        })
    }

    /// The changes that have run in `action`, if the counters with the numbers `reached` have.
    pub fn run_in(&self, action: Option<&Action>, reached: &BTreeSet<usize>) -> BTreeSet<usize> {
        let places = Vec::from_iter(reached.iter().filter_map(|number| self.places.get(*number)));
        self.indexes(|change| {
            let is_asked_for = match action {
                Some(Action::SendKeys { keys, .. }) => change.keys.iter().any(|own| {
                    let before = keys.strip_suffix(own.as_str());
                    before.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(' '))
                }),
                Some(Action::RunCommand { command }) => {
                    change.places.is_empty() && *command == change.name
                }
                _ => false,
            };
            is_asked_for || change.places.iter().any(|place| places.contains(&place))
        })
    }

    fn indexes(&self, fits: impl Fn(&CodeChange) -> bool) -> BTreeSet<usize> {
        (0..self.all.len())
            .filter(|index| fits(&self.all[*index]))
            .collect()
    }
}

impl CodeChange {
    /// Its line in today's file. A library that has gone has no lines, and gives the first.
    pub fn line(&self, today: &Texts) -> usize {
        let before = today
            .get(&self.file)
            .into_iter()
            .flat_map(|text| text.chars().take(self.start));
        1 + before.filter(|character| *character == '\n').count()
    }

    /// The strings of one word that the change has added or dropped, or else all that its form has.
    /// In a major mode, those are likely to be keywords of its language.
    pub fn keywords(&self, today: &Texts) -> BTreeSet<String> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""([^"\\\s]+)""#).expect("the pattern is valid"));
        let words_in = |text: &str| {
            BTreeSet::from_iter(WORD.captures_iter(text).map(|found| found[1].to_owned()))
        };
        let form = (today.get(&self.file)).map(|text| &text[bytes_of(text, self.start..self.end)]);
        let (new, old) = (words_in(form.unwrap_or_default()), words_in(&self.old_text));
        if new == old { new } else { &new ^ &old }
    }

    /// The text of its file with only this change taken back, unless that file has gone, or the
    /// change is that of its `lexical-binding`.
    pub fn reverted(&self, today: &Texts) -> Option<Arc<str>> {
        let is_form = self.start < self.end || !self.old_text.is_empty();
        let mut text = today.get(&self.file).filter(|_| is_form)?.to_string();
        text.replace_range(
            bytes_of(&text, self.start..self.end),
            &format!("{}\n", self.old_text),
        );
        Some(text.into())
    }
}

/// The bytes of `text` that are the `characters` which Emacs counts.
fn bytes_of(text: &str, characters: Range<usize>) -> Range<usize> {
    let offset = |count| {
        text.char_indices()
            .nth(count)
            .map_or(text.len(), |(at, _)| at)
    };
    offset(characters.start)..offset(characters.end)
}
