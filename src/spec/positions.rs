//! Finds where every node of a file starts, in one more parse.
//!
//! `serde_yaml` gives a position only with an error, so each scalar is refused, and the list or
//! mapping around it reads the position off the error and goes on.

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::cell::RefCell;
use std::fmt;

/// A line and a column, which both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position in the `at line L column C` that ends a `message` of the parser.
    pub fn ending(message: &str) -> Option<Self> {
        let (_, numbers) = message.rsplit_once(" at line ")?;
        let (line, column) = numbers.split_once(" column ")?;
        Some(Self {
            line: line.parse().ok()?,
            column: column.parse().ok()?,
        })
    }

    /// The position of the character that follows `before`.
    pub fn after(before: &str) -> Self {
        let last = before.rsplit('\n').next().unwrap_or_default();
        Self {
            line: before.matches('\n').count() + 1,
            column: last.chars().count() + 1,
        }
    }
}

/// The position of each node of a valid file, indexed by the node's number. A list or a mapping
/// starts at its first scalar.
pub fn of_all_nodes(source: &str) -> Vec<Position> {
    let found = RefCell::new(Vec::new());
    for document in serde_yaml::Deserializer::from_str(source) {
        let finder = PositionFinder(&found);
        finder.note(finder.deserialize(document));
    }
    let mut next_scalar = Position::START;
    let mut positions = Vec::new();
    for position in found.into_inner().into_iter().rev() {
        next_scalar = position.unwrap_or(next_scalar);
        positions.push(next_scalar);
    }
    positions.reverse();
    positions
}

/// Adds a position for each scalar, and `None` for each list or mapping.
#[derive(Clone, Copy)]
struct PositionFinder<'f>(&'f RefCell<Vec<Option<Position>>>);

impl PositionFinder<'_> {
    /// Returns the value of `read`. An error means that a scalar was refused, so the error's
    /// position is noted as that scalar's.
    fn note<T, E: fmt::Display>(self, read: Result<T, E>) -> Option<T> {
        let error = match read {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let position = Position::ending(&error.to_string()).unwrap_or(Position::START);
        self.0.borrow_mut().push(Some(position));
        None
    }
}

impl<'de> DeserializeSeed<'de> for PositionFinder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

// The methods for scalars are left at their default, which is an error.
impl<'de> Visitor<'de> for PositionFinder<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or a mapping")
    }

    // The default would copy the text into its error.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(E::custom("text"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        self.0.borrow_mut().push(None);
        while self.note(access.next_element_seed(self)) != Some(None) {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        self.0.borrow_mut().push(None);
        while self.note(access.next_key_seed(self)) != Some(None) {
            self.note(access.next_value_seed(self));
        }
        Ok(())
    }
}
