//! YAML as a tree whose scalars are the text that was typed.
//!
//! `serde_yaml` gives a position only with an error, so [`locate`] parses again and fails on
//! purpose.

use super::positions::Position;
use super::source::Problem;
use super::yaml_errors::{HAS_TAG, TOO_DEEP, TOO_LARGE, explain, position};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::fmt;

const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 200_000;
const MAX_TEXT_BYTES: usize = 8 << 20;

/// A node's number, in the order of reading.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NodePlace(usize);

impl NodePlace {
    pub fn number(self) -> usize {
        self.0
    }
}

/// A scalar, a list or a mapping, with its place.
#[derive(Debug)]
pub struct Node {
    pub place: NodePlace,
    pub kind: NodeKind,
}

/// What a node holds.
#[derive(Debug)]
pub enum NodeKind {
    /// An empty value, or a word for null such as `~`, as it was typed.
    Null(String),
    /// A scalar. `end` is the byte at which it ends in the source, if it stands there verbatim.
    Text {
        text: String,
        end: Option<usize>,
    },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// The items of a list, or else this node alone.
    pub fn one_or_many(&self) -> &[Node] {
        match &self.kind {
            NodeKind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

/// The documents of `source`.
pub fn parse(source: &str) -> Result<Vec<Node>, Problem> {
    refuse_deep_nesting(source)?;
    let to_problem = |error| explain(source, &error);
    let first_pass = TreeBuilder::new(source, None);
    let documents = first_pass.documents(&[]).map_err(to_problem)?;
    if !first_pass.lost_spelling.get() {
        return Ok(documents);
    }
    // Only a reader that expects text gets `1.10` as typed, and only the first pass can tell where
    // to expect it.
    let second_pass = TreeBuilder::new(source, None);
    second_pass.documents(&documents).map_err(to_problem)
}

/// Where the node at `place` starts in `source`.
pub fn locate(source: &str, place: NodePlace) -> Position {
    match TreeBuilder::new(source, Some(place)).documents(&[]) {
        Err(error) => position(source, &error),
        Ok(_) => Position::START,
    }
}

/// Fails early if `source` is nested too deeply. The YAML scanner takes quadratic time on open
/// brackets, and much memory on `- - -`, before any limit of ours applies. So wherever the text
/// looks deeply nested, the part up to there is parsed first.
fn refuse_deep_nesting(source: &str) -> Result<(), Problem> {
    let mut open_brackets = 0_usize;
    let mut indicators_on_line = 0;
    let mut depth_to_try = 128;
    // The quote or the `#` after which a bracket may be text. Such a bracket may open, but never
    // closes.
    let mut quote = None;
    for (index, byte) in source.bytes().enumerate() {
        match byte {
            b'[' | b'{' => open_brackets += 1,
            b']' | b'}' if quote.is_none() => open_brackets = open_brackets.saturating_sub(1),
            b'-' | b'?' | b':' => indicators_on_line += 1,
            b'\n' => (indicators_on_line, quote) = (0, None),
            b'"' | b'\'' if quote == Some(byte) => quote = None,
            b'"' | b'\'' | b'#' => quote = quote.or(Some(byte)),
            _ => {}
        }
        if open_brackets + indicators_on_line >= depth_to_try {
            depth_to_try *= 2;
            // The scanner holds tokens back for 1024 characters, in case they start a key.
            let padded = format!("{}{}x", &source[..=index], " ".repeat(1100));
            if let Err(error) = TreeBuilder::new(&padded, None).documents(&[])
                && error.to_string().contains(TOO_DEEP)
            {
                return Err(explain(source, &error));
            }
        }
    }
    Ok(())
}

/// One reading of the source, and what it has counted so far.
struct TreeBuilder<'s> {
    source: &'s str,
    /// The node at which to fail, so that the error has its position.
    stop_at: Option<NodePlace>,
    nodes: Cell<usize>,
    text_bytes: Cell<usize>,
    /// Whether a scalar was turned into a number, a boolean or null.
    lost_spelling: Cell<bool>,
}

impl<'s> TreeBuilder<'s> {
    fn new(source: &'s str, stop_at: Option<NodePlace>) -> Self {
        Self {
            source,
            stop_at,
            nodes: Cell::new(0),
            text_bytes: Cell::new(0),
            lost_spelling: Cell::new(false),
        }
    }

    /// Reads every document. `earlier` holds those of the first pass, if this is the second.
    fn documents(&self, earlier: &[Node]) -> Result<Vec<Node>, serde_yaml::Error> {
        let mut documents = Vec::new();
        for document in serde_yaml::Deserializer::from_str(self.source) {
            let seed = NodeSeed {
                pass: self,
                earlier: earlier.get(documents.len()),
                depth: 0,
            };
            documents.push(seed.deserialize(document)?);
        }
        Ok(documents)
    }
}

/// The reader of one node.
#[derive(Clone, Copy)]
struct NodeSeed<'p> {
    pass: &'p TreeBuilder<'p>,
    /// The same node from the first pass.
    earlier: Option<&'p Node>,
    depth: usize,
}

impl<'p> NodeSeed<'p> {
    /// Numbers this node, which has `text_bytes` of its own, and checks the limits.
    fn count_node<E: de::Error>(self, text_bytes: usize) -> Result<NodePlace, E> {
        let number = self.pass.nodes.get();
        let total_bytes = self.pass.text_bytes.get() + text_bytes;
        self.pass.nodes.set(number + 1);
        self.pass.text_bytes.set(total_bytes);
        if self.depth > MAX_DEPTH {
            Err(E::custom(TOO_DEEP))
        } else if number > MAX_NODES || total_bytes > MAX_TEXT_BYTES {
            Err(E::custom(TOO_LARGE))
        } else if self.pass.stop_at == Some(NodePlace(number)) {
            Err(E::custom("found"))
        } else {
            Ok(NodePlace(number))
        }
    }

    /// The reader of a node inside this one.
    fn child(self, earlier: Option<&'p Node>) -> Self {
        Self {
            earlier,
            depth: self.depth + 1,
            ..self
        }
    }

    fn earlier_kind(self) -> Option<&'p NodeKind> {
        self.earlier.map(|node| &node.kind)
    }

    fn scalar<E: de::Error>(self, text: &str, end: Option<usize>) -> Result<Node, E> {
        let place = self.count_node(text.len())?;
        let text = text.to_owned();
        let kind = match self.earlier_kind() {
            Some(NodeKind::Null(_)) => NodeKind::Null(text),
            _ => NodeKind::Text { text, end },
        };
        Ok(Node { place, kind })
    }

    /// Stands for a scalar whose spelling only the second pass can get.
    fn placeholder<E: de::Error>(self) -> Result<Node, E> {
        self.pass.lost_spelling.set(true);
        self.scalar("", None)
    }
}

impl<'de> DeserializeSeed<'de> for NodeSeed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        match self.earlier_kind() {
            Some(NodeKind::Text { .. }) => deserializer.deserialize_str(self),
            // An empty document has no scalar to read.
            Some(NodeKind::Null(_)) if self.depth > 0 => deserializer.deserialize_str(self),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! visit_with_placeholder {
    ($($method:ident $type:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<Node, E> { self.placeholder() })*
    };
}

impl<'de> Visitor<'de> for NodeSeed<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text, a list or a mapping")
    }

    visit_with_placeholder!(visit_bool bool, visit_f64 f64);
    visit_with_placeholder!(visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128);

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        let place = self.placeholder()?.place;
        let kind = NodeKind::Null(String::new());
        Ok(Node { place, kind })
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.scalar(text, None)
    }

    // Borrowed text is a slice of the source, so its address tells where it stands.
    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        let source_address = self.pass.source.as_ptr().addr();
        let start = text.as_ptr().addr().checked_sub(source_address);
        self.scalar(text, start.map(|start| start + text.len()))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom(HAS_TAG))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let place = self.count_node(0)?;
        let earlier_items = match self.earlier_kind() {
            Some(NodeKind::List(items)) => items.as_slice(),
            _ => &[],
        };
        let mut items = Vec::new();
        loop {
            let seed = self.child(earlier_items.get(items.len()));
            let Some(item) = access.next_element_seed(seed)? else {
                break;
            };
            items.push(item);
        }
        let kind = NodeKind::List(items);
        Ok(Node { place, kind })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let place = self.count_node(0)?;
        let earlier_pairs = match self.earlier_kind() {
            Some(NodeKind::Map(pairs)) => pairs.as_slice(),
            _ => &[],
        };
        let mut pairs = Vec::new();
        loop {
            let earlier = earlier_pairs.get(pairs.len());
            let key_seed = self.child(earlier.map(|(key, _)| key));
            let value_seed = self.child(earlier.map(|(_, value)| value));
            let Some(pair) = access.next_entry_seed(key_seed, value_seed)? else {
                break;
            };
            pairs.push(pair);
        }
        let kind = NodeKind::Map(pairs);
        Ok(Node { place, kind })
    }
}
