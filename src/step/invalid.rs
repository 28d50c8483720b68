//! The ways in which an action can be wrongly given.

use screen::{BadMarks, UnknownAttribute, WILDCARD};
use thiserror::Error;

/// No test may last longer. Models have a lower limit of their own.
pub(super) const LONGEST_WAIT: f64 = 86_400.0;

/// The most seconds that `skip-time` lets pass: a leap year.
pub(super) const LONGEST_SKIP: f64 = 366.0 * 86_400.0;

/// Why a tool's name and arguments make no action.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum InvalidAction {
    /// An unknown name, or an argument that is unknown, missing or of the wrong type.
    #[error("{0}.")]
    Malformed(String),
    #[error("`keys` is empty. The space bar is SPC.")]
    NoKeys,
    #[error("The mouse needs `text`, or `row` and `column`.")]
    NoPlace,
    #[error("`button` and `count` can be 1, 2 or 3.")]
    NoSuchButton,
    #[error("A wait must be from 0 to {LONGEST_WAIT} seconds.")]
    ImpossibleWait,
    #[error("`seconds` must be above 0, and at most a year ({LONGEST_SKIP}).")]
    ImpossibleSkip,
    #[error("`{0}` must be above 0 seconds, and at most {LONGEST_WAIT}.")]
    ImpossibleLimit(&'static str),
    #[error("`text` is empty, so there is nothing to paste.")]
    NothingToPaste,
    #[error("`focus` needs either `frame`, or `away: true`.")]
    NoFocus,
    #[error("`expectation` is empty.")]
    NoExpectation,
    #[error("`in_order` needs two or more texts.")]
    NothingToOrder,
    #[error("`rows` can hold at most {0} rows.")]
    TooManyRows(usize),
    #[error("`rows` with nothing but wildcards proves nothing.")]
    OnlyWildcards,
    #[error("The wildcard {WILDCARD} works only in `rows`. Elsewhere, use `matches` or `lacks`.")]
    StrayWildcard,
    #[error("A glob must name files inside the home folder, as ~/notes/*.txt does.")]
    NotInHome,
    #[error("That is no glob: {0}.")]
    BadGlob(&'static str),
    #[error("A file has no windows, styles or cursor. Take a check of its own for those.")]
    NotOfFile,
    #[error(
        "`exits` goes only with evidence about files, since an Emacs that has ended shows nothing."
    )]
    NotAfterExit,
    #[error("`pin` goes with `rows`.")]
    StrayPin,
    #[error("`pin` is true, false, or `styled` for rows that have their marks.")]
    BadPin,
    #[error(transparent)]
    Marks(#[from] BadMarks),
    #[error("`style` goes with `highlighted`, or with `styled`.")]
    StrayStyle,
    #[error("`face` goes with `styled`, which is the text.")]
    StrayFace,
    #[error("`styled` needs `style` or `face`.")]
    NoLook,
    #[error(transparent)]
    Style(#[from] UnknownAttribute),
    #[error("That is no regular expression: {0}.")]
    BadPattern(String),
    #[error("A regular expression that matches empty text proves nothing.")]
    EmptyPattern,
    #[error("A check needs evidence, such as `shows`.")]
    NoEvidence,
    #[error("Empty evidence proves nothing. Leave out the arguments that you do not use.")]
    EmptyEvidence,
}
