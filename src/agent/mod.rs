//! A model or a coding agent drives an open test to a verdict, by calling tools.

mod conversation;
mod model;
mod prompt;
mod review;
mod tool_session;

pub use conversation::drive;
pub use model::{Model, ModelHost};
pub use review::review;
pub use tool_session::{ToolSession, TurnEnd};

#[cfg(test)]
mod tests;
