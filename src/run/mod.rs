//! Runs tests side by side, each on a thread of its own, with the controller's Lisp as the courier.

mod confine;
mod controller;
mod debug_log;
mod guest;
mod job;
mod live;
mod monitor;
mod plan;
mod queue;
mod recorded;
mod result;
mod selection;
mod session;
mod settings;
mod suite;
mod update;
mod world;

pub use controller::{Controller, Event, Inbox, Question, Specs};
pub use guest::{OpenTest, Response, Start};
pub use queue::Ticket;
pub use recorded::Recorded;
pub use result::{Source, TestResult, Update};
pub use session::{Order, Session};
pub use settings::Mode;
pub use suite::{Suite, SuiteOptions};
pub use world::source_places;

#[cfg(test)]
mod tests;
