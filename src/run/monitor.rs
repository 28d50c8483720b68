//! What can be seen of running tests from outside: their progress, screens and debug logs.

use super::Ticket;
use super::controller::Controller;
use super::settings::{DebugTarget, Settings};
use crate::child::LiveView;
use crate::secrets::Secrets;
use crate::spec::slug;
use crate::step::Usage;
use crate::text::{cut, printable};
use screen::Picture;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The tests of a run that are at work.
#[derive(Default)]
pub struct Monitor(Mutex<State>);

#[derive(Default)]
struct State {
    running: BTreeMap<Ticket, Activity>,
    ended: usize,
    /// Of the tests that have ended.
    usage: Usage,
}

struct Activity {
    name: String,
    view: LiveView,
    secrets: Secrets,
    /// Present once a model is at work.
    doing: Option<String>,
    usage: Usage,
}

impl Monitor {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that the test `name` has started, and that `view` shows its child.
    pub fn begin(&self, ticket: Ticket, name: &str, view: LiveView, secrets: Secrets) {
        let activity = Activity {
            name: name.to_owned(),
            view,
            secrets,
            doing: None,
            usage: Usage::default(),
        };
        self.lock().running.insert(ticket, activity);
    }

    /// Notes what a test's model is doing, and its tokens so far.
    pub fn update(&self, ticket: Ticket, doing: &str, usage: Usage) {
        if let Some(activity) = self.lock().running.get_mut(&ticket) {
            activity.doing = Some(doing.replace('\n', " "));
            activity.usage = usage;
        }
    }

    /// Notes that a test has ended, whether or not it began.
    pub fn end(&self, ticket: Ticket, usage: Usage) {
        let mut state = self.lock();
        state.running.remove(&ticket);
        state.ended += 1;
        state.usage += usage;
    }

    /// A line on a run of `total` tests, if a model is at work in it.
    pub fn progress(&self, total: usize) -> Option<String> {
        let state = self.lock();
        let mut activities = state.running.values();
        let (name, doing) = activities.find_map(|test| Some((&test.name, test.doing.as_ref()?)))?;
        let mut usage = state.usage;
        for activity in state.running.values() {
            usage += activity.usage;
        }
        let (ended, tokens, doing) = (state.ended, usage.total(), cut(doing, 80));
        Some(printable(&format!(
            "llm-test: {ended}/{total} done, {tokens} tokens; {name}: {doing}"
        )))
    }

    /// The name and the screen of the first test that has a child.
    pub fn picture(&self) -> Option<(String, Picture)> {
        self.lock().running.values().find_map(|activity| {
            let mut grid = activity.view.grid()?;
            grid.hide_everywhere(activity.secrets.keys());
            Some((activity.name.clone(), grid.picture()))
        })
    }
}

/// Where one test's conversation is logged.
pub enum DebugLog {
    Off,
    Messages {
        controller: Controller,
        test: String,
    },
    File {
        file: File,
        path: PathBuf,
    },
    Unwritable(io::Error),
}

impl DebugLog {
    /// The log that `settings` ask for, for the test with the name `test`.
    pub fn open(test: &str, settings: &Settings, controller: &Controller) -> Self {
        match settings.debug {
            None => Self::Off,
            Some(DebugTarget::Messages) => Self::Messages {
                controller: controller.clone(),
                test: test.to_owned(),
            },
            Some(DebugTarget::File) => {
                Self::create_file(test, &settings.directory).unwrap_or_else(Self::Unwritable)
            }
        }
    }

    fn create_file(test: &str, folder: &Path) -> io::Result<Self> {
        let short_name: String = slug(test.trim_start_matches("llm-test/"))
            .chars()
            .take(50)
            .collect();
        let prefix = format!("llm-test-debug-{short_name}-");
        let temporary = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".log")
            .tempfile_in(folder)?;
        let (file, path) = temporary.keep()?;
        Ok(Self::File { file, path })
    }

    /// Adds `text`, which is called only if there is a log.
    pub fn write(&self, secrets: &Secrets, text: &dyn Fn() -> String) {
        let safe_text = || printable(&secrets.hide(text().trim_end()));
        match self {
            Self::Messages { controller, test } => {
                controller.log(format!("{test}: {}", safe_text()))
            }
            Self::File { file, .. } => {
                let mut file: &File = file;
                let _ = writeln!(file, "{}\n", safe_text());
            }
            Self::Off | Self::Unwritable(_) => {}
        }
    }

    /// Tells the maintainer where the file is, or why there is none.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::File { path, .. } => Some(format!("The debug log is {}", path.display())),
            Self::Unwritable(error) => Some(format!("The debug log cannot be written: {error}")),
            Self::Off | Self::Messages { .. } => None,
        }
    }
}
