//! Chooses what a user might do next. It is pure: the same dice and situation give the same move.

use super::situation::{InputWanted, Offers, Situation};
use crate::starts::Inventory;
use crate::step::Action;
use fastrand::Rng;
use regex::Regex;
use std::collections::HashSet;

/// The words in the names of commands that leave Emacs, or that are meant to end it.
const USUALLY_AVOIDED: &str =
    r"(^|-)(browse|browser|mail|www|eww|http|donate|lpr|suspend|kill-emacs)(-|$)";

/// An answer that means nothing to any package.
const JUNK: &str = "zq";

// Each list has keys of `emacs -Q`, with the names of their commands.
const MOTIONS: &[(&str, &str)] = &[
    ("C-n", "next-line"),
    ("C-n", "next-line"),
    ("M-4 C-n", "next-line"),
    ("C-p", "previous-line"),
    ("M-3 C-p", "previous-line"),
    ("C-f", "forward-char"),
    ("C-b", "backward-char"),
    ("M-f", "forward-word"),
    ("M-b", "backward-word"),
    ("C-a", "move-beginning-of-line"),
    ("C-e", "move-end-of-line"),
    ("M-<", "beginning-of-buffer"),
    ("M->", "end-of-buffer"),
];
const EDITS: &[(&str, &str)] = &[
    ("RET", "newline"),
    ("DEL", "delete-backward-char"),
    ("C-k", "kill-line"),
    ("C-_", "undo"),
    ("TAB", "indent-for-tab-command"),
];
const MARK_ALL: (&str, &str) = ("C-x h", "mark-whole-buffer");
const SET_MARK: (&str, &str) = ("C-SPC", "set-mark-command");
const KILL_REGION: (&str, &str) = ("C-w", "kill-region");
/// The command is disabled, and the space runs it all the same.
const NARROW: (&str, &str) = ("C-x n n SPC", "narrow-to-region");
const WIDEN: (&str, &str) = ("C-x n w", "widen");
const SWITCH_BUFFER: (&str, &str) = ("C-x b", "switch-to-buffer");
const PREFIX_ARGUMENTS: &[&str] = &["C-u", "C-u", "C-u C-u", "M-0", "M-2", "M-9", "M--"];
const TYPED_TEXTS: &[&str] = &["a", "word ", "(", "1. ", "- ", "\""];
const PASTED_TEXTS: &[&str] = &["word", "two\nlines\n", "(a \"b", "\tcafé"];
const SKIPPED_SECONDS: &[f64] = &[2.0, 10.0, 60.0];
const ONE_KEY_ANSWERS: &[&str] = &["y", "y", "n", "a", "q", "1", "SPC", "RET", "M-7", "C-g"];
const JUNK_ANSWERS: &[&str] = &[JUNK, JUNK, "0", "1", "-1", "99"];
/// Names in the child's home folder. `~/` overrides the folder that a prompt starts with.
const FILE_ANSWERS: &[&str] = &["~/", "~/sample.txt", "~/new.txt", "~/absent/new.txt"];

/// Actions that belong together, and the package's command that they run, if they run one.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub actions: Vec<Action>,
    pub command: Option<String>,
}

/// The kinds of moves where Emacs reads a command.
#[derive(Clone, Copy)]
enum MoveKind {
    PackageKey,
    PackageCommand,
    Motion,
    Region,
    Edit,
    Narrow,
    Widen,
    Empty,
    Resize,
    Paste,
    Focus,
    SkipTime,
    Quit,
    Prompt,
    Return,
}

/// Which of the package's commands may be used, and how.
pub struct Repertoire {
    avoided: Vec<Regex>,
    /// The commands that may be run with `M-x`. Modes are none of them, and nor are commands that
    /// have a key, since those are meant for where their keymap is active.
    by_name: HashSet<String>,
    /// Those that may be run also where none of the package's modes is on.
    anywhere: HashSet<String>,
}

impl Repertoire {
    pub fn new(inventory: &Inventory, avoid: Option<Regex>) -> Self {
        let bound: HashSet<&String> = inventory.keys.iter().map(|key| &key.command).collect();
        let plain = inventory
            .commands
            .iter()
            .filter(|command| command.mode.is_none());
        let names = plain.map(|command| &command.definition.name);
        let is_unbound =
            |name: &&String| !bound.contains(name) || inventory.entry_points.contains(*name);
        let by_name: HashSet<String> = names.filter(is_unbound).cloned().collect();
        let has_modes = inventory
            .commands
            .iter()
            .any(|command| command.mode.is_some());
        let anywhere = match has_modes && !inventory.entry_points.is_empty() {
            true => &by_name & &inventory.entry_points,
            false => by_name.clone(),
        };
        let usual = Regex::new(USUALLY_AVOIDED).expect("the pattern is valid");
        Self {
            avoided: avoid.into_iter().chain([usual]).collect(),
            by_name,
            anywhere,
        }
    }

    pub fn avoids(&self, command: &str) -> bool {
        self.avoided.iter().any(|pattern| pattern.is_match(command))
    }

    /// The part of `offers` that may be used, in an order that is the same in every child.
    pub fn usable(&self, mut offers: Offers) -> Offers {
        let by_name = if offers.is_in_mode {
            &self.by_name
        } else {
            &self.anywhere
        };
        offers
            .commands
            .retain(|name| by_name.contains(name) && !self.avoids(name));
        offers.commands.sort();
        offers.keys.retain(|(_, command)| !self.avoids(command));
        offers
            .keys
            .sort_by(|a, b| (&a.1, a.0.len(), &a.0).cmp(&(&b.1, b.0.len(), &b.0)));
        offers.keys.dedup();
        offers
    }
}

/// Chooses the moves of one episode.
pub struct Mover<'m> {
    pub dice: Rng,
    pub repertoire: &'m Repertoire,
    /// The last buffer in which the package had keys or a mode, to return to.
    pub home_buffer: Option<String>,
}

impl Mover<'_> {
    /// The next move in `situation`. `offers` are those that [`Repertoire::usable`] has kept.
    pub fn choose(&mut self, situation: &Situation, offers: &Offers) -> Move {
        match situation.reader {
            InputWanted::Command if situation.depth > 0 => generic([keys("C-]")]),
            InputWanted::Command => self.command(situation, offers),
            InputWanted::Key => generic([keys(self.pick(ONE_KEY_ANSWERS))]),
            _ if self.chance(15) => generic([keys("C-g")]),
            InputWanted::YesOrNo => generic([answer(self.pick(&["yes", "no"]))]),
            InputWanted::File => generic([answer(self.pick(FILE_ANSWERS))]),
            InputWanted::Text if !offers.keys.is_empty() && self.chance(50) => {
                self.package_key(offers)
            }
            InputWanted::Text if !situation.candidates.is_empty() && self.chance(55) => {
                let candidate =
                    &situation.candidates[self.dice.usize(..situation.candidates.len())];
                generic([answer(candidate)])
            }
            InputWanted::Text if self.chance(50) => generic([keys("RET")]),
            InputWanted::Text => generic([answer(self.pick(JUNK_ANSWERS))]),
        }
    }

    fn command(&mut self, situation: &Situation, offers: &Offers) -> Move {
        let is_at_home = !offers.keys.is_empty() || offers.is_in_mode;
        // A global mode, or a global key, makes every buffer the package's.
        if is_at_home
            && (situation.is_text || self.home_buffer.is_none() || !offers.keys.is_empty())
        {
            self.home_buffer = Some(situation.buffer.clone());
        }
        let is_away = self
            .home_buffer
            .as_ref()
            .is_some_and(|home| *home != situation.buffer);
        let weight_if = |applies: bool, weight: usize| if applies { weight } else { 0 };
        let by_name =
            8 + 40 * offers.commands.len() / (offers.commands.len() + offers.keys.len() + 1);
        let weights = [
            (MoveKind::PackageKey, weight_if(!offers.keys.is_empty(), 50)),
            (
                MoveKind::PackageCommand,
                weight_if(!offers.commands.is_empty(), by_name),
            ),
            (MoveKind::Motion, if situation.is_text { 20 } else { 10 }),
            (MoveKind::Region, 3),
            (MoveKind::Edit, weight_if(situation.is_text, 6)),
            (MoveKind::Narrow, weight_if(situation.is_text, 2)),
            (
                MoveKind::Widen,
                weight_if(situation.is_narrowed && situation.is_text, 5),
            ),
            (MoveKind::Empty, weight_if(situation.is_text, 1)),
            (MoveKind::Resize, 1),
            (MoveKind::Paste, 1),
            (MoveKind::Focus, 1),
            (MoveKind::SkipTime, 1),
            (MoveKind::Quit, 1),
            (
                MoveKind::Prompt,
                weight_if(offers.is_in_mode && offers.keys.is_empty(), 10),
            ),
            (MoveKind::Return, weight_if(is_away, 60)),
        ];
        let mut roll = self
            .dice
            .usize(..weights.iter().map(|(_, weight)| weight).sum::<usize>());
        let is_rolled = |(_, weight): &&(MoveKind, usize)| {
            roll.checked_sub(*weight).map(|rest| roll = rest).is_none()
        };
        let (kind, _) = weights
            .iter()
            .find(is_rolled)
            .expect("the roll is below the sum");
        self.make(*kind, offers)
    }

    fn make(&mut self, kind: MoveKind, offers: &Offers) -> Move {
        let (first, second) = (self.pick(MOTIONS), self.pick(MOTIONS));
        let presses = match kind {
            MoveKind::PackageKey => return self.package_key(offers),
            MoveKind::PackageCommand => {
                let command = offers.commands[self.dice.usize(..offers.commands.len())].clone();
                return self.with_prefix(
                    Action::RunCommand {
                        command: command.clone(),
                    },
                    command,
                );
            }
            MoveKind::Edit if self.chance(50) => {
                return generic([Action::TypeText {
                    text: self.pick(TYPED_TEXTS).into(),
                }]);
            }
            MoveKind::Resize => {
                let (width, height) = self.pick(&[(20, 8), (40, 12), (80, 40), (150, 50)]);
                return generic([Action::Resize { width, height }]);
            }
            MoveKind::Paste => {
                return generic([Action::Paste {
                    text: self.pick(PASTED_TEXTS).into(),
                }]);
            }
            // The focus comes back with the next key.
            MoveKind::Focus => {
                return generic([Action::Focus {
                    frame: None,
                    away: Some(true),
                }]);
            }
            MoveKind::SkipTime => {
                return generic([Action::SkipTime {
                    seconds: self.pick(SKIPPED_SECONDS),
                }]);
            }
            MoveKind::Return if !self.repertoire.avoids(SWITCH_BUFFER.1) => {
                let home = self.home_buffer.clone().unwrap_or_default();
                return generic([keys(SWITCH_BUFFER.0), answer(&home.replace(' ', "\u{11} "))]);
            }
            MoveKind::Motion => vec![first],
            MoveKind::Edit => vec![self.pick(EDITS)],
            MoveKind::Region if self.chance(25) => vec![MARK_ALL],
            MoveKind::Region => vec![SET_MARK, first],
            MoveKind::Narrow => vec![SET_MARK, first, second, NARROW],
            MoveKind::Widen => vec![WIDEN],
            MoveKind::Empty => vec![MARK_ALL, KILL_REGION],
            MoveKind::Prompt => vec![SWITCH_BUFFER],
            MoveKind::Quit | MoveKind::Return => Vec::new(),
        };
        match presses.is_empty()
            || presses
                .iter()
                .any(|(_, command)| self.repertoire.avoids(command))
        {
            true => generic([keys("C-g")]),
            false => generic(presses.into_iter().map(|(notation, _)| keys(notation))),
        }
    }

    /// One of the package's keys. Each command is as likely as any other, however many keys it has.
    fn package_key(&mut self, offers: &Offers) -> Move {
        let commands = Vec::from_iter(offers.keys.chunk_by(|a, b| a.1 == b.1 && !a.1.is_empty()));
        let its_keys = self.pick(&commands);
        let (notation, command) = &its_keys[self.dice.usize(..its_keys.len())];
        self.with_prefix(keys(notation), command.clone())
    }

    fn with_prefix(&mut self, action: Action, command: String) -> Move {
        // After a prefix argument, a digit or a minus would go on with that argument.
        let is_numeric = |c: char| c.is_ascii_digit() || c == '-';
        let extends_it =
            matches!(&action, Action::SendKeys { keys, .. } if keys.starts_with(is_numeric));
        let prefix = (self.chance(12) && !extends_it).then(|| keys(self.pick(PREFIX_ARGUMENTS)));
        Move {
            actions: prefix.into_iter().chain([action]).collect(),
            command: Some(command),
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.dice.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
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

/// `actions` as a person types them, in `kbd` notation.
pub fn notation<'a>(actions: impl IntoIterator<Item = &'a Action>) -> String {
    let name_of = |character: char| match character {
        ' ' => " SPC ".to_owned(),
        '\n' => " RET ".to_owned(),
        '\t' => " TAB ".to_owned(),
        '\u{11}' => " C-q ".to_owned(),
        other => other.to_string(),
    };
    let spelled = |action: &Action| match action {
        Action::SendKeys { keys, .. } => keys.clone(),
        Action::TypeText { text } => text.chars().map(name_of).collect(),
        Action::RunCommand { command } => format!("M-x {command} RET"),
        Action::EvalElisp { code } => format!("M-: {code} RET"),
        Action::Check(_) | Action::Sleep { .. } => "(wait)".to_owned(),
        Action::Resize { width, height } => format!("(resize the frame to {width}x{height})"),
        Action::Focus { frame: None, .. } => "(switch to another application)".to_owned(),
        Action::SkipTime { seconds } => format!("(wait {seconds} s)"),
        other => format!("({})", other.title()),
    };
    let words = Vec::from_iter(actions.into_iter().map(spelled)).join(" ");
    Vec::from_iter(words.split_whitespace()).join(" ")
}
