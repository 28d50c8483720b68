//! A child that knows the package, and tells after each step what a user could do.

use super::repertoire::Repertoire;
use super::situation::{Offers, Situation};
use crate::driver::{Driver, OpenError};
use crate::recording::{Masks, Runner};
use crate::starts::{MarkedText, NewsBox, StudiedPackage, probe_call};
use crate::step::{Action, Status, Step, Stop};
use crate::test_env::{Overrides, TestEnv};
use serde_json::json;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What is done next in a [`WatchedChild`].
pub enum NextStep<'n, 'r> {
    /// Nothing is done, so that the screen after the set-up can be judged.
    FirstLook,
    Generated(&'n Action),
    Scripted(&'n mut Runner<'r>),
    LastLook,
}

/// A child under a search.
pub struct WatchedChild {
    pub driver: Driver,
    pub masks: Masks,
    pub situation: Situation,
    pub offers: Offers,
    /// The numbers of the counters that have run since whoever judges the child has cleared this.
    pub lately_reached: BTreeSet<usize>,
    /// The same since the last move began.
    pub(super) reached_by_move: BTreeSet<usize>,
    /// The text of the file's buffer that was selected last.
    text: String,
    news: Arc<NewsBox>,
    /// Whether the child has gone, has hung, or has left the course of its script.
    pub is_spent: bool,
}

impl WatchedChild {
    pub fn open(
        env: &TestEnv,
        package: &StudiedPackage,
        repertoire: &Repertoire,
        tells_situation: bool,
    ) -> Result<Self, OpenError> {
        let news = Arc::new(NewsBox::default());
        let settings = json!({
            "libraries": package.libraries,
            "avoided": repertoire.avoided_commands,
            "undefined": repertoire.undefined,
            "omits-lines": env.has_given_build(),
            "tells-situation": tells_situation,
        });
        let env = env.with(Overrides {
            last_part: probe_call("llm-test-probe--begin-exploring", settings),
            listener: Some(news.clone()),
            ..Overrides::default()
        });
        let driver = env.open()?;
        let mut child = Self {
            masks: env.masks_in(driver.log()),
            situation: Situation::default(),
            offers: Offers::default(),
            lately_reached: BTreeSet::new(),
            reached_by_move: BTreeSet::new(),
            text: String::new(),
            is_spent: false,
            driver,
            news,
        };
        child.read_news();
        Ok(child)
    }

    /// Takes the step `next`, and returns it. A look that finds nothing is no step.
    pub fn take(&mut self, next: NextStep) -> Result<Option<&Step>, Stop> {
        let index = self.driver.log().steps.len();
        let taken = match next {
            NextStep::FirstLook => Ok(()),
            NextStep::Generated(action) => self.driver.perform(action).map(drop),
            NextStep::Scripted(runner) => runner.take_next(&mut self.driver, &self.masks).map(drop),
            NextStep::LastLook => self.driver.last_look().map(drop),
        };
        self.read_news();
        let step = self.driver.log().steps.get(index);
        self.is_spent |=
            taken.is_err() || step.is_some_and(|own| own.hung || own.status == Status::Fails);
        taken.map(|()| step)
    }

    /// The text, the point and the region of the selected buffer, if that visits `file_name`.
    pub fn contents_of(&self, file_name: &str) -> Option<MarkedText> {
        (self.situation.buffer == file_name).then(|| MarkedText {
            text: self.text.clone(),
            point: self.situation.point,
            mark: self.situation.mark,
            narrowing: self.situation.narrowing,
        })
    }

    fn read_news(&mut self) {
        for mut situation in self.news.take::<Situation>() {
            if let Some(offers) = situation.offers.take() {
                self.offers = offers;
            }
            if let Some(text) = situation.text.take() {
                self.text = text;
            }
            let reached = situation.reached.iter().map(|(place, _)| *place);
            self.lately_reached.extend(reached.clone());
            self.reached_by_move.extend(reached);
            self.situation = situation;
        }
    }
}
