//! Which of a package's commands may be used, where, and how eagerly.

use super::situation::Offers;
use crate::starts::{ExploreFailure, Inventory, Place, StudiedPackage, Usage};
use crate::text::pattern_problem;
use regex::Regex;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The words in the names of commands that leave Emacs, or that are meant to end it.
const USUALLY_AVOIDED: &str =
    r"(^|-)(browse|browser|mail|www|eww|http|donate|lpr|suspend|kill-emacs)(-|$)";
/// How the names of keymaps end that belong to no mode. Their commands work wherever a user is.
const FREE_KEYMAPS: [&str; 3] = ["-command-map", "-prefix-map", "-repeat-map"];

/// A command that can be run now, with the keys that lead to it. With none, `M-x` runs it.
#[derive(Debug, Clone, PartialEq)]
pub struct UsableCommand {
    /// Empty for an anonymous command.
    pub name: String,
    pub keys: Vec<String>,
}

/// The rules for one package.
pub struct Repertoire {
    avoided: Vec<Regex>,
    /// The package's commands that `avoided` matches.
    pub(super) avoided_commands: Vec<String>,
    /// What the package's keys are bound to that was no command when it had loaded.
    pub(super) undefined: BTreeSet<String>,
    /// The commands that may be run with `M-x`. Modes are none of them, and nor are commands that
    /// have a key, since those are meant for where their keymap is active.
    by_name: HashSet<String>,
    /// Those that may be run also where none of the package's modes is on.
    anywhere: HashSet<String>,
    /// The major mode of each command that is for one language.
    languages: HashMap<String, String>,
    pub(super) places: BTreeSet<Place>,
    /// The commands that lead to changed code, each with how many definitions lie between.
    pub(super) aimed_at: HashMap<String, usize>,
    /// Whether a mode leads to changed code, which any text or edit may then reach.
    pub(super) aims_at_a_mode: bool,
}

impl Repertoire {
    /// `avoid` is a regular expression for the commands that must not run.
    pub fn of(package: &StudiedPackage, avoid: Option<&str>) -> Result<Self, ExploreFailure> {
        let mut repertoire = Self::new(&package.inventory, &package.usage, avoid)?;
        if let Some(aim) = &package.aim {
            let distances = aim.distances.iter();
            let nearest =
                |(name, _): &(String, usize)| Some((name.clone(), aim.distance_of(name)?));
            repertoire.aimed_at = distances.filter_map(nearest).collect();
            let mut modes = package
                .inventory
                .commands
                .iter()
                .filter(|own| own.mode.is_some());
            repertoire.aims_at_a_mode =
                modes.any(|own| aim.distance_of(&own.definition.name).is_some());
        }
        Ok(repertoire)
    }

    pub(super) fn new(
        inventory: &Inventory,
        usage: &Usage,
        avoid: Option<&str>,
    ) -> Result<Self, ExploreFailure> {
        let avoided: Result<Vec<_>, _> = avoid
            .into_iter()
            .chain([USUALLY_AVOIDED])
            .map(Regex::new)
            .collect();
        let avoided = avoided.map_err(|error| ExploreFailure::BadAvoid(pattern_problem(&error)))?;
        let (free, of_modes): (Vec<_>, Vec<_>) = (inventory.keys.iter())
            .partition(|key| FREE_KEYMAPS.iter().any(|end| key.map.name.ends_with(end)));
        let mut entry_points = inventory.entry_points.clone();
        entry_points.extend(free.iter().map(|key| key.command.clone()));
        let bound: HashSet<&String> = of_modes.iter().map(|key| &key.command).collect();
        let (plain, modes): (Vec<_>, Vec<_>) =
            (inventory.commands.iter()).partition(|command| command.mode.is_none());
        let names = plain.iter().map(|command| &command.definition.name);
        let is_unbound = |name: &&String| !bound.contains(name) || entry_points.contains(*name);
        let by_name: HashSet<String> = names.filter(is_unbound).cloned().collect();
        let anywhere = match !modes.is_empty() && !inventory.entry_points.is_empty() {
            true => &by_name & &entry_points,
            false => by_name.clone(),
        };
        let all = inventory.commands.iter().map(|own| &own.definition.name);
        let all = all.chain(inventory.keys.iter().map(|key| &key.command));
        let is_avoided = |name: &&String| avoided.iter().any(|pattern| pattern.is_match(name));
        let undefined = inventory.keys.iter().filter(|key| !key.is_command);
        Ok(Self {
            avoided_commands: all.filter(is_avoided).cloned().collect(),
            undefined: undefined.map(|key| key.command.clone()).collect(),
            languages: usage.languages.iter().cloned().collect(),
            places: usage.places.clone(),
            aimed_at: HashMap::new(),
            aims_at_a_mode: false,
            avoided,
            by_name,
            anywhere,
        })
    }

    pub(super) fn avoids(&self, command: &str) -> bool {
        self.avoided.iter().any(|pattern| pattern.is_match(command))
    }

    /// Whether a user would run `command` where the package has `offers`.
    pub(super) fn allows(&self, command: &str, offers: &Offers) -> bool {
        self.usable(offers).iter().any(|own| own.name == command)
    }

    /// The commands of `offers` that may be used, in an order that is the same in every child.
    pub(super) fn usable(&self, offers: &Offers) -> Vec<UsableCommand> {
        let mut bindings = Vec::from_iter(offers.keys.iter().map(|(keys, name)| (name, keys)));
        bindings.sort_by_key(|(name, keys)| (*name, keys.len(), *keys));
        bindings.dedup();
        let of_one_command = bindings.chunk_by(|a, b| a.0 == b.0 && !a.0.is_empty());
        let mut usable = Vec::from_iter(of_one_command.map(|own| UsableCommand {
            name: own[0].0.clone(),
            keys: own.iter().map(|(_, keys)| (*keys).clone()).collect(),
        }));
        let by_name = if offers.is_in_mode {
            &self.by_name
        } else {
            &self.anywhere
        };
        let is_meant_here = |name: &&String| {
            let language = self.languages.get(*name);
            by_name.contains(*name)
                && language.is_none_or(|mode| offers.major_modes.contains(mode))
                && bindings.iter().all(|(bound, _)| bound != name)
        };
        let named = BTreeSet::from_iter(offers.commands.iter().filter(is_meant_here));
        usable.extend(named.into_iter().map(|name| UsableCommand {
            name: name.clone(),
            keys: Vec::new(),
        }));
        usable.retain(|command| !self.avoided_commands.contains(&command.name));
        usable
    }
}
