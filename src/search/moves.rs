//! Chooses what a user might do next. It is pure: the same dice and situation give the same move.

use super::experience::Experience;
use super::repertoire::{Repertoire, UsableCommand};
use super::situation::{InputWanted, Offers, Situation};
use super::vocabulary::{
    COMPLETIONS, EDITS, FILE_ANSWERS, FILE_PROMPT_EDITS, FRAME_SIZES, INDENT_REGION, JUNK_ANSWERS,
    KILL_REGION, MARK_ALL, MOTIONS, NARROW, ONE_KEY_ANSWERS, PASTED_TEXTS, PREFIX_ARGUMENTS,
    PROMPT_EDITS, SET_MARK, SKIPPED_SECONDS, SWITCH_BUFFER, TYPED_TEXTS, WIDEN, WINDOW_CHANGES,
};
use crate::starts::{Place, StartHints};
use crate::step::Action;
use fastrand::Rng;
use std::collections::BTreeSet;

/// An episode opens with up to this many commands that have never run. So a small budget still
/// tries each command of a small package.
const OPENING_COMMANDS: usize = 3;

/// Actions that belong together, and the package's command that they run, if they run one.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub actions: Vec<Action>,
    pub command: Option<String>,
}

/// The kinds of moves where Emacs reads a command.
#[derive(Clone, Copy)]
enum MoveKind {
    PackageCommand,
    Motion,
    Region,
    Edit,
    Narrow,
    Widen,
    Empty,
    OtherText,
    Indent,
    Resize,
    Paste,
    Focus,
    SkipTime,
    Quit,
    Prompt,
    Windows,
    Return,
}

/// Chooses the moves of one episode.
pub struct Mover<'m> {
    pub dice: Rng,
    repertoire: &'m Repertoire,
    /// What this episode and those of earlier rounds have done.
    experience: Experience,
    /// The command that has changed the text last. Those with like names may work here too.
    last_editor: String,
    hints: &'m StartHints,
    /// The last offers, and the commands among them that may be used.
    offers: Offers,
    usable: Vec<UsableCommand>,
    /// The keys that the package had at the start. Any other is that of a feature in progress.
    usual_keys: BTreeSet<(String, String)>,
    /// The last buffer in which the package had keys or a mode, to return to.
    home_buffer: Option<String>,
    opening_commands_left: usize,
}

impl<'m> Mover<'m> {
    /// A mover for a child that has `offers` at its start.
    pub fn new(
        dice: Rng,
        repertoire: &'m Repertoire,
        experience: Experience,
        hints: &'m StartHints,
        offers: &Offers,
    ) -> Self {
        Self {
            usable: repertoire.usable(offers),
            usual_keys: offers.keys.iter().cloned().collect(),
            offers: offers.clone(),
            home_buffer: None,
            opening_commands_left: OPENING_COMMANDS,
            dice,
            repertoire,
            experience,
            last_editor: String::new(),
            hints,
        }
    }

    /// The next move in `situation`, where the package has `offers`.
    pub fn choose(&mut self, situation: &Situation, offers: &Offers) -> Move {
        if *offers != self.offers {
            (self.offers, self.usable) = (offers.clone(), self.repertoire.usable(offers));
        }
        match situation.reader {
            InputWanted::Command if situation.depth > 0 => generic([keys("C-]")]),
            InputWanted::Command => self.command(situation),
            InputWanted::Key => generic([keys(self.pick(ONE_KEY_ANSWERS))]),
            _ if self.chance(12) => generic([keys("C-g")]),
            InputWanted::YesOrNo => generic([answer(self.pick(&["yes", "no"]))]),
            InputWanted::File | InputWanted::Text => self.in_prompt(situation),
        }
    }

    /// Notes that `command` has run, whether it `has_worked`, and whether it `has_changed_text`.
    pub fn note(&mut self, command: &str, has_worked: bool, has_changed_text: bool) {
        self.experience.note(command, has_worked);
        if has_changed_text {
            command.clone_into(&mut self.last_editor);
        }
    }

    fn is_of_feature(&self, command: &UsableCommand) -> bool {
        let is_new =
            |keys: &String| !(self.usual_keys).contains(&(keys.clone(), command.name.clone()));
        command.keys.first().is_some_and(is_new)
    }

    fn in_prompt(&mut self, situation: &Situation) -> Move {
        let is_for_prompts = self.repertoire.places.contains(&Place::Prompt);
        let is_file = situation.reader == InputWanted::File;
        let own = self.usable.iter().filter(|own| self.is_of_feature(own));
        let own = Vec::from_iter(own.cloned());
        if !own.is_empty() && (is_for_prompts || !is_file) && self.chance(45) {
            self.package_command(&own, situation)
        } else if self.chance(if is_for_prompts { 55 } else { 12 }) {
            let edits = if is_file {
                FILE_PROMPT_EDITS
            } else {
                PROMPT_EDITS
            };
            match self.chance(25) {
                true => self.make(MoveKind::Resize, situation),
                false => generic([keys(self.pick(edits))]),
            }
        } else if is_file {
            generic([answer(self.pick(FILE_ANSWERS))])
        } else if !situation.candidates.is_empty() && self.chance(55) {
            let index = self.dice.usize(..situation.candidates.len());
            generic([answer(&situation.candidates[index])])
        } else if self.chance(40) {
            generic([keys("RET")])
        } else {
            generic([answer(self.pick(JUNK_ANSWERS))])
        }
    }

    /// A command that has never run, while the episode opens. Where code has changed, the command
    /// must lead there.
    fn opening(&mut self, situation: &Situation) -> Option<Move> {
        self.opening_commands_left = self.opening_commands_left.checked_sub(1)?;
        let is_due = |own: &&UsableCommand| {
            !self.experience.has_run(&own.name)
                && (self.repertoire.aimed_at.is_empty() || self.nearness(own).is_some())
        };
        let due = Vec::from_iter(self.usable.iter().filter(is_due).cloned());
        (!due.is_empty()).then(|| self.package_command(&due, situation))
    }

    fn command(&mut self, situation: &Situation) -> Move {
        let (has_keys, is_in_mode) = (!self.offers.keys.is_empty(), self.offers.is_in_mode);
        // A global mode, or a global key, makes every buffer the package's.
        if has_keys || (is_in_mode && situation.is_text) || self.home_buffer.is_none() {
            self.home_buffer = Some(situation.buffer.clone());
        }
        if let Some(opening) = self.opening(situation) {
            return opening;
        }
        let is_away = self.home_buffer.as_ref() != Some(&situation.buffer);
        // What a user does in the middle of a feature is what its author has tried least.
        let is_in_feature = self.usable.iter().any(|own| self.is_of_feature(own));
        let disturbing = |weight: usize| if is_in_feature { 3 * weight } else { weight };
        let weight_if = |applies: bool, weight: usize| if applies { weight } else { 0 };
        let is_for = |place| self.repertoire.places.contains(&place);
        let prompts = match (is_for(Place::Prompt), has_keys) {
            (true, false) => 25,
            (true, true) => 4,
            (false, _) => weight_if(is_in_mode && !has_keys, 5),
        };
        let is_text = situation.is_text;
        let is_aimed = self.usable.iter().any(|own| self.nearness(own).is_some());
        let (commands, texts) = match (self.repertoire.aims_at_a_mode, is_aimed) {
            (true, false) => (25, 4),
            (true, true) => (60, 3),
            (false, _) => (60, 1),
        };
        let weights = [
            (
                MoveKind::PackageCommand,
                weight_if(!self.usable.is_empty(), commands),
            ),
            (MoveKind::Motion, if is_text { 18 } else { 10 }),
            (MoveKind::Region, 3),
            (
                MoveKind::Edit,
                weight_if(is_text, disturbing(7).max(7 * texts)),
            ),
            (MoveKind::Narrow, weight_if(is_text, disturbing(2))),
            (
                MoveKind::Widen,
                weight_if(situation.narrowing.is_some() && is_text, 5),
            ),
            (MoveKind::Empty, weight_if(is_text, disturbing(1))),
            (
                MoveKind::OtherText,
                weight_if(is_text && !self.hints.other_texts.is_empty(), 4 * texts),
            ),
            (
                MoveKind::Indent,
                weight_if(is_text && self.repertoire.aims_at_a_mode, 8),
            ),
            (MoveKind::Resize, disturbing(1)),
            (MoveKind::Paste, 1),
            (MoveKind::Focus, 1),
            (MoveKind::SkipTime, 1),
            (MoveKind::Quit, 1),
            (MoveKind::Prompt, prompts),
            (
                MoveKind::Windows,
                if is_for(Place::Windows) { 8 } else { 1 },
            ),
            (MoveKind::Return, weight_if(is_away, 40)),
        ];
        let kind = self.pick_weighted(&weights);
        self.make(kind, situation)
    }

    fn make(&mut self, kind: MoveKind, situation: &Situation) -> Move {
        let (first, second) = (self.pick(MOTIONS), self.pick(MOTIONS));
        let presses = match kind {
            MoveKind::PackageCommand => {
                return self.package_command(&self.usable.clone(), situation);
            }
            MoveKind::Edit if self.chance(50) => {
                let text = self.pick(TYPED_TEXTS).into();
                return generic([Action::TypeText { text }]);
            }
            MoveKind::Resize => {
                let (width, height) = self.pick(FRAME_SIZES);
                return generic([Action::Resize { width, height }]);
            }
            MoveKind::Paste => {
                let text = self.pick(PASTED_TEXTS).into();
                return generic([Action::Paste { text }]);
            }
            // The focus comes back with the next key.
            MoveKind::Focus => {
                let (frame, away) = (None, Some(true));
                return generic([Action::Focus { frame, away }]);
            }
            MoveKind::SkipTime => {
                let seconds = self.pick(SKIPPED_SECONDS);
                return generic([Action::SkipTime { seconds }]);
            }
            MoveKind::Return if !self.repertoire.avoids(SWITCH_BUFFER.1) => {
                let home = self.home_buffer.clone().unwrap_or_default();
                return generic([keys(SWITCH_BUFFER.0), answer(&home.replace(' ', "\u{11} "))]);
            }
            // Another text of the start's kind costs much less than another child.
            MoveKind::OtherText => {
                let text = self
                    .dice
                    .choice(&self.hints.other_texts)
                    .cloned()
                    .unwrap_or_default();
                let mut replacing = self.make(MoveKind::Empty, situation);
                replacing.actions.push(Action::Paste { text });
                return replacing;
            }
            MoveKind::Motion => vec![first],
            MoveKind::Edit => vec![self.pick(EDITS)],
            MoveKind::Region if self.chance(25) => vec![MARK_ALL],
            MoveKind::Region => vec![SET_MARK, first],
            MoveKind::Narrow => vec![SET_MARK, first, second, NARROW],
            MoveKind::Indent => vec![MARK_ALL, INDENT_REGION],
            MoveKind::Widen => vec![WIDEN],
            MoveKind::Empty => vec![MARK_ALL, KILL_REGION],
            MoveKind::Prompt => vec![self.pick(COMPLETIONS)],
            MoveKind::Windows => vec![self.pick(WINDOW_CHANGES)],
            MoveKind::Quit | MoveKind::Return => Vec::new(),
        };
        let is_avoided = |(_, command): &(&str, &str)| self.repertoire.avoids(command);
        match presses.is_empty() || presses.iter().any(is_avoided) {
            true => generic([keys("C-g")]),
            false => generic(presses.into_iter().map(|(notation, _)| keys(notation))),
        }
    }

    /// How directly `command` leads to changed code, if it does at all.
    fn nearness(&self, command: &UsableCommand) -> Option<usize> {
        let distance = self.repertoire.aimed_at.get(&command.name);
        let has_reached = self.experience.has_reached_a_change(&command.name);
        (distance.map(|distance| 12 / (1 + distance))).max(has_reached.then_some(2))
    }

    /// How much more likely `command` is than one of which nothing speaks for it.
    fn eagerness(&self, command: &UsableCommand) -> usize {
        let factor_if = |applies: bool, factor: usize| if applies { factor } else { 1 };
        let is_new = !self.experience.has_run(&command.name);
        let family = |name| Vec::from_iter(str::split(name, '-').take(2));
        factor_if(self.experience.is_worth_trying(&command.name), 4)
            * factor_if(family(&command.name) == family(&self.last_editor), 3)
            * factor_if(
                is_new && self.repertoire.undefined.contains(&command.name),
                20,
            )
            * factor_if(self.hints.functions.contains(&command.name), 10)
            * factor_if(self.is_of_feature(command), 4)
            * factor_if(!command.keys.is_empty(), 2)
    }

    /// One of `commands`, which may get a region and a prefix argument first.
    fn package_command(&mut self, commands: &[UsableCommand], situation: &Situation) -> Move {
        let aimed = |own| Some((own, self.nearness(own)? * self.eagerness(own)));
        let mut weights = Vec::from_iter(commands.iter().filter_map(aimed));
        // The other commands may bring about the state that changed code needs.
        if weights.is_empty() || self.chance(35) {
            weights = Vec::from_iter(commands.iter().map(|own| (own, self.eagerness(own))));
        }
        let UsableCommand {
            name,
            keys: its_keys,
        } = self.pick_weighted(&weights);
        let notation = self.dice.choice(its_keys);
        let mut actions = Vec::new();
        if name.contains("region") && situation.mark.is_none() && self.chance(70) {
            actions = self.make(MoveKind::Region, situation).actions;
        }
        // After a prefix argument, a digit or a minus would go on with that argument.
        let is_numeric = |c: char| c.is_ascii_digit() || c == '-';
        if self.chance(12) && !notation.is_some_and(|own| own.starts_with(is_numeric)) {
            actions.push(keys(self.pick(PREFIX_ARGUMENTS)));
        }
        actions.push(match notation {
            Some(notation) => keys(notation),
            None => Action::RunCommand {
                command: name.clone(),
            },
        });
        Move {
            actions,
            command: Some(name.clone()),
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.dice.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
    }

    fn pick_weighted<T: Copy>(&mut self, choices: &[(T, usize)]) -> T {
        let mut roll = (self.dice).usize(..choices.iter().map(|(_, weight)| weight).sum::<usize>());
        let is_rolled =
            |(_, weight): &&(T, usize)| roll.checked_sub(*weight).map(|rest| roll = rest).is_none();
        choices
            .iter()
            .find(is_rolled)
            .expect("the roll is below the sum")
            .0
    }
}

fn generic(actions: impl IntoIterator<Item = Action>) -> Move {
    Move {
        actions: actions.into_iter().collect(),
        command: None,
    }
}

fn keys(notation: &str) -> Action {
    Action::SendKeys {
        quit_after: None,
        keys: notation.to_owned(),
    }
}

fn answer(text: &str) -> Action {
    Action::TypeText {
        text: format!("{text}\n"),
    }
}
