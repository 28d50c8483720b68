//! A check, and how its arguments spell its evidence.

use super::evidence::{Evidence, Pattern, WantedLook};
use super::invalid::LONGEST_WAIT;
use super::{HomeGlob, InvalidAction, WantedRows};
use screen::WILDCARD;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// One expectation, and the evidence that must all be true at once.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Check {
    pub expectation: String,
    pub evidence: Vec<Evidence>,
    /// The one window to look in.
    pub window: Option<usize>,
    pub timeout: Option<f64>,
}

/// The arguments of a check that have not been read yet.
struct UnreadArguments(Map<String, Value>);

impl UnreadArguments {
    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, InvalidAction> {
        let value = self.0.shift_remove(name).unwrap_or_default();
        serde_json::from_value(value)
            .map_err(|error| InvalidAction::Malformed(format!("`{name}`: {error}")))
    }

    fn take_text(&mut self, name: &str) -> Result<Option<String>, InvalidAction> {
        self.take::<String>(name)?.map(literal).transpose()
    }

    fn take_pattern(&mut self, name: &str) -> Result<Option<Pattern>, InvalidAction> {
        self.take::<String>(name)?
            .map(|source| Pattern::new(&source))
            .transpose()
    }

    fn take_glob(&mut self, name: &str) -> Result<Option<HomeGlob>, InvalidAction> {
        self.take_text(name)?
            .map(|source| HomeGlob::new(&source))
            .transpose()
    }

    fn take_order(&mut self) -> Result<Option<Vec<String>>, InvalidAction> {
        match self.take::<Vec<String>>("in_order")? {
            Some(texts) if texts.len() < 2 => Err(InvalidAction::NothingToOrder),
            texts => texts
                .map(|texts| texts.into_iter().map(literal).collect())
                .transpose(),
        }
    }

    fn take_rows(&mut self) -> Result<Option<WantedRows>, InvalidAction> {
        let pin = self.0.shift_remove("pin").unwrap_or_default();
        match self.take("rows")? {
            Some(texts) => WantedRows::from_arguments(texts, &pin).map(Some),
            // Some gateways make a model fill in every argument.
            None if pin.is_null() || pin == false => Ok(None),
            None => Err(InvalidAction::StrayPin),
        }
    }

    /// `style` belongs to `styled`, unless that is absent, or has a `face` and stands beside
    /// `highlighted`.
    fn take_styles(&mut self) -> Result<Vec<Evidence>, InvalidAction> {
        let mut style = self.take_text("style")?;
        let highlighted = self.take_text("highlighted")?;
        let styled = match (self.take_text("styled")?, self.take_text("face")?) {
            (Some(text), face) => {
                let words = style.take_if(|_| face.is_none() || highlighted.is_none());
                let style = match words {
                    Some(words) => Some((words.clone(), words.parse()?)),
                    None if face.is_none() => return Err(InvalidAction::NoLook),
                    None => None,
                };
                Some(Evidence::Styled {
                    text,
                    look: WantedLook { face, style },
                })
            }
            (None, Some(_)) => return Err(InvalidAction::StrayFace),
            (None, None) => None,
        };
        let mut evidence = Vec::new();
        match highlighted {
            Some(text) => evidence.push(Evidence::Highlighted { text, style }),
            None if style.is_some() => return Err(InvalidAction::StrayStyle),
            None => {}
        }
        evidence.extend(styled);
        Ok(evidence)
    }

    fn take_time_limit(&mut self) -> Result<Option<f64>, InvalidAction> {
        match self.take::<f64>("faster_than")? {
            Some(seconds) if !(seconds > 0.0 && seconds <= LONGEST_WAIT) => {
                Err(InvalidAction::ImpossibleLimit("faster_than"))
            }
            seconds => Ok(seconds),
        }
    }

    fn take_evidence(&mut self) -> Result<Vec<Evidence>, InvalidAction> {
        let mut evidence = Vec::new();
        evidence.extend(self.take_glob("file")?.map(Evidence::File));
        evidence.extend(self.take_rows()?.map(Evidence::Rows));
        evidence.extend(self.take_text("shows")?.map(Evidence::Shows));
        evidence.extend(self.take_text("hides")?.map(Evidence::Hides));
        evidence.extend(self.take_order()?.map(Evidence::InOrder));
        evidence.extend(self.take_pattern("matches")?.map(Evidence::Matches));
        evidence.extend(self.take_pattern("lacks")?.map(Evidence::Lacks));
        evidence.extend(self.take_styles()?);
        evidence.extend(self.take_text("plain")?.map(Evidence::Plain));
        evidence.extend(self.take_text("cursor_line")?.map(Evidence::CursorLine));
        evidence.extend(self.take("cursor")?.map(Evidence::Cursor));
        evidence.extend(self.take_text("elisp")?.map(Evidence::Elisp));
        evidence.extend(self.take_time_limit()?.map(Evidence::FasterThan));
        evidence.extend((self.take("survives")? == Some(true)).then_some(Evidence::Survives));
        evidence.extend((self.take("exits")? == Some(true)).then_some(Evidence::Exits));
        evidence.extend(self.take_glob("no_file")?.map(Evidence::NoFile));
        Ok(evidence)
    }
}

/// `text`, if it can serve as evidence. With a wildcard, `hides` would always hold.
fn literal(text: String) -> Result<String, InvalidAction> {
    match text {
        _ if text.trim().is_empty() => Err(InvalidAction::EmptyEvidence),
        _ if text.contains(WILDCARD) => Err(InvalidAction::StrayWildcard),
        _ => Ok(text),
    }
}

impl Check {
    /// An unknown argument is refused, since ignoring it would drop evidence.
    pub(super) fn from_arguments(arguments: Map<String, Value>) -> Result<Self, InvalidAction> {
        let mut arguments = UnreadArguments(arguments);
        let check = Self {
            expectation: arguments.take("expectation")?.unwrap_or_default(),
            evidence: arguments.take_evidence()?,
            window: arguments.take("window")?,
            timeout: arguments.take("timeout")?,
        };
        if let Some(name) = arguments.0.keys().next() {
            Err(InvalidAction::Malformed(format!(
                "unknown argument `{name}`"
            )))
        } else if check.expectation.trim().is_empty() {
            Err(InvalidAction::NoExpectation)
        } else if check.evidence.is_empty() {
            Err(InvalidAction::NoEvidence)
        } else if check.file().is_some()
            && (check.window.is_some() || check.evidence.iter().any(Evidence::is_of_look))
        {
            Err(InvalidAction::NotOfFile)
        } else if check.evidence.contains(&Evidence::Exits) && !check.needs_no_emacs() {
            Err(InvalidAction::NotAfterExit)
        } else {
            Ok(check)
        }
    }

    pub(super) fn arguments(&self) -> Map<String, Value> {
        let mut arguments = vec![("expectation", json!(self.expectation))];
        arguments.extend(self.evidence.iter().flat_map(Evidence::arguments));
        arguments.extend([
            ("window", json!(self.window)),
            ("timeout", json!(self.timeout)),
        ]);
        let given = arguments.into_iter().filter(|(_, value)| !value.is_null());
        given
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    /// What tells two expectations apart.
    pub fn identity(&self) -> String {
        let lower_case = self.expectation.to_lowercase();
        let words: Vec<&str> = lower_case.split_whitespace().collect();
        words.join(" ")
    }

    /// The evidence `rows`, if the check has it.
    pub fn rows(&self) -> Option<&WantedRows> {
        self.evidence.iter().find_map(|evidence| match evidence {
            Evidence::Rows(rows) => Some(rows),
            _ => None,
        })
    }

    /// This check with `rows` in place of its own.
    pub fn with_rows(&self, rows: &WantedRows) -> Self {
        let mut check = self.clone();
        for evidence in &mut check.evidence {
            if let Evidence::Rows(own) = evidence {
                *own = rows.clone();
            }
        }
        check
    }

    /// The glob of the file that the evidence of text is about, if that is not about the screen.
    pub fn file(&self) -> Option<&HomeGlob> {
        self.evidence.iter().find_map(|evidence| match evidence {
            Evidence::File(glob) => Some(glob),
            _ => None,
        })
    }

    /// Whether this can be taken once Emacs has ended.
    pub fn needs_no_emacs(&self) -> bool {
        self.evidence.iter().all(|evidence| match evidence {
            Evidence::Exits | Evidence::File(_) | Evidence::NoFile(_) => true,
            _ => evidence.is_of_text() && self.file().is_some(),
        })
    }

    /// The Lisp that the child has to evaluate for this check.
    pub fn elisp(&self) -> Option<&String> {
        self.evidence.iter().find_map(|evidence| match evidence {
            Evidence::Elisp(code) => Some(code),
            _ => None,
        })
    }

    /// The face whose attributes the child has to look up for this check.
    pub fn face(&self) -> Option<&String> {
        self.evidence.iter().find_map(|evidence| match evidence {
            Evidence::Styled { look, .. } => look.face.as_ref(),
            _ => None,
        })
    }
}

impl Evidence {
    fn arguments(&self) -> Vec<(&'static str, Value)> {
        match self {
            Self::Rows(rows) => rows.arguments(),
            Self::Shows(text) => vec![("shows", json!(text))],
            Self::Hides(text) => vec![("hides", json!(text))],
            Self::InOrder(texts) => vec![("in_order", json!(texts))],
            Self::Matches(pattern) => vec![("matches", json!(pattern.source()))],
            Self::Lacks(pattern) => vec![("lacks", json!(pattern.source()))],
            Self::Highlighted { text, style } => {
                vec![("highlighted", json!(text)), ("style", json!(style))]
            }
            Self::Styled { text, look } => vec![
                ("styled", json!(text)),
                ("face", json!(look.face)),
                ("style", json!(look.style.as_ref().map(|(words, _)| words))),
            ],
            Self::Plain(text) => vec![("plain", json!(text))],
            Self::CursorLine(text) => vec![("cursor_line", json!(text))],
            Self::Cursor(shape) => vec![("cursor", json!(shape))],
            Self::Elisp(code) => vec![("elisp", json!(code))],
            Self::FasterThan(seconds) => vec![("faster_than", json!(seconds))],
            Self::Survives => vec![("survives", json!(true))],
            Self::Exits => vec![("exits", json!(true))],
            Self::File(glob) => vec![("file", json!(glob.source()))],
            Self::NoFile(glob) => vec![("no_file", json!(glob.source()))],
        }
    }
}
