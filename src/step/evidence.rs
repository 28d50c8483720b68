//! The kinds of evidence, and why a screen does not bear one out.

use super::{HomeGlob, InvalidAction, WantedRows};
use crate::text::{cut, pattern_problem, quoted};
use regex::{Regex, RegexBuilder};
use screen::{Attributes, CursorShape, Region, Rows, Screen, StyleLetters, View};

/// The most runs of text that an objection lists.
const MOST_LISTED: usize = 8;

/// One thing that a check needs to be true.
#[derive(Debug, Clone, PartialEq)]
pub enum Evidence {
    Rows(WantedRows),
    Shows(String),
    Hides(String),
    InOrder(Vec<String>),
    Matches(Pattern),
    Lacks(Pattern),
    Highlighted {
        text: String,
        style: Option<String>,
    },
    Styled {
        text: String,
        look: WantedLook,
    },
    Plain(String),
    CursorLine(String),
    Cursor(CursorShape),
    Elisp(String),
    /// The action before the check kept Emacs busy for less than these seconds.
    FasterThan(f64),
    /// The action before the check did not hang, and signalled nothing but a `user-error`.
    Survives,
    /// The action before the check ended Emacs.
    Exits,
    /// A file matches. The check's other evidence of text is about that file.
    File(HomeGlob),
    NoFile(HomeGlob),
}

/// How styled text is to be drawn. It has a face, a style, or both.
#[derive(Debug, Clone, PartialEq)]
pub struct WantedLook {
    /// The name of a face, as which the text is drawn now.
    pub face: Option<String>,
    /// A style in words, and the attributes that those stand for.
    pub style: Option<(String, Attributes)>,
}

impl WantedLook {
    /// Why no `text` in `view` looks so. `face` holds the attributes of the face that this names.
    fn objection(&self, view: &View, text: &str, face: Attributes) -> Option<String> {
        let (style_words, attributes) = self.style.clone().unzip();
        if view.shows_styled(
            text,
            self.face.as_ref().map(|_| face),
            attributes.unwrap_or_default(),
        ) {
            return None;
        }
        let face_words = self.face.iter().map(|name| {
            let words = view.describe(&face).unwrap_or_default();
            format!("drawn as {name} ({words})")
        });
        let wanted = Vec::from_iter(face_words.chain(style_words)).join(" and ");
        Some(drawn_otherwise(view, text, &wanted))
    }
}

/// A regular expression for the rows as drawn. It does not match empty text.
#[derive(Debug, Clone)]
pub struct Pattern(Regex);

impl Pattern {
    pub fn new(source: &str) -> Result<Self, InvalidAction> {
        match RegexBuilder::new(source).multi_line(true).build() {
            Ok(regex) if regex.is_match("") => Err(InvalidAction::EmptyPattern),
            Ok(regex) => Ok(Self(regex)),
            Err(error) => Err(InvalidAction::BadPattern(pattern_problem(&error))),
        }
    }

    pub fn source(&self) -> &str {
        self.0.as_str()
    }

    /// The first match in the rows of `view`, or in the words for its fringe `marks`.
    fn first_match(&self, view: &View, marks: &[String]) -> Option<String> {
        let rows = view.drawn_rows();
        let mut texts = rows.iter().chain(marks);
        texts.find_map(|text| Some(self.0.find(text)?.as_str().to_owned()))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

/// What a check depends on besides the screen.
#[derive(Default)]
pub struct CheckContext {
    /// Why the check's Lisp does not hold.
    pub lisp_objection: Option<String>,
    /// The attributes of the check's face.
    pub face: Attributes,
    /// The styles that the letters of earlier pins have stood for.
    pub letters: StyleLetters,
    pub cursor_shape: CursorShape,
}

impl Evidence {
    /// Whether this needs nothing but text, and so can be about a file.
    pub fn is_of_text(&self) -> bool {
        let is_present = matches!(
            self,
            Self::Rows(WantedRows::Texts(_)) | Self::Shows(_) | Self::InOrder(_) | Self::Matches(_)
        );
        is_present || self.is_of_absence()
    }

    /// The literal texts that must be there, but for those of `rows`.
    pub fn wanted_texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Shows(text) | Self::Plain(text) | Self::CursorLine(text) => vec![text],
            Self::Highlighted { text, .. } | Self::Styled { text, .. } => vec![text],
            Self::InOrder(texts) => texts.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_of_absence(&self) -> bool {
        matches!(self, Self::Hides(_) | Self::Lacks(_))
    }

    /// Whether this is about how something is drawn, or about the cursor.
    pub(super) fn is_of_look(&self) -> bool {
        match self {
            Self::Rows(_) => !self.is_of_text(),
            Self::Highlighted { .. } | Self::Styled { .. } | Self::Plain(_) => true,
            _ => matches!(self, Self::CursorLine(_) | Self::Cursor(_)),
        }
    }

    /// Why this is not true of `view`, with what is there instead. `None` if it is true.
    pub fn objection(&self, view: &View, context: &CheckContext) -> Option<String> {
        match self {
            Self::Rows(rows) => rows.objection(view, &context.letters),
            Self::Shows(text) => {
                let is_mark = marks_named_by(view, text)
                    .iter()
                    .any(|mark| mark.contains(text));
                (!is_mark && !view.shows(text)).then(|| missing(view, text))
            }
            Self::Hides(text) => not_hidden(view, text),
            Self::InOrder(texts) => out_of_order(view, texts),
            Self::Matches(pattern) => pattern
                .first_match(view, &marks_named_by(view, pattern.source()))
                .is_none()
                .then(|| {
                    format!(
                        "No rows match {}.{}",
                        excerpt(pattern.source()),
                        hints(view, pattern.source())
                    )
                }),
            Self::Lacks(pattern) => pattern
                .first_match(view, &view.fringe_marks_meant_by(pattern.source()))
                .map(|found| format!("{} matches {}.", excerpt(pattern.source()), excerpt(&found))),
            Self::Highlighted { text, style } => not_highlighted(view, text, style.as_deref()),
            Self::Styled { text, look } => look.objection(view, text, context.face),
            Self::Plain(text) => {
                (!view.shows_plain(text)).then(|| drawn_otherwise(view, text, "plain"))
            }
            Self::CursorLine(text) => {
                let line = view.cursor_line().unwrap_or_default();
                (!line.contains(text)).then(|| {
                    format!(
                        "The cursor is on {}, which lacks {}.",
                        excerpt(line),
                        excerpt(text)
                    )
                })
            }
            Self::Cursor(wanted) => (*wanted != context.cursor_shape)
                .then(|| format!("The cursor is {}, and not {wanted}.", context.cursor_shape)),
            Self::Elisp(_) => context.lisp_objection.clone(),
            // No screen tells these, and the driver judges them.
            Self::Survives
            | Self::FasterThan(_)
            | Self::Exits
            | Self::File(_)
            | Self::NoFile(_) => None,
        }
    }

    /// The places in `window` of `screen`, or in any, that have the text which this is about.
    pub fn regions(&self, screen: &Screen, window: Option<usize>) -> Vec<Region> {
        let literal = |text: &String, rows| {
            // Rows end without their blanks.
            let wanted = text.trim_end_matches(' ');
            let find = |drawn: &str| {
                drawn
                    .match_indices(wanted)
                    .map(|(at, _)| at..at + wanted.len())
                    .collect()
            };
            screen.regions(window, rows, &find)
        };
        match self {
            Self::Shows(text) | Self::Hides(text) => [
                literal(text, Rows::All),
                screen.fringe_regions(window, text),
            ]
            .concat(),
            Self::Plain(text) | Self::Styled { text, .. } => literal(text, Rows::All),
            Self::InOrder(texts) => texts
                .iter()
                .flat_map(|text| literal(text, Rows::All))
                .collect(),
            Self::Rows(rows) => screen.regions(window, Rows::All, &|drawn| rows.places_in(drawn)),
            Self::Highlighted { text, .. } => literal(text, Rows::WithHighlight),
            Self::CursorLine(text) => literal(text, Rows::WithCursor),
            Self::Matches(Pattern(regex)) | Self::Lacks(Pattern(regex)) => {
                let find =
                    |drawn: &str| regex.find_iter(drawn).map(|found| found.range()).collect();
                screen.regions(window, Rows::All, &find)
            }
            Self::Cursor(_)
            | Self::Elisp(_)
            | Self::FasterThan(_)
            | Self::Survives
            | Self::Exits
            | Self::File(_)
            | Self::NoFile(_) => Vec::new(),
        }
    }

    /// Why this, which is true of `view`, may prove less than it seems to.
    pub fn caveat(&self, view: &View) -> Option<String> {
        let (Self::Styled { text, .. } | Self::Plain(text)) = self else {
            return None;
        };
        view.is_drawn_variously(text).then(|| {
            format!(
                "{} also stands elsewhere in another style, and any one place satisfies a check.",
                excerpt(text)
            )
        })
    }
}

fn excerpt(text: &str) -> String {
    quoted(&cut(text.trim_end(), 200))
}

/// The fringe marks that may bear `query` out. A word alone could be the package's own text, so it
/// is enough to fail a check of absence, but not to make a check hold.
fn marks_named_by(view: &View, query: &str) -> Vec<String> {
    match query.contains("fringe") && query.trim() != "fringe" {
        true => view.fringe_marks_meant_by(query),
        false => Vec::new(),
    }
}

fn not_hidden(view: &View, text: &str) -> Option<String> {
    let mut marks = view.fringe_marks_meant_by(text).into_iter();
    let place = match view.shows(text) {
        true => format!("in {}", excerpt(&view.nearest(text).unwrap_or_default())),
        false => format!(
            "as the mark {}",
            excerpt(&marks.find(|mark| mark.contains(text))?)
        ),
    };
    Some(format!(
        "{} is {}, {place}.",
        excerpt(text),
        view.whereabouts()
    ))
}

fn missing(view: &View, text: &str) -> String {
    format!(
        "{} is not {}.{}",
        quoted(&cut(text, 200)),
        view.whereabouts(),
        hints(view, text)
    )
}

/// Where else `text` might be. Each sentence starts with a space.
fn hints(view: &View, text: &str) -> String {
    let mut hints = String::new();
    if let Some(line) = view.nearest(text) {
        hints += &format!(" The nearest text is {}.", excerpt(&line));
    }
    if let Some(buffer) = view.partial_buffer() {
        hints += &format!(" Part of {} is out of view.", excerpt(buffer));
    }
    hints
}

fn out_of_order(view: &View, texts: &[String]) -> Option<String> {
    let found = view.count_in_order(texts);
    let missed = texts.get(found)?;
    let why = match texts[..found].last() {
        Some(previous) if view.shows(missed) => {
            format!(
                "No window shows {} after {}.",
                excerpt(missed),
                excerpt(previous)
            )
        }
        _ => missing(view, missed),
    };
    Some(format!(
        "Item {} is not there in that order. {why}",
        found + 1
    ))
}

fn not_highlighted(view: &View, text: &str, style: Option<&str>) -> Option<String> {
    let runs = view.highlighted(style);
    if runs.iter().any(|run| run.contains(text.trim_end())) {
        return None;
    }
    let listed: Vec<String> = runs
        .iter()
        .take(MOST_LISTED)
        .map(|run| excerpt(run))
        .collect();
    let with_style = style
        .map(|style| format!(" with {}", excerpt(style)))
        .unwrap_or_default();
    Some(format!(
        "{} is not highlighted{with_style}; these are: [{}].",
        excerpt(text),
        listed.join(", ")
    ))
}

fn drawn_otherwise(view: &View, text: &str, wanted: &str) -> String {
    let Some(runs) = view.styles_of(text) else {
        return missing(view, text);
    };
    let describe =
        |(run, words): &(String, String)| format!("{} is {words}", quoted(&cut(run, 200)));
    let listed: Vec<String> = runs.iter().take(MOST_LISTED).map(describe).collect();
    format!("{} is not {wanted}: {}.", excerpt(text), listed.join("; "))
}
