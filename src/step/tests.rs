use super::*;
use screen::samples::screen;
use serde_json::{Value, json};
use std::path::Path;

pub fn typed(text: &str) -> Action {
    Action::TypeText { text: text.into() }
}

pub fn command(name: &str) -> Action {
    Action::RunCommand {
        command: name.into(),
    }
}

/// The action of `tool` with the JSON object `arguments`.
pub fn action(tool: &str, arguments: Value) -> Result<Action, InvalidAction> {
    Action::from_parts(tool, serde_json::from_value(arguments).unwrap())
}

/// A check that does not wait.
pub fn shows(expectation: &str, text: &str) -> Action {
    action(
        "check",
        json!({"expectation": expectation, "shows": text, "timeout": 0}),
    )
    .unwrap()
}

fn check(mut evidence: Value) -> Result<Action, InvalidAction> {
    evidence["expectation"] = "x".into();
    action("check", evidence)
}

/// Why the screen with `body` does not bear `evidence` out. Any face is bold and red.
fn objections(body: &str, evidence: Value) -> String {
    let Ok(Action::Check(check)) = check(evidence) else {
        panic!("no check")
    };
    let screen = screen(body);
    let view = screen.view(check.window).unwrap();
    let findings = CheckContext {
        lisp_objection: None,
        face: "bold, foreground #cd0000".parse().unwrap(),
        ..CheckContext::default()
    };
    check
        .evidence
        .iter()
        .filter_map(|item| item.objection(&view, &findings))
        .collect()
}

const FRUIT: &str = "\x1b[44mfig\x1b[m\n\x1b[43mapple\x1b[m\nplum";

#[test]
fn an_order_that_is_missed_names_its_item() {
    assert_eq!(objections(FRUIT, json!({"in_order": ["fig", "plum"]})), "");
    assert_eq!(
        objections(FRUIT, json!({"in_order": ["fig", "plum", "apple"]})),
        "Item 3 is not there in that order. No window shows \"apple\" after \"plum\"."
    );
}

#[test]
fn a_highlight_is_told_by_its_text_and_style() {
    assert_eq!(
        objections(FRUIT, json!({"highlighted": "fig", "style": "#0000ee"})),
        ""
    );
    assert!(objections(FRUIT, json!({"highlighted": "plum"})).contains("[\"fig\", \"apple\"]"));
    assert!(
        objections(FRUIT, json!({"highlighted": "apple", "style": "#0000ee"}))
            .contains("[\"fig\"]")
    );
}

#[test]
fn the_cursors_line_is_named() {
    assert_eq!(objections(FRUIT, json!({"cursor_line": "plum"})), "");
    assert!(objections(FRUIT, json!({"cursor_line": "fig"})).contains("on \"plum\""));
}

#[test]
fn missing_text_gets_the_nearest() {
    let nearest = |body, text| objections(body, json!({"shows": text}));
    assert!(nearest("Sum: 3", "Fruits work: 2").contains("nearest text is \"Sum: 3\""));
    assert!(nearest("Sum: 3", "F2  word").contains("nearest text is \"-UUU"));
    assert!(objections(FRUIT, json!({"shows": "\"Apple\""})).contains("nearest text is \"apple\""));
}

#[test]
fn a_window_limits_the_evidence() {
    assert_eq!(objections(FRUIT, json!({"hides": "plum", "window": 1})), "");
    assert!(objections(FRUIT, json!({"hides": "plu"})).contains("is on the screen"));
}

#[test]
fn patterns_see_rows_as_they_are_drawn() {
    let wrapped = "0123456789 0123 abc\\\ndef  \nXplanet";
    assert_eq!(
        objections(
            wrapped,
            json!({"matches": r"abc\\\ndef$", "lacks": r"abcdef|\bplanet"})
        ),
        ""
    );
    assert!(
        objections(wrapped, json!({"matches": "^planet"})).contains("nearest text is \"Xplanet\"")
    );
    assert_eq!(
        objections(wrapped, json!({"lacks": "^d.."})),
        "\"^d..\" matches \"def\"."
    );
}

#[test]
fn styled_text_must_have_the_attributes_all_over() {
    let body = "\x1b[1;31mhot\x1b[m \x1b[1;4;31mtea\x1b[m pot";
    assert_eq!(
        objections(
            body,
            json!({"styled": "hot tea", "style": "Bold, foreground #CD0000"})
        ),
        ""
    );
    assert_eq!(
        objections(
            body,
            json!({"styled": "hot ", "face": "any", "plain": " pot"})
        ),
        ""
    );
    assert_eq!(
        objections(body, json!({"styled": "a p", "style": "underline"})),
        "\"a p\" is not underline: \"a\" is bold, underline, foreground #cd0000; \" p\" is plain."
    );
    for text in ["pot", "tea"] {
        assert!(objections(body, json!({"styled": text, "face": "any"})).contains("as any (bold"));
    }
    assert!(objections(body, json!({"plain": "tea"})).contains("is not plain"));
}

#[test]
fn evidence_that_makes_no_sense_is_refused() {
    let cases = [
        (json!({"matches": "x*"}), InvalidAction::EmptyPattern),
        (json!({"styled": "a"}), InvalidAction::NoLook),
        (json!({"face": "bold"}), InvalidAction::StrayFace),
        (
            json!({"shows": "a", "style": "bold"}),
            InvalidAction::StrayStyle,
        ),
    ];
    for (evidence, problem) in cases {
        assert_eq!(check(evidence), Err(problem));
    }
    assert!(matches!(
        check(json!({"styled": "a", "style": "red"})),
        Err(InvalidAction::Style(_))
    ));
    assert!(matches!(
        check(json!({"lacks": "("})),
        Err(InvalidAction::BadPattern(_))
    ));
}

#[test]
fn every_kind_of_evidence_is_spelled_as_it_was_read() {
    let all = check(json!({
        "shows": "a", "hides": "b", "in_order": ["c", "d"], "matches": "e", "lacks": "f",
        "highlighted": "g", "style": "h", "styled": "i", "face": "j", "plain": "k",
        "cursor_line": "l", "elisp": "m", "window": 1, "timeout": 2.0,
    }));
    let (tool, arguments) = all.clone().unwrap().parts();
    assert_eq!(arguments.len(), 15);
    assert_eq!(Action::from_parts(&tool, arguments), all);
}

#[test]
fn the_mouse_takes_only_its_own_arguments() {
    assert!(action("mouse", json!({"action": "release"})).is_ok());
    assert_eq!(
        action("mouse", json!({"action": "press"})),
        Err(InvalidAction::NoPlace)
    );
    assert_eq!(
        action("click", json!({"text": "a", "count": 4})),
        Err(InvalidAction::NoSuchButton)
    );
    assert!(action("click", json!({"text": "a", "pressure": 1})).is_err());
}

#[test]
fn typed_characters_are_joined_up_to_an_error_or_a_prompt() {
    // Capitals leave a prompt open.
    let typed = |text: &str, errors: &[&str]| {
        let mut screen = screen::Screen::default();
        screen.snapshot.minibuffer.active = text.contains(char::is_uppercase);
        screen.snapshot.errors = errors.iter().map(|error| error.to_string()).collect();
        Step {
            attempt: Attempt::Action(Action::TypeText { text: text.into() }),
            versions: Default::default(),
            status: Status::Done,
            detail: String::new(),
            before: None,
            file: None,
            screen: screen.into(),
            errors: Vec::new(),
            interrupted_calls: Vec::new(),
            was_busy: false,
            hung: false,
            duration: Default::default(),
            pointer: None,
            extended_command: None,
        }
    };
    let steps = vec![
        typed("a", &[]),
        typed("b", &["Boom"]),
        typed("c", &[]),
        typed("D", &[]),
        typed("E", &[]),
        typed("F", &[]),
    ];
    let log = Log {
        steps,
        ..Log::default()
    }
    .with_joined_keys();
    let titles: Vec<String> = log.steps.iter().map(Step::title).collect();
    assert_eq!(
        titles,
        ["type-text \"ab\"", "type-text \"cD\"", "type-text \"EF\""]
    );
    assert_eq!(Vec::from_iter(log.error_messages()), ["Boom"]);
}

#[test]
fn a_pattern_follows_unicode() {
    for pattern in [r"\bété\b", r"^un \w{3} ", "(?i)ÉTÉ", r"\p{Greek}", "é.é"] {
        for body in ["un été α", "un e\u{301}te\u{301} α"] {
            assert_eq!(objections(body, json!({"matches": pattern})), "");
            assert_ne!(objections(body, json!({"lacks": pattern})), "");
        }
    }
    assert_ne!(objections("été", json!({"matches": r"\bt\b"})), "");
}

#[test]
fn a_project_just_below_the_root_is_hidden_and_put_back() {
    let folders = NamedFolders::new(Path::new("/app"), []);
    let (real, recorded) = (
        typed("/app/x /apples ~/app"),
        typed("⟨project⟩/x /apples ~/app"),
    );
    assert_eq!(folders.hide_in_action(&real), recorded);
    assert_eq!(folders.restore_in_action(&recorded, &screen("")), real);
}

#[test]
fn a_folder_behind_a_link_is_put_back_as_the_screen_spells_it() {
    let scratch = tempfile::tempdir().unwrap();
    let link = scratch.path().join("link");
    std::os::unix::fs::symlink("/usr/share", &link).unwrap();
    let folders = NamedFolders::new(&link, []);
    let restored = |body| folders.restore("⟨project⟩", &screen(body));
    assert_eq!(restored("In /usr/share/x"), "/usr/share");
    assert_eq!(restored("Elsewhere"), link.display().to_string());
}
