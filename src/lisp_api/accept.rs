//! Puts the questions of `accept` to a shell's user, or to the user of this Emacs.

use crate::accept::{self, Answerer, Prompt};
use crate::cli::ShellUser;
use crate::run::RunOptions;
use crate::spec::Test;
use crate::step::Stop;
use crate::task::{NoticeKind, TaskContext, TaskEnding};
use crate::text::printable;
use serde::Deserialize;
use serde_json::json;
use std::sync::mpsc::Receiver;
use std::time::Duration;

/// What Lisp says of a pass.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct AcceptOptions {
    #[serde(flatten)]
    pub run: RunOptions,
    #[serde(default)]
    is_batch: bool,
    editor: Option<String>,
}

/// Takes a pass over `tests`. Unless that is in batch, Lisp sends the `answers`.
pub fn run(
    context: &TaskContext,
    options: &AcceptOptions,
    tests: &[Test],
    answers: &Receiver<char>,
) -> TaskEnding {
    let answerer: &mut dyn Answerer = match options.is_batch {
        true => &mut ShellUser {
            deadline: context.until_cancelled(),
            editor: options.editor.clone(),
        },
        false => &mut EmacsUser { context, answers },
    };
    accept::run(context, &options.run, tests, answerer)
}

struct EmacsUser<'u> {
    context: &'u TaskContext,
    answers: &'u Receiver<char>,
}

impl Answerer for EmacsUser<'_> {
    fn tell(&mut self, text: &str) {
        (self.context.controller).notify(NoticeKind::Finding, json!({"text": printable(text)}));
    }

    fn ask(&mut self, prompt: &Prompt) -> Result<char, Stop> {
        (self.context.controller).notify(NoticeKind::Prompt, json!(prompt));
        let answer = self
            .context
            .until_cancelled()
            .receive(self.answers, Duration::MAX)?;
        answer.ok_or(Stop::Cancelled)
    }

    /// Lisp has the place from the prompt, and opens it once the pass has ended.
    fn edit(&mut self, _: &Prompt) -> bool {
        false
    }
}
