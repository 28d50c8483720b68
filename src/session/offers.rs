//! The checks that fit a text which the maintainer has marked.

use crate::driver::Driver;
use crate::step::{Action, Stop};
use serde::Serialize;
use serde_json::{Value, json};

/// A check that holds now.
#[derive(Debug, Clone, Serialize)]
pub struct Offer {
    key: char,
    /// A few words for a menu.
    label: String,
    arguments: Value,
}

/// The checks of `text` that hold in `driver`: that it is shown, in its face, and highlighted.
pub fn offers(driver: &mut Driver, text: &str) -> Result<Vec<Offer>, Stop> {
    let offer = |key, label: &str, arguments| Offer {
        key,
        label: label.to_owned(),
        arguments,
    };
    let mut candidates = vec![offer(
        's',
        "shown",
        json!({"expectation": format!("shows {text}"), "shows": text}),
    )];
    for face in driver.faces_of(text)? {
        let expectation = format!("{text} is drawn as {face}");
        let arguments = json!({"expectation": expectation, "styled": text, "face": face});
        candidates.push(offer('f', &format!("face {face}"), arguments));
    }
    let arguments = json!({"expectation": format!("{text} is highlighted"), "highlighted": text});
    candidates.push(offer('h', "highlighted", arguments));
    let mut fitting: Vec<Offer> = Vec::new();
    for candidate in candidates {
        let arguments = candidate.arguments.as_object().cloned().unwrap_or_default();
        if fitting.iter().all(|other| other.key != candidate.key)
            && let Ok(Action::Check(check)) = Action::from_parts("check", arguments)
            && driver.holds_now(&check)?
        {
            fitting.push(candidate);
        }
    }
    Ok(fitting)
}
