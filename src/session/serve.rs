//! The task behind the inspector and recording by hand.

use super::link::{Motion, Order, UserLink};
use super::view::SessionView;
use super::{by_hand, inspect};
use crate::spec::Test;
use crate::task::{TaskContext, TaskEnding};
use crate::test_env::{Overrides, TestEnv};
use serde::Deserialize;
use std::sync::mpsc::Receiver;
use std::time::Duration;

/// What a session is opened for.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SessionPurpose {
    Inspect,
    RecordByHand,
}

/// Follows the maintainer's `orders` on `test`, until the task is cancelled.
pub fn serve(
    context: &TaskContext,
    test: &Test,
    purpose: SessionPurpose,
    orders: &Receiver<Order>,
) -> TaskEnding {
    let mut link = UserLink::new(context, orders);
    let overrides = || Overrides {
        takes_pictures: true,
        ..Overrides::default()
    };
    // Each round ends when the maintainer wants to begin again, or when the child is lost.
    loop {
        link.view = SessionView::new(matches!(purpose, SessionPurpose::RecordByHand));
        let loaded = TestEnv::load(context, test.clone());
        let env = loaded.map(|env| env.with(overrides()).without_time_limit());
        let ended = env.and_then(|env| match purpose {
            SessionPurpose::Inspect => inspect::run(&env, &mut link),
            SessionPurpose::RecordByHand => by_hand::run(&env, &mut link),
        });
        let Err(stop) = ended else { continue };
        link.say(&format!("{stop}\nType g to begin again."));
        loop {
            match context.until_cancelled().receive(orders, Duration::MAX) {
                Ok(Some(Order::Move(Motion::Again))) => break,
                Ok(Some(_)) => {}
                Ok(None) | Err(_) => return TaskEnding::default(),
            }
        }
    }
}
