//! Spells actions as keys.

use crate::step::Action;

/// `actions` as a person types them, in `kbd` notation.
pub fn notation<'a>(actions: impl IntoIterator<Item = &'a Action>) -> String {
    let name_of = |character: char| match character {
        ' ' => " SPC ".to_owned(),
        '\n' => " RET ".to_owned(),
        '\t' => " TAB ".to_owned(),
        '\u{11}' => " C-q ".to_owned(),
        other => other.to_string(),
    };
    let spelled = |action: &Action| match action {
        Action::SendKeys { keys, .. } => keys.clone(),
        Action::TypeText { text } => {
            let names: String = text.chars().map(name_of).collect();
            Vec::from_iter(names.split_whitespace()).join(" ")
        }
        Action::RunCommand { command } => format!("M-x {command} RET"),
        Action::EvalElisp { code } => format!("M-: {code} RET"),
        Action::Check(_) | Action::Sleep { .. } => "(wait)".to_owned(),
        Action::Resize { width, height } => format!("(resize the frame to {width}x{height})"),
        Action::Focus { frame: None, .. } => "(switch to another application)".to_owned(),
        Action::SkipTime { seconds } => format!("(wait {seconds} s)"),
        other => format!("({})", other.title()),
    };
    Vec::from_iter(actions.into_iter().map(spelled)).join(" ")
}
