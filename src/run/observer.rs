//! What a worker tells the controller while its test runs: requests for the child, progress and the debug log.

use super::session::Event;
use super::{DebugLog, Settings};
use crate::child::{Courier, Terminal};
use crate::screen::Picture;
use crate::secrets::Secrets;
use crate::spec::slug;
use crate::step::Usage;
use crate::text::printable;
use std::fs::File;
use std::io::Write;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

#[derive(Default)]
pub struct Progress {
    /// Present once a model is at work.
    pub doing: Option<String>,
    pub usage: Usage,
    terminal: Weak<Terminal>,
}

pub struct Observer {
    pub name: String,
    pub secrets: Secrets,
    events: Sender<Event>,
    progress: Mutex<Progress>,
    debug: Option<DebugLog>,
    file: Option<File>,
    /// Where the debug log is, or why there is none.
    pub note: Option<String>,
}

impl Observer {
    pub fn new(name: &str, settings: &Settings, secrets: Secrets, events: Sender<Event>) -> Self {
        let create = || {
            let prefix = format!(
                "llm-test-debug-{}-",
                slug(name.trim_start_matches("llm-test/"))
                    .chars()
                    .take(50)
                    .collect::<String>()
            );
            let file = tempfile::Builder::new()
                .prefix(&prefix)
                .suffix(".log")
                .tempfile_in(&settings.directory)?;
            file.keep().map_err(|failure| failure.error)
        };
        let (file, note) = match (settings.debug == Some(DebugLog::File)).then(create) {
            Some(Ok((file, path))) => (
                Some(file),
                Some(format!("The debug log is {}", path.display())),
            ),
            Some(Err(error)) => (
                None,
                Some(format!("The debug log cannot be written: {error}")),
            ),
            None => (None, None),
        };
        Self {
            name: name.to_owned(),
            secrets,
            events,
            progress: Mutex::default(),
            debug: settings.debug,
            file,
            note,
        }
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn show(&self, terminal: &Arc<Terminal>) {
        self.progress().terminal = Arc::downgrade(terminal);
    }

    /// The child's screen at this moment.
    pub fn picture(&self) -> Option<Picture> {
        let mut grid = self.progress().terminal.upgrade()?.glance();
        grid.hide_everywhere(&self.secrets);
        Some(grid.picture())
    }

    pub fn debug(&self, text: &dyn Fn() -> String) {
        let Some(destination) = self.debug else {
            return;
        };
        let text = printable(&self.secrets.hide(text().trim_end()));
        match (destination, self.file.as_ref()) {
            (DebugLog::Messages, _) => drop(
                self.events
                    .send(Event::Log(format!("{}: {text}", self.name))),
            ),
            (DebugLog::File, Some(mut file)) => drop(writeln!(file, "{text}\n")),
            (DebugLog::File, None) => {}
        }
    }

    /// A request's time starts when the main thread takes it, which may be late if that thread is elsewhere.
    pub fn courier(&self) -> Courier {
        let events = self.events.clone();
        Box::new(move |socket, request, deadline| {
            let (receipt, taken) = channel();
            let _ = events.send(Event::Deliver {
                socket,
                request,
                _receipt: receipt,
            });
            deadline.receive(&taken, Duration::MAX).map(drop)
        })
    }
}
