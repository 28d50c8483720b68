//! A test's child in the maintainer's hands, for inspecting a recording or making one by hand.
//!
//! It works on a thread of its own, since Lisp must carry its requests and stay responsive.

mod by_hand;
mod inspect;
mod view;

use view::View;

use super::controller::Controller;
use super::queue::{Queue, Turn};
use super::settings::Settings;
use super::world;
use crate::deadline::Deadline;
use crate::driver::Driver;
use crate::recording::{self, Replayer};
use crate::spec::Test;
use crate::step::{Action, Stop};
use crate::text::{printable, relative};
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long a child that is left alone may have drawn before that is shown.
const GLANCE: Duration = Duration::from_millis(20);

/// What a session is opened for.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Inspect,
    RecordByHand,
}

/// What the maintainer asks for.
#[derive(Debug)]
pub enum Order {
    Act(Action),
    Move(Move),
}

/// An order that is no action in the child.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Move {
    Forward,
    Back,
    /// Begin again as the session did, in a fresh child.
    Again,
    Finish,
}

/// Takes orders, and gives views. Dropping it ends the child.
pub struct Session {
    orders: Sender<Order>,
    news: News,
    _thread: Queue,
}

/// The view that Lisp has yet to take.
#[derive(Clone, Default)]
struct News(Arc<Mutex<Option<View>>>);

impl News {
    fn slot(&self) -> MutexGuard<'_, Option<View>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Session {
    pub fn open(controller: Controller, test: Test, settings: Settings, purpose: Purpose) -> Self {
        let (orders, received) = channel();
        let (thread, news) = (Queue::new(1), News::default());
        let own_news = news.clone();
        thread.submit(move |turn: &Arc<Turn>| {
            let until_dropped = turn.deadline(Duration::from_secs(u32::MAX.into()));
            let mut launcher = world::launcher(&test, &settings, &controller);
            launcher.takes_pictures = true;
            let desk = Desk {
                replayer: world::replayer(
                    &test,
                    &settings,
                    Arc::new(launcher),
                    until_dropped.clone(),
                ),
                file: recording::path(&test, settings.size()),
                base: settings.directory,
                test,
                orders: received,
                news: own_news,
                until_dropped,
            };
            desk.serve(purpose);
        });
        Self {
            orders,
            news,
            _thread: thread,
        }
    }

    pub fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    /// The view, if it has changed since it was last taken.
    pub fn take_view(&self) -> Option<View> {
        self.news.slot().take()
    }
}

/// The thread's side of a session.
struct Desk {
    test: Test,
    /// Where its recording belongs.
    file: PathBuf,
    /// Messages name files from here.
    base: PathBuf,
    replayer: Replayer,
    orders: Receiver<Order>,
    news: News,
    until_dropped: Deadline,
}

impl Desk {
    /// Each round ends when the maintainer wants to begin again, or the child is lost.
    fn serve(&self, purpose: Purpose) {
        let mut view = View::default();
        loop {
            let ended = match purpose {
                Purpose::Inspect => inspect::run(self, &mut view),
                Purpose::RecordByHand => by_hand::run(self, &mut view),
            };
            let Err(stop) = ended else { continue };
            self.say(&mut view, &format!("{stop}\nType g to begin again."));
            loop {
                match self.until_dropped.receive(&self.orders, Duration::MAX) {
                    Ok(Some(Order::Move(Move::Again))) => break,
                    Ok(Some(_)) => {}
                    Ok(None) | Err(_) => return,
                }
            }
        }
    }

    fn file_name(&self) -> String {
        relative(&self.file, &self.base)
    }

    /// Shows `view` with `note`.
    fn say(&self, view: &mut View, note: &str) {
        view.note = printable(note);
        *self.news.slot() = Some(view.clone());
    }

    /// Shows `view` with the child's screen as that changes, until there is an order.
    fn next_order(&self, driver: &mut Driver, view: &mut View) -> Result<Order, Stop> {
        let mut shown = None;
        loop {
            let screen = driver.glance()?;
            if !shown.is_some_and(|shown| Arc::ptr_eq(&shown, &screen)) {
                view.show(&screen);
                *self.news.slot() = Some(view.clone());
            }
            shown = Some(screen);
            if let Some(order) = self.until_dropped.receive(&self.orders, GLANCE)? {
                return Ok(order);
            }
        }
    }
}
