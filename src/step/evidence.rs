//! A check, and whether a screen bears it out.

use super::InvalidAction;
use crate::screen::Screen;
use crate::text::{cut, quoted};
use serde::{Deserialize, Serialize};

/// An unknown member is refused, since ignoring it would drop evidence that the model counts on.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub expectation: String,
    pub shows: Option<String>,
    pub hides: Option<String>,
    pub in_order: Option<Vec<String>>,
    pub highlighted: Option<String>,
    /// Of the highlight.
    pub style: Option<String>,
    pub cursor_line: Option<String>,
    /// The one window to look in.
    pub window: Option<usize>,
    pub elisp: Option<String>,
    pub timeout: Option<f64>,
}

impl Check {
    pub(super) fn validate(&self) -> Result<(), InvalidAction> {
        let single = [
            &self.shows,
            &self.hides,
            &self.highlighted,
            &self.style,
            &self.cursor_line,
            &self.elisp,
        ];
        let texts: Vec<&String> = single
            .into_iter()
            .flatten()
            .chain(self.in_order.iter().flatten())
            .collect();
        if self.expectation.trim().is_empty() {
            Err(InvalidAction::NoExpectation)
        } else if self.in_order.as_ref().is_some_and(|texts| texts.len() < 2) {
            Err(InvalidAction::NothingToOrder)
        } else if self.style.is_some() && self.highlighted.is_none() {
            Err(InvalidAction::StrayStyle)
        } else if texts.is_empty() {
            Err(InvalidAction::NoEvidence)
        } else if texts.iter().any(|text| text.trim().is_empty()) {
            Err(InvalidAction::EmptyEvidence)
        } else {
            Ok(())
        }
    }

    /// What tells two expectations apart.
    pub(super) fn identity(&self) -> String {
        self.expectation
            .to_lowercase()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Why `screen` does not bear this check out. `elisp` is for the caller to judge.
    pub fn objections(&self, screen: &Screen) -> Vec<String> {
        let part = match self.window.map(|window| screen.only(window)).transpose() {
            Ok(part) => part,
            Err(problem) => return vec![problem.to_string()],
        };
        let screen = part.as_ref().unwrap_or(screen);
        let show = |text: &str| quoted(&cut(text.trim_end(), 200));
        let missing = |text: &String| {
            let nearest = screen
                .nearest(text)
                .map(|line| format!(" The nearest text is {}.", show(&line)));
            let more = screen
                .partial_buffer()
                .map(|buffer| format!(" Part of {} is out of view.", show(buffer)));
            let hints: String = [nearest, more].into_iter().flatten().collect();
            format!("{} is not on the screen.{hints}", quoted(&cut(text, 200)))
        };
        let mut objections: Vec<String> = Vec::new();
        objections.extend(
            self.shows
                .iter()
                .filter(|text| !screen.shows(text))
                .map(missing),
        );
        if let Some(text) = self.hides.as_ref().filter(|text| screen.shows(text)) {
            objections.push(format!(
                "{} is on the screen, in {}.",
                show(text),
                show(&screen.nearest(text).unwrap_or_default())
            ));
        }
        if let Some(texts) = self
            .in_order
            .as_ref()
            .filter(|texts| !screen.shows_in_order(texts))
        {
            let absent = texts.iter().find(|text| !screen.shows(text));
            objections.push(absent.map_or_else(
                || "No window shows the texts in that order.".to_owned(),
                missing,
            ));
        }
        if let Some(text) = &self.highlighted {
            let runs = screen.highlighted(self.style.as_deref());
            if !runs.iter().any(|run| run.contains(text.trim_end())) {
                let runs: Vec<String> = runs.iter().take(8).map(|run| show(run)).collect();
                let style = self
                    .style
                    .as_ref()
                    .map(|style| format!(" with {}", show(style)))
                    .unwrap_or_default();
                objections.push(format!(
                    "{} is not highlighted{style}; these are: [{}].",
                    show(text),
                    runs.join(", ")
                ));
            }
        }
        if let Some(text) = &self.cursor_line {
            let line = screen.cursor_line().unwrap_or_default();
            if !line.contains(text) {
                objections.push(format!(
                    "The cursor is on {}, which lacks {}.",
                    show(line),
                    show(text)
                ));
            }
        }
        objections
    }
}
