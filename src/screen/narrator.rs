//! Describes a series of screens to one model, as whole snapshots or as changes.

use super::Screen;
use super::diff::{Object, diff};
use super::snapshot::Snapshot;
use serde_json::{Value, json};

/// Describes screens to one model, and remembers the last screen so that it can give only changes.
pub struct Narrator {
    always_whole: bool,
    /// The last snapshot that was described: first without its styles, then with them.
    last: Option<(Object, Object)>,
}

fn as_object(snapshot: &Snapshot) -> Object {
    let Value::Object(members) = json!(snapshot) else {
        unreachable!("a struct is a JSON object")
    };
    members
}

impl Narrator {
    pub fn new(always_whole: bool) -> Self {
        Self {
            always_whole,
            last: None,
        }
    }

    /// The snapshot, or its changes since the last one if they are shorter. Styles are left out.
    pub fn tell(&mut self, screen: &Screen) -> String {
        let (bare, styled) = (
            as_object(&screen.snapshot),
            as_object(&screen.styled_snapshot()),
        );
        let mut text = format!("Frame state:\n{}", json!(bare));
        if let Some((last_bare, last_styled)) = &self.last {
            let changes = format!("Frame changes:\n{}", json!(diff(last_bare, &bare)));
            if !self.always_whole && changes.len() < text.len() {
                text = changes;
            }
            if *last_bare == bare && *last_styled != styled {
                text += "\nOnly styles changed; look lists them.";
            }
        }
        self.last = Some((bare, styled));
        text
    }

    /// The whole snapshot, with its styles.
    pub fn tell_all(&mut self, screen: &Screen) -> String {
        let styled = as_object(&screen.styled_snapshot());
        let text = format!("Frame state:\n{}", json!(styled));
        self.last = Some((as_object(&screen.snapshot), styled));
        text
    }
}
