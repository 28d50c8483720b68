//! YAML as a tree whose scalars are the text that was typed. The only user of `serde_yaml`.
//!
//! `serde_yaml` gives a position only with an error, so [`locate`] parses again and fails on purpose.

use super::source::{Position, Problem};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::fmt;

const DEEPEST: usize = 32;
const MOST_NODES: usize = 200_000;
const MOST_TEXT: usize = 8 << 20;
const TOO_DEEP: &str = "lists and mappings are nested more than 32 deep";
const TOO_LARGE: &str =
    "the file holds more than 200,000 values or 8 MiB of text once its aliases are expanded";

/// A node's number, in the order of reading.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place(usize);

#[derive(Debug)]
pub struct Node {
    pub place: Place,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// Nothing, or a word for it.
    Null(String),
    /// `end` is the byte at which the text ends in the source, if it stands there as it is.
    Text {
        text: String,
        end: Option<usize>,
    },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// The documents of `source`.
pub fn parse(source: &str) -> Result<Vec<Node>, Problem> {
    refuse_deep_nesting(source)?;
    let first = Walk::new(source, None);
    let shapes = first
        .documents(&[])
        .map_err(|error| explain(source, &error))?;
    if !first.converted.get() {
        return Ok(shapes);
    }
    // Only a reader that expects text gets `1.10` as typed, and only the first pass can tell where to expect it.
    Walk::new(source, None)
        .documents(&shapes)
        .map_err(|error| explain(source, &error))
}

pub fn locate(source: &str, place: Place) -> Position {
    Walk::new(source, Some(place))
        .documents(&[])
        .err()
        .map_or(Position::START, |error| position(source, &error))
}

/// The scanner takes quadratic time on open brackets, and much memory on `- - -`, before any limit of ours applies.
/// So wherever the text looks deeply nested, the part up to there is tried first.
fn refuse_deep_nesting(source: &str) -> Result<(), Problem> {
    let (mut brackets, mut indicators, mut suspicious) = (0_usize, 0, 128);
    // The quote or the `#` after which a bracket may be text. Such a bracket may open, but never closes.
    let mut quoted = None;
    for (index, byte) in source.bytes().enumerate() {
        match byte {
            b'[' | b'{' => brackets += 1,
            b']' | b'}' if quoted.is_none() => brackets = brackets.saturating_sub(1),
            b'-' | b'?' | b':' => indicators += 1,
            b'\n' => (indicators, quoted) = (0, None),
            b'"' | b'\'' if quoted == Some(byte) => quoted = None,
            b'"' | b'\'' | b'#' => quoted = quoted.or(Some(byte)),
            _ => {}
        }
        if brackets + indicators >= suspicious {
            suspicious *= 2;
            // The scanner holds tokens back for 1024 characters, in case they start a key.
            let start = format!("{}{}x", &source[..=index], " ".repeat(1100));
            match Walk::new(&start, None).documents(&[]) {
                Err(error) if error.to_string().contains(TOO_DEEP) => {
                    return Err(explain(source, &error));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn position(source: &str, error: &serde_yaml::Error) -> Position {
    match error.location() {
        // A character that YAML forbids comes with an offset only.
        Some(at)
            if (at.line(), at.column()) == (1, 1)
                && error.to_string().contains(" at position ") =>
        {
            let offset = error
                .to_string()
                .rsplit(' ')
                .next()
                .and_then(|offset| offset.parse().ok());
            Position::after(
                offset
                    .and_then(|offset| source.get(..offset))
                    .unwrap_or_default(),
            )
        }
        Some(at) => Position {
            line: at.line(),
            column: at.column(),
        },
        None => Position::START,
    }
}

fn explain(source: &str, error: &serde_yaml::Error) -> Problem {
    const QUOTE: &str = "put the text in quotes, or on its own lines after `|`";
    let mut position = position(source, error);
    let full = error.to_string();
    let cause = full
        .split(" at line ")
        .next()
        .and_then(|cause| cause.split(" at position ").next())
        .unwrap_or(&full);
    let line = source.lines().nth(position.line - 1).unwrap_or_default();
    let indentation: String = line.chars().take_while(|c| c.is_whitespace()).collect();
    let message = if cause.contains(TOO_DEEP) || cause.contains("recursion limit") {
        TOO_DEEP.to_owned()
    } else if cause.contains(TOO_LARGE) || cause.contains("repetition limit") {
        TOO_LARGE.to_owned()
    } else if indentation.contains('\t') || cause.contains("tab character") {
        "a tab is used to indent; YAML needs spaces".to_owned()
    } else if indentation.contains(|c| c != ' ') {
        "a no-break space is used to indent; YAML needs ordinary spaces".to_owned()
    } else if ["<<<<<<<", "=======", ">>>>>>>"]
        .iter()
        .any(|marker| source.contains(&format!("\n{marker}")))
    {
        "the file holds merge-conflict markers; resolve the conflict".to_owned()
    } else if line.starts_with("```") {
        "this is a Markdown code fence; remove the lines with backquotes".to_owned()
    } else if let Some(offset) = source
        .find(":\u{a0}")
        .filter(|&at| Position::after(&source[..at]).line <= position.line)
    {
        position = Position::after(&source[..=offset]);
        "a no-break space follows the colon; YAML needs an ordinary space".to_owned()
    } else if cause.contains("mapping values are not allowed") {
        format!(
            "a colon and a space start a new key here; {QUOTE}. If this is a key, check its indentation"
        )
    } else if cause.contains("unknown anchor") || cause.contains("alphabetic or numeric") {
        format!(
            "text that starts with `*` or `&` is read as an alias or an anchor ({cause}); {QUOTE}"
        )
    } else if cause.contains("YAML tag") {
        format!("text that starts with `!` is read as a YAML tag; {QUOTE}")
    } else if cause.contains("unknown escape") {
        "a backslash in double quotes starts an escape; double it, or use single quotes".to_owned()
    } else if cause.contains("did not find expected") || cause.contains("could not find expected") {
        format!(
            "{cause}; check the indentation, and if text starts with a quote or a bracket, {QUOTE}"
        )
    } else if cause.contains("cannot start any token") {
        format!("{cause}; {QUOTE}")
    } else if let Some(opened) = opening(&full).filter(|_| cause.contains("end of stream")) {
        position = opened;
        "this quote is never closed".to_owned()
    } else {
        cause.to_owned()
    };
    Problem::new(position, message)
}

/// The position in the `while scanning … at line L column C` that ends some errors.
fn opening(message: &str) -> Option<Position> {
    let (line, column) = message.rsplit_once(" at line ")?.1.split_once(" column ")?;
    Some(Position {
        line: line.parse().ok()?,
        column: column.parse().ok()?,
    })
}

struct Walk<'s> {
    source: &'s str,
    stop_at: Option<Place>,
    nodes: Cell<usize>,
    bytes: Cell<usize>,
    /// Whether a scalar was turned into a number, a boolean or null.
    converted: Cell<bool>,
}

impl<'s> Walk<'s> {
    fn new(source: &'s str, stop_at: Option<Place>) -> Self {
        Self {
            source,
            stop_at,
            nodes: Cell::new(0),
            bytes: Cell::new(0),
            converted: Cell::new(false),
        }
    }

    fn documents(&self, shapes: &[Node]) -> Result<Vec<Node>, serde_yaml::Error> {
        let documents = serde_yaml::Deserializer::from_str(self.source).enumerate();
        documents
            .map(|(index, document)| {
                Seed {
                    walk: self,
                    shape: shapes.get(index),
                    depth: 0,
                }
                .deserialize(document)
            })
            .collect()
    }
}

#[derive(Clone, Copy)]
struct Seed<'w> {
    walk: &'w Walk<'w>,
    /// The same node from the first pass.
    shape: Option<&'w Node>,
    depth: usize,
}

impl<'w> Seed<'w> {
    fn enter<E: de::Error>(self, bytes: usize) -> Result<Place, E> {
        let place = Place(self.walk.nodes.replace(self.walk.nodes.get() + 1));
        self.walk.bytes.set(self.walk.bytes.get() + bytes);
        if self.depth > DEEPEST {
            Err(E::custom(TOO_DEEP))
        } else if place.0 > MOST_NODES || self.walk.bytes.get() > MOST_TEXT {
            Err(E::custom(TOO_LARGE))
        } else if self.walk.stop_at == Some(place) {
            Err(E::custom("found"))
        } else {
            Ok(place)
        }
    }

    fn inner(self, shape: Option<&'w Node>) -> Self {
        Self {
            shape,
            depth: self.depth + 1,
            ..self
        }
    }

    fn text<E: de::Error>(self, text: &str, end: Option<usize>) -> Result<Node, E> {
        let kind = match self.shape {
            Some(Node {
                kind: Kind::Null(_),
                ..
            }) => Kind::Null(text.to_owned()),
            _ => Kind::Text {
                text: text.to_owned(),
                end,
            },
        };
        Ok(Node {
            place: self.enter(text.len())?,
            kind,
        })
    }

    fn converted<E: de::Error>(self) -> Result<Node, E> {
        self.walk.converted.set(true);
        self.text("", None)
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        match self.shape.map(|node| &node.kind) {
            Some(Kind::Text { .. }) => deserializer.deserialize_str(self),
            // An empty document has no scalar to read.
            Some(Kind::Null(_)) if self.depth > 0 => deserializer.deserialize_str(self),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! visit_converted {
    ($($method:ident $type:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<Node, E> { self.converted() })*
    };
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text, a list or a mapping")
    }

    visit_converted!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128, visit_f64 f64);

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node {
            kind: Kind::Null(String::new()),
            ..self.converted()?
        })
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.text(text, None)
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        let start = text
            .as_ptr()
            .addr()
            .checked_sub(self.walk.source.as_ptr().addr());
        self.text(text, start.map(|start| start + text.len()))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom("YAML tag"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let place = self.enter(0)?;
        let shapes = if let Some(Node {
            kind: Kind::List(items),
            ..
        }) = self.shape
        {
            &items[..]
        } else {
            &[]
        };
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.inner(shapes.get(items.len())))? {
            items.push(item);
        }
        Ok(Node {
            place,
            kind: Kind::List(items),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let place = self.enter(0)?;
        let shapes = if let Some(Node {
            kind: Kind::Map(entries),
            ..
        }) = self.shape
        {
            &entries[..]
        } else {
            &[]
        };
        let mut entries = Vec::new();
        while let Some(key) =
            access.next_key_seed(self.inner(shapes.get(entries.len()).map(|entry| &entry.0)))?
        {
            let value = access
                .next_value_seed(self.inner(shapes.get(entries.len()).map(|entry| &entry.1)))?;
            entries.push((key, value));
        }
        Ok(Node {
            place,
            kind: Kind::Map(entries),
        })
    }
}
