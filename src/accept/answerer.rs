//! Whoever answers the questions of a pass.

use crate::step::Stop;
use crate::text::printable;
use serde::Serialize;
use std::path::PathBuf;

/// A question as it is put.
#[derive(Serialize)]
pub struct Prompt {
    /// The line that names the answers.
    pub line: String,
    /// The keys that are an answer.
    pub keys: String,
    /// The place of the check.
    pub script: (PathBuf, usize),
}

/// A maintainer at a shell or in Emacs, or an agent.
pub trait Answerer {
    fn tell(&mut self, text: &str);

    /// One key, which need not be one of those of `prompt`.
    fn ask(&mut self, prompt: &Prompt) -> Result<char, Stop>;

    /// Opens the script at the place of `prompt`. Returns whether the editing is over, so that the
    /// pass can go on.
    fn edit(&mut self, prompt: &Prompt) -> bool;
}

/// Answers that were all given at the start. After the last, the answer is to stop.
pub struct GivenAnswers {
    keys: std::vec::IntoIter<char>,
    pub told: Vec<String>,
}

impl GivenAnswers {
    pub fn new(keys: &str) -> Self {
        Self {
            keys: Vec::from_iter(keys.chars().filter(|key| key.is_alphabetic())).into_iter(),
            told: Vec::new(),
        }
    }
}

impl Answerer for GivenAnswers {
    fn tell(&mut self, text: &str) {
        self.told.push(printable(text));
    }

    fn ask(&mut self, prompt: &Prompt) -> Result<char, Stop> {
        let key = self.keys.next().unwrap_or('q');
        self.tell(&format!("{} {key}", prompt.line));
        Ok(key)
    }

    fn edit(&mut self, _: &Prompt) -> bool {
        false
    }
}
