//! What the probe finds when it reads a library for mutation.

use serde::Deserialize;

/// A library as the probe has read it. Positions count the characters of `text` from 0.
#[derive(Debug, Default, Clone, Deserialize)]
pub struct Survey {
    pub text: String,
    /// The start and the end of each form that a counter can go around, outer ones first.
    pub places: Vec<(usize, usize)>,
    pub mutants: Vec<SurveyedMutant>,
    /// In the order of the text. None is inside another.
    pub definitions: Vec<SurveyedDefinition>,
}

/// A form that defines a function, a variable or something else with a name.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SurveyedDefinition {
    pub name: String,
    #[serde(default)]
    pub is_function: bool,
    pub start: usize,
    pub end: usize,
}

/// One small change to a library.
#[derive(Debug, Clone, Deserialize)]
pub struct SurveyedMutant {
    pub start: usize,
    pub end: usize,
    pub replacement: String,
    /// What the mutant does, as in `negate a test`.
    pub kind: String,
    /// The innermost form that holds the change, as an index into [`Survey::places`].
    pub place: usize,
}
