//! The task behind the inspector and recording by hand.

use super::link::{Motion, Order, UserLink};
use super::view::SessionView;
use super::{by_hand, inspect};
use crate::spec::{Test, load_text};
use crate::step::Stop;
use crate::task::{TaskContext, TaskEnding};
use crate::test_env::{Overrides, TestEnv};
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::Duration;

/// What a session is opened for.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SessionPurpose {
    Inspect,
    RecordByHand,
}

/// A finding of the explorer as a test, which need not have been saved.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct UnsavedTest {
    spec_file: PathBuf,
    spec: String,
    script: String,
}

/// What Lisp says of a session.
#[derive(Deserialize)]
pub struct SessionOptions {
    purpose: SessionPurpose,
    /// What to inspect in place of a registered test.
    finding: Option<UnsavedTest>,
}

/// Follows the maintainer's `orders` on `test` or a finding, until the task is cancelled.
pub fn serve(
    context: &TaskContext,
    test: Option<&Test>,
    SessionOptions { purpose, finding }: &SessionOptions,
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
        let subject = match finding {
            Some(finding) => load_text(&finding.spec_file, &finding.spec).map_err(Stop::SetUp),
            None => test
                .cloned()
                .ok_or_else(|| Stop::Bug("a session needs a test".into())),
        };
        let loaded = subject.and_then(|test| TestEnv::load(context, test));
        let env = loaded.map(|env| env.with(overrides()).without_time_limit());
        let ended = env.and_then(|env| match purpose {
            SessionPurpose::Inspect => match finding {
                Some(finding) => inspect::run_unsaved(env, &mut link, &finding.script),
                None => inspect::run(&env, &mut link),
            },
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
