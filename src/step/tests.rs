use super::*;
use crate::screen::tests::screen;
use serde_json::{Value, json};

pub fn typed(text: &str) -> Action {
    Action::TypeText { text: text.into() }
}

/// A check that does not wait.
pub fn shows(expectation: &str, text: &str) -> Action {
    Action::Check(Check {
        expectation: expectation.into(),
        shows: Some(text.into()),
        timeout: Some(0.0),
        ..Check::default()
    })
}

pub fn command(name: &str) -> Action {
    Action::RunCommand {
        command: name.into(),
    }
}

#[test]
fn a_check_can_tell_order_selection_and_cursor() {
    let screen = screen("\x1b[44mfig\x1b[m\n\x1b[43mapple\x1b[m\nplum");
    let objections = |mut evidence: Value| {
        evidence["expectation"] = "x".into();
        serde_json::from_value::<Check>(evidence)
            .unwrap()
            .objections(&screen)
            .join(" ")
    };
    assert_eq!(
        objections(json!({"highlighted": "fig", "style": "#0000ee", "cursor_line": "plum"})),
        ""
    );
    assert_eq!(objections(json!({"in_order": ["fig", "plum"]})), "");
    assert!(objections(json!({"in_order": ["plum", "fig"]})).contains("in that order"));
    assert!(objections(json!({"highlighted": "plum"})).contains("[\"fig\", \"apple\"]"));
    assert!(objections(json!({"highlighted": "apple", "style": "#0000ee"})).contains("[\"fig\"]"));
    assert!(objections(json!({"cursor_line": "fig"})).contains("on \"plum\""));
    assert!(objections(json!({"shows": "\"Apple\""})).contains("nearest text is \"apple\""));
    assert_eq!(objections(json!({"hides": "plum", "window": 1})), "");
    assert!(objections(json!({"hides": "plum", "window": 2})).contains("no window 2"));
    assert!(objections(json!({"hides": "plu"})).contains("is on the screen"));
}
