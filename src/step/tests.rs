use super::*;
use crate::child::Key;
use crate::screen::tests::{screen, screen_with};
use serde_json::{Value, json};

/// Stands in for a child: typed text is added to the screen, and a command signals its name as an error.
pub struct Typewriter {
    pub log: Log,
    /// What the package under test makes of typed text.
    pub package: fn(&str) -> String,
    text: String,
}

impl Typewriter {
    pub fn new() -> Self {
        Self {
            log: Log {
                start: Arc::new(screen("")),
                steps: Vec::new(),
            },
            package: str::to_owned,
            text: String::new(),
        }
    }
}

impl Stage for Typewriter {
    fn log(&self) -> &Log {
        &self.log
    }

    fn perform(&mut self, action: Result<Action, (String, String)>) -> Result<&Step, Stop> {
        let mut errors = Vec::new();
        let (status, detail) = match &action {
            Err((_, problem)) => (Status::Error, problem.clone()),
            Ok(Action::Check(check)) => match check.objections(&screen(&self.text)).join(" ") {
                objections if objections.is_empty() => (Status::Holds, objections),
                objections => (Status::Fails, objections),
            },
            Ok(Action::TypeText { text }) => {
                self.text += &(self.package)(text);
                (Status::Done, String::new())
            }
            Ok(Action::RunCommand { command }) => {
                errors.push((self.package)(command));
                (Status::Done, String::new())
            }
            Ok(_) => (Status::Done, String::new()),
        };
        let screen = Arc::new(screen_with(
            &self.text,
            &errors.iter().map(String::as_str).collect::<Vec<_>>(),
        ));
        self.log.steps.push(Step {
            action: action.map_err(|(name, _)| name),
            status,
            detail,
            before: None,
            screen,
        });
        Ok(self.log.steps.last().unwrap())
    }

    fn wait_for(&mut self, _: Duration, _: &dyn Fn(&Screen) -> bool) -> Result<Arc<Screen>, Stop> {
        Ok(self.log.last_screen().clone())
    }

    fn is_working(&self) -> bool {
        false
    }

    fn check_alive(&self) -> Result<(), Stop> {
        Ok(())
    }
}

pub fn typed(text: &str) -> Action {
    Action::TypeText { text: text.into() }
}

pub fn shows(expectation: &str, text: &str) -> Action {
    Action::Check(Check {
        expectation: expectation.into(),
        shows: Some(text.into()),
        ..Check::default()
    })
}

pub fn played(actions: impl IntoIterator<Item = Action>) -> Log {
    let mut stage = Typewriter::new();
    actions
        .into_iter()
        .for_each(|action| drop(stage.perform(Ok(action))));
    stage.log
}

#[test]
fn a_pass_needs_a_check_that_holds_and_none_that_stands_failed() {
    let objection = |actions: Vec<Action>| objection_to_pass(&played(actions).steps);
    assert!(
        objection(vec![typed("a")])
            .unwrap()
            .contains("no check holds")
    );
    assert!(
        objection(vec![typed("a"), shows("A", "a"), shows("B", "b")])
            .unwrap()
            .contains("\"B\"")
    );
    assert_eq!(
        objection(vec![shows("has b", "b"), typed("b"), shows("Has  B", "b")]),
        None
    );
}

#[test]
fn words_that_name_no_key_keep_the_space_between_them() {
    let spelled = |notation: &str| -> String {
        let word = |key| match key {
            Key::Text(text) => text,
            Key::Name(name) => format!("[{name}]"),
        };
        parse_keys(notation).into_iter().map(word).collect()
    };
    assert_eq!(spelled("do taxes RET a b c"), "do taxes[RET]abc");
    assert_eq!(spelled("M-x x-ray ;; REM <f5>"), "[M-x]x-ray ;; REM[<f5>]");
    assert_eq!(
        spelled("C-RET S-TAB M-RET C-M-TAB C--"),
        "[C-<return>][<backtab>][M-RET][C-M-<tab>][C--]"
    );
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
        objections(
            json!({"in_order": ["fig", "plum"], "highlighted": "fig", "style": "#0000ee", "cursor_line": "plum"})
        ),
        ""
    );
    assert!(objections(json!({"in_order": ["plum", "fig"]})).contains("in that order"));
    assert!(objections(json!({"highlighted": "plum"})).contains("[\"fig\", \"apple\"]"));
    assert!(objections(json!({"highlighted": "apple", "style": "#0000ee"})).contains("[\"fig\"]"));
    assert!(objections(json!({"cursor_line": "fig"})).contains("on \"plum\""));
    assert!(objections(json!({"shows": "\"Apple\""})).contains("nearest text is \"apple\""));
    assert_eq!(objections(json!({"hides": "plum", "window": 1})), "");
    assert!(objections(json!({"hides": "plum", "window": 2})).contains("no window 2"));
    assert!(objections(json!({"hides": "plu"})).contains("is on the screen"));
}
