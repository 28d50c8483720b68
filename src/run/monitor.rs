//! What can be seen of running tests from outside: their progress and their screens.

use crate::child::LiveView;
use crate::secrets::Secrets;
use crate::step::Usage;
use crate::text::{cut, printable};
use screen::Picture;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The tests of a run that are at work.
#[derive(Default)]
pub struct Monitor(Mutex<MonitorState>);

#[derive(Default)]
struct MonitorState {
    /// In the order in which they began.
    running: Vec<Activity>,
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
    fn lock(&self) -> MutexGuard<'_, MonitorState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that the test `name` has started, and that `view` shows its child.
    pub fn begin(&self, name: &str, view: LiveView, secrets: Secrets) {
        let activity = Activity {
            name: name.to_owned(),
            view,
            secrets,
            doing: None,
            usage: Usage::default(),
        };
        self.lock().running.push(activity);
    }

    /// Notes what a test's model is doing, and its tokens so far.
    pub fn update(&self, name: &str, doing: &str, usage: Usage) {
        let mut state = self.lock();
        if let Some(activity) = state.running.iter_mut().find(|test| test.name == name) {
            activity.doing = Some(doing.replace('\n', " "));
            activity.usage = usage;
        }
    }

    /// Notes that a test has ended.
    pub fn end(&self, name: &str, usage: Usage) {
        let mut state = self.lock();
        state.running.retain(|test| test.name != name);
        state.ended += 1;
        state.usage += usage;
    }

    /// A line on a run of `total` tests, if a model is at work in it.
    pub fn progress(&self, total: usize) -> Option<String> {
        let state = self.lock();
        let mut activities = state.running.iter();
        let (name, doing) = activities.find_map(|test| Some((&test.name, test.doing.as_ref()?)))?;
        let mut usage = state.usage;
        for activity in state.running.iter() {
            usage += activity.usage;
        }
        let (ended, tokens, doing) = (state.ended, usage.total(), cut(doing, 80));
        Some(printable(&format!(
            "llm-test: {ended}/{total} done, {tokens} tokens; {name}: {doing}"
        )))
    }

    /// The name and the screen of the first test that has a child.
    pub fn picture(&self) -> Option<(String, Picture)> {
        self.lock().running.iter().find_map(|activity| {
            let mut grid = activity.view.grid()?;
            grid.hide_everywhere(activity.secrets.keys());
            Some((activity.name.clone(), grid.picture()))
        })
    }
}
