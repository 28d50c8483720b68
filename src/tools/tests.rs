use super::call::BadCall;
use super::*;
use crate::step::Action;
use crate::step::tests::typed;
use serde_json::{Value, json};

fn parse(name: &str, arguments: Value) -> Result<ParsedCall, BadCall> {
    parse_call(&agent_tools(true, Default::default()), name, &arguments)
}

#[test]
fn numbers_and_strings_stand_in_for_each_other() {
    assert_eq!(
        parse("sleep", json!({"seconds": " 0.5"})),
        Ok(ParsedCall::Act(
            Action::Sleep { seconds: 0.5 },
            Default::default()
        ))
    );
    assert_eq!(
        parse("type-text", json!({"text": 42})),
        Ok(ParsedCall::Act(typed("42"), Default::default()))
    );
    assert_eq!(
        parse("resize", json!({"width": "40", "height": 20.0})),
        Ok(ParsedCall::Act(
            Action::Resize {
                width: 40,
                height: 20
            },
            Default::default()
        ))
    );
}

#[test]
fn a_call_that_cannot_be_carried_out_says_why() {
    let cases = [
        ("send_keys", json!({"keys": "a"}), "Did you mean send-keys?"),
        ("send-keys", json!({}), "needs the argument `keys`"),
        ("type-text", Value::Null, "not a valid JSON object"),
        (
            "type-text",
            json!({"text": "a".repeat(20_001)}),
            "at most 20000",
        ),
        ("sleep", json!({"seconds": 61}), "at most 60"),
        ("sleep", json!({"seconds": "NaN"}), "must be a number"),
        ("click", json!({"row": 1}), "`row` and `column`"),
        (
            "check",
            json!({"expectation": "x"}),
            "needs evidence, such as `shows`. The simplest check is",
        ),
        (
            "check",
            json!({"expectation": "x", "shows": " "}),
            "Empty evidence",
        ),
        (
            "check",
            json!({"expectation": "x", "shows": "a", "hide": "b"}),
            "no argument \"hide\"",
        ),
    ];
    for (name, arguments, words) in cases {
        let problem = parse(name, arguments).unwrap_err().to_string();
        assert!(problem.contains(words), "{problem}");
    }
    assert!(matches!(
        parse("fail-test", Value::Null),
        Ok(ParsedCall::Fail(_))
    ));
}

#[test]
fn only_a_verdict_may_have_an_unknown_argument() {
    assert!(parse("type-text", json!({"text": "a", "speed": 2})).is_err());
    assert!(parse("pass-test", json!({"reason": "a", "confidence": 2})).is_ok());
}

#[test]
fn an_empty_optional_argument_is_absent() {
    let full = json!({"expectation": "x", "shows": "a", "hides": "", "in_order": [], "window": ""});
    let bare = json!({"expectation": "x", "shows": "a"});
    assert_eq!(parse("check", full).unwrap(), parse("check", bare).unwrap());
}

#[test]
fn without_eval_there_is_no_way_to_send_lisp() {
    assert!(
        parse_call(
            &agent_tools(false, Default::default()),
            "eval-elisp",
            &json!({"code": "1"})
        )
        .is_err()
    );
    assert!(
        parse_call(
            &agent_tools(false, Default::default()),
            "check",
            &json!({"expectation": "x", "elisp": "(bobp)"})
        )
        .is_err()
    );
}

#[test]
fn repeats_count_against_the_limit_on_keys() {
    let is_accepted = |keys: &str| parse("send-keys", json!({ "keys": keys })).is_ok();
    assert!(is_accepted("20000*a") && is_accepted("M-* 3*<down>"));
    for keys in [
        "1000000000*a",
        "15000*a 15000*b",
        "99999999999999999999999*a",
    ] {
        assert!(!is_accepted(keys), "{keys}");
    }
}
