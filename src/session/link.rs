//! Carries the user's orders from Lisp to a session, and the session's views back to Lisp.

use super::offers::Offer;
use super::view::SessionView;
use crate::driver::Driver;
use crate::step::{Action, Stop};
use crate::task::{NoticeKind, TaskContext};
use crate::text::printable;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

/// How often the child's screen is looked at while the session waits for an order.
const GLANCE: Duration = Duration::from_millis(20);

/// What the maintainer asks for.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    Act(#[serde(deserialize_with = "read_action")] Action),
    /// Add a pinned check of the rows that are nearest to these marked texts.
    Pin(Vec<String>),
    /// Say which checks fit this marked text.
    Offer(String),
    Move(Motion),
}

/// An order that is no action in the child.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    Forward,
    Back,
    /// Start the session again, in a fresh child.
    Again,
    Finish,
    /// Accept what stands there now, for the check that has failed.
    Accept,
    AcceptForThisVersion,
    /// Record by hand from the present step on.
    TakeOver,
    /// Drop the next of the later steps.
    Skip,
}

/// Reads an action, which Lisp gives as a vector of the tool's name and its arguments.
fn read_action<'de, D: Deserializer<'de>>(source: D) -> Result<Action, D::Error> {
    let (tool, arguments): (String, Map<String, Value>) = Deserialize::deserialize(source)?;
    Action::from_parts(&tool, arguments).map_err(D::Error::custom)
}

/// A session's connection with the maintainer.
pub struct UserLink<'l> {
    context: &'l TaskContext,
    orders: &'l Receiver<Order>,
    /// What is shown next.
    pub view: SessionView,
    /// What is to be said once the session has begun again.
    pub next_note: String,
}

impl<'l> UserLink<'l> {
    pub fn new(context: &'l TaskContext, orders: &'l Receiver<Order>) -> Self {
        let view = SessionView::default();
        Self {
            context,
            orders,
            view,
            next_note: String::new(),
        }
    }

    /// Shows the view with `note`.
    pub fn say(&mut self, note: &str) {
        self.view.note = printable(note);
        self.show();
    }

    /// Tells Lisp, which waits for them, the checks that fit its text.
    pub fn offer(&self, offers: &[Offer]) {
        self.context
            .controller
            .notify(NoticeKind::Offers, json!(offers));
    }

    fn show(&self) {
        self.context
            .controller
            .notify(NoticeKind::View, json!(self.view));
    }

    /// Waits for the next order, and meanwhile shows the child's screen whenever it changes.
    pub fn next_order(&mut self, driver: &mut Driver) -> Result<Order, Stop> {
        // While the maintainer types ahead, drawing each screen would only fall behind.
        let mut order = self.orders.try_recv().ok();
        let mut shown = None;
        loop {
            if let Some(order) = order {
                self.view.note.clear();
                return Ok(order);
            }
            let screen = driver.glance()?;
            if !shown.is_some_and(|shown| Arc::ptr_eq(&shown, &screen)) {
                self.view.show(&screen);
                self.show();
            }
            shown = Some(screen);
            order = self
                .context
                .until_cancelled()
                .receive(self.orders, GLANCE)?;
        }
    }
}
